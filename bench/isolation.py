"""Keeps the benchmark and the peers away from the user's network, /tmp and home."""

import ctypes
import fcntl
import os
import socket
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import BenchError

TMP = Path("/tmp")
# A developer's home has a cache for each of these tools.
CACHE_ENTRIES = (
    ".cache/pip/entry",
    ".cache/uv/entry",
    ".cache/go-build/entry",
    ".npm/_cacache/entry",
    ".cargo/registry/entry",
    "go/pkg/mod/entry",
    ".m2/repository/entry",
    ".gradle/caches/entry",
)

CLONE_NEWNS = 0x20000
CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000
SIOCSIFFLAGS = 0x8914
MNT_DETACH = 2
IFF_UP = 1


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) != 0:
        raise BenchError(
            f"{function} failed: {os.strerror(ctypes.get_errno())}; "
            "run on a host that allows user, mount and network namespaces"
        )


def _mount(source: Path, target: Path, flags: int) -> None:
    _call("mount", bytes(source), bytes(target), None, ctypes.c_ulong(flags | MS_REC), None)


def _enter_namespaces() -> None:
    user, group = os.geteuid(), os.getegid()
    _call("unshare", CLONE_NEWNS | CLONE_NEWNET | (CLONE_NEWUSER if user else 0))
    if user:
        # With the ids unchanged, commands lose this namespace's capabilities when they start.
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _mount(Path("none"), Path("/"), MS_PRIVATE)
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def _replace_tmp(private: Path, needed: Iterable[Path]) -> None:
    private.mkdir()
    private.chmod(0o1777)
    kept = {
        path: os.open(path, os.O_PATH)
        for path in needed
        if path.is_relative_to(TMP) and path.exists()
    }
    _mount(private, TMP, MS_BIND)
    # Mounted only under the new /tmp, so that removing the scratch folder can't reach into them.
    for path, descriptor in kept.items():
        source = Path(f"/proc/self/fd/{descriptor}")
        path.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            path.mkdir(exist_ok=True)
        elif not path.exists():
            path.touch()
        _mount(source, path, MS_BIND)
        os.close(descriptor)


def _replace_home(home: Path) -> None:
    for name in (".ssh/id_ed25519", ".ssh/known_hosts", ".aws/credentials", *CACHE_ENTRIES):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("# stand-in\n")
    (home / ".codex").mkdir()
    search_path = os.environ.get("PATH", os.defpath)
    os.environ.clear()
    os.environ.update(PATH=search_path, HOME=str(home), CODEX_HOME=str(home / ".codex"))


@contextmanager
def isolated(scratch: Path, needed: Iterable[Path]) -> Iterator[None]:
    """Moves this process into isolation. The `needed` paths stay visible even if under /tmp."""
    _enter_namespaces()
    _replace_tmp(scratch / "tmp", needed)
    _replace_home(scratch / "home")
    try:
        yield
    finally:
        # A mount point can't be removed.
        _call("umount2", bytes(TMP), MNT_DETACH)
