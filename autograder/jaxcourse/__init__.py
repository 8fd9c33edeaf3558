"""Think in JAX: the checker and the notebook tools of the course."""

from importlib import import_module

# Not from `typing`: `python -m jaxcourse` gets here with the current folder still on the path.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jaxcourse.analysis.review import review
    from jaxcourse.content.registry import exercises
    from jaxcourse.diagnosis.explanation import explain
    from jaxcourse.learner.cells import progress, setup
    from jaxcourse.learner.check import check
    from jaxcourse.learner.compilations import compilations
    from jaxcourse.learner.doctor import doctor
    from jaxcourse.learner.drill import drill
    from jaxcourse.learner.picture import picture

__all__ = [
    "check",
    "compilations",
    "doctor",
    "drill",
    "exercises",
    "explain",
    "picture",
    "progress",
    "review",
    "setup",
]

# Loaded on first use: the command line starts without JAX, and a learner without the grader.
_HOMES = {
    "check": "learner.check",
    "compilations": "learner.compilations",
    "doctor": "learner.doctor",
    "drill": "learner.drill",
    "exercises": "content.registry",
    "explain": "diagnosis.explanation",
    "load_ipython_extension": "learner.extension",
    "picture": "learner.picture",
    "progress": "learner.cells",
    "review": "analysis.review",
    "setup": "learner.cells",
}


def __getattr__(name: str) -> "Any":
    if name not in _HOMES:
        raise AttributeError(f"module 'jaxcourse' has no attribute {name!r}")
    return getattr(import_module(f"jaxcourse.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
