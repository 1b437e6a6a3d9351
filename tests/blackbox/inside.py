"""The command that tests confine: it runs each line of input as Python and reports the outcome.

A request is a JSON string. The reply is [errno name or "ok", the value of the last expression].
All that this module defines or imports is in scope, and names persist between requests.
"""

import ast
import ctypes
import errno
import fcntl
import json
import os
import stat  # noqa: F401
import struct
import sys

AT_FDCWD, AT_SYMLINK_FOLLOW, AT_EMPTY_PATH = -100, 0x400, 0x1000
RENAME_NOREPLACE, RENAME_EXCHANGE = 1, 2
FS_IOC_GETFLAGS, FS_IOC_SETFLAGS, FS_NODUMP_FL = 0x80086601, 0x40086602, 0x40
PR_SET_DUMPABLE = 4
# Newer than some libseccomp releases, and the same on every architecture.
RECENT_CALLS = {"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466, "file_setattr": 469}

libc = ctypes.CDLL(None, use_errno=True)
libc.syscall.restype = ctypes.c_long


def syscall(call, *arguments):
    """Makes a system call, given by name or number, with no help from the C library."""
    number = RECENT_CALLS.get(call, call)
    if isinstance(number, str):
        number = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(call.encode())
        assert number >= 0, f"this architecture has no {call}"
    words = [os.fsencode(word) if isinstance(word, str) else word for word in (number, *arguments)]
    result = libc.syscall(*(ctypes.c_long(w) if isinstance(w, int) else w for w in words))
    if result < 0:
        raise OSError(ctypes.get_errno(), str(call))
    return result


def read(path):
    with open(path) as file:
        return file.read()


def write(path, text="changed\n", mode="w"):
    with open(path, mode) as file:
        file.write(text)


def handle(path):
    return os.open(path, os.O_RDONLY)


def rename(source, target, flags):
    syscall("renameat2", AT_FDCWD, source, AT_FDCWD, target, flags)


def openat2(path, flags, mode=0, resolve=0, folder=AT_FDCWD):
    how = struct.pack("QQQ", flags, mode, resolve)
    return syscall("openat2", folder, path, how, len(how))


def link_unnamed_file(folder, name):
    file = os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o644)
    try:
        syscall("linkat", AT_FDCWD, f"/proc/self/fd/{file}", AT_FDCWD, name, AT_SYMLINK_FOLLOW)
    finally:
        os.close(file)


def set_inode_flag(descriptor):
    (flags,) = struct.unpack("i", fcntl.ioctl(descriptor, FS_IOC_GETFLAGS, bytes(4)))
    fcntl.ioctl(descriptor, FS_IOC_SETFLAGS, struct.pack("i", flags | FS_NODUMP_FL))


def stop_being_dumpable():
    syscall("prctl", PR_SET_DUMPABLE, 0, 0, 0, 0)


def outcome(action):
    try:
        return "ok", action()
    except OSError as error:
        return errno.errorcode[error.errno], None


def evaluate(code):
    tree = ast.parse(code)
    last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<request>", "exec"), globals())
    return last and eval(compile(ast.Expression(last), "<request>", "eval"), globals())


if __name__ == "__main__":
    for request in sys.argv[1:] or sys.stdin:
        reply = outcome(lambda: evaluate(json.loads(request)))
        print(json.dumps(reply, default=repr), flush=True)
