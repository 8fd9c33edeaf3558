"""Who gets the credit for each graded file: by the instructor's word, the roster, or its name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from jaxcourse.classroom.decisions import Ownership
from jaxcourse.classroom.intake import owners, paths
from jaxcourse.classroom.intake.mentions import Directory
from jaxcourse.classroom.intake.owners import Owner
from jaxcourse.classroom.intake.uploads import is_code
from jaxcourse.classroom.own_drills import numbers_like_the_typed_id, owners_id
from jaxcourse.classroom.results import GradedFile, Results
from jaxcourse.classroom.roster import same_id
from jaxcourse.classroom.sheets import could_be_rewritten
from jaxcourse.classroom.words import refusal
from jaxcourse.messages import text

NOBODY = "nobody"
GRADE_AGAIN, OTHER_DRILLS = "grade-again", "other-drills"


@dataclass(frozen=True, eq=False)
class Credit:
    """A file that `is_aside`, such as a PDF or a module, is no attempt at the exercises."""

    file: GradedFile
    owner: Owner
    is_aside: bool
    decision: Ownership | None = None


def file_id(file: GradedFile) -> str:
    """It begins with a letter, so that a spreadsheet leaves it alone."""
    return file.digest and f"f{file.digest}"


def _decided(decision: Ownership, directory: Directory) -> Owner:
    if decision.owner.casefold() == NOBODY:
        return Owner((), ("set-aside",))
    if not directory.members:
        return Owner((decision.owner,), ("by-instructor",))
    students: list[str] = []
    several = not directory.named(decision.owner)
    for name in re.split(r"\s*[,;+]\s*", decision.owner) if several else [decision.owner]:
        if len(fitting := directory.named(name)) != 1:
            raise refusal(
                "owner-several" if fitting else "owner-unknown", where=decision.where, name=name
            )
        students += fitting
    return Owner(tuple(dict.fromkeys(students)), ("by-instructor",))


def _without_roster(file: GradedFile, handed_out: Sequence[str]) -> Owner:
    if re.search(r"\d", file.typed_id) and paths.original_name(file.label) in handed_out:
        return Owner((file.typed_id,), ("by-typed-id",))
    numbers = numbers_like_the_typed_id(file)
    return Owner((file.label,)).flagged("id-differs", numbers and file.typed_id not in numbers)


def _with_roster(file: GradedFile, directory: Directory) -> Owner:
    owner = owners.with_typed_id(owners.by_path(file.parts, directory), file.typed_id, directory)
    if owner == owners.UNNAMED and file.inherited:
        earlier = [member.id for member in directory.members if same_id(member.id, file.label)]
        return Owner(tuple(earlier), ("by-earlier-release",)) if len(earlier) == 1 else owner
    return owner


def _decision(file: GradedFile, decisions: Sequence[Ownership]) -> Ownership | None:
    """The last one about this file. One about other content under its name does not count."""
    for each in reversed(decisions):
        if each.file_id in ("", file_id(file)) and could_be_rewritten(file.source, each.source):
            return each
    return None


def _owned(
    results: Results, directory: Directory, decisions: Sequence[Ownership]
) -> Iterator[Credit]:
    users = {source: file.label for file in results.submissions for source in file.modules}
    handed_out = results.handed_out
    for file in results.submissions:
        name, decision = file.parts[-1], _decision(file, decisions)
        is_aside = file.status == "unreadable" and (not is_code(name) or name.endswith(".py"))
        # With no roster, what lies in a student's folder must not become another student.
        is_stray = not (directory.members or file.inherited) and "/" in file.label
        if decision and decision.owner:
            owner = _decided(decision, directory)
        elif file.source in users and (is_aside or (is_stray and users[file.source] != file.label)):
            owner, is_aside = Owner((), ("module",)), True
        elif is_aside and is_stray:
            owner = owners.UNNAMED
        elif directory.members:
            owner = _with_roster(file, directory)
        else:
            owner = _without_roster(file, handed_out)
        yield Credit(file, owner, is_aside, decision)


def drill_id(
    file: GradedFile, results: Results, directory: Directory, decisions: Sequence[Ownership]
) -> str:
    """The id from which the drills of this file of these results are to be drawn."""
    (credit,) = _owned(replace(results, submissions=(file,)), directory, decisions)
    return owners_id(file, credit.owner, directory)


def _with_its_drills(credit: Credit, directory: Directory, is_shared: bool) -> Credit:
    """Marks for another's drills say nothing, so the file has no score until it is graded again."""
    file, owner = credit.file, credit.owner
    if not (file.drills and owner.students and file.status == "graded"):
        return credit
    if file.drawn_for != owners_id(file, owner, directory):
        waiting = replace(file, status="error", message=text("classroom.new-owner", file.lang))
        return replace(credit, file=waiting, owner=owner.flagged(GRADE_AGAIN))
    owner = owner.flagged(OTHER_DRILLS, file.as_typed is not None)
    return replace(credit, owner=owner.flagged("shared-id", is_shared and not directory.members))


def credits(
    results: Results, directory: Directory, decisions: Sequence[Ownership]
) -> Iterator[Credit]:
    """One for each file, in order."""
    owned, users = list(_owned(results, directory, decisions)), defaultdict(set)
    for each in (each for each in owned if each.owner.students):
        users[each.file.drawn_for].add(each.owner.students)
    for each in owned:
        yield _with_its_drills(each, directory, len(users[each.file.drawn_for]) > 1)
