"""Watching what a running job really uses, as a compiler does for its dependency file."""

import ast
import os
import re
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from mlcbench.cache.fingerprints import Dependency, Fingerprints, Used, files_in, is_installed, stamp
from mlcbench.cache.journal import CHANGED, Journal
from mlcbench.cache.system_calls import hear_opens
from mlcbench.paths import CONFIG, PACKAGE

SHIPPED = (f"{PACKAGE}/", f"{CONFIG}/")
SYSTEM = re.compile(r"/(proc|sys|etc|dev(?!/shm/)|run(?!/media/))/")
# What any program opens as it starts. These differ between cluster nodes.
RUNTIME = re.compile(
    r".*(\.so[.\d]*$|/\.nv/|/pyvenv\.cfg$)|(/usr)?/(s?bin|lib|lib64|share/(locale|zoneinfo))/"
)
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
# Variables that tell one terminal or allocation from the next, which `os.environ.copy()` reads too.
SESSION = re.compile(
    r"_|(OLD)?PWD|SHLVL|STY|TMPDIR|DISPLAY|WINDOWID|COLUMNS|LINES|MLCBENCH_COMMAND"
    r"|(SSH|TMUX|I?TERM|VSCODE|XDG_SESSION|DBUS|GNOME|KONSOLE|KITTY|WT|WSL|SLURM)(_.*)?"
)
WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
# Paths that compiled code or a program of some job has been found to write.
OUTPUTS = Path(".snakemake/mlcbench-outputs")


class Watched(NamedTuple):
    """A file or folder as a job first met it. It `is_new` unless it was there before this fit began."""

    path: str
    stamps: dict[str, list[int] | None]
    is_new: bool


class Recorder:
    """Notes modules and shipped files in a journal; for a user's code also files, folders and variables.

    `own_packages` are the top-level packages that the study names as `module:Class`. Nothing below the
    folders `ignored` is noted, nor our files `untracked`. Forked processes go on noting.

    Compiled code may write unseen, so a change to a file may be the job's doing or the user's. It is taken
    for the job's only if no Python code had read the file, and the file is new, or a known output, or among
    the dependencies `unsteady`, which also changed the last time that this job ran.
    """

    def __init__(
        self,
        journal: Journal,
        fingerprints: Fingerprints,
        own_packages: Iterable[str] = (),
        ignored: Iterable[Path] = (),
        untracked: Iterable[str] = (),
        unsteady: Iterable[Dependency] = (),
    ) -> None:
        self.journal, self.fingerprints, self.own_packages = journal, fingerprints, set(own_packages)
        self.ignored = tuple(f"{folder.absolute()}/" for folder in (*ignored, Path(".snakemake")))
        self.home = os.getcwd()
        self.project = (f"{self.home}/", f"{os.path.abspath(fingerprints.search_path[0])}/")
        self.outputs, self.unsteady = Journal(OUTPUTS), set(unsteady)
        self.made: tuple[str, ...] = ()  # the folders that this process made
        self.seen: set[str] = {f"module:mlcbench/{name}" for name in untracked}
        self.watched: dict[Dependency, Watched] = {}
        self.state = threading.local()
        self.handlers: dict[str, Callable[..., None]] = {  # by Python's audit events
            "open": self._opened,
            "os.listdir": self._listed,
            "os.scandir": self._listed,
            "os.mkdir": self._made,
            "os.remove": self._moved,
            "os.rename": self._moved,
            "os.system": self._ran,
            "subprocess.Popen": self._ran,
            "ctypes.dlopen": self._named,
            "sqlite3.connect": self._named,
        }
        journal.append(used={"python:": fingerprints.current("python:")})
        self.started_ns = self.settled_ns = journal.path.stat().st_ctime_ns  # by the file system's clock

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
            hear_opens(self._opened_by_a_fit)

    def settle(self) -> None:
        """Note the libraries loaded so far, and whether a file that was read has changed since."""
        with self._quietly():
            used: Used = {}
            for module in list(sys.modules.values()):
                path = getattr(module, "__dict__", {}).get("__file__")
                if isinstance(path, str) and path not in self.seen and not _is_standard(path):
                    self.seen.add(path)
                    dependency = self._code_dependency(path)
                    if (
                        dependency not in self.seen
                        and not path.startswith(self.made)
                        and (loaded := stamp(path))
                    ):
                        self.seen.add(dependency)
                        replaced = loaded[0] > self.started_ns
                        used[dependency] = CHANGED if replaced else self.fingerprints.code(path)
            for dependency, watched in list(self.watched.items()):
                if _stamps(watched.path) != watched.stamps:
                    used[dependency] = CHANGED
                    del self.watched[dependency]
                    if dependency.startswith("named:"):
                        self._judge_change(dependency, watched)
            self.journal.append(used=used)
            self.settled_ns = self.journal.path.stat().st_ctime_ns
            self.fingerprints.save()

    def watch(self, kind: str, path: str) -> None:
        """Note a file or folder, which must stay as it is while the job runs."""
        dependency, path = f"{kind}:{self._short(path)}", os.path.abspath(path)
        holds_the_results = any(folder.startswith(f"{path.rstrip('/')}/") for folder in self.ignored)
        if dependency not in self.seen and not holds_the_results:
            with self._quietly():
                self.watched[dependency] = Watched(path, _stamps(path), self._is_new(path))
                self._note(dependency, self.fingerprints.tree(path))

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """As the last finder of modules, this hears of the imports that fail."""
        if path is None and self._caller_is_own(sys._getframe(1)):
            with self._quietly():
                self._note(f"module:{name}", self.fingerprints.current(f"module:{name}"))

    def _judge_change(self, dependency: Dependency, watched: Watched) -> None:
        is_known = dependency in self.outputs.account().used
        if is_known or watched.is_new or dependency in self.unsteady:
            self._disown(watched.path, dependency)
            if not is_known:
                with suppress(OSError):
                    self.outputs.append(used={dependency: None})

    def _is_new(self, path: str) -> bool:
        return now[0] >= self.settled_ns if (now := stamp(path)) else not os.path.exists(path)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in self.handlers and not getattr(self.state, "quiet", False):
            paths = arguments[: 2 if event == "os.rename" else 1]
            if event in ("open", "os.rename") and all(map(self._is_plainly_ignored, paths)):
                return  # most events are of a job's own files
            with self._quietly():
                self.handlers[event](*arguments)

    def _is_plainly_ignored(self, file: object) -> bool:
        return isinstance(file, str) and file.startswith(self.ignored) and "/.." not in file

    def _opened(self, file: object, mode: object = None, flags: int = 0) -> None:
        if not (path := self._path_of(file)) or ".dist-info/" in path:  # libraries scan all of these
            return
        if flags & WRITING:
            return self._wrote(path)
        if _is_code(path):
            if source := _source_of(path):
                self._loaded(source)
        elif (self.own_packages or path.startswith(SHIPPED)) and not os.path.isdir(path):
            if stamp(path) is None:
                self._looked_for(path)
            elif self.own_packages and self._is_new(path):  # such as a checkpoint from torch.save
                self._disown(path)
            else:  # a change to the first kind must not stop the run: a library or this fit may make it
                self.watch("named" if flags & os.O_RDWR or "/.cache/" in path else "file", path)

    def _opened_by_a_fit(self, file: str, flags: int) -> None:
        """Any `open` of a forked process. This is how compiled code and spawned workers are seen."""
        path = self._path_of(file)
        if not path or is_installed(f"{path}/") or path.startswith(SHIPPED) or RUNTIME.match(path):
            return
        with self._quietly():
            # Databases open their file to read and write, whichever they mean to do.
            if flags & (os.O_WRONLY | os.O_TRUNC) or (flags & os.O_CREAT and not os.path.exists(path)):
                self._wrote(path, by_python=False)
            elif _is_code(path):
                if (source := _source_of(path)) and not self._is_new(source):
                    self._loaded(source)
            elif os.path.isfile(path) and f"output:{path}" not in self.seen:
                self.watch("named", path)
            elif not os.path.exists(path):
                if path.startswith(self.project):
                    self._looked_for(path)
            elif flags & os.O_DIRECTORY and self._holds_old_data(path):
                self._note_listing(path)

    def _holds_old_data(self, folder: str) -> bool:
        """Whether the folder was there before this fit, and is not one that imports search."""
        has_modules = folder in self.fingerprints.search_path or any(Path(folder).glob("*.py"))
        return not has_modules and folder != self.home and os.stat(folder).st_ctime_ns < self.settled_ns

    def _loaded(self, path: str) -> None:
        """Source that may be edited during a run is hashed as it is read. Libraries wait for `settle`."""
        package = path.partition("-packages/")[2].partition("/")[0].removesuffix(".py")
        if is_installed(path) and package not in {"mlcbench", *self.own_packages}:
            return
        self._note(self._code_dependency(path), self.fingerprints.code(path))
        if not is_installed(path) and not path.startswith(SHIPPED):
            # Spawned workers read variables unseen, and on some systems files, so the source's count as read.
            for text in _strings_in(path):
                if re.fullmatch(r".*\.\w+", text):
                    self._named(text, os.path.join(os.path.dirname(path), text))
                elif re.fullmatch(r"[A-Z][A-Z\d_]+", text):
                    self._read_variable(os.environ, text)

    def _listed(self, folder: object) -> None:
        path = self._path_of("." if folder is None else folder)
        seeks_modules = "importlib" in str(sys._getframe(2).f_globals.get("__name__"))
        if self.own_packages and path and not seeks_modules and not is_installed(f"{path}/"):
            self._note_listing(path)

    def _note_listing(self, path: str) -> None:
        self._note(f"listing:{self._short(path)}", self.fingerprints.current(f"listing:{path}"))

    def _ran(self, program: Any, words: Iterable[Any] = (), *_: object) -> None:
        if self.own_packages and self._caller_is_own(sys._getframe(2)):
            self._named(*(part for word in (program, *words) for part in os.fsdecode(word).split()))

    def _named(self, *names: object) -> None:
        for path in filter(None, map(self._path_of, names)):
            if not path.endswith(".py") and not os.path.isdir(path):
                self.watch("named", path)
            elif os.path.isfile(path):
                self._note(self._code_dependency(path), self.fingerprints.code(path))

    def _made(self, folder: object, mode: int, descriptor: int) -> None:
        if descriptor < 0 and (path := self._path_of(folder)) and not os.path.exists(path):
            self._wrote(path)
            self.made += (f"{path}/",)

    def _moved(self, *arguments: object) -> None:
        # A name that is relative to a folder's descriptor, as in `rmtree`, is not ours to resolve.
        if not any(isinstance(descriptor, int) and descriptor >= 0 for descriptor in arguments):
            for path in map(self._path_of, arguments):
                self._wrote(path)

    def _wrote(self, path: str, by_python: bool = True) -> None:
        """Take the path for an output. What Python read and a program then changed stays an input."""
        mark = f"wrote:{path}" if by_python else f"output:{path}"  # later fits inherit `seen`
        if self.own_packages and path and "/__pycache__" not in path and mark not in self.seen:
            self.seen.add(mark)
            if by_python:
                kinds = [f"{kind}:{self._short(path)}" for kind in ("file", "code", "listing")]
                self._disown(path, *kinds, self._code_dependency(path))
            # A folder that a parameter names, and that the job writes to, is an output.
            self._disown(path, *(f"named:{self._short(str(place))}" for place in (path, *Path(path).parents)))

    def _disown(self, path: str, *dependencies: Dependency) -> None:
        """Take back these, and what the job learnt of the presence of a path that it writes."""
        presence = f"exists:{self._short(path)}", f"listing:{self._short(os.path.dirname(path))}"
        self.journal.append(own=[*dependencies, *presence])

    def _read_variable(self, environment: object, name: str | bytes, *_: object, **__: object) -> None:
        if not SESSION.fullmatch(name := os.fsdecode(name)):
            self._note(f"variable:{name}", self.fingerprints.environment.get(name))

    def _looked_for(self, path: object, *_: object, **__: object) -> None:
        if found := self._path_of(path):
            exists = self.fingerprints.current(f"exists:{found}")
            if not exists or found.startswith(self.project):  # other folders differ between cluster nodes
                self._note(f"exists:{self._short(found)}", exists)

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
        is_ignored = f"{path}/".startswith(self.ignored + self.made) or SYSTEM.match(f"{path}/")
        return "" if is_ignored or _is_standard(path) else path

    def _short(self, path: str) -> str:
        """Relative inside the working folder and the study's, which may be moved or copied."""
        path = os.path.abspath(path)
        return os.path.relpath(path, self.home) if f"{path}/".startswith(self.project) else path

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """The recorder's own reading and writing is not the job's."""
        before, self.state.quiet = getattr(self.state, "quiet", False), True
        try:
            yield
        finally:
            self.state.quiet = before


def _stamps(path: str) -> dict[str, list[int] | None]:
    return {file: stamp(file) for file in files_in(path)}


def _is_code(path: str) -> bool:
    return "/__pycache__/" in path or path.endswith(".py")


def _source_of(code: str) -> str:
    """A module's source file, from that or its bytecode. The compiled kernels beside bytecode give ""."""
    with suppress(ValueError):
        return code if code.endswith(".py") else source_from_cache(code)
    return ""


def _is_standard(path: str) -> bool:
    return path.startswith(STANDARD_LIBRARY) and not is_installed(f"{path}/")


def _strings_in(source: str) -> list[str]:
    with suppress(OSError, SyntaxError, ValueError):
        values = (getattr(node, "value", None) for node in ast.walk(ast.parse(Path(source).read_bytes())))
        return [text for text in values if isinstance(text, str)]
    return []
