"""`%load_ext jaxcourse`: explains failing cells, and adds the course's two cell magics."""

import linecache
import traceback
from functools import partial
from html import escape
from types import CodeType
from typing import Any

from IPython.display import display

from jaxcourse.diagnosis.explanation import explain
from jaxcourse.diagnosis.frames import summary
from jaxcourse.display.html import for_reader
from jaxcourse.display.links import building_site
from jaxcourse.learner.check import check
from jaxcourse.messages import resolve_language, text

# Several cells wait on the same answers, which need not be checked for each.
_passed: dict[str, Any] = {}


def _explain_cell(outcome: Any) -> None:
    """Runs after IPython has shown the real traceback, which stays as it is."""
    if outcome is not None and outcome.error_in_exec and (why := explain(outcome.error_in_exec)):
        display(why)


def _error_html(error: Exception, lang: str) -> str:
    whole = escape("".join(traceback.format_exception_only(error)))
    return (
        f'<div class="jc-report jc-failed"><pre>{escape(summary(error, 400))}</pre>'
        f"<details><summary>{text('notebook.whole-error', lang)}</summary>"
        f"<pre>{whole}</pre></details></div>"
    )


def _compiled(shell: Any, cell: str) -> CodeType:
    filename = f"<cell {shell.execution_count}>"
    source = "\n" + cell  # The magic's own line is line 1.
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


def _when_solved(shell: Any, line: str, cell: str) -> None:
    """Run a cell that builds on the named answers, if they pass. "Run all" goes on if not."""
    answers = {name: shell.user_ns.get(name) for name in line.split()}
    for name, answer in answers.items():
        if _passed.get(name, ...) is not answer and check(name, answer).passed:
            _passed[name] = answer
    if waiting := [
        name for name, answer in answers.items() if _passed.get(name, ...) is not answer
    ]:
        print(text("notebook.waiting", resolve_language(None), names=", ".join(waiting)))
    else:
        exec(_compiled(shell, cell), shell.user_ns)


def load_ipython_extension(shell: Any) -> None:
    if _explain_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _explain_cell)
    shell.register_magic_function(lambda line, cell: _fails(shell, line, cell), "cell", "fails")
    shell.register_magic_function(lambda *parts: _when_solved(shell, *parts), "cell", "when_solved")
