"""Grades a batch of uploads, or one shard of it."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from jaxcourse import course
from jaxcourse.checking import soundness
from jaxcourse.classroom.assignment import Assignment, load
from jaxcourse.classroom.intake import owners, paths
from jaxcourse.classroom.intake.mentions import Directory
from jaxcourse.classroom.intake.modules import Script, scripts_for, with_modules
from jaxcourse.classroom.intake.uploads import Upload, find_uploads
from jaxcourse.classroom.results import GradedFile, Results
from jaxcourse.classroom.roster import Member
from jaxcourse.content import registry
from jaxcourse.diagnosis.frames import summary
from jaxcourse.errors import UsageError
from jaxcourse.execution import submission
from jaxcourse.execution.lanes import Settings, run_in_lanes

if TYPE_CHECKING:
    from jaxcourse.execution.grader import Grader

Watch = Callable[[Iterable[Any], int], Iterator[Any]]
Task = tuple[Upload, Sequence[Script]]


@dataclass(frozen=True)
class Batch:
    """What to grade. `own_files` are the instructor's: not submissions, and not for students.

    The roster is used only to tell whose a module is. With `one_student`, all files are theirs.
    """

    paths: Sequence[Path]
    assignment: Assignment | None
    own_files: Sequence[Path]
    shard: tuple[int, int] = (1, 1)
    members: Sequence[Member] = ()
    one_student: bool = False


def nothing_yet(chosen: Assignment | None) -> Results:
    if chosen is None:
        return Results("jaxcourse", "en")
    return Results(
        chosen.title, chosen.lang, assignment=chosen.path.stem, points=dict(chosen.points)
    )


def _graded(
    blank: GradedFile, chosen: Assignment | None, grader: "Grader", task: Task
) -> GradedFile:
    upload, scripts = task
    try:
        content = upload.file.read()
        blank = replace(blank, digest=hashlib.sha256(content).hexdigest()[:16])
        work = submission.read(upload.source, content, blank.lang)
        asked = chosen.points if chosen else [each.name for each in registry.exercises()]
        work, modules = with_modules(work, upload, scripts, asked)
        blank = replace(blank, lang=work.lang, typed_id=work.typed_id)
        if work.names.isdisjoint(asked):
            raise submission.Unreadable("no-exercises")
    except submission.Unreadable as reason:
        return replace(blank, message=reason.message.render(blank.lang))
    chapter = chosen.title if chosen else work.chapter()
    exercises = chosen.exercises if chosen else registry.chapter(chapter).exercises
    marks = grader.grade(work, {e: chosen.points[e.name] if chosen else 1 for e in exercises})
    status: Literal["error", "graded"] = "error" if marks.message else "graded"
    return replace(blank, **vars(marks), status=status, chapter=chapter, modules=modules)


def _grade_upload(assignment: Path | None, grader: "Grader", task: Task) -> GradedFile:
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
        return _graded(blank, chosen, grader, task)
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


def grade(batch: Batch, settings: Settings, watch: Watch) -> Results:
    chosen, results = batch.assignment, nothing_yet(batch.assignment)
    own_files = [*batch.own_files, *(chosen.files if chosen else ())]
    found = find_uploads(batch.paths, results.handed_out, own_files)
    # A fault in the instructor's own cases must stop the batch, and not fail every student.
    for exercise in chosen.exercises if chosen and chosen.private else ():
        for fault in soundness.faults(exercise, settings.seed, lambda trap: trap.words or None):
            raise UsageError(fault)
    scripts = scripts_for(found.uploads, _module_owners(batch, found.uploads, results.handed_out))
    number, count = batch.shard
    tasks = list(zip(found.uploads, scripts, strict=True))[number - 1 :: count]
    secrets = [*batch.paths, *own_files, course.ROOT / "solutions", course.ROOT / "tests"]
    settings = replace(settings, hidden=tuple(str(path.resolve()) for path in secrets))
    work = partial(_grade_upload, chosen.path if chosen else None)
    finished = sorted(watch(run_in_lanes(work, tasks, settings), len(tasks)))
    sources = [upload.source for upload in found.uploads]
    same = [sources, settings.seed, chosen and chosen.digest, version("jaxcourse")]
    return replace(
        results,
        batch=hashlib.sha256(json.dumps(same).encode()).hexdigest()[:16],
        shard=batch.shard,
        ignored=tuple(found.ignored),
        submissions=tuple(file for _, file in finished),
    )
