#!/usr/bin/python3
"""Enters a network namespace that has only a loopback. As a program: own_network.py COMMAND..."""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
CAPABILITY_VERSION_3 = 0x20080522
ENTERED = "STILE_TEST_OWN_NETWORK"


def check(result, what):
    if result != 0:
        sys.exit(f"the tests need a network namespace: {what}: {os.strerror(ctypes.get_errno())}")


def enter():
    """Does nothing if an ancestor has entered one. The process must have one thread."""
    if os.environ.get(ENTERED):
        return
    libc = ctypes.CDLL(None, use_errno=True)
    uid, gid = os.geteuid(), os.getegid()
    check(libc.unshare(CLONE_NEWNET | (CLONE_NEWUSER if uid else 0)), "unshare")
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    if uid:
        header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION_3, 0))
        check(libc.capset(header, bytes(24)), "capset")
    os.environ[ENTERED] = "1"


if __name__ == "__main__":
    enter()
    os.execvp(sys.argv[1], sys.argv[1:])
