PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
AIRFLOW := .venv-airflow
EXTRAS ?= dev
# PyPI's torch is the CUDA build. With TORCH=cpu, PyTorch's own small build is installed first.
TORCH ?= cuda
JARS ?= delta
EDITABLE ?= --editable
PACKED := build/environment
NO_JAVA = $(shell bash conf/get-java.sh $(VENV) --check)
# The Java that `make java` has installed, if any.
export PATH := $(abspath $(VENV))/jvm/bin:$(PATH)

.PHONY: demo test test-slow test-cluster test-gpu lint install jars environment airflow java get-java

demo: java $(INSTALLED)
	@$(BIN)/isogloss demo
	@echo; printf "Open the report: "; $(BIN)/isogloss report isogloss-demo

# Small Spark queries leave a core idle. Threads that spin while waiting would starve the other process.
# Reordered by their numbers of tests, the few long ones would start last.
test: java $(INSTALLED)
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder --durations 10

test-slow: java $(INSTALLED)
	$(BIN)/pytest -m slow

test-cluster: java $(INSTALLED) airflow
	$(BIN)/pytest -m cluster

# It installs nothing and needs no network: any Python with torch, transformers and pytest will do.
test-gpu:
	@PYTHONPATH=libs $(PYTHON) -c "import sys; from isogloss.models import device; \
		device.usable_gpus() or sys.exit(device.gpu_trouble() or 'This machine shows no GPU.')"
	HF_HUB_OFFLINE=1 PYTHONPATH=libs $(PYTHON) -m pytest --noconftest --durations 5 tests/gpu
	HF_HUB_OFFLINE=1 PYTHONPATH=libs $(PYTHON) -m isogloss.bench inference
	HF_HUB_OFFLINE=1 PYTHONPATH=libs $(PYTHON) -m isogloss.bench scoring

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

# Spark's first start fetches them too. JARS="delta s3" adds those for a workspace on S3.
jars: java $(INSTALLED)
	$(BIN)/python -m isogloss.pipeline.spark.jars $(JARS)

# For --archives. Python finds its environment beside itself, so this one runs wherever it is unpacked.
environment:
	rm -rf $(PACKED) build/lib
	$(MAKE) install VENV=$(PACKED) EXTRAS=s3 EDITABLE=
	mkdir -p dist
	tar --create --use-compress-program "gzip -1" --file dist/environment.tar.gz --directory $(PACKED) .
	rm -rf $(PACKED)

airflow: $(AIRFLOW)/.installed

# Its Spark provider installs a client that collides with pyspark.
$(AIRFLOW)/.installed: jobs/dags/requirements.txt
	@$(PYTHON) -m venv $(AIRFLOW)
	@$(AIRFLOW)/bin/pip install --quiet --requirement $< >&2
	@touch $@

# This comes first, because the install takes minutes.
java: get-java
	@$(if $(NO_JAVA),$(error $(NO_JAVA)),:)

get-java:
	@bash conf/get-java.sh $(VENV)

$(INSTALLED): pyproject.toml constraints.txt
	@echo "Installing into $(VENV); this takes a few minutes the first time." >&2
	@$(PYTHON) -m venv $(VENV)
	@$(if $(filter cpu,$(TORCH)),$(BIN)/pip install --quiet --constraint constraints.txt --index-url https://download.pytorch.org/whl/cpu --no-deps torch >&2)
	@$(BIN)/pip install --quiet --constraint constraints.txt $(EDITABLE) ".[$(EXTRAS)]" >&2
	@touch $@
