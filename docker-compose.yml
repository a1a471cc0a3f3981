# `docker compose up` serves on http://localhost:8000, to this computer alone.
# `docker compose exec api inkdigit keys link` prints the link that signs you in.
# Any INKDIGIT_* setting may go in a file .env beside this one. See docs/deployment.md.
name: inkdigit

x-inkdigit: &inkdigit
  build:
    context: .
    args:
      EXTRAS: ${INKDIGIT_EXTRAS:-}
  env_file:
    - path: .env
      required: false
  environment: &environment
    INKDIGIT_DATABASE_URL: postgresql://inkdigit@database:5432/inkdigit
    PGPASSWORD: ${POSTGRES_PASSWORD:-inkdigit}
    INKDIGIT_HOME: /data
    INKDIGIT_MNIST_DIR: /data/mnist
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # which rotates its files

services:
  database:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: inkdigit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-inkdigit}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, on which the temporary server of the first start does not listen.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, inkdigit]
      interval: 2s
      retries: 60
    restart: unless-stopped

  migrate:
    <<: *inkdigit
    command: [inkdigit, migrate]
    depends_on:
      database:
        condition: service_healthy
    healthcheck:
      disable: true

  api:
    <<: *inkdigit
    command: [inkdigit, serve, --no-worker]
    environment:
      <<: *environment
      INKDIGIT_HOST: 0.0.0.0
      INKDIGIT_PORT: ${INKDIGIT_PORT:-8000}  # as outside, for the link that signs in
      INKDIGIT_ALLOW_KEYLESS_BIND: "true"  # since the port is published on 127.0.0.1 only
      INKDIGIT_ADMIN_KEY: ${INKDIGIT_ADMIN_KEY:-}
      INKDIGIT_API_KEYS: ${INKDIGIT_API_KEYS:-}
    ports:
      - 127.0.0.1:${INKDIGIT_PORT:-8000}:${INKDIGIT_PORT:-8000}
    volumes:
      - home:/data  # for admin.key
      - mnist:/data/mnist
    depends_on:
      migrate:
        condition: service_completed_successfully
    stop_grace_period: 30s
    restart: unless-stopped

  worker:
    <<: *inkdigit
    command: [inkdigit, worker]
    volumes:
      - mnist:/data/mnist
    depends_on:
      migrate:
        condition: service_completed_successfully
    healthcheck:
      disable: true
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  database:
  home:
  mnist:
