"""`dbutils.fs` in a real store, which the owner reaches. A check has a receipt, and a change can be repeated."""

from typing import Any

from rowcall_worker import link
from rowcall_worker.places import Place, ask_once, not_found


def _ask(verb: str, place: Place, changes: Place | None = None, **fields: object) -> Any:
    def ask() -> Any:
        return link.request("files.in_store", verb=verb, path=place.address, **fields)

    target = changes.address if changes else "" if verb == "find" else None
    return ask_once(f"dbutils.fs.{verb}", [place.address], ask, target)


def listing(place: Place) -> list[list[Any]]:
    entries: list[list[Any]] = _ask("ls", place)
    return entries


def head(place: Place, most: int) -> str:
    return bytes.fromhex(_ask("head", place, most=most)).decode(errors="replace")


def put(place: Place, text: str, overwrite: bool) -> None:
    kind = _ask("find", place)
    if kind == "folder":
        raise IsADirectoryError(f"'{place.address}' is a folder, so add the name of a file")
    if kind and not overwrite:
        raise FileExistsError(f"FileAlreadyExistsException: {place.address} already exists; pass overwrite=True")
    _ask("put", place, place, text=text)


def _is_there(place: Place, recurse: bool) -> bool:
    kind = _ask("find", place)
    if kind == "folder" and not recurse:
        raise IsADirectoryError(f"'{place.address}' is a folder, so this needs recurse=True")
    return kind is not None


def copy(origin: Place, goal: Place, is_into_folder: bool, recurse: bool, moves: bool) -> None:
    if not _is_there(origin, recurse):
        raise not_found(f"No such file or directory: {origin.address}")
    _ask("mv" if moves else "cp", origin, goal, target=goal.address, is_into_folder=is_into_folder)


def remove(place: Place, recurse: bool) -> bool:
    if is_there := _is_there(place, recurse):
        _ask("rm", place, place)
    return is_there
