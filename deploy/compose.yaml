# A public server with TLS and daily backups. In this folder:
#
#     echo DOMAIN=example.org > .env
#     docker compose up -d --build
#
# Any MILLIGAN_ setting can go in .env too. See docs/hosting.md.
name: milligan

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # It rotates, and the default driver does not.

x-milligan: &milligan
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]

services:
  caddy:
    <<: *service
    image: caddy:2-alpine
    environment:
      DOMAIN: ${DOMAIN:?put DOMAIN=your.domain in deploy/.env}
      SUBPATH: ${SUBPATH:-}
      UPSTREAMS: milligan:8765
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro,z
      - certificates:/data
    networks: [front]

  milligan:
    <<: *milligan
    env_file: .env
    environment:
      MILLIGAN_REDIS: redis://redis:6379
      MILLIGAN_PUBLIC_URL: https://${DOMAIN}${SUBPATH:-}
      # Docker picks Caddy's address from these. The server's own port is not published.
      MILLIGAN_TRUSTED_PROXIES: &docker 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fd6d:696c:6c69::/64
      MILLIGAN_METRICS_FROM: *docker
    depends_on:
      redis: {condition: service_healthy}
    networks: [front, back]

  redis:
    <<: *service
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: redis
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s
    volumes: [redis:/data]
    networks: [back]

  backup:
    <<: *milligan
    entrypoint: [sh, -c, "while milligan-server backup /backups --keep-days 14; do sleep 86400; done"]
    environment:
      MILLIGAN_REDIS: redis://redis:6379
    healthcheck: {disable: true}
    depends_on:
      milligan: {condition: service_healthy}
    volumes: [backups:/backups]
    networks: [back]

networks:
  # Without IPv6 here, Docker relays IPv6 players from one address, and they share its limits.
  front:
    enable_ipv6: true
    ipam:
      config: [{subnet: "fd6d:696c:6c69::/64"}]
  back: {internal: true}

volumes:
  backups:
  certificates:
  redis:
