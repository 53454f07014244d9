# Holdfast for a team. It needs a .env file with POSTGRES_PASSWORD: see docs/deploy.md.

x-holdfast: &holdfast
  image: holdfast:local
  pull_policy: never
  init: true
  restart: unless-stopped
  # Any other HOLDFAST_* setting, and the language model's key, go into .env as well.
  env_file: .env
  environment:
    HOLDFAST_HOME: /data
    HOLDFAST_DATABASE_URL: postgresql://holdfast@db:5432/holdfast
    HOLDFAST_REDIS_URL: redis://redis:6379/0
    HOLDFAST_PORT: ${HOLDFAST_PORT:-7411}
    HOLDFAST_ALLOWED_HOSTS: web,${HOLDFAST_ALLOWED_HOSTS:-}
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, see docs/deploy.md}
  # Models, and copies of what is in the database. Sharing it only spares the downloads.
  volumes: [data:/data]
  networks: [default, backend]
  # Not on Redis: capture and recall work without it.
  depends_on:
    migrate: {condition: service_completed_successfully}
    models: {condition: service_completed_successfully}

# A worker touches this file when it takes a task, and beat when it sends one.
x-busy: &busy
  test: [CMD-SHELL, 'find "$${TMPDIR:-/tmp}/holdfast-alive" -mmin -10 | grep -q .']
  interval: 30s
  start_period: 90s

services:
  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: holdfast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, see docs/deploy.md}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [backend]
    healthcheck:
      # Over TCP: while the image sets the database up, a passing server answers on the socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, holdfast]
      interval: 5s
      retries: 24

  redis:
    image: redis:7
    restart: unless-stopped
    # Messages only wake workers, so there is nothing to keep.
    command: [redis-server, --save, "", --appendonly, "no"]
    networks: [backend]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  # The first to run, so the one that builds the image.
  migrate:
    <<: *holdfast
    build: .
    pull_policy: build
    restart: "no"
    command: [python, manage.py, migrate, --no-input]
    depends_on:
      db: {condition: service_healthy}
      redis: {condition: service_healthy}

  models:
    <<: *holdfast
    restart: "no"
    command: [holdfast, models, pull]
    depends_on:
      migrate: {condition: service_completed_successfully}

  web:
    <<: *holdfast
    command: [holdfast, serve, --bind, "0.0.0.0:7411"]
    ports: ["127.0.0.1:${HOLDFAST_PORT:-7411}:7411"]
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:7411'); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
      interval: 10s
      start_period: 60s

  worker-flush:
    <<: *holdfast
    command: [celery, --app, workers.celery, --quiet, worker, --queues, flush, --concurrency, "2"]
    healthcheck: *busy

  worker-model:
    <<: *holdfast
    command: [celery, --app, workers.celery, --quiet, worker, --queues, model, --concurrency, "2"]
    healthcheck: *busy

  worker-upkeep:
    <<: *holdfast
    command: [celery, --app, workers.celery, --quiet, worker, --queues, "index,upkeep", --concurrency, "2"]
    healthcheck: *busy

  # Jobs that can take minutes, kept away from cache warming and purges.
  worker-slow:
    <<: *holdfast
    command: [celery, --app, workers.celery, --quiet, worker, --queues, "map,files,watch", --concurrency, "3"]
    healthcheck: *busy

  # Exactly one: a second would send every tick twice.
  beat:
    <<: *holdfast
    command: [celery, --app, workers.celery, --quiet, beat]
    healthcheck: *busy

networks:
  default:
    name: holdfast
  backend:
    name: holdfast-backend
    internal: true

volumes:
  data:
  postgres:
