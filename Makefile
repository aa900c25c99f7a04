PYTHON ?= python3
BIN := .venv/bin
LITELLM_VENV ?= .venv/litellm
SITE := -c 'import site; print(site.getsitepackages()[0])'

.PHONY: install demo test test-wheel test-litellm speed load lint format reader notes labels relevance orders

install: .venv/.installed

.venv/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Veridical needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -e ".[models,ray,dev]"
	@touch $@

demo: install
	$(BIN)/veridical demo

test: install
	$(BIN)/pytest

# The base install may get other versions than the extras allow, so it is tried by itself.
test-wheel: install
	set -e; dir=$$(mktemp -d); trap 'rm -rf "$$dir"' EXIT; \
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir "$$dir" .; \
	$(BIN)/veridical models "$$dir/models"; \
	$(BIN)/python -m venv "$$dir/venv"; cd "$$dir"; \
	venv/bin/python -m pip install --quiet --no-compile veridical-*.whl; \
	HF_HUB_OFFLINE=1 HF_HOME=none XDG_CACHE_HOME="$$dir/none" venv/bin/veridical doctor --models models

# LiteLLM pins its own versions, so it has its own venv, which finds the rest in ours. Our
# Transformers may need a newer huggingface-hub than LiteLLM allows, so it has its own too.
$(LITELLM_VENV)/.installed: | install
	$(BIN)/python -m venv $(LITELLM_VENV)
	$(LITELLM_VENV)/bin/python -m pip install --no-compile "litellm[proxy]==1.108.22" "transformers>=5.17,<6"
	{ pwd; $(BIN)/python $(SITE); } > "$$($(LITELLM_VENV)/bin/python $(SITE))/veridical.pth"
	@touch $@

test-litellm: $(LITELLM_VENV)/.installed
	LITELLM_BIN=$(LITELLM_VENV)/bin/litellm $(BIN)/pytest tests/test_litellm.py

speed: $(LITELLM_VENV)/.installed
	LITELLM_BIN=$(LITELLM_VENV)/bin/litellm $(BIN)/veridical bench speed $(ARGS)

load: install
	$(BIN)/python -m scripts.load $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict veridical
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

reader: install
	$(BIN)/python -m training.reader.train
	$(BIN)/python -m training.reader.train --finish
	$(BIN)/python -m training.reader.gate
	$(BIN)/python -m training.transcripts.train
	$(BIN)/python -m training.reader.evaluate

notes: install
	$(BIN)/python -m training.notes.train

labels: install
	$(BIN)/python -m training.labels.train

relevance: install
	$(BIN)/python -m training.relevance.train

orders: install
	$(BIN)/python -m training.orders.train
