PYTHON ?= python3
VENV ?= .venv
CORES ?= all
STUDY ?= config/config.yaml
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint requirements.lock

.PHONY: run test lint reproduce test-wheel test-slurm benchmark

run: $(VENV)/.installed
	@$(BIN)/mlcbench run $(STUDY) --cores $(CORES)

test: $(VENV)/.installed-test
	$(BIN)/python -m pytest -q --numprocesses auto --dist worksteal

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src

# Rerun a study and name each figure that differs from results/reference/.
reproduce: $(VENV)/.installed
	$(BIN)/mlcbench run $(STUDY) --cores $(CORES)
	$(BIN)/mlcbench compare $(STUDY)

test-wheel: $(VENV)/.installed-test
	$(BIN)/python -m pytest -q -m wheel

test-slurm: $(VENV)/.installed-test
	$(BIN)/python -m pytest -q -m slurm

benchmark: $(VENV)/.installed-test
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-test: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable ".[test,slurm]"
	@touch $@ $(VENV)/.installed
