"""Grades a batch of uploads, or one shard of it."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from jaxcourse import course
from jaxcourse.classroom import own_drills
from jaxcourse.classroom.assignment import Assignment, load, require_sound
from jaxcourse.classroom.credits import drill_id
from jaxcourse.classroom.decisions import Ownership
from jaxcourse.classroom.intake import owners, paths
from jaxcourse.classroom.intake.mentions import Directory
from jaxcourse.classroom.intake.modules import Script, scripts_for, with_modules
from jaxcourse.classroom.intake.uploads import Upload, find_uploads
from jaxcourse.classroom.results import GradedFile, Results
from jaxcourse.classroom.roster import Member
from jaxcourse.classroom.words import refusal
from jaxcourse.content import registry
from jaxcourse.diagnosis.frames import summary
from jaxcourse.drills.sets import plain_id
from jaxcourse.errors import UsageError
from jaxcourse.execution import submission
from jaxcourse.execution.history import History
from jaxcourse.execution.lanes import Settings, run_in_lanes
from jaxcourse.execution.marks import Marks
from jaxcourse.execution.written import less_the_question
from jaxcourse.specs.exercise import Exercise

if TYPE_CHECKING:
    from jaxcourse.execution.grader import Grader

Watch = Callable[[Iterable[Any], int], Iterator[Any]]
Task = tuple[Upload, Sequence[Script]]
Points = dict[Exercise, float]
# The id from which a file's drills are drawn.
Whose = Callable[[GradedFile], str]


@dataclass(frozen=True)
class Batch:
    """What to grade. `own_files` are the instructor's: not submissions, and not for students.

    The roster and the `owners` that the instructor gave tell whose a module is, and whose drills a
    file gets. With `one_student`, all files are theirs, and `members` are that student or group.
    Files are named from `root`. Those that the `earlier` results hold already are passed over.
    """

    paths: Sequence[Path]
    assignment: Assignment | None
    own_files: Sequence[Path]
    shard: tuple[int, int] = (1, 1)
    members: Sequence[Member] = ()
    one_student: bool = False
    root: Path | None = None
    earlier: Results | None = None
    owners: Sequence[Ownership] = ()


def nothing_yet(chosen: Assignment | None) -> Results:
    if chosen is None:
        return Results("jaxcourse", "en")
    name, points = chosen.path.stem, dict(chosen.points)
    return Results(chosen.title, chosen.lang, assignment=name, points=points, terms=chosen.terms)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _drill_id(batch: Batch, blank: Results, file: GradedFile) -> str:
    if batch.one_student:
        return own_drills.among(file.typed_id, [key for m in batch.members for key in m.keys])
    try:
        return drill_id(file, blank, Directory(batch.members, blank.handed_out), batch.owners)
    except UsageError:
        # The reports will refuse this owner, and the marks are worth having by then.
        return plain_id(file.typed_id)


def _with_drills(
    file: GradedFile, chosen: Assignment, student: str, grade: Callable[[Points], Marks]
) -> tuple[GradedFile, Points]:
    """The file with what is known of its drills, and the points of each that it is to answer."""

    def points(someone: str) -> Points:
        return {slot.exercise(someone): chosen.points[n] for n, slot in chosen.drills.items()}

    sources = {name: slot.program(student).source for name, slot in chosen.drills.items()}
    file = replace(file, drills=sources, drawn_for=student)
    if plain_id(file.typed_id) not in ("", student):
        shared = {each: chosen.points[each.name] for each in chosen.exercises}
        if (marks := grade(shared | points(file.typed_id))).message:
            raise RuntimeError(marks.message)
        file = replace(file, as_typed=marks.earned)
    return file, points(student)


def _graded(
    blank: GradedFile, chosen: Assignment | None, whose: Whose, grader: "Grader", task: Task
) -> GradedFile:
    upload, scripts = task
    try:
        content = upload.file.read()
        blank = replace(blank, digest=_digest(content))
        work = submission.read(upload.source, content, blank.lang)
        asked = chosen.points if chosen else [each.name for each in registry.exercises()]
        work, modules = with_modules(work, upload, scripts, asked)
        blank = replace(blank, lang=work.lang, typed_id=work.typed_id)
        questions = chosen.terms.questions if chosen else {}
        written = {
            name: less_the_question(work.written[name], question.prompt)
            for name, question in questions.items()
            if name in work.written
        }
        if work.names.isdisjoint(asked) and not any(written.values()):
            raise submission.Unreadable("no-exercises")
        own_drills.require_the_same_draw(work, chosen.drills if chosen else {})
    except submission.Unreadable as reason:
        return replace(blank, message=reason.message.render(blank.lang))
    chapter = chosen.title if chosen else work.chapter()
    exercises = chosen.exercises if chosen else registry.chapter(chapter).exercises
    points: Points = {e: chosen.points[e.name] if chosen else 1 for e in exercises}
    if chosen and chosen.drills:
        student = whose(replace(blank, status="error"))
        blank, drills = _with_drills(blank, chosen, student, partial(grader.grade, work))
        points |= drills
    marks = grader.grade(work, points)
    status: Literal["error", "graded"] = "error" if marks.message else "graded"
    history = History(work.statements)
    answers = {each.name: history.code_of(each.name) for each in points}
    blank = replace(blank, chapter=chapter, modules=modules)
    return replace(blank, **vars(marks), status=status, answers=answers | written)


def _grade_upload(
    assignment: Path | None, whose: Whose, grader: "Grader", task: Task
) -> GradedFile:
    """Runs in a lane, which loads the assignment for itself: private exercises do not pickle."""
    chosen, upload = load(assignment) if assignment else None, task[0]
    stamp = paths.sure_stamp(upload.file.parts)
    blank = GradedFile(
        lang=chosen.lang if chosen else "en",
        source=upload.source,
        status="unreadable",
        label=upload.label,
        label_name=stamp.name if stamp else "",
        marked_late=upload.late,
    )
    try:
        return _graded(blank, chosen, whose, grader, task)
    except Exception as error:
        return replace(blank, status="error", message=summary(error))


def _module_owners(batch: Batch, uploads: Sequence[Upload], handed_out: list[str]) -> list[object]:
    if batch.one_student:
        return [True] * len(uploads)
    directory, labels = Directory(batch.members, handed_out), Counter(u.label for u in uploads)
    notebooks = Counter(u.file.parts[:-1] for u in uploads if u.source.endswith(".ipynb"))

    def owner(upload: Upload) -> object:
        parts, folder = upload.file.parts, upload.file.parts[:-1]
        if students := owners.by_path(parts, directory).students:
            return students
        if labels[upload.label] > 1 or paths.sure_stamp(parts):
            return upload.label
        # A folder with one notebook is its student's, unless it is all that was given.
        is_inner = len(folder) > bool(len(batch.paths) == 1 and batch.paths[0].is_file())
        return is_inner and notebooks[folder] == 1 and ("folder", folder)

    return list(map(owner, uploads))


def _is_known(upload: Upload, earlier: Results | None, whose: Whose) -> bool:
    files = (f for f in earlier.submissions if f.source == upload.source) if earlier else ()
    current = (file for file in files if not file.drills or file.drawn_for == whose(file))
    digests = {file.digest for file in current if file.status == "graded"}
    with suppress(submission.Unreadable):
        return bool(digests) and _digest(upload.file.read()) in digests
    return False


def _require_the_same_basis(earlier: Results, now: Results) -> None:
    """Results of the first release do not say theirs."""
    if (
        earlier.shard != (1, 1)
        or earlier.points != now.points
        or earlier.basis not in ("", now.basis)
    ):
        raise refusal("other-basis")


def grade(batch: Batch, settings: Settings, watch: Watch) -> Results:
    chosen, results = batch.assignment, nothing_yet(batch.assignment)
    basis = _digest(json.dumps([settings.seed, chosen and chosen.digest]).encode())
    if batch.earlier:
        _require_the_same_basis(batch.earlier, replace(results, basis=basis))
    own_files = [*batch.own_files, *(chosen.files if chosen else ())]
    found = find_uploads(batch.paths, results.handed_out, own_files, batch.root)
    # A fault in the instructor's own cases must stop the batch, and not fail every student.
    for exercise in chosen.exercises if chosen and chosen.private else ():
        require_sound(exercise, settings.seed)
    scripts = scripts_for(found.uploads, _module_owners(batch, found.uploads, results.handed_out))
    number, count = batch.shard
    tasks = list(zip(found.uploads, scripts, strict=True))[number - 1 :: count]
    whose = partial(_drill_id, replace(batch, assignment=None, earlier=None), results)
    tasks = [task for task in tasks if task[1] or not _is_known(task[0], batch.earlier, whose)]
    secrets = [*batch.paths, *own_files, course.ROOT / "solutions", course.ROOT / "tests"]
    hidden = tuple(str(path.resolve()) for path in secrets)
    settings = replace(settings, hidden=hidden, weights=chosen.weights if chosen else None)
    settings = replace(settings, repeat=len(tasks) > 1 and not batch.one_student)
    work = partial(_grade_upload, chosen.path if chosen else None, whose)
    finished = sorted(watch(run_in_lanes(work, tasks, settings), len(tasks)))
    sources = [upload.source for upload in found.uploads]
    same = [sources, basis, results.title, repr(results.terms), version("jaxcourse")]
    return replace(
        results,
        batch=_digest(json.dumps(same).encode()),
        basis=basis,
        shard=batch.shard,
        ignored=tuple(found.ignored),
        submissions=tuple(file for _, file in finished),
    )
