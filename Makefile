# Sets up the environment, then forwards to Snakemake and the test tools.
# Inside an activated conda environment from environment.yml, that environment is used instead of .venv.
PYTHON ?= python3
ARGS ?=

ifneq ($(wildcard $(CONDA_PREFIX)/bin/bayesfig),)
ENV := $(CONDA_PREFIX)
READY :=
else
ENV := $(CURDIR)/.venv
READY := .venv/ready
endif
RUN := PATH="$(ENV)/bin:$$PATH"
GUIDES := $(basename $(notdir $(wildcard docs/guides/*.md)))

.PHONY: results test lint test-slow test-cluster benchmark calibration docs

results: $(READY)
	@$(RUN) bayesfig run $(ARGS)

test: lint
	$(RUN) pytest -n auto $(ARGS)

lint: $(READY)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) snakefmt --check Snakefile workflow
	$(RUN) mypy
	$(RUN) lint-imports --no-cache

test-slow: $(READY)
	$(RUN) pytest -n auto -m slow $(ARGS)

test-cluster: $(READY)
	$(RUN) tests/cluster/with-slurm pytest -m cluster $(ARGS)

benchmark: $(READY)
	$(RUN) python -m pip install --quiet --constraint constraints.txt --editable ".[benchmark]"
	$(RUN) python benchmarks/run.py $(ARGS)

calibration: $(READY)
	cd examples/calibration && $(RUN) bayesfig run $(ARGS)

docs: $(READY)
	$(RUN) python docs/translate.py
	$(RUN) snakemake all height_weight_calibration
	for example in lighthouse statements simulation course $(GUIDES); do (cd examples/$$example && $(RUN) bayesfig run) || exit 1; done
	$(RUN) python docs/generate.py --pictures

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	.venv/bin/python -m compileall -q scripts workflow
	touch $@
