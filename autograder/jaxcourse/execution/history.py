"""What happens to an answer further down its notebook, as far as the text shows."""

from collections import defaultdict
from collections.abc import Sequence

from jaxcourse.execution.statements import Statement

_CHECKS_TRIED = 4


def _definitions(statements: Sequence[Statement]) -> dict[str, list[Statement]]:
    found = defaultdict(list)
    for statement in statements:
        for name in statement.defines:
            found[name].append(statement)
    return found


def _needed(name: str, definitions: dict[str, list[Statement]]) -> set[str]:
    """The name, and every name that one of its definitions may come to read."""
    needed, pending = {name}, [name]
    while pending:
        for statement in definitions.get(pending.pop(), ()):
            pending += statement.uses - needed
            needed |= statement.uses
    return needed


def telling_checks(statements: Sequence[Statement], name: str) -> list[tuple[int, str]]:
    """Its last few checks after which it may have changed: the place of each, and the answer."""
    needed, found, changed = {"*", *_needed(name, _definitions(statements))}, [], False
    for number, statement in reversed(list(enumerate(statements))):
        for exercise, answer in statement.checks:
            if exercise == name and (changed or answer != name):
                found.append((number, answer))
                # An earlier check is worth trying only if something lies between the two.
                changed = changed and answer != name
        is_harmless = statement.declares and not (statement.writes or statement.defines & needed)
        changed = changed or (statement.runs and not is_harmless) or name in statement.defines
    return found[:_CHECKS_TRIED]


def redefinition(statements: Sequence[Statement], name: str) -> tuple[str, Statement] | None:
    """The first statement after the answer's `def` that gives it, or what it needs, a new value."""
    own = [n for n, each in enumerate(statements) if each.declares and name in each.defines]
    before = _definitions(statements[: own[-1] + 1] if own else ())
    needed = _needed(name, before) & before.keys()
    for statement in statements[own[-1] + 1 :] if own else ():
        for reused in sorted(statement.defines & needed):
            is_import = statement.source.startswith(("import ", "from "))
            if statement.source != before[reused][-1].source and not is_import:
                return reused, statement
    return None
