"""`%load_ext jaxcourse`: explains failing cells, and adds the course's cell magics."""

import importlib.util
import linecache
import re
import traceback
from contextlib import suppress
from functools import partial
from html import escape
from types import CodeType
from typing import Any

from IPython.display import display

from jaxcourse import course
from jaxcourse.checking.result import Result
from jaxcourse.diagnosis.explanation import explain
from jaxcourse.diagnosis.frames import summary
from jaxcourse.display.html import for_reader
from jaxcourse.display.links import building_site
from jaxcourse.learner import assigned, renames
from jaxcourse.learner.check import check_by_name
from jaxcourse.messages import resolve_language, text
from jaxcourse.specs.exercise import Exercise

# Several cells wait on the same answers, which need not be checked for each.
_passed: dict[str, Any] = {}


def _known(name: str, namespace: dict[str, Any]) -> Exercise | None:
    with suppress(assigned.NoId):
        return assigned.find(name, namespace, resolve_language(None))
    return None


def _unnamed_answer(error: BaseException, cell: str, shell: Any) -> Result | None:
    """A check cell fails before the check begins, if nothing has the answer's name."""
    exercise = _known(str(error.name), shell.user_ns) if type(error) is NameError else None
    if exercise and exercise.name not in shell.user_ns and re.search(r"\bcheck\(", cell):
        return check_by_name(exercise, shell.user_ns, resolve_language(None))
    return None


def _after_cell(shell: Any, outcome: Any) -> None:
    """Runs after IPython has shown the real traceback, which stays as it is."""
    if outcome is None or outcome.info is None:
        return
    cell = outcome.info.raw_cell
    with suppress(SyntaxError, ValueError):
        cell_id = getattr(outcome.info, "cell_id", None)
        renames.NOTEBOOK.add(cell_id, shell.transform_cell(cell), shell.user_ns)
    error = outcome.error_in_exec
    if error and (why := explain(error) or _unnamed_answer(error, cell, shell)) is not None:
        display(why)


def _mark_failing_prediction(lines: list[str]) -> list[str]:
    """`%%fails` would give a prediction away, so the chapter knows such a cell by its code."""
    error = course.predicted_error("".join(lines))
    return [f"%%fails {error}\n", *lines] if error else lines


def _error_html(error: Exception, lang: str) -> str:
    whole = escape("".join(traceback.format_exception_only(error)))
    return (
        f'<div class="jc-report jc-failed"><pre>{escape(summary(error, 400))}</pre>'
        f"<details><summary>{text('notebook.whole-error', lang)}</summary>"
        f"<pre>{whole}</pre></details></div>"
    )


def _compiled(shell: Any, cell: str) -> CodeType:
    filename = f"<cell {shell.execution_count}>"
    # The magic's own line is line 1, where the reader sees one.
    source = cell if course.predicted_error(cell) else "\n" + cell
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    return compile(source, filename, "exec")


def _fails(shell: Any, line: str, cell: str) -> None:
    """Run a cell that is meant to fail, show its real error, and let "Run all" go on."""
    lang = resolve_language(None)
    try:
        exec(_compiled(shell, cell), shell.user_ns)
    except Exception as error:
        if line.strip() not in ["", *(kind.__name__ for kind in type(error).__mro__)]:
            raise
        html = for_reader(partial(_error_html, error), lang)
        display({"text/plain": summary(error), "text/html": html}, raw=True)
        if why := explain(error):
            display(why)
    else:
        # A reader may mend the cell; but the book must not claim an error that does not happen.
        if building_site():
            raise AssertionError("this cell is marked %%fails, and did not fail")
        print(text("notebook.did-not-fail", lang))


def _is_solved(name: str, namespace: dict[str, Any]) -> bool:
    exercise = _known(name, namespace)
    if exercise is None or name not in namespace:
        return False
    if _passed.get(name, ...) is not namespace[name] or renames.NOTEBOOK.rename(
        exercise, namespace
    ):
        if not check_by_name(exercise, namespace, resolve_language(None)):
            return False
        _passed[name] = namespace[name]
    return True


def _when_solved(shell: Any, line: str, cell: str) -> None:
    """Run a cell that builds on the named answers, if they pass. "Run all" goes on if not."""
    if waiting := [name for name in line.split() if not _is_solved(name, shell.user_ns)]:
        print(text("notebook.waiting", resolve_language(None), names=", ".join(waiting)))
    else:
        exec(_compiled(shell, cell), shell.user_ns)


def _when_installed(shell: Any, line: str, cell: str) -> None:
    """Run a cell that needs the named packages, if they are there. "Run all" goes on if not."""
    importlib.invalidate_caches()
    if missing := " ".join(name for name in line.split() if not importlib.util.find_spec(name)):
        if building_site():
            raise ModuleNotFoundError(f"the site shows this cell's output, so install {missing}")
        print(text("notebook.not-installed", resolve_language(None), packages=missing))
    else:
        exec(_compiled(shell, cell), shell.user_ns)


def load_ipython_extension(shell: Any) -> None:
    if _mark_failing_prediction not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.append(_mark_failing_prediction)
        shell.events.register("post_run_cell", lambda outcome: _after_cell(shell, outcome))
    magics = {"fails": _fails, "when_solved": _when_solved, "when_installed": _when_installed}
    for name, magic in magics.items():
        shell.register_magic_function(lambda *parts, run=magic: run(shell, *parts), "cell", name)
