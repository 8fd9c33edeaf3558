"""Whose drills a file is graded on: its owner's, under the id that they typed if it is theirs."""

import re
from collections.abc import Mapping, Sequence

from jaxcourse.classroom.intake import paths
from jaxcourse.classroom.intake.mentions import Directory
from jaxcourse.classroom.intake.owners import Owner
from jaxcourse.classroom.results import GradedFile
from jaxcourse.drills.sets import Slot, plain_id, slots_from
from jaxcourse.execution.submission import Submission, Unreadable
from jaxcourse.specs import recorded


def among(typed: str, keys: Sequence[str]) -> str:
    """A student may go by any of their `keys`. With none known, the typed id has to do."""
    own = [plain_id(each) for key in keys for each in (key, key.partition("@")[0])]
    own = list(filter(None, own))
    return own[0] if own and plain_id(typed) not in own else plain_id(typed)


def numbers_like_the_typed_id(file: GradedFile) -> list[str]:
    """With no roster, only these can disagree with it. An LMS's number is of another kind."""
    numbers = [] if paths.sure_stamp(file.parts) else re.findall(r"\d+", file.label)
    return [each for each in numbers if len(each) == len(file.typed_id) > 3]


def owners_id(file: GradedFile, owner: Owner, directory: Directory) -> str:
    if directory.members:
        members = [each for each in directory.members if each.id in owner.students]
        return among(file.typed_id, [key for each in members for key in (each.id, *each.keys)])
    is_named = "by-instructor" in owner.flags or not file.typed_id
    return among(file.typed_id, owner.students if is_named else numbers_like_the_typed_id(file))


def require_the_same_draw(work: Submission, slots: Mapping[str, Slot]) -> None:
    """If the assignment has changed since it was handed out, right answers would all fail."""
    try:
        handed_out = slots_from(recorded.unpack(work.assignment).drills)
    except ValueError:
        return
    for name, slot in handed_out.items():
        for setting, had in vars(slot).items() if name in slots else ():
            if had != getattr(slots[name], setting):
                raise Unreadable("other-draw", setting=setting, value=repr(had)[:100], name=name)
