"""The mounts of `dbutils.fs`, which the owner keeps. A folder needs no credentials, so none are sent to it."""

from collections.abc import Mapping
from typing import NamedTuple

from rowcall_worker import link, places
from rowcall_worker.utility import Utility, text


class MountInfo(NamedTuple):
    mountPoint: str
    source: str
    encryptionType: str = ""


def _change(call: str, point: str, source: str = "") -> None:
    """As in `change_once`, the check has a receipt of its own, and the change can be repeated."""
    fields = {"call": call, "point": text(point, "mount_point"), "source": text(source, "source")}
    name, values = f"dbutils.fs.{call}", [point, hash(source)]  # A source may hold a key.

    def change() -> list[tuple[str, str]]:
        link.request("files.change_mount", **fields)
        return places.current_mounts()

    places.ask_once(name, values, lambda: link.request("files.check_mount", **fields), "")
    places.follow_mounts(places.ask_once(name, values, change, f"the mount {point}"))


class Mounts(Utility):
    def mount(
        self,
        source: str,
        mount_point: str,
        encryption_type: str = "",
        owner: str | None = None,
        extra_configs: Mapping[str, str] | None = None,
    ) -> bool:
        """Gives an address in cloud storage a path in /mnt."""
        _change("mount", mount_point, source)
        return True

    def updateMount(
        self,
        source: str,
        mount_point: str,
        encryption_type: str = "",
        owner: str | None = None,
        extra_configs: Mapping[str, str] | None = None,
    ) -> bool:
        """Gives a mount another source."""
        _change("updateMount", mount_point, source)
        return True

    def unmount(self, mount_point: str) -> bool:
        """Removes a mount. Its files stay."""
        _change("unmount", mount_point)
        print(f"{mount_point} has been unmounted.")
        return True

    def mounts(self) -> list[MountInfo]:
        """Lists the mounts."""
        sources = places.ask_once("dbutils.fs.mounts", [], lambda: link.request("files.mounts"))
        return [*(MountInfo(*each) for each in sources.items()), MountInfo("/", "DatabricksRoot")]

    def refreshMounts(self) -> bool:
        """Lets `open` see the mounts that other tasks have changed since this one began."""
        places.follow_mounts(places.ask_once("dbutils.fs.refreshMounts", [], places.current_mounts))
        places.follow_volumes()
        print("Mounts successfully refreshed.")
        return True
