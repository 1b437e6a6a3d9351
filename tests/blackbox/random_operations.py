"""Makes seeded file operations below the working folder: random_operations.py SEED VARIANT...

It prints each one with its outcome, then the tree that they left. The variant "outward" also acts
below $SIBLING.
"""

import fcntl
import os
import random
import re
import socket
import stat
import struct
import sys
import threading

import inside
from inside import AT_FDCWD, AT_SYMLINK_FOLLOW, outcome, syscall

COUNT = 4000
NAMES = ["a", "b", "c", "d"] * 6 + ["é \n", "\udcff", "n" * 255, "n" * 256, "."]
MODES = [0o777] * 6 + [0o755, 0o700, 0o1777, 0o644, 0o500, 0o300, 0]
OPEN_FLAGS = [os.O_EXCL, os.O_TRUNC, os.O_APPEND, os.O_NOFOLLOW, os.O_CLOEXEC, os.O_NONBLOCK]
# Not RESOLVE_NO_XDEV: a root is a mount of its own.
RESOLVE_FLAGS = [0, 0, 0x02, 0x04, 0x08]
BAD_ADDRESS, BAD_DESCRIPTOR = 8, 999
AT_SYMLINK_NOFOLLOW, AT_REMOVEDIR, UTIME_NOW, UTIME_OMIT = 0x100, 0x200, 2**30 - 1, 2**30 - 2
ATTRIBUTES = ["user.a", "user.b"] * 4 + ["user.", "unknown.a", "", "user." + "n" * 251]
# Ids that are not one's own have no meaning in an ordinary user's namespace.
STRANGERS = [] if os.geteuid() else [1234]
# Times that an operation sets are below this, and those of the clock above.
LONG_AGO = 1000
PROTECTED = {".git", ".codex", ".agents", ".aws"}

chance = random.Random(int(sys.argv[1]))
base = os.getcwd()
variants = sys.argv[2:]
bases = [base, os.environ["SIBLING"]] if "outward" in variants else [base]
folders = [inside.handle(".")]


def is_base(folder, path):
    status = outcome(lambda: os.stat(path or ".", dir_fd=None if folder == AT_FDCWD else folder))[1]
    return status is not None and any(os.path.samestat(status, os.stat(each)) for each in bases)


def relative_path():
    names = chance.choices(NAMES, k=chance.choice([1, 1, 1, 1, 2, 2, 3]))
    return chance.choice(["/", "/", "//", "/./"]).join(names) + chance.choice([""] * 9 + ["/"])


def path(folder=AT_FDCWD):
    """Never leads out of the bases: no symlink holds "..", and no path applies it to a base."""
    held = chance.choice(folders)
    odd = ["/proc/self/cwd/", "/proc/thread-self/cwd/", f"/dev/fd/{held}/", "./"]
    odd += [f"{each}/" for each in bases]
    prefix = chance.choice(odd) if chance.random() < 0.3 else ""
    if chance.random() < 0.1:
        below = prefix + chance.choice(NAMES)
        if not is_base(folder, below):
            prefix = below + "/../"
    if chance.random() < 0.02:
        return chance.choice(["", "./" * 2048 + "a", "./" * 2047 + "a", BAD_ADDRESS])
    return prefix + relative_path()


def place():
    folder = chance.choice([AT_FDCWD] * 30 + folders * 5 + [BAD_DESCRIPTOR, sys.stdout.fileno()])
    return folder, path(folder)


def target():
    return (
        chance.choice(["", "", "", f"{chance.choice(bases)}/", "/proc/self/cwd/"]) + relative_path()
    )


def mode():
    return chance.choice(MODES)


def open_flags(folder, name):
    flags = chance.choice([os.O_RDONLY, os.O_WRONLY, os.O_RDWR])
    flags |= chance.choice([os.O_CREAT] * 8 + [0, os.O_DIRECTORY, os.O_TMPFILE, os.O_PATH])
    flags |= sum(flag for flag in OPEN_FLAGS if chance.random() < 0.2)
    if isinstance(name, str):
        found = outcome(lambda: os.stat(name, dir_fd=None if folder == AT_FDCWD else folder))[1]
        if found and stat.S_ISFIFO(found.st_mode):
            flags |= os.O_NONBLOCK
    return flags


def describe_and_close(descriptor):
    flags = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND | os.O_NONBLOCK)
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode):
        outcome(lambda: os.write(descriptor, b"x"))
    description = descriptor, flags, os.get_inheritable(descriptor), oct(status.st_mode)
    os.close(descriptor)
    return description


def open_at(folder, name, flags, permissions):
    return describe_and_close(syscall("openat", folder, name, flags, permissions))


def open_at2(folder, name, flags, permissions, resolve):
    if "no-openat2" in variants:
        return open_at(folder, name, flags, permissions)
    permissions *= bool(flags & os.O_CREAT)
    return describe_and_close(inside.openat2(name, flags, permissions, resolve, folder))


def bind(name):
    if "no-sockets" in variants:
        return
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(os.fsencode(name[:100]))


def hold(folder, name):
    folders.append(syscall("openat", folder, name, os.O_PATH | os.O_DIRECTORY))
    if len(folders) > 6:
        os.close(folders.pop(2))


def change_mode(folder, name, permissions):
    if name == BAD_ADDRESS or not is_base(folder, name):
        syscall("fchmodat", folder, name, permissions)


def owner():
    return [chance.choice([-1, own, *STRANGERS]) for own in (os.geteuid(), os.getegid())]


def times():
    fractions = chance.choices([0, 5, 5, 5, UTIME_NOW, UTIME_OMIT, 10**9], k=2)
    pair = [number for fraction in fractions for number in (chance.randrange(LONG_AGO), fraction)]
    return chance.choice([0, BAD_ADDRESS, *[struct.pack("4q", *pair)] * 6])


def attribute():
    value = chance.randbytes(chance.choice([0, 1, 9]))
    return chance.choice(ATTRIBUTES), value, len(value), chance.choice([0, 0, 0, 1, 2, 4])


def on_descriptor(folder, name, flags, call, *arguments):
    if name != BAD_ADDRESS and is_base(folder, name):
        return
    descriptor = syscall("openat", folder, name, flags | os.O_NONBLOCK)
    try:
        syscall(call, descriptor, *arguments)
    finally:
        os.close(descriptor)


def change_of_metadata(here):
    at_flags = chance.choice([0, 0, 0, AT_SYMLINK_NOFOLLOW, inside.AT_EMPTY_PATH, 1])
    length = chance.choice([0, 3, 70000, -1])
    opened = (on_descriptor, *here, chance.choice([os.O_RDONLY] * 2 + [os.O_RDWR, os.O_PATH]))
    link = chance.choice(["", "", "l"])
    return chance.choice(
        [
            (change_mode, *here, mode()),
            (syscall, "truncate", path(), length),
            (syscall, "fchownat", *here, *owner(), at_flags),
            (through_libc, f"{link}chown", path(), *owner()),
            (syscall, "utimensat", *here, times(), at_flags),
            (syscall, f"{link}setxattr", path(), *attribute()),
            (syscall, f"{link}removexattr", path(), chance.choice(ATTRIBUTES)),
            (*opened, "fchmod", mode()),
            (*opened, "ftruncate", length),
            (*opened, "fchown", *owner()),
            (*opened, "utimensat", 0, times(), 0),
            (*opened, "fchownat", "", *owner(), inside.AT_EMPTY_PATH),
            (*opened, "fsetxattr", *attribute()),
            (*opened, "fremovexattr", chance.choice(ATTRIBUTES)),
        ]
    )


def through_libc(function, *arguments):
    """The C library uses the older calls, without a folder descriptor, where they exist."""
    getattr(os, function)(*("" if word == BAD_ADDRESS else word for word in arguments))


def next_operation():
    here = place()
    creating = (*here, open_flags(*here), mode())
    return chance.choice(
        [
            *[(syscall, "mkdirat", *here, mode())] * 3,
            *[(open_at, *creating)] * 2,
            (open_at2, *creating, chance.choice(RESOLVE_FLAGS)),
            (syscall, "symlinkat", target(), *here),
            (syscall, "mknodat", *here, chance.choice([0, stat.S_IFREG, stat.S_IFIFO]) | mode(), 0),
            (syscall, "renameat2", *here, *place(), chance.choice([0, 0, 0, 1, 2, 2, 3, 64])),
            (syscall, "linkat", *here, *place(), chance.choice([0, 0, AT_SYMLINK_FOLLOW, 1])),
            *[(syscall, "unlinkat", *here, chance.choice([0, 0, AT_REMOVEDIR]))] * 4,
            (through_libc, chance.choice(["unlink", "rmdir"]), path()),
            (open_at, *here, open_flags(*here) & ~(os.O_CREAT | os.O_EXCL), mode()),
            (through_libc, "mkdir", path(), mode()),
            (through_libc, "symlink", target(), path()),
            (through_libc, chance.choice(["rename", "link"]), path(), path()),
            (inside.link_unnamed_file, ".", path()),
            (bind, relative_path()),
            *[change_of_metadata(here)] * 8,
            (hold, *here),
            (os.fchdir, chance.choice(folders[:2] * 3 + folders)),
            (os.umask, chance.choice([0, 0o022, 0o022, 0o077, 0o027])),
        ]
    )


def perform():
    function, *arguments = next_operation()
    indirect = {on_descriptor, inside.link_unnamed_file, "symlink", "symlinkat"}
    if "direct" in variants and indirect & {function, arguments[0]}:
        return
    result = outcome(lambda: function(*arguments))
    call = f"{function.__name__} {ascii(arguments)}"
    print(*result, re.sub(r"(..)\1{9,}", lambda run: f"<{len(run[0]) // 2} x {run[1]}>", call))


def attributes_of(descriptor):
    return sorted((name, os.getxattr(descriptor, name)) for name in os.listxattr(descriptor))


def print_tree(folder, depth=0):
    for name in sorted(set(os.listdir(folder)) - PROTECTED):
        status = os.lstat(name, dir_fd=folder)
        link = outcome(lambda: os.readlink(name, dir_fd=folder))[1]
        size = status.st_size if stat.S_ISREG(status.st_mode) else 0
        print(depth, ascii((name, link)), oct(status.st_mode), status.st_nlink, size, end=" ")
        print(status.st_uid, status.st_gid, min(status.st_mtime_ns, LONG_AGO * 10**9))
        if stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode):
            os.chmod(name, 0o700, dir_fd=folder)
            child = os.open(name, os.O_RDONLY, dir_fd=folder)
            print(attributes_of(child))
            if stat.S_ISDIR(status.st_mode):
                print_tree(child, depth + 1)
            os.close(child)


def main():
    if "non-dumpable" in variants:
        inside.stop_being_dumpable()
    for _ in range(20 if "deep" in variants else 1):
        os.mkdir("x" * 250)
        os.chdir("x" * 250)
    folders.append(inside.handle("."))
    for _ in range(COUNT):
        if "threads" in variants:
            thread = threading.Thread(target=perform)
            thread.start()
            thread.join()
        else:
            perform()
    print_tree(folders[0])


main()
