"""`dbutils.fs`."""

import itertools
import os
import stat
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rowcall_worker import failures, store_files
from rowcall_worker.mounts import Mounts
from rowcall_worker.places import Place, locate, not_found
from rowcall_worker.replay.calls import Change, change_once, once
from rowcall_worker.utility import text


class FileInfo(NamedTuple):
    path: str
    name: str
    size: int
    modificationTime: int

    def isDir(self) -> bool:
        return self.name.endswith("/")

    def isFile(self) -> bool:
        return not self.isDir()


def _existing(place: Place, written: str) -> Path:
    if not place.branches and not place.path.exists():
        raise not_found(f"No such file or directory: {written}")
    return place.path


def _check_in_one_location(place: Place, written: str) -> None:
    if place.branches:
        what = f"copying or removing all of '{written}', in which {place.branches[0]} leads to another location,"
        raise failures.unsupported(what, "name each location by itself")


def _sync(path: Path) -> None:
    """A receipt must not outlast what it stands for."""
    descriptor = os.open(path, os.O_DIRECTORY if path.is_dir() else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_folder(path: Path) -> None:
    missing = list(itertools.takewhile(lambda each: not each.exists(), (path, *path.parents)))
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


def _copy(source: Path, target: Path, draft: str, origin: Place, goal: Place) -> set[Path]:
    """Gives what it has copied."""
    import shutil

    if not source.is_dir():
        _replace(target, draft, lambda unfinished: shutil.copyfile(source, unfinished))
        return {source}
    if goal.is_confined and target != goal.path and target.is_symlink():
        raise ValueError(f"'{goal.address}' holds the link {target.name}, and links are not followed")
    _make_folder(target)
    inside = [each for each in source.iterdir() if not (origin.is_confined and each.is_symlink())]
    return {source}.union(*(_copy(each, target / each.name, draft, origin, goal) for each in inside))


def _remove(path: Path, only: set[Path] | None, is_root: bool = False) -> None:
    if only is not None and path not in only:
        return
    if not path.is_dir() or (path.is_symlink() and not is_root):
        path.unlink()
        return
    for each in path.iterdir():
        _remove(each, only)
    if not is_root and (only is None or not any(path.iterdir())):
        path.rmdir()


def _remove_for_good(place: Place, only: set[Path] | None = None) -> None:
    path = place.path
    if os.path.lexists(path):
        _remove(path, only, place.is_root)
        _sync(path if path.exists() else path.parent)


def _carry_out(origin: Place, goal: Place, change: Change) -> None:
    """A copy or a move."""
    copy = partial(_copy, origin.path, change.target, change.draft, origin, goal)
    if change.removed is None:
        copy()
    elif origin.path.exists() or not change.target.exists():
        # A file that has arrived meanwhile stays.
        _remove_for_good(origin, only=copy())


def _listing(place: Place, written: str) -> list[FileInfo]:
    path = _existing(place, written)
    is_folder = bool(place.branches) or path.is_dir()
    start = place.address.removesuffix("/") + "/"
    found = {name: FileInfo(f"{start}{name}/", f"{name}/", 0, 0) for name in place.branches}
    for each in path.iterdir() if path.is_dir() else [] if is_folder else [path]:
        if each.name in found or each.name.startswith(".rowcall-draft-") or (place.is_confined and each.is_symlink()):
            continue
        try:
            status = each.stat()
        except FileNotFoundError:  # Another iteration has just removed it, or it is a broken link.
            continue
        name, size = (each.name + "/", 0) if stat.S_ISDIR(status.st_mode) else (each.name, status.st_size)
        found[each.name] = FileInfo(
            start + name if is_folder else place.address, name, size, status.st_mtime_ns // 10**6
        )
    return [found[name] for name in sorted(found)]


def _check_may_remove(place: Place, written: str) -> None:
    """On Databricks file:/ is a machine that is thrown away. Here an empty widget in a path could cost the user's."""
    path = place.path
    if path.parts[1:2] == ("Volumes",) or (path.is_symlink() and not place.is_root) or not path.is_dir():
        return
    if path == Path("/dbfs"):
        raise ValueError(f"'{written}' is all of DBFS")
    real = path.resolve()
    if len(real.parts) <= 2 or any(each.resolve().is_relative_to(real) for each in (Path.home(), Path.cwd())):
        raise ValueError(f"'{written}' is a top folder of this machine, or holds your home or the working folder")


def _shown(place: Place) -> str:
    return place.address if place.is_confined else ""


def _copy_once(call: str, source: str, dest: str, recurse: bool, moves: bool) -> None:
    origin, goal = locate(source, to_change=moves), locate(dest, to_change=True)
    _check_in_one_location(origin, source)
    if any((origin.path / name).exists() or origin.path.name == name for name in goal.branches):
        _check_in_one_location(goal, dest)
    if origin.is_in_store or goal.is_in_store:
        if moves:
            _check_may_remove(origin, source)
        store_files.copy(origin, goal, dest.endswith("/"), recurse, moves)
        return

    def check() -> Change:
        path, target = _existing(origin, source), goal.path
        if path.is_dir() and not recurse:
            raise IsADirectoryError(f"'{source}' is a folder, so this needs recurse=True")
        if not path.is_dir() and (target.is_dir() or goal.branches or dest.endswith("/")):
            target /= path.name
        # By identity, since mapping gives one folder two paths.
        if any(each.exists() and each.samefile(path) for each in (target, *target.parents)):
            raise ValueError(f"'{dest}' is '{source}' itself, or lies inside it")
        if moves:
            _check_may_remove(origin, source)
        return Change(target, path, path if moves else None, _draft_name(), _shown(goal))

    def may_repeat(_: Change) -> bool:
        """Code copies a file to this machine in order to read it, so a replay needs the copy too."""
        return not moves and goal.is_local and origin.path.exists()

    change_once(call, [source, dest, recurse], check, partial(_carry_out, origin, goal), may_repeat)


class Files(Mounts):
    """Files in volumes, DBFS and mapped cloud storage, and with file:/ on this machine."""

    _name = "dbutils.fs"

    def ls(self, dir: str) -> list[FileInfo]:
        """Lists a folder, or describes a file."""
        place = locate(dir)
        if place.is_in_store:
            return [FileInfo(*entry) for entry in store_files.listing(place)]
        return once("dbutils.fs.ls", [dir], partial(_listing, place, dir))

    def head(self, file: str, max_bytes: int = 65536, maxBytes: int | None = None) -> str:
        """Gives the start of a file as text."""
        place, most = locate(file), max_bytes if maxBytes is None else maxBytes
        if place.is_in_store:
            return store_files.head(place, most)

        def read() -> str:
            with _existing(place, file).open("rb") as opened:
                return opened.read(most).decode(errors="replace")

        return once("dbutils.fs.head", [file, most], read, files=lambda _: {"reads": [place.path]})

    def put(self, file: str, contents: str, overwrite: bool = False) -> bool:
        """Writes text to a file, in UTF-8."""
        place, content = locate(file, to_change=True), text(contents, "contents").encode()

        def check() -> Change:
            if place.path.exists() and not overwrite:
                raise FileExistsError(f"FileAlreadyExistsException: {file} already exists; pass overwrite=True")
            if place.is_root or place.branches:
                what = "a folder" if place.is_confined else "a volume"
                raise IsADirectoryError(f"'{file}' is {what}, so add the name of a file")
            return Change(place.path, draft=_draft_name(), shown=_shown(place))

        def write(change: Change) -> None:
            _replace(place.path, change.draft, lambda unfinished: unfinished.write_bytes(content))

        if place.is_in_store:
            store_files.put(place, contents, overwrite)
        else:
            change_once("dbutils.fs.put", [file, hash(content), overwrite], check, write)
        print(f"Wrote {len(content)} bytes.")
        return True

    def mkdirs(self, dir: str) -> bool:
        """Makes a folder and those above it."""
        if not (place := locate(dir, to_change=True)).is_in_store:
            _make_folder(place.path)
        return True

    def cp(self, source: str, dest: str, recurse: bool = False) -> bool:
        """Copies a file, or with recurse what a folder holds."""
        _copy_once("dbutils.fs.cp", source, dest, recurse, moves=False)
        return True

    def mv(self, source: str, dest: str, recurse: bool = False) -> bool:
        """Copies and then removes."""
        _copy_once("dbutils.fs.mv", source, dest, recurse, moves=True)
        return True

    def rm(self, dir: str, recurse: bool = False) -> bool:
        """Removes a file, or with recurse a folder. False if there is none."""
        place = locate(dir, to_change=True)
        path = place.path
        _check_in_one_location(place, dir)
        if place.is_in_store:
            return store_files.remove(place, recurse)
        if not once("dbutils.fs.rm", [dir], lambda: os.path.lexists(path)):
            return False

        def check() -> Change:
            if not recurse and path.is_dir() and any(path.iterdir()):
                raise OSError(f"'{dir}' is a folder that is not empty, so this needs recurse=True")
            _check_may_remove(place, dir)
            return Change(path, removed=path, shown=_shown(place))

        change_once("dbutils.fs.rm", [dir, recurse], check, lambda _: _remove_for_good(place))
        return True
