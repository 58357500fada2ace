"""`dbutils.fs`. The preloaded library takes /Volumes to its folders, as it does for any other code."""

import os
import stat
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rowcall_worker import failures
from rowcall_worker.replay.calls import Change, change_once, once
from rowcall_worker.utility import Utility, text

_VOLUME_PARTS = 5  # /, Volumes, and the catalog, schema and volume.


class FileInfo(NamedTuple):
    path: str
    name: str
    size: int
    modificationTime: int

    def isDir(self) -> bool:
        return self.name.endswith("/")

    def isFile(self) -> bool:
        return not self.isDir()


def _locate(written: str, to_change: bool = False) -> Path:
    is_local = text(written, "a path").startswith("file:/")
    path = Path("/" + written.removeprefix("file:" if is_local else "dbfs:").lstrip("/"))
    if path.parts[1:2] != ("Volumes",):
        if is_local:
            return path
        what = "the mount" if path.parts[1:2] == ("mnt",) else "cloud storage" if "://" in written else "the DBFS root"
        hint = "use /Volumes/catalog/schema/volume, or file:/ for a path of this machine"
        raise failures.unsupported(f"{what} in '{written}'", hint)
    if ".." in path.parts or (to_change and len(path.parts) < _VOLUME_PARTS):
        raise ValueError(f"'{written}' is not of the form /Volumes/catalog/schema/volume, with no '..'")
    return path


def _existing(written: str, to_change: bool = False) -> Path:
    path = _locate(written, to_change)
    if not path.exists():
        # Notebooks look for the Java class in the text.
        raise FileNotFoundError(f"java.io.FileNotFoundException: No such file or directory: {written}")
    return path


def _is_volume(path: Path) -> bool:
    return path.parts[1:2] == ("Volumes",) and len(path.parts) <= _VOLUME_PARTS


def _sync(path: Path) -> None:
    """A receipt must not outlast what it stands for."""
    descriptor = os.open(path, os.O_DIRECTORY if path.is_dir() else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_folder(path: Path) -> None:
    missing = [each for each in (path, *path.parents) if not each.exists()]
    path.mkdir(parents=True, exist_ok=True)
    for each in missing:
        _sync(each.parent)


def _draft_name() -> str:
    return f".rowcall-draft-{os.urandom(8).hex()}"


def _replace(target: Path, draft: str, write: Callable[[Path], object]) -> None:
    """A reader never sees half a file, and skips the name of the unfinished one."""
    _make_folder(target.parent)
    unfinished = target.with_name(draft)
    try:
        write(unfinished)
        _sync(unfinished)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
    _sync(target.parent)


def _copy(source: Path, target: Path, draft: str) -> set[Path]:
    """Gives what it has copied."""
    import shutil

    if not source.is_dir():
        _replace(target, draft, lambda unfinished: shutil.copyfile(source, unfinished))
        return {source}
    _make_folder(target)
    return {source}.union(*(_copy(each, target / each.name, draft) for each in source.iterdir()))


def _remove(path: Path, only: set[Path] | None = None) -> None:
    """A volume is emptied but stays, as on Databricks."""
    if only is not None and path not in only:
        return
    if not path.is_dir() or (path.is_symlink() and not _is_volume(path)):
        path.unlink()
        return
    for each in path.iterdir():
        _remove(each, only)
    if not _is_volume(path) and (only is None or not any(path.iterdir())):
        path.rmdir()


def _remove_for_good(path: Path, only: set[Path] | None = None) -> None:
    if os.path.lexists(path):
        _remove(path, only)
        _sync(path if path.exists() else path.parent)


def _is_copy_to_repeat(change: Change) -> bool:
    """Code copies a file to this machine in order to read it, so a replay needs the copy too."""
    return change.target.parts[1:2] != ("Volumes",) and change.source is not None and change.source.exists()


def _carry_out(change: Change) -> None:
    """A copy or a move."""
    assert change.source is not None
    if change.removed is None:
        _copy(change.source, change.target, change.draft)
    elif change.source.exists() or not change.target.exists():
        # A file that has arrived meanwhile stays.
        _remove_for_good(change.source, only=_copy(change.source, change.target, change.draft))


def _listing(written: str) -> list[FileInfo]:
    path = _existing(written)
    scheme = "file:" if written.startswith("file:") else "dbfs:"
    found = []
    for each in sorted(path.iterdir()) if path.is_dir() else [path]:
        try:
            status = each.stat()
        except FileNotFoundError:  # Another iteration has just removed it, or it is a broken link.
            continue
        slash = "/" if stat.S_ISDIR(status.st_mode) else ""
        size = 0 if slash else status.st_size
        if not each.name.startswith(".rowcall-draft-"):
            found.append(FileInfo(f"{scheme}{each}{slash}", each.name + slash, size, status.st_mtime_ns // 10**6))
    return found


def _check_may_remove(path: Path, written: str) -> None:
    """On Databricks file:/ is a machine that is thrown away. Here an empty widget in a path could cost the user's."""
    if path.parts[1:2] == ("Volumes",) or path.is_symlink() or not path.is_dir():
        return
    real = path.resolve()
    if len(real.parts) <= 2 or any(each.resolve().is_relative_to(real) for each in (Path.home(), Path.cwd())):
        raise ValueError(f"'{written}' is a top folder of this machine, or holds your home or the working folder")


def _plan_copy(source: str, dest: str, recurse: bool, moves: bool) -> Change:
    origin, target = _existing(source, to_change=moves), _locate(dest, to_change=True)
    if origin.is_dir() and not recurse:
        raise IsADirectoryError(f"'{source}' is a folder, so this needs recurse=True")
    if not origin.is_dir() and (target.is_dir() or dest.endswith("/")):
        target /= origin.name
    # By identity, since a mapped volume gives one folder two paths.
    if any(each.exists() and each.samefile(origin) for each in (target, *target.parents)):
        raise ValueError(f"'{dest}' is '{source}' itself, or lies inside it")
    if moves:
        _check_may_remove(origin, source)
    return Change(target, origin, origin if moves else None, _draft_name())


class Files(Utility):
    """Files in volumes, and with file:/ on this machine."""

    _name = "dbutils.fs"

    def ls(self, dir: str) -> list[FileInfo]:
        """Lists a folder, or describes a file."""
        return once("dbutils.fs.ls", [dir], lambda: _listing(dir))

    def head(self, file: str, max_bytes: int = 65536, maxBytes: int | None = None) -> str:
        """Gives the start of a file as text."""
        most = max_bytes if maxBytes is None else maxBytes

        def read() -> str:
            with _existing(file).open("rb") as opened:
                return opened.read(most).decode(errors="replace")

        return once("dbutils.fs.head", [file, most], read, files=lambda _: {"reads": [_locate(file)]})

    def put(self, file: str, contents: str, overwrite: bool = False) -> bool:
        """Writes text to a file, in UTF-8."""
        path, content = _locate(file, to_change=True), text(contents, "contents").encode()

        def check() -> Change:
            if path.exists() and not overwrite:
                raise FileExistsError(f"FileAlreadyExistsException: {file} already exists; pass overwrite=True")
            if _is_volume(path):
                raise IsADirectoryError(f"'{file}' is a volume, so add the name of a file")
            return Change(path, draft=_draft_name())

        def write(change: Change) -> None:
            _replace(path, change.draft, lambda unfinished: unfinished.write_bytes(content))

        change_once("dbutils.fs.put", [file, hash(content), overwrite], check, write)
        print(f"Wrote {len(content)} bytes.")
        return True

    def mkdirs(self, dir: str) -> bool:
        """Makes a folder and those above it."""
        _make_folder(_locate(dir, to_change=True))
        return True

    def cp(self, source: str, dest: str, recurse: bool = False) -> bool:
        """Copies a file, or with recurse what a folder holds."""
        check = partial(_plan_copy, source, dest, recurse, moves=False)
        change_once("dbutils.fs.cp", [source, dest, recurse], check, _carry_out, _is_copy_to_repeat)
        return True

    def mv(self, source: str, dest: str, recurse: bool = False) -> bool:
        """Copies and then removes."""
        check = partial(_plan_copy, source, dest, recurse, moves=True)
        change_once("dbutils.fs.mv", [source, dest, recurse], check, _carry_out)
        return True

    def rm(self, dir: str, recurse: bool = False) -> bool:
        """Removes a file, or with recurse a folder. False if there is none."""
        path = _locate(dir, to_change=True)
        if not once("dbutils.fs.rm", [dir], lambda: os.path.lexists(path)):
            return False

        def check() -> Change:
            if not recurse and path.is_dir() and any(path.iterdir()):
                raise OSError(f"'{dir}' is a folder that is not empty, so this needs recurse=True")
            _check_may_remove(path, dir)
            return Change(path, removed=path)

        change_once("dbutils.fs.rm", [dir, recurse], check, lambda _: _remove_for_good(path))
        return True

    def __getattr__(self, name: str) -> Any:
        if "mount" in name.lower():
            raise failures.unsupported(f"dbutils.fs.{name}", "map a volume to a folder in rowcall.yml")
        return super().__getattr__(name)
