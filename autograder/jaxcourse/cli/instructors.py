"""Commands for those who teach with the course."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jaxcourse.classroom.words import refusal, say
from jaxcourse.cli import common
from jaxcourse.errors import UsageError
from jaxcourse.files import differs, write_new, write_whole
from jaxcourse.messages import set_language

if TYPE_CHECKING:
    from jaxcourse.classroom.assignment import Assignment
    from jaxcourse.classroom.folder import ResultsFolder
    from jaxcourse.classroom.reports.everything import Reports
    from jaxcourse.classroom.results import Results

_IGNORED_SHOWN = 20


def _file_option(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


AssignmentFile = Annotated[Path, typer.Argument(help="The assignment's TOML file.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where to write the results.")]
Roster = Annotated[Path | None, _file_option("A CSV of the class: tells whose each file is.")]
Gradebook = Annotated[Path | None, _file_option("Your Canvas or Moodle sheet, to fill in.")]
Column = Annotated[str | None, typer.Option(metavar="NAME", help="The gradebook's column.")]
Overrides = Annotated[Path | None, _file_option("A CSV with student and override columns.")]
Owners = Annotated[Path | None, _file_option("A CSV with source and owner columns.")]
Lang = Annotated[
    common.Language | None,
    typer.Option(help="The report's and the terminal's. Default: the assignment's."),
]
Seed = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", envvar="JAXCOURSE_SEED", help="Chooses the hidden inputs."),
]


def _opened(path: Path, lang: str | None = None) -> "Assignment":
    """From here on, the terminal speaks the assignment's language."""
    from jaxcourse.classroom import assignment, settings

    set_language(lang or settings.language_of(path))
    return assignment.load(path)


def _say(line: str) -> None:
    """A file's name must not drive the terminal, or pass for a CI command."""
    print(re.sub(r"[\x00-\x1f\x7f-\x9f]|##\[", "?", line))


def _shard(option: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", option)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise refusal("shard", option=repr(option))
    return int(found[1]), int(found[2])


def _list(results: "Results") -> None:
    modules = {source for file in results.submissions for source in file.modules}
    for file in results.submissions:
        if file.score is not None:
            _say(f"{file.score:g}/{file.possible:g}  {file.source}")
        elif file.status == "error":
            _say(say("file.error", source=file.source, why=file.message))
        elif file.source in modules:
            _say(say("file.module", source=file.source))
        else:
            _say(say("file.unreadable", source=file.source, why=file.message))
    for source in results.ignored[:_IGNORED_SHOWN]:
        _say(say("file.ignored", source=source))
    if more := len(results.ignored[_IGNORED_SHOWN:]):
        print(say("file.more-ignored", count=more))


def _report(folder: "ResultsFolder", made: "Reports") -> None:
    for remark in made.remarks:
        _say(remark)
    print(say("wrote-results", out=folder.out))
    if made.has_errors:
        raise typer.Exit(1)


def _chosen_seed(seed: int | None, chosen: "Assignment | None") -> int:
    seed = ((chosen.seed if chosen else None) or 0) if seed is None else seed
    if chosen and seed == 0:
        print(say("public-seed"))
    return seed


def assign(
    assignment: AssignmentFile,
    out: Annotated[
        Path | None, _file_option("Default: the assignment's name, with .ipynb.")
    ] = None,
    repository: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Write a student's repository, which runs nbval on a push."
        ),
    ] = None,
) -> None:
    """Try the assignment, and write the notebook that students get. It works on Colab as it is."""
    from jaxcourse.classroom.handing_out import handout, vetting
    from jaxcourse.classroom.handing_out.repository import repository as repository_files

    chosen = _opened(assignment)
    for line in vetting.vet(chosen):
        print(line.replace("`", ""), flush=True)
    notebook = handout.handout(chosen)
    files = {out or assignment.with_suffix(".ipynb"): notebook} if out or not repository else {}
    if repository:
        if assignment.resolve().is_relative_to(repository.resolve()):
            raise refusal("repository-holds-secrets", folder=repository)
        files |= {repository / k: v for k, v in repository_files(chosen, notebook).items()}
    for path in (path for path in files if differs(path, files[path])):
        raise refusal("exists", path=path)
    for path, content in files.items():
        write_whole(path, content)
        print(say("wrote", path=path))


def notebooks(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write them.")],
    lang: Annotated[common.Language | None, typer.Option(help="Default: both.")] = None,
) -> None:
    """Write every chapter and exercise notebook in a form that works when uploaded to Colab."""
    from jaxcourse.display import links
    from jaxcourse.shipping.downloads import standalone_notebooks

    languages = [each.value for each in ([lang] if lang else common.Language)]
    written = standalone_notebooks(("chapters", "exercises"), languages, links.site())
    files = {copy: content for copy, _, content in written}
    for name, content in files.items():
        write_new(out / name, content)
    print(f"Wrote {len(files)} notebooks in {out}")


def grade(
    paths: Annotated[list[Path], typer.Argument(help="Notebooks, folders or zips.")],
    out: Out,
    assignment: Annotated[Path | None, _file_option("Default: the course's chapters.")] = None,
    roster: Roster = None,
    gradebook: Gradebook = None,
    column: Column = None,
    overrides: Overrides = None,
    owners: Owners = None,
    lang: Lang = None,
    shard: Annotated[
        str | None, typer.Option(metavar="K/N", help="Grade one part of N, to merge later.")
    ] = None,
    jobs: common.Jobs = common.DEFAULT_JOBS,
    timeout: common.Timeout = common.DEFAULT_TIMEOUT,
    seed: Seed = None,
    add: Annotated[
        bool, typer.Option("--add", help="Join these files to the results that are there.")
    ] = False,
) -> None:
    """Grade students' notebooks. Exits with 0 whatever the scores, and 1 if the grader failed."""
    common.require_grader()
    from jaxcourse.classroom import batch
    from jaxcourse.classroom.folder import ResultsFolder
    from jaxcourse.classroom.intake import uploads
    from jaxcourse.classroom.results import joined
    from jaxcourse.execution.lanes import Settings
    from jaxcourse.sandbox import confinement

    set_language(lang or "en")
    assignment = assignment or (ResultsFolder(out).remembered_assignment() if add else None)
    chosen = _opened(assignment, lang) if assignment else None
    if add and shard:
        raise refusal("add-a-shard")
    column = column or (chosen.column if chosen else None)
    folder = ResultsFolder(out, roster, gradebook, column, overrides, owners, None, assignment)
    earlier, root = folder.earlier() if add else (None, uploads.common_folder(paths))
    folder = replace(folder, root=root)
    inputs, own_files = folder.verify(batch.nothing_yet(chosen))
    due = batch.Batch(paths, chosen, own_files, _shard(shard or "1/1"), inputs.members)
    due = replace(due, owners=inputs.owners)
    due = replace(due, root=uploads.folder_for_more(paths, root), earlier=earlier) if add else due
    if chosen and chosen.drills and not inputs.members:
        print(say("drills-without-roster"))
    if not confinement.available():
        print(say("not-confined"))
    watch = partial(common.with_progress_bar, description=say("grading"))
    results = batch.grade(due, Settings(jobs, _chosen_seed(seed, chosen), timeout), watch)
    _list(results)
    if shard:
        for remark in folder.write_shard(results):
            _say(remark)
        print(say("wrote-shard", path=out / "results.json"))
        raise typer.Exit(int(any(file.status == "error" for file in results.submissions)))
    results = joined(earlier, results) if earlier else results
    try:
        made = folder.write(results, lang or results.lang)
    except (UsageError, OSError) as error:
        again = f"jaxcourse merge {folder.keep_for_later(results)} --out {out}"
        raise refusal("marks-are-safe", error=error, command=again) from None
    _report(folder, made)


def merge(
    shards: Annotated[list[Path], typer.Argument(help="The results folder of each shard.")],
    out: Out,
    roster: Roster = None,
    gradebook: Gradebook = None,
    column: Column = None,
    overrides: Overrides = None,
    owners: Owners = None,
    lang: Lang = None,
) -> None:
    """Join shards, or write one run's reports again after a correction. Runs no student code."""
    common.require_grader()
    from jaxcourse.classroom import results
    from jaxcourse.classroom.folder import ResultsFolder

    merged = results.merge(list(map(results.read, shards)))
    set_language(lang or merged.lang)
    origin = shards[0] if shards[0].is_dir() else shards[0].parent
    folder = ResultsFolder(out, roster, gradebook, column, overrides, owners, origin)
    merged, remarks = folder.with_current_terms(merged)
    made = folder.write(merged, lang or merged.lang)
    _report(folder, replace(made, remarks=[*remarks, *made.remarks]))


def term(
    folders: Annotated[list[Path], typer.Argument(help="The results folder of each assignment.")],
    out: Annotated[Path, _file_option("The sheet to write.")] = Path("term.csv"),
) -> None:
    """Join the marks of several assignments in one sheet. Runs no student code."""
    common.require_grader()
    from jaxcourse.classroom import results
    from jaxcourse.classroom.term import term_sheet

    set_language(results.read(folders[0]).lang)
    sheet, remarks = term_sheet(folders, out)
    write_whole(out, sheet)
    for remark in [*remarks, say("wrote", path=out)]:
        _say(remark)


def gradescope(
    assignment: AssignmentFile,
    out: Annotated[Path, _file_option("The zip to write.")] = Path("autograder.zip"),
    seed: Seed = None,
) -> None:
    """Write a Gradescope autograder for an assignment."""
    from jaxcourse.classroom.gradescope import autograder_zip

    chosen = _opened(assignment)
    if out.suffix != ".zip":
        raise refusal("not-a-zip", path=out)
    write_whole(out, autograder_zip(chosen, _chosen_seed(seed, chosen)))
    print(say("wrote", path=out))


COMMANDS = [notebooks, assign, grade, merge, term, gradescope]
