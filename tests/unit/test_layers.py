"""Imports point one way, JAX's internals stand in one module, and a check loads little."""

import ast
import re
import subprocess
import sys

from jaxcourse.course import PACKAGE

# Each may import only from rows below its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"classroom", "learner", "authoring"},
    {"execution"},
    {"content", "checking", "drills", "shipping"},
    {"specs", "analysis", "pictures"},
    {"diagnosis"},
    {"display", "exercise_texts"},
    {"course", "files", "streams", "messages", "trees", "masking", "sandbox", "_jax"},
    {"errors"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
MODULES = sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"})
PRIVATE_JAX = re.compile(
    r"jax\.(_src|extend|interpreters|experimental|monitoring)\b|lax\.[\w.]+_p\b|\.bind\b(?!\()"
    r"|source_info|module_kept_var_idx|xla_\w+"
)


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = ((prefix + alias.name).split(".") for alias in node.names)
            yield from (parts[1] for parts in names if parts[0] == "jaxcourse" and parts[1:])


def test_imports_point_down():
    for path in MODULES:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert [n for n in imported(path) if n != own and DEPTH[n] <= DEPTH[own]] == [], path


def test_one_module_uses_the_internals_of_jax():
    assert [p.name for p in MODULES if PRIVATE_JAX.search(p.read_text("utf-8"))] == ["_jax.py"]


def test_a_learner_loads_nothing_for_grading_or_building():
    steps = ["j.check('swap', abs)", "j.progress"]
    code = "import jaxcourse as j, sys" + "".join(f"; {s}; print(*sys.modules)" for s in steps)
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    by_a_check, by_a_notebook = (set(line.split()) for line in printed.splitlines())
    ours = {f"jaxcourse.{name}" for name in ("classroom", "authoring", "execution", "sandbox")}
    assert by_a_notebook.isdisjoint({*ours, "nbval", "pytest", "jupytext", "sphinx", "msgspec"})
    assert "IPython" in by_a_notebook - by_a_check
