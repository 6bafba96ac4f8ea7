# Needs only python3 and make. Each target first makes .venv and installs into it, if it has to.
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench figures models wheel-check

demo: .venv/installed
	$(BIN)/robot-stack demo

test: .venv/installed-dev lint
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench ONLY="NAME ..." runs some; make figures also writes them into docs/figures.md.
bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

figures: .venv/installed-dev
	$(BIN)/python -m benchmarks --write $(ONLY)

# Rebuilds the built-in models from generated objects.
models: .venv/installed
	$(BIN)/python -m robot_stack.teaching.builtin
	$(BIN)/python -m robot_stack.teaching.sift_weights

# Installs a wheel in a new environment outside the checkout, and fetches a cup with it.
wheel-check: $(BIN)/python
	bash .ci/check-wheel $(BIN)/python

.venv/installed: $(BIN)/python pyproject.toml constraints.txt
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: $(BIN)/python pyproject.toml constraints.txt
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/installed

# pybullet has wheels only up to Python 3.11, so take that one: from the machine, else through uv.
$(BIN)/python:
	if python3.11 -c "import ensurepip" 2>/dev/null; then python3.11 -m venv .venv; else \
		python3 -m venv .venv/uv && .venv/uv/bin/pip install --quiet uv && \
		.venv/uv/bin/uv venv --allow-existing --seed --python 3.11 .venv; fi
