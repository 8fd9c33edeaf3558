PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
READY_TO_LEARN := .venv/ready-to-learn

.PHONY: setup start test test-long test-fast chapter test-versions tpu mutants drills slips reviews seeds benchmarks screenshots lint book

.venv/made:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "The course needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import platform, sys; sys.exit((sys.platform, platform.machine()) == ("darwin", "x86_64") and "JAX has no build for an Intel Mac, or for an Intel Python on another Mac. Use Colab: see the README.")'
	$(PYTHON) -m venv .venv
	touch $@

setup: $(READY)

$(READY): pyproject.toml requirements.txt | .venv/made
	$(BIN)/python -m pip install -r requirements.txt
	touch $@ $(READY_TO_LEARN)

# uv is several times faster. It does not read pip's settings, so pip steps in where it fails.
$(READY_TO_LEARN): pyproject.toml | .venv/made
	@echo "Installing JAX and JupyterLab into .venv"
	$(BIN)/python -m pip install --quiet uv && $(BIN)/uv pip install --quiet --python $(BIN)/python -e ".[learn]" \
		|| $(BIN)/python -m pip install -e ".[learn]"
	@# uv does not compile, and nor do the kernels of `jaxcourse check`. The learner need not wait.
	@nice $(BIN)/python -m compileall -qq .venv/lib >/dev/null 2>&1 &
	touch $@

start: $(READY_TO_LEARN)
	$(BIN)/jaxcourse start $(if $(COURSE_LANG),--lang $(COURSE_LANG)) --lab

test: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m "not slow and not long"

test-long: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m long

test-fast: $(READY)
	$(BIN)/python -m pytest -q -n 2 tests/unit

# The site's setting makes a cell that is marked %%fails, and does not, an error.
chapter: $(READY)
	$(BIN)/jaxcourse sync $(or $(CHAPTER),$(error Name one: make chapter CHAPTER=02_at))
	$(BIN)/python -m pytest -q tests/content -k "$(CHAPTER) and not test_drills"
	JAXCOURSE_BUILDING_SITE=1 $(BIN)/python -m pytest -q --nbval-lax --nbval-current-env \
		chapters/en/$(CHAPTER).ipynb solutions/en/$(CHAPTER).ipynb

# Colab lacks these, so its twin has them only in a folder to one side.
ARRAY_LIBRARIES := array-api-compat array-api-extra array-api-strict
EVERY_EXERCISE := tests/content/test_exercises.py tests/content/test_described.py
ON_EACH_JAX := -m pytest -q -n 2 tests/content/test_error_index.py \
	tests/unit/test_explain.py tests/unit/test_compilations.py tests/unit/test_rules.py \
	tests/unit/test_cost.py tests/content/test_budgets.py tests/content/test_on_a_mesh.py \
	tests/unit/test_jax_internals.py tests/unit/test_review.py tests/unit/test_review_like.py \
	tests/content/test_drills_on_any_jax.py
GRADER_ON_EACH_JAX := -m pytest -q -n 2 --dist loadgroup tests/system/test_own_sessions.py \
	tests/system/test_grade.py::test_every_solution_gets_full_marks_under_another_seed

# BRIEF=1 leaves two long repeats to the weekly run: every exercise's test answers on the newest JAX,
# and the second route to Colab for all but the chapter that installs most.
test-versions: $(READY)
	.ci/environment colab -r .ci/colab-versions.txt pytest-xdist
	.ci/environment newest -e ".[grade]" jax jaxlib pytest-xdist
	.venv-colab/bin/pip install --quiet --upgrade --no-deps --target .venv-colab/extra $(ARRAY_LIBRARIES)
	$(BIN)/python -m pytest -q -n 2 -m slow $(if $(BRIEF),-k "not from_a_published_site or 13_")
	PYTHONPATH=.venv-colab/extra .venv-colab/bin/python $(ON_EACH_JAX) $(EVERY_EXERCISE)
	.ci/environment oldest -e ".[grade]" $(shell grep '^jax' .ci/colab-versions.txt) pytest-xdist
	.venv-oldest/bin/python $(GRADER_ON_EACH_JAX)
	.venv-newest/bin/python $(ON_EACH_JAX) $(if $(BRIEF),,$(EVERY_EXERCISE))
	.venv-newest/bin/python $(GRADER_ON_EACH_JAX)

tpu:
	.ci/environment tpu "jax[tpu]>=0.7.2" $(ARRAY_LIBRARIES)
	JAX_PLATFORMS=cpu PYTHONPATH=autograder:tests unshare -rn .venv-tpu/bin/python tools/compile_for_tpu.py

TOOL := PYTHONPATH=tests $(BIN)/python

mutants: $(READY)
	$(TOOL) tools/mutate.py

drills: $(READY)
	$(TOOL) tools/count_drills.py
	$(TOOL) tools/prove_drills.py

slips: $(READY)
	$(TOOL) tools/provoke.py

reviews: $(READY)
	$(TOOL) tools/review_answers.py

seeds: $(READY)
	$(TOOL) tools/seeds.py

benchmarks: $(READY)
	$(TOOL) benchmarks/checks.py
	$(TOOL) benchmarks/review.py
	$(TOOL) benchmarks/grading.py --tenfold

screenshots: book
	$(TOOL) tools/screenshots.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

book: $(READY)
	$(BIN)/python -m jaxcourse.authoring.site
