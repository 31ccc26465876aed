PYTHON ?= python3
VENV ?= .venv
CORES ?= all
STUDY ?= config/config.yaml
ONLY ?= {}
NAME = $(shell sed -n 's/^study: *\([^ ]*\).*/\1/p' $(STUDY))
REFERENCE ?= results/reference/$(NAME)
LOWEST ?= .venv-lowest
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint requirements.lock

.PHONY: run test lint reproduce reference test-wheel test-pretrained test-lowest test-slurm benchmark

run: $(VENV)/.installed
	@$(BIN)/mlcbench run $(STUDY) --cores $(CORES)

test: $(VENV)/.installed-test
	$(BIN)/python -m pytest -q --numprocesses auto --dist worksteal

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src
	$(BIN)/lint-imports --no-cache

# Rerun a study and name each figure that differs from results/reference/.
reproduce: $(VENV)/.installed
	$(BIN)/mlcbench run $(STUDY) --cores $(CORES) --config 'only=$(ONLY)'
	$(BIN)/mlcbench compare results/$(NAME) $(REFERENCE)

# Replace the reference with the latest run. Whatever quotes rows of the data is left out.
reference:
	test -f results/$(NAME)/metrics.parquet
	rm -rf $(REFERENCE)
	mkdir -p $(REFERENCE)/tables $(REFERENCE)/figures
	cp $(addprefix results/$(NAME)/,metrics.parquet runs.parquet claims.parquet) $(REFERENCE)
	cp results/$(NAME)/tables/*.md $(REFERENCE)/tables
	cp results/$(NAME)/figures/*.png $(REFERENCE)/figures
	rm -f $(REFERENCE)/figures/word_attention_* $(REFERENCE)/tables/quoted_*

test-wheel: $(VENV)/.installed-test
	$(BIN)/python -m pytest -q -m wheel

test-pretrained: $(VENV)/.installed-test
	$(BIN)/python -m pytest -q -m pretrained

# The tutorial, the readers and every method's fit, with the oldest dependencies that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --no-compile --constraint requirements.lowest \
		--editable . hypothesis lightgbm openpyxl pytest pytest-xdist
	$(LOWEST)/bin/python -m pytest -q --numprocesses auto --dist worksteal tests/workflow/test_tutorial.py \
		tests/data/readers/table/test_reader.py tests/data/readers/test_matlab.py tests/data/test_download.py \
		tests/released/test_released.py::test_a_new_sample_holds_only_registered_classes_and_gives_its_outputs

test-slurm: $(VENV)/.installed-test
	$(BIN)/python -m pytest -q -m slurm

benchmark: $(VENV)/.installed-test
	$(BIN)/python -m benchmarks $(BENCHMARKS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

# BOOMER's packages ask for older NumPy, SciPy and scikit-learn than the lock has, but work with these.
$(VENV)/.installed-test: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable ".[test,slurm,embeddings]" lightgbm
	$(INSTALL) --no-deps mlrl-boomer mlrl-common mlrl-util
	@touch $@ $(VENV)/.installed
