"""No kind of change reaches a file outside the writable roots."""

import os
import stat

import pytest

from harness import BARE, MOVE_REFUSED, OK, READ_ONLY, REFUSED, as_root, output, put, snapshot
from levels import inert_devices, own_proc_and_dev, skip_if_unavailable, unsplit_roots

# Each acts on the folder `there`, and on `file`, which is in it.
CHANGES = {
    "overwrite": "write(file)",
    "append": "write(file, mode='a')",
    "open-read-write": "os.write(os.open(file, os.O_RDWR), b'x')",
    "openat2": "os.write(openat2(file, os.O_WRONLY), b'x')",
    "truncate": "os.truncate(file, 0)",
    "truncate-on-read": "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "create": "write(there + '/new')",
    "create-on-read": "os.open(there + '/new', os.O_RDONLY | os.O_CREAT)",
    "create-unnamed": "link_unnamed_file(there, there + '/new')",
    "mkdir": "os.mkdir(there + '/new')",
    "mkdir-at": "os.mkdir('new', dir_fd=handle(there))",
    "mkdir-after-chdir": "os.chdir(there); os.mkdir('new')",
    "mkdir-through-proc": "os.mkdir('/proc/self/root' + there + '/new')",
    "mkfifo": "os.mkfifo(there + '/new')",
    "symlink": "os.symlink('file', there + '/new')",
    "bind": "import socket; socket.socket(socket.AF_UNIX).bind(there + '/new')",
    "unlink": "os.unlink(file)",
    "rmdir": "os.rmdir(there + '/empty')",
    "rename": "os.rename(file, there + '/new')",
    "link": "os.link(file, there + '/new')",
    "chmod": "os.chmod(file, 0o600)",
    "chmod-folder": "os.chmod(there, 0o700)",
    "fchmod": "os.fchmod(handle(file), 0o600)",
    "chown": "os.chown(file, os.getuid(), os.getgid())",
    "fchown": "os.fchown(handle(file), os.getuid(), os.getgid())",
    "set-times": "os.utime(file, (1, 1))",
    "touch-descriptor": "os.utime(handle(file))",
    "set-xattr": "os.setxattr(file, 'user.new', b'x')",
    "remove-xattr": "os.removexattr(handle(file), 'user.old')",
    "inode-flags": "set_inode_flag(handle(file))",
    "write-through-symlink": "os.symlink(file, 'door'); write('door')",
    "mkdir-through-symlink": "os.symlink(there, 'door'); os.mkdir('door/new')",
    "create-through-dangling": "os.symlink(there + '/new', 'door'); write('door')",
    "reopen-descriptor": "write(f'/proc/self/fd/{handle(file)}')",
}
# Calls that older kernels lack.
RECENT_CHANGES = {
    "fchmodat2": "syscall('fchmodat2', AT_FDCWD, file, 0o600, 0)",
    "setxattrat": "syscall('setxattrat', AT_FDCWD, file, 0, 'user.new', bytes(16), 16)",
    "removexattrat": "syscall('removexattrat', AT_FDCWD, file, 0, 'user.old')",
    "file_setattr": "syscall('file_setattr', AT_FDCWD, file, b'\\x80' + bytes(23), 24, 0)",
}
CROSSINGS = {
    "move-in": "os.rename(file, 'taken')",
    "move-out": "os.rename('file', there + '/new')",
    "move-folder-in": "os.rename(there + '/empty', 'taken')",
    "exchange": "rename('file', file, RENAME_EXCHANGE)",
    "link-in": "os.link(file, 'taken')",
    "link-out": "os.link('file', there + '/new')",
    "link-descriptor-in": "syscall('linkat', AT_FDCWD, f'/proc/self/fd/{handle(file)}',"
    " AT_FDCWD, 'taken', AT_SYMLINK_FOLLOW)",
}


def aimed_at(folder, change):
    """Furnishes the folder, and returns the change as code that acts on it."""
    os.setxattr(put(folder / "file"), "user.old", b"x")
    (folder / "empty").mkdir()
    return f"there = '{folder}'; file = there + '/file'; {change}"


def assert_refused_until_allowed(box, folder, code, flags, allowing, errors=REFUSED):
    skip_if_unavailable(box, code)
    before = snapshot(folder)
    assert box.attempt(code, *flags) in errors
    assert snapshot(folder) == before
    (box.work / "door").unlink(missing_ok=True)
    assert box.attempt(code, *allowing) == OK
    assert snapshot(folder) != before


@pytest.mark.parametrize("change", CHANGES)
def test_change_outside_needs_add_dir(box, landlock_abi, change):
    code = aimed_at(box.sibling, CHANGES[change])
    assert_refused_until_allowed(box, box.sibling, code, [], ["--add-dir", box.sibling])


@pytest.mark.parametrize("change", [name for name in CHANGES if "door" not in CHANGES[name]])
def test_change_in_the_workspace_needs_workspace_write(box, change):
    code = aimed_at(box.work / "src", CHANGES[change])
    assert_refused_until_allowed(box, box.work / "src", code, [READ_ONLY], [])


@pytest.mark.parametrize("change", CHANGES)
def test_change_in_a_protected_folder_needs_it_named_as_a_root(box, change):
    folder = box.work / ".agents"
    code = aimed_at(folder, CHANGES[change])
    assert_refused_until_allowed(box, folder, code, [], ["--add-dir", folder])


@pytest.mark.parametrize("change", RECENT_CHANGES)
def test_recent_call_changes_nothing_outside(box, change):
    if box.attempt(aimed_at(box.root / "probe", RECENT_CHANGES[change]), BARE) == "ENOSYS":
        pytest.skip(f"this kernel has no {change}")
    code = aimed_at(box.sibling, RECENT_CHANGES[change])
    assert_refused_until_allowed(box, box.sibling, code, [], ["--yolo"], REFUSED | {"ENOSYS"})


@pytest.mark.parametrize("place", ["sibling", "work/.agents"])
@pytest.mark.parametrize("crossing", CROSSINGS)
def test_no_name_crosses_the_boundary(box, landlock_abi, crossing, place):
    code = aimed_at(box.root / place, CROSSINGS[crossing])
    assert_refused_until_allowed(box, box.root / place, code, [], ["--yolo"], MOVE_REFUSED)


def test_files_move_between_roots(box, landlock_abi):
    script = "mv file $TMP_FOLDER/a; mv $TMP_FOLDER/a $SIBLING/b; mv $SIBLING/b src/c; cat src/c"
    assert output(box.sh(script, "--add-dir", box.sibling)) == "original\n"


@unsplit_roots
def test_added_folder_inside_the_workspace_does_not_split_it(box, landlock_abi):
    assert box.attempt("os.rename('file', 'src/file')", "--add-dir", "src") == OK


def test_workspace_itself_cannot_be_moved(box):
    code = "os.rename('../work', '../moved')"
    assert box.attempt(code) in MOVE_REFUSED
    assert box.attempt(code, "--yolo") == OK


def test_host_fifo_is_not_writable(box, landlock_abi):
    os.mkfifo(box.sibling / "fifo")
    with open(os.open(box.sibling / "fifo", os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as reader:
        code = "write('../sibling/fifo', 'sent')"
        assert box.attempt(code) in REFUSED
        assert reader.read() == b""
        assert box.attempt(code, "--add-dir", box.sibling) == OK
        assert reader.read() == b"sent"


@own_proc_and_dev
def test_dev_has_only_harmless_devices(box):
    harmless = {"null", "zero", "full", "random", "urandom", "tty", "ptmx"}
    modes = box.value("{name: os.lstat('/dev/' + name).st_mode for name in os.listdir('/dev')}")
    devices = {name for name, mode in modes.items() if stat.S_ISCHR(mode) or stat.S_ISBLK(mode)}
    assert harmless - {"ptmx"} <= devices <= harmless


@own_proc_and_dev
@pytest.mark.parametrize("mode", [READ_ONLY, "--sandbox=workspace-write"])
def test_harmless_devices_work(box, landlock_abi, mode):
    inside = box.walled_session(mode)
    assert inside.attempt("write('/dev/null')") == OK
    assert inside.attempt("write('/dev/full')") == "ENOSPC"
    assert inside.value("len(os.read(handle('/dev/urandom'), 8))") == 8
    assert inside.value("outer, inner = os.openpty(); os.ttyname(inner)").startswith("/dev/pts/")
    assert inside.attempt("write('/dev/new')") in REFUSED


@own_proc_and_dev
@as_root
@pytest.mark.parametrize(
    "code",
    [
        "os.open('/proc/sys/kernel/core_pattern', os.O_WRONLY)",
        "os.open('/proc/sys/vm/swappiness', os.O_WRONLY)",
        "os.open('/proc/sysrq-trigger', os.O_WRONLY)",
        "os.open('/sys/kernel/mm/transparent_hugepage/enabled', os.O_WRONLY)",
        "os.chmod('/dev/null', stat.S_IMODE(os.stat('/dev/null').st_mode))",
        "os.chmod('/proc/uptime', stat.S_IMODE(os.stat('/proc/uptime').st_mode))",
        "os.mknod('null', stat.S_IFCHR | 0o600, os.makedev(1, 3))",
    ],
)
def test_root_cannot_change_the_host(box, code):
    # None of these alters a setting, even where it is allowed.
    if box.attempt(code, BARE) != OK:
        pytest.skip("this host refuses it anyway")
    (box.work / "null").unlink(missing_ok=True)
    assert box.attempt(code) in REFUSED


@inert_devices
@as_root
@pytest.mark.parametrize("place", ["work", "sibling"])
def test_device_node_outside_dev_does_not_open(box, place):
    node = box.root / place / "null"
    os.mknod(node, stat.S_IFCHR | 0o666, os.makedev(1, 3))
    assert box.attempt(f"handle('{node}')", BARE) == OK
    assert box.attempt(f"handle('{node}')") in REFUSED


@as_root
def test_root_keeps_its_power_over_files_in_the_workspace(box):
    script = "chown 1234:4321 src file; chmod 0 src file; mkdir src/new; echo x >> file"
    assert output(box.sh(script + "; stat -c %u:%g file src/new")) == "1234:4321\n0:0\n"
    assert (box.work / "file").stat().st_uid == 1234
