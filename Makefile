# Each target sets up what it needs, in .venv. Only Python 3.11 or later is assumed.
PYTHON ?= python3
VENV ?= .venv
# What `install` installs. A wheel that was built from this checkout saves compiling again.
PACKAGE ?= .
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
SOURCES := $(shell find arena sdk/uno_engine sdk/uno_sdk sample_bots \
	\( -name __pycache__ -o -name node_modules -o -name ace -o -name release.txt \) -prune -o -type f -print) \
	$(wildcard docs/*.md) proto/uno_arena/v1/referee.proto LICENSE
WINDOWS_SOURCES := arena/system/windows.py arena/launch/portable.py sdk/uno_sdk/stdio/pipes.py
PROTO := proto/uno_arena/v1/referee.proto
PROTOC := $(VENV)-proto/bin/python -m grpc_tools.protoc -Iuno_sdk/generated=$(dir $(PROTO))
# Four, since many tests spend their time waiting for a bot that sleeps.
PYTEST := $(BIN)/pytest --numprocesses 4 --dist loadgroup --no-loadscope-reorder

.PHONY: demo install test test-source test-training test-llm lint proto proto-check bench clean

demo: install
	$(BIN)/arena host expert greedy random

# Not editable, since only a real install compiles the engine.
install: $(VENV)/installed

test: install $(VENV)/test-tools
	$(PYTEST) $(TESTS)

# The tests on the working tree, interpreted: nothing is compiled after an edit.
test-source: $(VENV)/test-tools arena/contest/web/ace/ace.js
	PYTHONPATH="$(CURDIR):$(CURDIR)/sdk" $(PYTEST) $(TESTS)

test-training: install $(VENV)/test-tools $(VENV)/train-tools
	$(BIN)/pytest tests/sdk/test_master.py tests/test_examples.py -k "training or ppo"

# It downloads a language model of 270 MB, and runs it on this machine.
test-llm: install $(VENV)/test-tools $(VENV)/model-tools
	TRANSFORMERS="$(abspath $(BIN))/transformers" $(BIN)/pytest tests/cli/test_real_model.py

lint: $(VENV)/lint-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy arena sdk/uno_engine sdk/uno_sdk sample_bots benchmarks examples setup.py tasks.py \
		.ci/check_install.py
	$(BIN)/mypy --platform win32 --follow-imports silent $(WINDOWS_SOURCES)
	PYTHONPATH=.:sdk $(BIN)/lint-imports --no-cache

proto: $(VENV)-proto/ready
	$(PROTOC) --python_out=sdk --pyi_out=sdk $(PROTO)
	cp $(PROTO) sample_bots/javascript/

proto-check: $(VENV)/lint-tools $(VENV)-proto/ready
	$(BIN)/buf lint proto
	$(BIN)/buf format --diff --exit-code proto
	$(BIN)/buf breaking proto --against tests/released/proto.binpb
	cmp $(PROTO) sample_bots/javascript/referee.proto
	rm -rf build/proto && mkdir -p build/proto
	$(PROTOC) --python_out=build/proto --pyi_out=build/proto $(PROTO)
	diff -r -x __init__.py -x __pycache__ build/proto/uno_sdk/generated sdk/uno_sdk/generated

bench: install $(VENV)/bench-tools
	$(BIN)/python benchmarks/speed.py $(PARTS)
	$(if $(PARTS),,$(BIN)/python benchmarks/release.py)

clean:
	rm -rf $(VENV) $(VENV)-proto build dist *.egg-info

$(VENV)/ready $(VENV)-proto/ready: | python-is-new-enough
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check 'pip>=25.1'
	$(if $(filter %-proto,$(@D)),$(@D)/bin/python -m pip install --quiet --group proto)
	touch $@

.PHONY: python-is-new-enough
python-is-new-enough:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or later is needed. Name one, as in: make demo PYTHON=python3.12")'

$(VENV)/installed: $(VENV)/ready pyproject.toml setup.py $(SOURCES)
	@echo "Installing, and compiling the engine. This takes a few minutes."
	$(PIP) $(PACKAGE)
	touch $@

# Any run of setup.py puts the editor's files in the working tree.
arena/contest/web/ace/ace.js: setup.py pyproject.toml | $(VENV)/ready
	$(PIP) --dry-run --no-deps .

$(VENV)/%-tools: $(VENV)/ready pyproject.toml | $(VENV)/first-install
	$(PIP) --group $*
	touch $@

# The tools need the dependencies, but not the latest build.
$(VENV)/first-install:
	$(MAKE) install
	touch $@
