# For Docker 20.10 and Compose 1.29 (`docker-compose`), or later. In this folder:
#   docker compose up                         the server
#   docker compose --profile bots up          and bots
#   docker compose --profile monitoring up    and Prometheus and Grafana
# PILEUP_* lines in a file named .env here become the server's settings, if they are listed below.

x-pileup: &pileup
  image: pileup:latest
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

services:
  server:
    <<: *pileup
    build:
      context: ..
      dockerfile: docker/Dockerfile
    restart: unless-stopped
    # A plain stop takes under 2 s. This leaves room for PILEUP_DRAIN_ON_STOP.
    stop_grace_period: 610s
    ports:
      # IPv4 only. Docker would pass on IPv6 through a proxy, which gives all those players one
      # address, and so one limit and one ban. compose.ipv6.yaml adds it properly.
      - "0.0.0.0:7454:7454/udp"
      - "0.0.0.0:7454:7454/tcp"  # The page: http://HOST:7454/
      - "127.0.0.1:7455:7455"
    volumes:
      - data:/data
      # - ./my-levels:/levels:ro
    environment:
      - PILEUP_NAME
      - PILEUP_LEVEL
      - PILEUP_ROTATION
      - PILEUP_MODE
      - PILEUP_CARS
      - PILEUP_MAX_PLAYERS
      - PILEUP_PASSWORD
      - PILEUP_ADMINS
      - PILEUP_DRAIN_ON_STOP
      - PILEUP_ANNOUNCE
      - PILEUP_PROXIES

  bots:
    <<: *pileup
    profiles: [bots]
    # On the server's loopback, the limit of players from one address does not apply.
    network_mode: service:server
    depends_on:
      server: {condition: service_healthy}
    healthcheck: {disable: true}
    entrypoint: [pileup-bots]
    command:
      - --connect=127.0.0.1:7454
      - --count=${BOTS:-64}
      - --duration=${BOT_SECONDS:-600}
    environment: [PILEUP_PASSWORD]

  prometheus:
    profiles: [monitoring]
    image: docker.io/prom/prometheus:v2.53.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    profiles: [monitoring]
    image: docker.io/grafana/grafana:11.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/pileup.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/pileup.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/pileup.yaml:ro
      - ./grafana/pileup.json:/dashboards/pileup.json:ro

# Named in full, so that they do not depend on the name of this folder or of the project.
volumes:
  data: {name: pileup_data}
  prometheus: {name: pileup_prometheus}
