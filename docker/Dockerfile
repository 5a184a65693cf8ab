# pileup-server and pileup-bots. From the top of the tree:
#   docker build -f docker/Dockerfile -t pileup .
ARG BASE=docker.io/library/debian:bookworm-slim

ARG MICROMAMBA=docker.io/mambaorg/micromamba:2.0.5

FROM ${MICROMAMBA} AS micromamba

# The client for browsers. WEB=no leaves it out, as does any processor but x86-64.
FROM ${BASE} AS web
ARG WEB=yes
ARG JOBS=
WORKDIR /src
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY scripts/setup scripts/setup-web scripts/packages.txt scripts/
RUN if [ "$WEB" != no ] && [ "$(uname -m)" = x86_64 ]; then scripts/setup-web; fi
COPY . .
RUN mkdir -p build/share && if [ -d "$HOME/.cache/pileup/web" ]; then scripts/build-web; fi

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/setup scripts/packages.txt scripts/
RUN scripts/setup server package
COPY . .
# How many compilers run at once (empty suits the machine), and options such as -DNAME=VALUE.
ARG JOBS=
ARG CMAKE_OPTIONS=
RUN scripts/build --server-only ${CMAKE_OPTIONS}
COPY --from=web /src/build/share/ build/share/
RUN cd build && cpack -D CPACK_COMPONENTS_ALL=server

FROM ${BASE}
# Nothing here needs BuildKit, which Docker 20.10 does not use by default.
# The package names the libraries that it needs. The certificates are for an https webhook.
COPY --from=build /src/build/packages/ /packages/
RUN apt-get -qq update \
 && DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends \
      /packages/pileup-server_*.deb ca-certificates \
 && apt-get clean && rm -rf /packages /var/lib/apt/lists/* /var/cache/debconf/*-old \
 && install -d -o 10001 -g 10001 -m 700 /data

USER 10001:10001
WORKDIR /data
VOLUME /data
# Publish the admin port to the host's loopback only.
ENV PILEUP_DATA=/data PILEUP_ADMIN_BIND=0.0.0.0
EXPOSE 7454/udp 7454/tcp 7455/tcp
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["pileup-server", "admin", "health"]
ENTRYPOINT ["pileup-server"]
