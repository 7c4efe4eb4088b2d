PYTHON ?= python3
BIN := .venv/bin
NEWEST := .venv/newest
INSTALL := -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PIP := $(BIN)/python $(INSTALL)
QUICK := -n 3 --ignore tests/web
# Every import must be declared, and the product's own as more than a development tool.
DEPTRY := $(BIN)/deptry --optional-dependencies-dev-groups dev protocol server client seeds

.PHONY: serve play test test-web test-newest test-faults test-hosting test-browsers \
	chaos lint lint-web format bench bench-growth bench-solver seeds screenshots constraints

serve: .venv/.runtime ## Run a server; pass flags as ARGS="--port 9000"
	@$(BIN)/milligan-server $(ARGS)

play: .venv/.runtime ## Open a solo game
	@$(BIN)/milligan play $(ARGS)

test: .venv/.dev ## The quick tests
	$(BIN)/pytest $(QUICK) $(ARGS)

test-web: .venv/.dev ## The page, in Chromium
	$(BIN)/pytest -n 2 tests/web $(ARGS) \
		-o asyncio_default_fixture_loop_scope=session -o asyncio_default_test_loop_scope=session

test-newest: .venv/.newest ## What leans hardest on asyncio, on conda-forge's newest Python; needs micromamba
	$(NEWEST)/bin/pytest -n 3 tests/gateway tests/live tests/workers tests/client/test_cli.py $(ARGS)

test-faults: .venv/.dev ## Crashes, outages and failovers, with real processes
	$(BIN)/pytest -n 5 --maxschedchunk 1 -m slow tests/faults tests/app $(ARGS)

test-hosting: .venv/.dev ## The deploy files, and real proxies
	$(BIN)/pytest -n 3 --dist loadfile -m slow tests/hosting $(ARGS)

test-browsers: .venv/.dev ## The page's main paths in Firefox and WebKitGTK, and axe-core
	cd client && npm install --silent --no-package-lock
	$(BIN)/pytest -m slow tests/browsers $(ARGS)

chaos: .venv/.dev ## Hundreds of racers through random faults, every ack checked
	$(BIN)/python -m tests.faults.chaos $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy benchmarks/*.py client/*.py seeds/*.py docs/*.py docs/examples/*.py
	$(BIN)/lint-imports
	$(DEPTRY) --per-rule-ignores 'DEP002=tzdata|confusable-homoglyphs'
	$(DEPTRY) . benchmarks docs --exclude '\.venv' --ignore DEP002,DEP004

lint-web: .venv/.dev ## Needs Node 20 or newer
	$(BIN)/python client/generate_types.py
	cd client && npm install --silent --no-package-lock && npm run --silent lint && npm --silent test

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

bench: .venv/.dev ## Linux only; name parts as ARGS="flat-out paced"
	$(BIN)/python benchmarks/server.py $(ARGS)

bench-growth: .venv/.dev ## How clubs and migrations scale
	$(BIN)/python benchmarks/growth.py

bench-solver: .venv/.runtime
	$(BIN)/python benchmarks/solver.py $(ARGS)

seeds: .venv/.runtime
	$(BIN)/python seeds/regenerate.py

screenshots: .venv/.dev
	$(BIN)/python docs/screenshot.py
	$(BIN)/python docs/browser_screenshot.py
	$(BIN)/python docs/link_pictures.py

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

.venv/.newest: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the newest Python, Milligan and its test tools into $(NEWEST) ..."
	@rm -rf $(NEWEST)
	@micromamba create --quiet --yes --prefix $(CURDIR)/$(NEWEST) --channel conda-forge python pip
	@$(NEWEST)/bin/python $(INSTALL) --editable '.[dev]'
	@touch $@
