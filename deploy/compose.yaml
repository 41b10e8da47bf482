# One server and its Redis. Both secrets come from the environment or from deploy/.env.
name: boonbane

services:
  boonbane:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      BOONBANE_API_KEY: ${BOONBANE_API_KEY:?make one with openssl rand -hex 24}
      BOONBANE_REDIS: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 24}@redis:6379
      # Idle games move here. A backup (see compose.backup.yaml) includes them.
      BOONBANE_COLD_STORE: file:///data/cold
      BOONBANE_LOG_FORMAT: json
    volumes:
      - cold-data:/data
    ports:
      # Tokens travel in the clear, so only this host can connect. Put TLS in front.
      - 127.0.0.1:8080:8080
      - 127.0.0.1:9090:9090
    depends_on:
      redis:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  redis:
    image: redis:7-alpine
    command:
      - redis-server
      - /etc/redis/redis.conf
      - --requirepass
      - ${REDIS_PASSWORD:?make one with openssl rand -hex 24}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?make one with openssl rand -hex 24}
    volumes:
      - ./redis.conf:/etc/redis/redis.conf:ro
      - redis-data:/data
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      start_period: 2m
    restart: unless-stopped

volumes:
  cold-data:
  redis-data:
