"""Runs the Python files that a lecturer's lessons name, and names the file and line of whatever goes wrong in them."""

import ast
import builtins
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath, PureWindowsPath
from types import ModuleType
from typing import Any, NamedTuple

from lrbm.engine.errors import LabError

# The name of each such module begins with it, so that none takes the place of a library.
_PREFIX = "lrbm-own:"


class CodeError(LabError):
    """A lecturer's Python has failed. The message begins with the file and, where it is known, the line."""


class Import(NamedTuple):
    """A file's import of a library."""

    file: str
    line: int
    module: str


@contextmanager
def blaming(file: str) -> Iterator[None]:
    """Turn any error into a `CodeError` at the last line of a lecturer's that it passed, or else in that file."""
    try:
        yield
    except CodeError:
        raise
    except (Exception, SystemExit) as error:
        places = [
            f"{name.removeprefix(_PREFIX)}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if (name := str(frame.f_globals.get("__name__"))).startswith(_PREFIX)
        ]
        text = str(error)
        if isinstance(error, SyntaxError) and error.filename == file:
            places, text = [f"{file}:{error.lineno or 1}"], error.msg
        kind = "" if isinstance(error, LabError) else f"{type(error).__name__}: "
        message = " ".join(f"{places[-1] if places else file}: {kind}{text}".split())
        raise CodeError(message[:400].rstrip(":")) from error


class OwnCode:
    """The Python files of one folder. Only one that a lesson names is run, and those beside it that it imports."""

    def __init__(self, source: Callable[[str], bytes], exists: Callable[[str], bool]) -> None:
        self._source, self._exists = source, exists
        self._modules: dict[str, ModuleType] = {}
        self.sources: dict[str, bytes] = {}  # by file, of all that have been run or may be imported later
        self.imports: list[Import] = []

    def module(self, name: str) -> ModuleType:
        """What that file defines. It is run from its text, so no stale bytecode is read, and none is left behind."""
        file = PureWindowsPath(name).as_posix()
        if file in self._modules:
            return self._modules[file]
        self._gather(file)
        module = self._modules[file] = ModuleType(_PREFIX + file)
        sys.modules[module.__name__] = module  # dataclasses look for it there
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._importer(file)}
        try:
            with blaming(file):
                exec(compile(self.sources[file], file, "exec", dont_inherit=True), vars(module))
        except CodeError:
            del self._modules[file]
            raise
        return module

    def _gather(self, file: str) -> None:
        """Read the file and those that it imports, even within a function: a site must have them all."""
        if file in self.sources:
            return
        source = self._source(file)
        with blaming(file):
            tree = ast.parse(source, file)
        self.sources[file] = source
        try:
            for line, module in _imported(tree):
                if beside := self._beside(file, module):
                    self._gather(beside)
                else:
                    self.imports.append(Import(file, line, module))
        except LabError:
            del self.sources[file]
            raise

    def _beside(self, file: str, module: str) -> str | None:
        other = (PurePosixPath(file).parent / f"{module}.py").as_posix()
        return other if module.isidentifier() and other != file and self._exists(other) else None

    def _importer(self, file: str) -> Callable[..., Any]:
        def importing(name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0) -> Any:
            if level:
                raise LabError("Import a file beside this one by its name alone, as in `import shapes`.")
            beside = self._beside(file, name)
            return self.module(beside) if beside else __import__(name, scope, local, names)

        return importing


def _imported(tree: ast.Module) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.lineno, node.module
