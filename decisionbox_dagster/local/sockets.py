"""Unix sockets for the servers that only we talk to."""

import hashlib
import os
import socket
import stat
from pathlib import Path

from decisionbox_dagster.model.errors import UserError

# A socket's path holds 104 bytes on macOS, and 108 on Linux.
_LONGEST_PATH = 100


def socket_path(wanted: Path) -> Path:
    """`wanted`, or a private place that stands for it where a server could not listen there."""
    # mongod reads a comma as the end of an address, and gRPC reads an address as a URI.
    if len(bytes(wanted)) <= _LONGEST_PATH and set(",%?#").isdisjoint(str(wanted)):
        return wanted
    # Not TMPDIR: two commands must agree on the place.
    private = Path(f"/tmp/decisionbox-{os.getuid()}")
    private.mkdir(mode=0o700, exist_ok=True)
    found = private.lstat()
    if found.st_uid != os.getuid() or found.st_mode != stat.S_IFDIR | 0o700:
        raise UserError(f"{private} is not private to you. Remove it, or shorten DECISIONBOX_HOME.")
    return private / f"{hashlib.sha256(bytes(wanted.parent)).hexdigest()[:16]}.sock"


def accepts(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0
