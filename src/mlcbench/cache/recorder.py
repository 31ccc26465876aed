"""Watching what a running job really uses, as a compiler does for its dependency file."""

import ast
import os
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from mlcbench.cache.fingerprints import Dependency, Fingerprints, Used, files_in, is_installed, stamp
from mlcbench.cache.journal import CHANGED, Journal
from mlcbench.paths import CONFIG, PACKAGE

SHIPPED = (f"{PACKAGE}/", f"{CONFIG}/")
SYSTEM = ("/proc/", "/sys/", "/dev/", "/run/", "/etc/")
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
SHELL_NOISE = ("_", "OLDPWD", "SHLVL", "MLCBENCH_COMMAND")
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


class Recorder:
    """Notes modules and shipped files in a journal; for a user's code also files, folders and variables.

    `own_packages` are the top-level packages that the study names as `module:Class`. Nothing below the
    folders `ignored` is noted, nor our files `untracked`. Forked processes go on noting.
    """

    def __init__(
        self,
        journal: Journal,
        fingerprints: Fingerprints,
        own_packages: Iterable[str] = (),
        ignored: Iterable[Path] = (),
        untracked: Iterable[str] = (),
    ) -> None:
        self.journal, self.fingerprints, self.own_packages = journal, fingerprints, set(own_packages)
        self.ignored = (*SYSTEM, *(f"{folder.absolute()}/" for folder in (*ignored, Path(".snakemake"))))
        self.home = f"{os.getcwd()}/"
        self.seen: set[str] = {f"module:mlcbench/{name}" for name in untracked}
        self.watched: dict[Dependency, list[tuple[str, list[int] | None]]] = {}
        self.has_subprocess = False
        self.state = threading.local()
        self.handlers: dict[str, Callable[..., None]] = {  # by Python's audit events
            "open": self._opened,
            "os.listdir": self._listed,
            "os.scandir": self._listed,
            "os.remove": self._wrote,
            "os.rename": self._wrote,
            "os.system": self._ran,
            "subprocess.Popen": self._ran,
            "ctypes.dlopen": self._named,
            "sqlite3.connect": self._named,
        }
        journal.append(used={"python:": fingerprints.current("python:")})
        self.started_ns = journal.path.stat().st_ctime_ns  # by the file system's clock

    def start(self) -> None:
        """Watch this process from now until it ends."""
        self.settle()
        sys.addaudithook(self._audit)
        if self.own_packages:
            # Python raises no audit event for these three.
            environment: Any = type(os.environ)
            environment.__getitem__ = self._spied(environment.__getitem__, self._read_variable)
            os.stat = self._spied(os.stat, self._looked_for)
            sys.meta_path.append(self)

    def settle(self) -> None:
        """Note the libraries loaded so far, and whether a file that was read has changed since."""
        with self._quietly():
            used: Used = {}
            for module in list(sys.modules.values()):
                path = getattr(module, "__dict__", {}).get("__file__")
                if isinstance(path, str) and path not in self.seen and not _is_standard(path):
                    self.seen.add(path)
                    dependency = self._code_dependency(path)
                    if dependency not in self.seen and (loaded := stamp(path)):
                        self.seen.add(dependency)
                        replaced = loaded[0] > self.started_ns
                        used[dependency] = CHANGED if replaced else self.fingerprints.code(path)
            gone = []
            for dependency, stamps in self.watched.items():
                for path, before in stamps:
                    if (now := stamp(path)) != before:
                        used[dependency] = CHANGED
                        if now is None and before and before[0] >= self.started_ns:
                            gone.append(self._short(path))  # a scratch file, written by compiled code
            self.journal.append(used=used, wrote=gone)
            self.fingerprints.save()

    def watch(self, kind: str, path: str) -> None:
        """Note a file or folder, which must stay as it is while the job runs."""
        dependency, path = f"{kind}:{self._short(path)}", os.path.abspath(path)
        holds_the_results = any(folder.startswith(f"{path.rstrip('/')}/") for folder in self.ignored)
        if dependency not in self.seen and not holds_the_results:
            with self._quietly():
                self.watched[dependency] = [(file, stamp(file)) for file in files_in(path)]
                self._note(dependency, self.fingerprints.tree(path))

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """As the last finder of modules, this hears of the imports that fail."""
        if path is None and self._caller_is_own(sys._getframe(1)):
            self._note(f"module:{name}", None)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in self.handlers and not getattr(self.state, "quiet", False):
            with self._quietly():
                self.handlers[event](*arguments)

    def _opened(self, file: object, mode: object = None, flags: int = 0) -> None:
        if not (path := self._path_of(file)) or ".dist-info/" in path:  # libraries scan all of these
            return
        if flags & WRITING:
            return self._wrote(path)
        if "/__pycache__/" in path:
            with suppress(ValueError):  # the other files there are compiled kernels
                self._loaded(source_from_cache(path))
        elif path.endswith(".py"):
            self._loaded(path)
        elif (self.own_packages or path.startswith(SHIPPED)) and not os.path.isdir(path):
            now = stamp(path)
            is_new = now is not None and now[0] >= self.started_ns
            if is_new and self.has_subprocess and f"file:{self._short(path)}" not in self.seen:
                return self._wrote(path)
            # Libraries and other jobs may write these at any time, which must not stop the run.
            self.watch("named" if is_new or now is None or "/.cache/" in path else "file", path)

    def _loaded(self, path: str) -> None:
        """Source that may be edited during a run is hashed as it is read. Libraries wait for `settle`."""
        package = path.partition("-packages/")[2].partition("/")[0].removesuffix(".py")
        if is_installed(path) and package not in {"mlcbench", *self.own_packages}:
            return
        self._note(self._code_dependency(path), self.fingerprints.code(path))
        if not is_installed(path) and not path.startswith(SHIPPED):
            # Compiled code opens files unseen, so those that the source names count as read.
            for name in _file_names_in(path):
                self._named(name, os.path.join(os.path.dirname(path), name))

    def _listed(self, folder: object) -> None:
        path = self._path_of("." if folder is None else folder)
        seeks_modules = "importlib" in str(sys._getframe(2).f_globals.get("__name__"))
        if self.own_packages and path and not seeks_modules and not is_installed(f"{path}/"):
            self._note(f"listing:{self._short(path)}", self.fingerprints.current(f"listing:{path}"))

    def _ran(self, program: Any, words: Iterable[Any] = (), *_: object) -> None:
        if self.own_packages and self._caller_is_own(sys._getframe(2)):
            self.has_subprocess = True
            self._named(*(part for word in (program, *words) for part in os.fsdecode(word).split()))

    def _named(self, *names: object) -> None:
        for path in map(self._path_of, names):
            if os.path.isfile(path) and not path.endswith(".py"):
                self.watch("named", path)
            elif os.path.isfile(path):
                self._note(self._code_dependency(path), self.fingerprints.code(path))

    def _wrote(self, *files: object) -> None:
        for path in map(self._path_of, files) if self.own_packages else ():
            if path and f"wrote:{path}" not in self.seen:
                self.seen.add(f"wrote:{path}")
                # A folder that a parameter names, and that the job writes to, is an output.
                self.journal.append(wrote=[self._short(str(each)) for each in (path, *Path(path).parents)])

    def _read_variable(self, environment: object, name: str | bytes, *_: object, **__: object) -> None:
        if (name := os.fsdecode(name)) not in SHELL_NOISE:
            self._note(f"variable:{name}", self.fingerprints.environment.get(name))

    def _looked_for(self, path: object, *_: object, **__: object) -> None:
        if (found := self._path_of(path)) and not os.path.exists(found):
            self._note(f"exists:{self._short(found)}", None)

    def _spied(self, function: Callable[..., Any], note: Callable[..., None]) -> Callable[..., Any]:
        def spy(*arguments: Any, **keywords: Any) -> Any:
            if (
                arguments
                and not getattr(self.state, "quiet", False)
                and self._caller_is_own(sys._getframe(1))
            ):
                with self._quietly():
                    note(*arguments, **keywords)
            return function(*arguments, **keywords)

        return spy

    def _caller_is_own(self, frame: FrameType | None) -> bool:
        """Whether the nearest caller outside the standard library is the user's code."""
        while frame:
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            if package not in sys.stdlib_module_names:
                file = frame.f_code.co_filename
                return package in self.own_packages or not (is_installed(file) or file.startswith(SHIPPED))
            frame = frame.f_back
        return False

    def _note(self, dependency: Dependency, found: str | None) -> None:
        if dependency not in self.seen:
            self.seen.add(dependency)
            self.journal.append(used={dependency: found})

    def _code_dependency(self, path: str) -> Dependency:
        """By its package if an import would find it there, so that a moved or swapped copy is compared."""
        for base in str(PACKAGE.parent), *self.fingerprints.search_path:
            if path.startswith(f"{base}/"):
                name = path.removeprefix(f"{base}/")
                first = name.partition("/")[0]
                if self.fingerprints.locate(first.partition(".")[0]) == f"{base}/{first}":
                    return f"module:{name}"
        return f"code:{self._short(path)}"

    def _path_of(self, file: object) -> str:
        """The absolute path, or "" for a file descriptor and a path that is not to be noted."""
        path = os.path.abspath(os.fsdecode(file)) if isinstance(file, str | bytes | os.PathLike) else ""
        return "" if f"{path}/".startswith(self.ignored) or _is_standard(path) else path

    def _short(self, path: str) -> str:
        """Relative inside the working folder, which may be moved."""
        return f"{os.path.abspath(path)}/".removeprefix(self.home).removesuffix("/") or "."

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """The recorder's own reading and writing is not the job's."""
        before, self.state.quiet = getattr(self.state, "quiet", False), True
        try:
            yield
        finally:
            self.state.quiet = before


def _is_standard(path: str) -> bool:
    return path.startswith(STANDARD_LIBRARY) and not is_installed(f"{path}/")


def _file_names_in(source: str) -> list[str]:
    """The strings in a module that look like a file's name."""
    with suppress(OSError, SyntaxError, ValueError):
        values = (getattr(node, "value", None) for node in ast.walk(ast.parse(Path(source).read_bytes())))
        return [text for text in values if isinstance(text, str) and "." in text and text.isprintable()]
    return []
