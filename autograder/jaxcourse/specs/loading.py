"""Runs a spec file that is no module of the installed package: an instructor's, or an author's."""

import sys
import traceback
from pathlib import Path
from types import ModuleType

from jaxcourse.errors import UsageError
from jaxcourse.files import decode
from jaxcourse.specs.exercise import Chapter


def load_chapter(path: Path, module_name: str) -> Chapter:
    module = sys.modules[module_name] = ModuleType(module_name)
    module.__file__ = str(path)
    source = decode(path.read_bytes())
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        where = "".join([f", line {f.lineno}" for f in frames if f.filename == str(path)][-1:])
        raise UsageError(f"{path}{where}: {type(error).__name__}: {error}") from None
    if not isinstance(getattr(module, "chapter", None), Chapter):
        raise UsageError(f'{path} must define chapter = Chapter("a name")')
    return module.chapter
