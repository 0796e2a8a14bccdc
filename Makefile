PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
NODE := node_modules/.installed
COMPOSE ?= docker compose

.PHONY: run install test test-slow test-firefox screenshots check check-pages fix typecheck bench docs notebooks studio
.PHONY: pytest up prod kill build browser-build signal-avatar migrate-test migrate-validate token team-build

run: $(READY) ## Open the chat
	@$(BIN)/penny

install: $(READY) ## Set up .venv

test: $(READY) ## Run the tests
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3 --dist worksteal --ignore tests/firefox -m "not slow" $(ARGS)

# A model's threads would otherwise spin on the cores that the other tests need.
test-slow: $(READY) ## Run the long tests, and those that start real models and other programs
	OMP_WAIT_POLICY=passive PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist worksteal --ignore tests/firefox -m slow $(ARGS)

pytest: test test-slow ## Run both

test-firefox: $(READY) $(NODE) ## Drive the add-on and the web app in a real Firefox
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 tests/firefox $(ARGS)

screenshots: $(READY) $(NODE) ## Take the README's pictures
	$(BIN)/pytest tests/firefox/portraits.py

check-pages: $(NODE) ## Format, lint and types of firefox/
	npm run --silent check

check: typecheck ## Format, lint, types and import order
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/lint-imports

fix: $(READY) ## Format, and mend what the linter can
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

typecheck: $(READY)
	$(BIN)/mypy

DATA ?= ../shared/data
bench: $(READY) ## Measure; ONLY=claims picks benchmarks
	$(BIN)/python -m benchmarks $(DATA) $(ONLY)

notebooks: $(READY) ## Open the notebooks
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[notebooks]'
	$(BIN)/jupyter lab notebooks

studio: $(READY) ## Serve the graphs to LangGraph Studio, on a snapshot
	LANGGRAPH_CLI_NO_ANALYTICS=1 $(BIN)/langgraph dev --host 127.0.0.1 --no-browser --no-reload $(ARGS)

docs: $(READY) ## Write the reference tables from the code
	$(BIN)/python -m tests.reference

up: ## Build and run the containers, in the foreground
	$(COMPOSE) up --build

prod: ## The same in the background, without compose.override.yaml
	$(COMPOSE) --file compose.yaml up --build --detach --wait

kill: ## Remove the containers and her image. The data stays
	$(COMPOSE) --profile '*' down --rmi local --remove-orphans

build: ## Build her image
	$(COMPOSE) build penny

team-build: ## Build the team's image
	$(COMPOSE) --profile team build team team-worker

token: $(READY) ## Print a token of the GitHub App: GH_TOKEN=$(make token) gh ...
	@$(BIN)/penny-team token

browser-build: $(READY) ## Write the add-on to dist/penny.xpi
	@mkdir -p dist
	$(BIN)/penny extension --output dist/penny.xpi

signal-avatar: $(READY) ## Set her picture on Signal; AVATAR=file picks one
	$(BIN)/penny signal avatar $(if $(AVATAR),"$(AVATAR)")

migrate-test: $(READY) ## Migrate a copy of your database, and check it
	@$(BIN)/python -m deploy.migrations rehearse

migrate-validate: $(READY) ## One head, no number used twice, and a schema that equals the models
	@$(BIN)/python -m deploy.migrations validate

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Penny needs Python 3.11 or newer: make PYTHON=python3.12")'
	@echo "Setting up .venv. This takes a minute or two, once." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]' >&2
	@touch $@

$(NODE): package.json
	npm install --silent
	@touch $@
