# Each target sets up the environment that it needs, in $(VENV).
PYTHON ?= python3
VENV ?= .venv
TEST_EXTRAS ?= test,lab,survival-references
FRONT_END ?=
CONSTRAINTS ?=
WORKERS ?= auto

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet $(CONSTRAINTS:%=--constraint %)

.PHONY: app demo lab test test-quick lint notebooks browser docs benchmarks

app: $(VENV)/installed-lab
	$(BIN)/radnest app

demo: $(VENV)/installed
	$(BIN)/radnest demo studies/demo

lab: $(VENV)/installed-lab
	$(BIN)/jupyter lab notebooks/00_whole_study.ipynb

test: $(VENV)/installed-test
	$(BIN)/pytest -q -n $(WORKERS) --dist loadfile

test-quick: $(VENV)/installed-test
	$(BIN)/pytest -q -n $(WORKERS) --dist loadfile -m "not slow"

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

notebooks: $(VENV)/installed
	$(BIN)/python tools/make_notebooks.py

browser:
	cd browser && npm ci --silent && npm run --silent build

docs: $(VENV)/installed
	$(BIN)/python docs/make_protocol_page.py

benchmarks: $(VENV)/installed-test
	$(BIN)/python benchmarks/speed.py

$(VENV)/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/installed-test: $(VENV)/installed
	$(INSTALL) --editable ".[$(TEST_EXTRAS)]" $(FRONT_END)
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(INSTALL) --editable ".[$*]"
	touch $@
