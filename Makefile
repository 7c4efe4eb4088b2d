PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: serve play test test-faults test-hosting chaos lint lint-web format \
	bench bench-solver seeds screenshots constraints

serve: .venv/.runtime ## Run a server; pass flags as ARGS="--port 9000"
	@$(BIN)/milligan-server $(ARGS)

play: .venv/.runtime ## Open a solo game
	@$(BIN)/milligan play $(ARGS)

test: .venv/.dev ## Every quick test
	$(BIN)/pytest -n 3 $(ARGS)

test-faults: .venv/.dev ## Crashes, outages and failovers, with real processes
	$(BIN)/pytest -n 2 -m slow tests/faults $(ARGS)

test-hosting: .venv/.dev ## The deploy files, and real proxies
	$(BIN)/pytest -m slow tests/hosting $(ARGS)

chaos: .venv/.dev ## Hundreds of racers through random faults, every ack checked
	$(BIN)/python -m tests.faults.chaos $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy benchmarks/*.py seeds/*.py docs/*.py docs/examples/*.py
	$(BIN)/lint-imports

lint-web: ## Needs Node 20 or newer
	cd client && npm install --silent --no-package-lock && npm run --silent lint

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

bench: .venv/.dev ## Linux only; name parts as ARGS="flat-out paced"
	$(BIN)/python benchmarks/server.py $(ARGS)

bench-solver: .venv/.runtime
	$(BIN)/python benchmarks/solver.py $(ARGS)

seeds: .venv/.runtime
	$(BIN)/python seeds/regenerate.py

screenshots: .venv/.dev
	$(BIN)/python docs/screenshot.py
	$(BIN)/python docs/browser_screenshot.py

constraints: ## Pin today's versions; needs uv
	uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		--extra dev pyproject.toml --output-file constraints.txt

# Debian and Ubuntu ship Python without ensurepip, so there the system's pip seeds the environment.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Milligan needs Python 3.11 or newer; name one with PYTHON=...")'
	@$(PYTHON) -m venv .venv >/dev/null 2>&1 \
		|| { $(PYTHON) -m venv --without-pip .venv && $(PYTHON) -m pip --python $(BIN)/python install --quiet pip; } \
		|| { echo "This Python has neither ensurepip nor pip; install python3-venv." >&2; exit 1; }

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Milligan into .venv ..."
	@$(PIP) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Milligan and its test tools into .venv ..."
	@$(PIP) --editable '.[dev]'
	@touch $@ .venv/.runtime
