"""Runs a student's statements and modules as their own session would have, less what it lacks."""

import __future__

import ast
import codeop
import copy
import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.diagnosis.frames import line_at
from jaxcourse.execution.statements import split

_ANNOTATED = (ast.FunctionDef, ast.ClassDef, ast.AnnAssign)


class Scope:
    """A namespace, and the `__future__` imports that are in force there."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names, self._compile = names, codeop.Compile()

    def run(self, source: str, filename: str) -> Fault | None:
        try:
            exec(self._compile(source, filename, "exec"), self.names)
        except BaseException as error:
            with suppress(BaseException):
                if self._run_without_what_is_missing(source, filename, error):
                    return None
            return Fault.from_error(error)
        return None

    def _run_without_what_is_missing(
        self, source: str, filename: str, error: BaseException
    ) -> bool:
        """A package that is not installed costs only what really needs it. True if nothing did."""
        (node,) = ast.parse(source).body
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                alone = copy.copy(node)
                alone.names = [alias]
                with suppress(Exception):
                    exec(compile(ast.Module([alone], []), filename, "exec"), self.names)
        elif isinstance(node, _ANNOTATED) and isinstance(error, NameError):
            # Only as a second try: dataclasses read some annotations, such as `ClassVar`.
            lazily = __future__.annotations.compiler_flag
            exec(compile(source, filename, "exec", lazily), self.names)
            return True
        return False


class Modules:
    """The student's own modules, which live in `home` and run one statement at a time."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._on_fault: dict[str, Callable[[Fault], None]] = {}
        sys.path.insert(0, str(home))

    def write(
        self, name: str, content: str, appends: bool, on_fault: Callable[[Fault], None]
    ) -> None:
        # On Colab the working folder is /content.
        written = PurePosixPath(name.removeprefix("/content/"))
        is_inside = not written.is_absolute() and ".." not in written.parts
        path = self._home / (written if is_inside else written.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a" if appends else "w", encoding="utf-8", errors="replace") as file:
            file.write(content)
        self._on_fault[str(path)] = on_fault
        loader: Any = self._loader
        sys.path_importer_cache[str(path.parent)] = FileFinder(str(path.parent), (loader, [".py"]))
        importlib.invalidate_caches()

    def _loader(self, name: str, path: str) -> "_Loader":
        return _Loader(name, path, self._on_fault.get(path))


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, on_fault: Callable[[Fault], None] | None) -> None:
        super().__init__(name, path)
        self._on_fault = on_fault

    def exec_module(self, module: ModuleType) -> None:
        scope = Scope(vars(module))
        for each in split(Path(self.path).read_text("utf-8", "replace")):
            if each.error:
                line = line_at(self.path, each.error_line, "<module>")
                fault: Fault | None = Fault("exception", each.error, line)
            else:
                fault = scope.run("\n" * (each.line - 1) + each.source + "\n", self.path)
            if fault and self._on_fault:
                self._on_fault(fault)
