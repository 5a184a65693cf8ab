# A server of your own, on top of the stock image. From the top of the tree:
#   docker build -f docker/Dockerfile --target build -t pileup-build .
#   docker build -f docker/Dockerfile -t pileup .
#   docker build -f examples/football/Dockerfile -t football .
FROM pileup-build AS build
RUN cmake --install /src/build --component dev --prefix /usr/local
COPY examples /game
RUN cmake -S /game -B /game/build -G Ninja -DCMAKE_BUILD_TYPE=Release \
 && cmake --build /game/build --target example-football

# Under the stock server's name, it keeps the image's entry point and health check.
FROM pileup
COPY --from=build /game/build/example-football /usr/bin/pileup-server
CMD ["football"]
