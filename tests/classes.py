"""Classes as the tests of the reports need them, with marks made up in place of grading."""

import csv
import io
import zipfile

from jaxcourse.classroom.folder import ResultsFolder
from jaxcourse.classroom.intake import paths
from jaxcourse.classroom.results import GradedFile, Results
from jaxcourse.execution.marks import Mark

POINTS = {"swap": 2, "histogram": 2}


def graded(source, score=1, chapter="HW", **more):
    """A file with that score out of 4. Its feedback quotes its source."""
    parts = tuple(source.split("/"))
    stamp = paths.sure_stamp(parts)
    base = {"source": source, "lang": "en", "label": paths.label(parts, ["hw"]), "digest": "0a"}
    base |= {"marked_late": paths.is_late(parts), "label_name": stamp.name if stamp else ""}
    if more.get("status") in ("unreadable", "error"):
        return GradedFile(**base | {"message": "broken"} | more)
    marks = (
        Mark("swap", True, None, "", score, None, f"<p>work of [{source.encode().hex()}]</p>"),
        Mark("histogram", False, "wrong-values", "", 4 - score, "02_at#at", ""),
    )
    return GradedFile(**base | {"chapter": chapter, "status": "graded", "exercises": marks} | more)


def results_of(*files, title="HW", assignment="hw", points=POINTS):
    return Results(title, "en", "batch", (1, 1), (), files, assignment, points)


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def save_rows(path, rows, encoding="utf-8-sig"):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)


def type_into(path, who, /, **cells):
    """Fill in cells of the row that begins with `who`, as an instructor would."""
    rows = read_rows(path)
    next(row for row in rows if next(iter(row.values())) == who).update(cells)
    save_rows(path, rows)


def report(out, results, **sheets):
    return ResultsFolder(out, **sheets).write(results, "en")


def write(out, *files, **sheets):
    """The rows of `grades.csv`, by student."""
    report(out, results_of(*files), **sheets)
    return {row["student"]: row for row in read_rows(out / "grades.csv")}


def sheet(folder, content, name="roster.csv"):
    (folder / name).write_text(content, "utf-8")
    return folder / name


def zip_of(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
