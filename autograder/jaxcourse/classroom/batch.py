"""Grades a batch of uploads, or one shard of it."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxcourse import course
from jaxcourse.checking import soundness
from jaxcourse.classroom.assignment import Assignment, load
from jaxcourse.classroom.intake.uploads import Upload, find_uploads
from jaxcourse.classroom.results import GradedFile, Results
from jaxcourse.content import registry
from jaxcourse.errors import UsageError
from jaxcourse.execution import submission
from jaxcourse.execution.lanes import Settings, run_in_lanes

if TYPE_CHECKING:
    from jaxcourse.execution.grader import Grader

Watch = Callable[[Iterable[Any], int], Iterator[Any]]


@dataclass(frozen=True)
class Batch:
    """What to grade. `own_files` are the instructor's: not submissions, and not for students."""

    paths: Sequence[Path]
    assignment: Assignment | None
    own_files: Sequence[Path]
    shard: tuple[int, int] = (1, 1)


def _grade_upload(assignment: Path | None, grader: "Grader", upload: Upload) -> GradedFile:
    """Runs in a lane, which loads the assignment for itself: private exercises do not pickle."""
    chosen = load(assignment) if assignment else None
    graded = partial(GradedFile, source=upload.source, **asdict(upload.identity))
    lang = chosen.lang if chosen else "en"
    try:
        work = submission.read(upload.source, upload.file.read(), lang)
        lang = work.lang
        if chosen and work.names.isdisjoint(chosen.points):
            raise submission.Unreadable("no-exercises")
        chapter = chosen.title if chosen else work.chapter()
    except submission.Unreadable as reason:
        return graded(lang=lang, status="unreadable", message=reason.message.render(lang))
    exercises = chosen.exercises if chosen else registry.chapter(chapter).exercises
    marks = grader.grade(work, {e: chosen.points[e.name] if chosen else 1 for e in exercises})
    return graded(**vars(marks), status="graded", chapter=chapter)


def grade(batch: Batch, settings: Settings, watch: Watch) -> Results:
    chosen = batch.assignment
    own_files = [*batch.own_files, *(chosen.files if chosen else ())]
    handed_out = [*registry.chapter_names(), *([chosen.path.stem, chosen.title] if chosen else ())]
    found = find_uploads(batch.paths, handed_out, own_files)
    # A fault in the instructor's own cases must stop the batch, and not fail every student.
    for exercise in chosen.exercises if chosen and chosen.private else ():
        for fault in soundness.faults(exercise, settings.seed, lambda trap: trap.words or None):
            raise UsageError(fault)
    number, count = batch.shard
    uploads = found.uploads[number - 1 :: count]
    secrets = [*batch.paths, *own_files, course.ROOT / "solutions", course.ROOT / "tests"]
    settings = replace(settings, hidden=tuple(str(path.resolve()) for path in secrets))
    work = partial(_grade_upload, chosen.path if chosen else None)
    finished = sorted(watch(run_in_lanes(work, uploads, settings), len(uploads)))
    sources = [upload.source for upload in found.uploads]
    same = [sources, settings.seed, chosen and chosen.digest, version("jaxcourse")]
    return Results(
        title=chosen.title if chosen else "jaxcourse",
        lang=chosen.lang if chosen else "en",
        batch=hashlib.sha256(json.dumps(same).encode()).hexdigest()[:16],
        shard=batch.shard,
        ignored=tuple(found.ignored),
        submissions=tuple(file for _, file in finished),
    )
