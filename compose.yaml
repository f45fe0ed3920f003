# Bide on PostgreSQL. docs/install.md makes the three secrets.
services:
  bide:
    build: .
    environment:
      BIDE_DATABASE: postgres://bide@postgres/bide?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 20}
      BIDE_MASTER_KEY: ${BIDE_MASTER_KEY:?make one with openssl rand -base64 32}
      BIDE_BOOTSTRAP_KEY: ${BIDE_BOOTSTRAP_KEY:?see docs/install.md}
      BIDE_ALLOW_DESTINATIONS: ${BIDE_ALLOW_DESTINATIONS:-}
      BIDE_PUBLIC_URL: ${BIDE_PUBLIC_URL:-}
    ports: ["127.0.0.1:7420:7420"]
    depends_on:
      postgres: { condition: service_healthy }
    restart: unless-stopped
    # Attempts in flight have 25 s to finish, and are then recorded.
    stop_grace_period: 40s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: bide
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 20}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the first start's set-up server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=bide]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
