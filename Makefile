PYTHON ?= python3
BIN := .venv/bin
# The locked Numba has no wheel for Intel Macs. There, pip chooses versions that have.
LOCK := $(if $(filter Darwin-x86_64,$(shell uname -s)-$(shell uname -m)),,--constraint requirements.lock)
INSTALL := -m pip install --quiet $(LOCK)

.PHONY: demo test lint typecheck docs bench bounds compat lock browser system-browser

demo: .venv/base  ## The authors' figure, from real runs
	$(BIN)/expert-envs demo

test: lint typecheck docs browser  ## Every check that CI makes
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache

typecheck: .venv/dev build/typed
	$(BIN)/mypy

docs: .venv/dev build/typed  ## The manual, as a site in site/
	$(BIN)/mkdocs build --strict --quiet

bench: .venv/dev  ## Every speed comparison
	$(BIN)/python $(INSTALL) --editable '.[bench]'
	$(BIN)/python -m benchmarks

bounds: .venv/dev browser  ## The tests, with every kernel's indices checked
	rm -rf build/checked
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/build/checked $(BIN)/pytest --quiet --numprocesses 2

compat: .venv/dev  ## The tests on the oldest declared versions, and on the newest with another Python
	bash .ci/compat

lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/python -m pip install --quiet torch==2.13.0 --editable '.[dev,bench]'
	build/lock/bin/python -m pip freeze --exclude-editable \
		| grep -Ev '^(nvidia|cuda|triton)' | sed 's/+cpu$$//' > requirements.lock

.venv/base: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable .
	touch $@

.venv/dev: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable '.[dev]'
	touch .venv/base $@

# Tools that read source look for a folder with the package's name.
build/typed:
	mkdir -p $@ && ln -s ../../agents $@/expert_agents

# Without a Chromium of the system's, try Playwright's, which goes in the user's cache folder.
browser: .venv/dev
	@command -v chromium >/dev/null || command -v google-chrome >/dev/null \
		|| $(BIN)/playwright install chromium \
		|| echo "No browser, so its tests will be skipped. On Debian: sudo make system-browser"

system-browser:  ## Install Debian's Chromium, as root. No other target installs a system package.
	apt-get update -qq && apt-get install -qqy chromium
