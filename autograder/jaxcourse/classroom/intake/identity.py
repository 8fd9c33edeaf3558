"""Whose file is it? From Canvas's and Moodle's names, or else from the file's or its folder's."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

Parts = tuple[str, ...]
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_")
_CANVAS = re.compile(
    r"(?P<name>anon|.*?)(?P<late>_LATE)?_(?P<id>\d+|(?<=anon_)\w{5}|(?<=anon_LATE_)\w{5})"
    r"_(?P<attachment>[1-9]\d*)_(?P<file>.+)"
)
_COPY_MARKS = re.compile(
    r"^Copy[ _]of[ _]|(\s*\(\d+\)|-Copy\d+|의[ _]사본| - Copy| - 복사본| copy)+$"
)


@dataclass(frozen=True)
class Identity:
    student: str
    name: str = ""
    late: bool = False
    from_lms: bool = False


def _stem(name: str) -> str:
    stem = re.sub(r"(\.(ipynb|py|zip|json|txt|pdf|html?|docx?|hwpx?))+$", "", name, flags=re.I)
    return _COPY_MARKS.sub("", stem) or name


def _canvas_match(parts: Parts, handed_out: set[str]) -> tuple[Parts, re.Match[str]] | None:
    """The outermost name that fits, and its folder. Those inside it are the student's choice."""
    for depth, part in enumerate(parts):
        match, moodle = _CANVAS.fullmatch(part), _MOODLE.match(part)
        if moodle and not (match and match.end("id") < moodle.end("id")):
            return None
        if match and "." in match["file"]:
            is_chapter = f"{match['attachment']}_{_stem(match['file'])}" in handed_out
            return None if is_chapter else (parts[:depth], match)
    return None


def _from_canvas(paths: Sequence[Parts], handed_out: set[str]) -> list[Identity | None]:
    """`hw_12_25_final.py` fits the pattern too, so a whole folder must look like a download."""
    found = [_canvas_match(parts, handed_out) for parts in paths]
    folders = defaultdict(list)
    for folder, match in filter(None, found):
        folders[folder].append(match)

    def is_download(matches: list[re.Match[str]]) -> bool:
        ids = {match["id"] for match in matches}
        if len(ids) != len({(match["id"], match["name"]) for match in matches}):
            return False
        files = {re.sub(r"-\d+$", "", _stem(match["file"])) for match in matches}
        elsewhere = (m["id"] for other in folders.values() if other is not matches for m in other)
        return len(ids) > 1 or (len(files) == 1 and ids.isdisjoint(elsewhere))

    downloads = {folder for folder, matches in folders.items() if is_download(matches)}
    return [
        Identity(each[1]["id"], each[1]["name"], bool(each[1]["late"]), from_lms=True)
        if each and each[0] in downloads
        else None
        for each in found
    ]


def _from_moodle(parts: Parts) -> Identity | None:
    match = next(filter(None, map(_MOODLE.match, parts)), None)
    return Identity(match["id"], match["name"], from_lms=True) if match else None


def _main_names(names: list[str]) -> set[str]:
    """A folder's notebooks, or else its scripts, or else whatever it has."""
    kinds = ({_stem(n) for n in names if n.lower().endswith(end)} for end in (".ipynb", ".py", ""))
    return next(filter(None, kinds))


def _plain_students(paths: Sequence[Parts], handed_out: set[str], nested: bool) -> list[str]:
    """Files of different names are never merged, unless a folder plainly is one student's."""
    contents = defaultdict(list)
    for parts in paths:
        contents[parts[:-1]].append(parts[-1])
    folders = {folder: _main_names(names) for folder, names in contents.items()}
    depth = next((i for i, s in enumerate(zip(*folders, strict=False)) if len(set(s)) > 1), None)
    places = Counter(name for names in folders.values() for name in names)
    alone = sum(len(names) == 1 for names in folders.values())
    one_folder_each = nested and depth is not None and alone * 2 > len(folders)

    def student(parts: Parts) -> str:
        stem, folder = _stem(parts[-1]), parts[:-1]
        if not folder:
            return stem
        owner = "/".join(map(_stem, folder[depth:] if depth is not None else folder[-1:]))
        is_alone = len(folders[folder]) == 1
        stem = min(folders[folder]) if is_alone and len(folders) > 1 else stem
        if stem in handed_out and (nested or len(folders) > 1):
            return owner
        if places[stem] > 1:
            return owner if is_alone else f"{owner}/{stem}"
        own_zip = folder[-1].lower().endswith(".zip") and len(folders) > 1
        names_someone = re.search(r"\d{4}", stem) and not re.search(r"\d{4}", owner)
        if names_someone or not (own_zip or one_folder_each):
            return stem
        return owner if is_alone else f"{owner}/{stem}"

    return [student(parts) for parts in paths]


def from_lms(paths: Sequence[Parts], handed_out: set[str]) -> list[Identity | None]:
    """`handed_out` has the names of files as students got them, which say nothing about whose."""
    canvas = _from_canvas(paths, handed_out)
    return [found or _from_moodle(parts) for found, parts in zip(canvas, paths, strict=True)]


def from_names(paths: Sequence[Parts], handed_out: set[str], nested: bool) -> list[Identity]:
    """`nested` says that the paths were found inside one folder or zip, not listed one by one."""
    on_time = [(*(p for p in parts[:-1] if p.lower() != "late"), parts[-1]) for parts in paths]
    students = _plain_students(on_time, handed_out, nested)
    return [Identity(s, late=a != b) for s, a, b in zip(students, paths, on_time, strict=True)]
