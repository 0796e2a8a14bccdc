name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  python:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends ffmpeg
      - run: make check migrate-validate
      # Tests that need a chat model, Dovecot or Hermes skip, and say so.
      - run: make pytest

  pages:
    runs-on: ubuntu-24.04 # It comes with Firefox and geckodriver.
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/setup-node@v6
        with:
          node-version: "22"
      - run: make check-pages test-firefox

  installing:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # The benchmark clones this checkout.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make bench DATA=. ONLY=installing

  containers:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: docker compose --profile '*' config --quiet
      - name: Start her, with no model
        run: |
          printf '%s\n' LLM_API_URL=none EMBEDDING_ONNX_MODEL=none > .env
          make prod
      - name: She answers, and serves the web app on the host
        run: |
          docker compose exec -T penny penny ask /debug
          curl --fail --silent --show-error --output /dev/null http://127.0.0.1:9090/
      - name: SearXNG speaks JSON
        # An empty query asks no engine. It gets 400, or 403 if JSON is off.
        run: test "$(curl --silent --output /dev/null --write-out '%{http_code}' 'http://127.0.0.1:8888/search?format=json')" = 400
      - name: She stops cleanly
        run: |
          docker compose stop --timeout 5 penny
          test "$(docker compose ps --all --format '{{.ExitCode}}' penny)" = 0
      - if: failure()
        run: docker compose logs
