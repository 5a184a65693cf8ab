# Lets players in over IPv6 too, each with their own address. Needs Docker 27 or later on Linux:
#   docker compose -f compose.yaml -f compose.ipv6.yaml up -d
services:
  server:
    ports: ["[::]:7454:7454/udp", "[::]:7454:7454/tcp"]

networks:
  default:
    enable_ipv6: true
    ipam:
      config: [{subnet: "fd70:696c:6575::/64"}]
