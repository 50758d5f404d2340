# The service, two workers and Redis: LOOPWRIGHT_TOKENS=SECRET docker compose -f docker/compose.yaml up --build
name: loopwright

x-loopwright: &loopwright
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  # Work in progress gets 30 s to finish.
  stop_grace_period: 35s
  depends_on:
    redis:
      condition: service_healthy

services:
  server:
    <<: *loopwright
    ports: ["127.0.0.1:8080:8080"]
    environment:
      LOOPWRIGHT_REDIS: redis://redis:6379
      # From your shell. Set it before you publish the port on another address.
      LOOPWRIGHT_TOKENS:

  worker:
    <<: *loopwright
    command: [worker]
    environment:
      LOOPWRIGHT_REDIS: redis://redis:6379
    # A worker has no port.
    healthcheck:
      disable: true
    deploy:
      replicas: 2

  redis:
    image: redis:7.2-alpine
    # An accepted job is on disk, and is never evicted.
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  redis:
