PYTHON ?= python3
VENV ?= .venv
OLDEST ?= .venv-oldest
BIN := $(abspath $(VENV))/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

export PATH := $(BIN):$(PATH)

.PHONY: demo test test-oldest lint sweep docs bench

# Run mypy with the plugin on a correct LeNet and on a broken copy.
demo: $(VENV)/.product
	$(BIN)/python examples/demo/show.py

test: lint
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

# The library's and the guards' tests on the oldest torch that pyproject.toml admits, which pip must leave in place.
test-oldest: $(OLDEST)/bin/torchrun
	$(OLDEST)/bin/python -m pip install --quiet --editable '.[examples]' pytest pytest-asyncio
	$(OLDEST)/bin/python -c 'import torch; assert torch.__version__.startswith("2.5."), torch.__version__'
	$(OLDEST)/bin/python -m pytest tests/library tests/guards

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# The long comparisons with torch and the other libraries, and the fuzz runs.
sweep: $(VENV)/.libraries
	$(BIN)/python -m pytest -m sweep
	$(BIN)/python -m pytest tests/overlays

# Write the list of operators, then run and check the code in the README and under docs/.
docs: $(VENV)/.tools
	$(BIN)/python tools/operator_list.py
	$(BIN)/python -m pytest tests/test_docs.py

bench: $(VENV)/.tools
	$(BIN)/python benchmarks/guards.py; guards=$$?; $(BIN)/python benchmarks/checker.py && exit $$guards

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(OLDEST)/bin/torchrun:
	micromamba create --yes --quiet --prefix $(abspath $(OLDEST)) --channel conda-forge python=3.11 pytorch-cpu=2.5 pip

$(VENV)/.product: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) .
	touch $@

$(VENV)/.tools: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) '.[dev]'
	touch $@ $(VENV)/.product

# These two are only read or run in Python, so they need not match the build of torch.
$(VENV)/.libraries: $(VENV)/.tools
	$(INSTALL) '.[sweep]'
	$(BIN)/python -m pip install --quiet --no-deps torchvision==0.29.1 timm==1.0.32
	touch $@
