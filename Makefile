# Needs python3, make and a C++ compiler. Each target first makes .venv and installs into it, if it has to.
VERSION := $(shell cat .python-version)
BIN := .venv/bin
VENV := .venv/python-$(VERSION)
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
# Outside the checkout, so that the next clone does not compile pybullet again.
WHEELS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/robot-stack/wheels

.PHONY: demo test lint bench figures models downloads wheel-check

demo: .venv/installed
	$(BIN)/robot-stack demo

# One thread for each worker, as the workers already fill the cores.
test: .venv/installed-dev lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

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
	$(BIN)/python -m robot_stack.teaching.sift_changes

# Fetches the pretrained speech and vision models, without which their tests skip.
downloads: .venv/installed
	$(BIN)/python .ci/download-models.py

# Installs a wheel in a new environment outside the checkout, and fetches a cup with it.
wheel-check: .venv/pybullet
	bash .ci/check-wheel $(BIN)/python "$(WHEELS)"

.venv/installed: .venv/pybullet pyproject.toml constraints.txt
	$(PIP) install --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/pybullet pyproject.toml constraints.txt
	$(PIP) install --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/installed

.venv/pybullet: $(VENV) constraints.txt
	@bash .ci/install-pybullet $(BIN)/python "$(WHEELS)"
	touch $@

# Takes the Python of .python-version: from the machine, else through uv. An environment of another one is replaced.
$(VENV):
	if python$(VERSION) -c "import ensurepip" 2>/dev/null; then python$(VERSION) -m venv --clear .venv; else \
		python3 -m venv --clear .venv && python3 -m venv .venv/uv && .venv/uv/bin/pip install --quiet uv && \
		rm $(BIN)/python* $(BIN)/pip* && .venv/uv/bin/uv venv --allow-existing --seed --python $(VERSION) .venv; fi
	touch $@
