# Penny and her search engine; the rest start with their profile. docs/deploy.md has the steps.
#
# She counts a name that ends in .localhost as this machine, and sends private turns to no other.
name: penny

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # It rotates.

x-team: &team
  <<: *service
  profiles: [team]
  build:
    context: .
    target: team
  # No env_file: the team gets none of Penny's other keys.
  environment:
    GITHUB_REPO: ${GITHUB_REPO:-}
    GITHUB_API_URL: ${GITHUB_API_URL:-}
    GITHUB_APP_ID: ${GITHUB_APP_ID:-}
    GITHUB_APP_INSTALLATION_ID: ${GITHUB_APP_INSTALLATION_ID:-}
    GITHUB_APP_PRIVATE_KEY_PATH: /run/secrets/github-app
    PENNY_GITHUB_TOKEN: ${PENNY_GITHUB_TOKEN:-}
    CLAUDE_CODE_OAUTH_TOKEN: ${CLAUDE_CODE_OAUTH_TOKEN:-}
    ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    OLLAMA_BACKGROUND_MODEL: ${OLLAMA_BACKGROUND_MODEL:-}
    OLLAMA_API_URL: ${OLLAMA_API_URL:-http://host.localhost:11434}
    TEAM_MODEL: ${TEAM_MODEL:-}
    TEAM_RUN_USD: ${TEAM_RUN_USD:-}
    TEAM_WORKER_USD: ${TEAM_WORKER_USD:-}
    TEAM_DAILY_USD: ${TEAM_DAILY_USD:-}
    TEAM_TIMEOUT: ${TEAM_TIMEOUT:-}
    TEAM_WORKER_TIMEOUT: ${TEAM_WORKER_TIMEOUT:-}
    TEAM_GIT_URL: ${TEAM_GIT_URL:-}
  secrets: [github-app]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  penny:
    <<: *service
    build:
      context: .
      args:
        EXTRAS: ${IMAGE_EXTRAS:-encryption}
        PACKAGES: ${IMAGE_PACKAGES:-}
    env_file:
      - path: .env
        required: false
    environment:
      # These win over .env, whose paths and addresses may be meant for a Penny outside a container.
      PENNY_HOME: /data
      HF_HOME: /models
      DB_PATH: ""
      LOG_FILE: ""
      BROWSER_HOST: 0.0.0.0
      BROWSER_PORT: ${BROWSER_PORT:-9090}
      SEARXNG_URL: http://searxng:8080
      SIGNAL_API_URL: http://signal:8080
      LLM_DISCOVERY_URLS: http://host.localhost:11434,http://host.localhost:1234
    extra_hosts:
      - host.localhost:host-gateway
      - host.docker.internal:host-gateway
    ports:
      # The same on both sides, so that the address which `penny pair` prints works on the host.
      - 127.0.0.1:${BROWSER_PORT:-9090}:${BROWSER_PORT:-9090}
    volumes:
      - data:/data
      - models:/models
    depends_on:
      - searxng # Started, but not awaited: she has reminders to keep even while search is down.
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  searxng:
    <<: *service
    image: searxng/searxng:${SEARXNG_TAG:-2026.11.21-c6ee3e9fd}
    entrypoint:
      - sh
      - -c
      - export SEARXNG_SECRET="$$(head -c 33 /dev/urandom | base64)" && exec /usr/local/searxng/entrypoint.sh
    environment:
      FORCE_OWNERSHIP: "false"
      GRANIAN_HOST: 0.0.0.0
    ports:
      - 127.0.0.1:8888:8080
    volumes:
      - ./deploy/searxng.yml:/etc/searxng/settings.yml:ro,z
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]
      start_period: 1m

  signal:
    <<: *service
    profiles: [signal]
    image: bbernhard/signal-cli-rest-api:${SIGNAL_TAG:-0.101}
    environment:
      MODE: ${SIGNAL_MODE:-native}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - signal:/home/.local/share/signal-cli
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/v1/health"]
      start_period: 2m

  ollama:
    <<: *service
    profiles: [ollama]
    image: ollama/ollama:${OLLAMA_TAG:-0.35.1}
    networks:
      default:
        aliases: [ollama.localhost]
    ports:
      - 127.0.0.1:11434:11434
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      start_period: 1m

  vllm:
    <<: *service
    profiles: [vllm]
    image: vllm/vllm-openai:${VLLM_TAG:-v0.29.0}
    command: ["${VLLM_MODEL:-Qwen/Qwen3-4B-Instruct-2507}", --max-model-len, "${VLLM_WINDOW:-8192}"]
    environment:
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
    networks:
      default:
        aliases: [vllm.localhost]
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - vllm:/root/.cache
    shm_size: 4gb
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health')"]
      start_period: 30m # The first start downloads the model.

  chroma:
    <<: *service
    profiles: [chroma]
    image: chromadb/chroma:1.5.9 # The client's version, in constraints.txt.
    networks:
      default:
        aliases: [chroma.localhost]
    ports:
      - 127.0.0.1:8001:8000
    volumes:
      - chroma:/data
    healthcheck:
      # The image has bash, but no curl, wget or Python.
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/8000 && printf 'GET /api/v2/heartbeat HTTP/1.0\r\n\r\n' >&3
          && read -r _ status _ <&3 && [ "$$status" = 200 ]
      start_period: 1m

  team:
    <<: *team
    command: [--agent, product-manager, --agent, architect, --agent, monitor, --agent, quality]
    extra_hosts:
      - host.localhost:host-gateway
    volumes:
      - team:/team
      - data:/data:ro

  # It runs code that a model wrote, so it sees neither her data nor her network.
  team-worker:
    <<: *team
    command: [--agent, worker]
    networks: [worker]
    volumes:
      - team-worker:/team

networks:
  worker:

secrets:
  github-app:
    file: ${GITHUB_APP_PRIVATE_KEY_PATH:-/dev/null}

volumes:
  team:
  team-worker:
  data:
  models:
  signal:
  ollama:
  vllm:
  chroma:
