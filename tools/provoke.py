"""Makes a beginner's slips in the solutions and chapters, and lists the errors left unexplained.

Everything is traced and nothing is run, so a slip cannot start an endless compiled loop.
"""

import argparse
import ast
import contextlib
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import jax
import jax.numpy as jnp
from coursework import ROOT, cells, chapter_name, definitions, is_plain_python, run_source
from jaxcourse import trees
from jaxcourse.authoring import exercise_source
from jaxcourse.authoring.sources import Checkout
from jaxcourse.checking import watchdog
from jaxcourse.checking.plan import make_plan
from jaxcourse.content import registry
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.drills.mutations import mutants, with_fields
from jaxcourse.specs.cases import Case
from jaxcourse.specs.exercise import Exercise

NUMPY_KEYWORDS = {"shape": "size", "minval": "low", "axis": "dim", "in_axes": "axis"}
SHORTER = {"maximum": "max", "minimum": "min", "stack": "concatenate", "zeros_like": "zeros"}
Trial = tuple[str, Callable[[str], object]]


def _swapped(items: list) -> Iterator[list]:
    for n in range(len(items) - 1):
        yield [*items[:n], items[n + 1], items[n], *items[n + 2 :]]


def slips(node: ast.AST) -> Iterator[ast.AST]:
    but = partial(with_fields, node)
    match node:
        case ast.Call(function, args, keywords) if isinstance(function, ast.Attribute):
            yield from (but(args=each) for each in [*_swapped(args), args[:-1]])
            yield from (but(keywords=[k for k in keywords if k is not each]) for each in keywords)
            for n, arg in enumerate(args):
                if isinstance(arg, ast.Tuple | ast.List):
                    yield but(args=[*args[:n], *arg.elts, *args[n + 1 :]])
            yield from [function] * (not args and not keywords)
        case ast.arguments(args=args) if len(args) == 2 and not node.defaults:
            yield from (but(args=each) for each in (args[::-1], args[:1]))
        case ast.keyword(name, value):
            yield from [but(arg=NUMPY_KEYWORDS[name])] if name in NUMPY_KEYWORDS else ()
            yield from [but(value=ast.Constant(2))] if name == "axis" else ()
        case ast.Return(ast.Tuple(items)):
            yield from (but(value=items[0]), but(value=ast.Tuple(items[::-1])))
        case ast.Assign([ast.Tuple(names)]):
            yield but(targets=[names[-1]])
        case ast.BinOp(op=ast.FloorDiv()):
            yield but(op=ast.Div())
        case ast.BinOp(op=ast.MatMult()):
            yield from (but(op=ast.Mult()), but(left=node.right, right=node.left))
        case ast.BinOp(ast.Compare() as left, ast.BitAnd(), ast.Compare() as right):
            yield ast.parse(f"{ast.unparse(left)} & {ast.unparse(right)}", mode="eval").body
            yield ast.BoolOp(ast.And(), [left, right])
        case ast.Subscript(value, ast.Tuple(items)) if "None" in ast.unparse(items[-1]):
            yield value
        case ast.Attribute(value, "at" | "T"):
            yield value
        case ast.Attribute(attr=name) if name in SHORTER:
            yield but(attr=SHORTER[name])
        case ast.Lambda(args, body) if not args.args:
            yield body


def _call(exercise: Exercise, case: Case, source: str) -> None:
    namespace = run_source(source, dict(definitions("solutions", exercise.chapter)))
    layout, leaves = trees.flatten(case.args)
    traced = [jnp.zeros_like(trees.as_array(leaf)) for leaf in leaves]
    args = trees.unflatten(layout, traced, as_key=jax.random.wrap_key_data, namespace=namespace)
    namespace[exercise.name](*args, **case.static)


def _solutions(chapter: str) -> Iterator[Trial]:
    written = {e.name: e for e in exercise_source.read(Checkout(ROOT), "en", chapter).exercises}
    for exercise in registry.chapter(chapter).exercises:
        case = make_plan(exercise).stages[0].trials[0][0].case
        yield written[exercise.name].solution, partial(_call, exercise, case)


def _chapter(chapter: str) -> Iterator[Trial]:
    namespace = {"__name__": "__main__"}
    for source in filter(is_plain_python, cells("chapters", chapter)):
        yield source, lambda changed: run_source(changed, dict(namespace))
        with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
            run_source(source, namespace)


def _fault(attempt: Callable[[str], object], source: str) -> Fault | None:
    def traced() -> Fault | None:
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                jax.eval_shape(lambda: attempt(source) and None)
        except Exception as error:
            return Fault.from_error(error)
        return None

    return watchdog.bounded(traced)


def _restores(mended: str, source: str) -> bool:
    def bare(code: str) -> str:
        return re.sub(r"[\s()\[\],]", "", code)

    return bare(mended) in bare(ast.unparse(ast.parse(source)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=chapter_name, default=registry.chapter_names())
    parser.add_argument(
        "--mends", action="store_true", help="list each mend that is not the original"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    causes: Counter[str] = Counter()
    for chapter in options.chapters:
        for source, attempt in chain(_solutions(chapter), _chapter(chapter)):
            # Some cells need values, or are meant to fail.
            changes = {} if _fault(attempt, source) else mutants(source, slips)
            for line, changed in changes.items():
                if (fault := _fault(attempt, changed)) is None:
                    continue
                causes[fault.cause] += 1
                if fault.cause == "exception":
                    print(f"{chapter}: {line}\n    {fault.error[:150]}", flush=True)
                elif options.mends and fault.mended and not _restores(fault.mended, source):
                    print(f"{chapter}: {line}\n    {fault.cause}: {fault.mended}", flush=True)
    print(*(f"{count:5} {cause}" for cause, count in causes.most_common()), sep="\n")
    print(f"{causes.total() - causes['exception']} of {causes.total()} errors explained")


if __name__ == "__main__":
    main()
