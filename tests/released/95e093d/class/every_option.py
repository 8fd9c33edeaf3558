"""An instructor's file that uses every option and every rule of the spec interface."""

import numpy as np
from jaxcourse.specs import *

chapter = Chapter("every_option")
NEGATED = chapter.trap("negated", lesson="02_at#at", why="The sign is wrong.")
UNSORTED = chapter.trap("unsorted", "wrong-values", when="It is out of order", why="Sort it.")
SILENT = chapter.trap("silent", shown="documented", broken="undocumented", why="It says {doc}.")


def vectors(rng: Rng) -> Cases:
    yield Case(floats(rng, 4))


def docstring(answer):
    return {"doc": answer.__doc__}


@chapter.exercise(
    vectors,
    "02_at#at",
    lookalikes={NEGATED: lambda x: -2 * x},
    rules=[
        UnderVmap(lambda rng: [Case(floats(rng, (2, 4)))], (0,)),
        Gradient(vectors, lambda x: np.full_like(x, 2), argnum=0, weighted=False),
        NotUnrolled(lambda rng, n: Case(floats(rng, n))),
        Avoids("loop"),
        OnNumPyInput(),
        OrderIndependent(),
        Observed(docstring, lambda facts: facts["doc"], SILENT),
    ],
)
def twice(x):
    """Double it."""
    return 2 * x


def in_order(calls: list[Call]):
    for call in calls:
        if (np.diff(call.result) < 0).any():
            yield call, UNSORTED


@chapter.exercise(cases=vectors, predicate=in_order, rules=[Uses("sort")], x64=True)
def ascending(x):
    """Sort it."""
    return np.sort(x)


def built(answer):
    return answer()


@chapter.exercise(lambda rng: [Case(key(rng), integers(rng, 3), mask(rng, 3))], probe=built)
def make_counter(key, values, chosen):
    """Take no argument, and return a function that adds up the chosen values."""
    return values[chosen].sum()


@chapter.exercise(vectors, eager=True, rules=[CompilesAtMost(1, vectors)])
def compiled_total(x):
    """Add it up, under jit."""
    return x.sum()
