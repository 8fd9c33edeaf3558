"""Every public function and class names its arguments, and has an example that is true."""

import doctest
import inspect
import re

import jaxcourse
import numpy as np
import pytest
from jaxcourse import specs

PUBLIC = {name: getattr(module, name) for module in (jaxcourse, specs) for name in module.__all__}
METHODS = [specs.Case.probing, specs.Chapter.trap, specs.Chapter.add_cases, specs.Chapter.exercise]
OURS = [each for each in PUBLIC.values() if each.__module__.startswith("jaxcourse")]


@pytest.mark.parametrize("public", [*OURS, *METHODS], ids=lambda each: each.__qualname__)
def test_docstring(public):
    parameters = inspect.signature(public).parameters.values()
    prose = public.__doc__.partition(">>>")[0]
    named = {p.name for p in parameters if p.kind is not p.VAR_POSITIONAL} - {"self", "rng"}
    # Nobody constructs a trap, and `Avoids` refers to its twin.
    if public not in (specs.Trap, specs.Avoids):
        assert named <= set(re.findall(r"\w+", prose))
    assert "options" not in named
    test = doctest.DocTestParser().get_doctest(public.__doc__, PUBLIC | {"np": np}, "", None, 0)
    assert test.examples and not doctest.DocTestRunner().run(test).failed
