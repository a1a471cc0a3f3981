# Opens the service to the network, as for a phone. It refuses to start without a key:
#   docker compose -f docker-compose.yml -f docker-compose.network.yml up
services:
  api:
    environment:
      INKDIGIT_ADMIN_KEY: ${INKDIGIT_ADMIN_KEY:?put a long random key in .env}
      INKDIGIT_ALLOW_KEYLESS_BIND: "false"
    ports: !override
      - ${INKDIGIT_PORT:-8000}:${INKDIGIT_PORT:-8000}
