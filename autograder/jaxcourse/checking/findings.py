"""Why an answer failed, in no language yet."""

from collections.abc import Sequence
from dataclasses import dataclass

from jaxcourse.checking.runs import Run
from jaxcourse.diagnosis import causes
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.display import Comparison
from jaxcourse.messages import Message, catalogue
from jaxcourse.specs.cases import Case
from jaxcourse.specs.exercise import Exercise


@dataclass(frozen=True)
class Finding:
    """`unexplained` is the failing run, if no error and no trap accounts for it.

    A review of that run may name only one of `suspects` as the cause, or any if there are none.
    """

    cause: str
    headline: Message
    notes: Sequence[Message] = ()
    case: Case | None = None
    comparisons: Sequence[Comparison] = ()
    fault: Fault | None = None
    lesson: str | None = None
    unexplained: Run | None = None
    suspects: Sequence[str] = ()


# The types that say more about why a result is not an array.
_UNFINISHED = ("_IndexUpdateRef", "_IndexUpdateHelper", "method", "function", "PjitFunction")
_NO_ARRAYS = dict.fromkeys(_UNFINISHED, "unfinished") | {"_Frozen": "frozen"}


def from_fault(fault: Fault, exercise: Exercise, case: Case | None = None) -> Finding:
    if fault.is_explained:
        lesson = fault.lesson(exercise.chapter)
        title = Message(f"causes.{fault.cause}.title")
        return Finding(fault.cause, title, fault.reasons(), fault=fault, lesson=lesson)
    cause = fault.cause if fault.cause in catalogue("en", "check")["faults"] else "exception"
    values = {"subject": fault.subject, "name": exercise.name, "signature": exercise.signature}
    reason = _NO_ARRAYS.get(fault.subject, "why") if cause == "not-an-array" else "why"
    headline, why = (Message(f"check.faults.{cause}.{part}", values) for part in ("title", reason))
    # The input matters only where the fault may depend on it.
    case = case if cause == "exception" else None
    return Finding(cause, headline, [why], case, fault=fault, lesson=causes.FAULTS.get(cause))
