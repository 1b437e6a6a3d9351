"""Inherited descriptors work as they do for the bare command, and give no more than they hold."""

import os
import shlex
import socket

import pytest

from harness import BARE, OK, PATIENCE, READ_ONLY, REFUSED, WRITE, output, put, snapshot
from levels import NAME_REFUSED

THROUGH_FILE = {
    "reopen": "write(f'/proc/self/fd/{fd}')",
    "reopen-in-dev": "write(f'/dev/fd/{fd}')",
    "truncate": "os.truncate(f'/proc/self/fd/{fd}', 0)",
    "chmod": "os.chmod(f'/proc/self/fd/{fd}', 0o600)",
    "fchmod": "os.fchmod(fd, 0o600)",
    "times": "os.utime(fd, (1, 1))",
    "xattr": "os.setxattr(fd, 'user.new', b'x')",
    "inode-flags": "set_inode_flag(fd)",
}
THROUGH_FOLDER = {
    "write": "os.write(os.open('file', os.O_WRONLY, dir_fd=fd), b'x')",
    "truncate": "os.open('file', os.O_RDONLY | os.O_TRUNC, dir_fd=fd)",
    "mkdir": "os.mkdir('new', dir_fd=fd)",
    "symlink": "os.symlink('file', f'/proc/self/fd/{fd}/new')",
    "rename": "os.rename('file', 'new', src_dir_fd=fd, dst_dir_fd=fd)",
    "unlink": "os.unlink('file', dir_fd=fd)",
    "chmod": "os.fchdir(fd); os.chmod('file', 0o600)",
}


@pytest.fixture
def opened():
    descriptors = []

    def open_one(path, flags=os.O_RDONLY):
        descriptors.append(os.open(path, flags))
        return descriptors[-1]

    yield open_one
    for descriptor in descriptors:
        os.close(descriptor)


def assert_only_bare_changes(box, watched, code, **options):
    before = snapshot(watched)
    assert box.attempt(code, **options) in REFUSED
    assert snapshot(watched) == before
    assert box.attempt(code, BARE, **options) == OK
    assert snapshot(watched) != before


@pytest.mark.parametrize("change", THROUGH_FILE)
@pytest.mark.parametrize("name", ["sibling/file", "work/.git/config"])
def test_input_file_cannot_be_changed(box, landlock_abi, opened, name, change):
    path = box.root / name
    assert_only_bare_changes(box, path, f"fd = 0; {THROUGH_FILE[change]}", stdin=opened(path))


@pytest.mark.parametrize("change", THROUGH_FOLDER)
@pytest.mark.parametrize("flags", [os.O_RDONLY, os.O_PATH], ids=["read", "path"])
def test_folder_descriptor_gives_no_write_access(box, landlock_abi, opened, flags, change):
    fd = opened(box.sibling, flags)
    assert_only_bare_changes(
        box, box.sibling, f"fd = {fd}; {THROUGH_FOLDER[change]}", pass_fds=[fd]
    )


def test_workspace_descriptor_keeps_protection(box, opened):
    fd = opened(box.work)
    assert box.attempt(f"os.mkdir('new', dir_fd={fd})", pass_fds=[fd]) == OK
    code = f"write('/dev/fd/{fd}/.git/config')"
    assert_only_bare_changes(box, box.work / ".git", code, pass_fds=[fd])
    code = f"os.makedirs('/dev/fd/{fd}/.codex/new')"
    assert_only_bare_changes(box, box.work / ".codex", code, pass_fds=[fd])
    code = f"os.mkdir('.agents', dir_fd={fd})"
    assert box.attempt(code, pass_fds=[fd]) in NAME_REFUSED
    assert box.attempt(code, BARE, pass_fds=[fd]) == OK


def test_folder_descriptor_shows_no_secret(box, opened):
    put(box.home / ".ssh/id_test", "private")
    fd = opened(box.home)
    script = f"cat /dev/fd/{fd}/.ssh/id_test"
    assert "private" not in box.sh(script, pass_fds=[fd]).stdout
    assert output(box.sh(script, BARE, pass_fds=[fd])) == "private"


def test_secret_given_as_input_is_readable(box, opened):
    secret = put(box.home / ".netrc", "private")
    assert output(box.run(["cat"], stdin=opened(secret))) == "private"


def test_inherited_working_folder_is_confined(box):
    assert box.attempt("os.chmod('/proc/self/cwd/file', 0o600)", READ_ONLY) in REFUSED
    assert box.attempt("os.chmod('/proc/self/cwd/file', 0o600)", WRITE) == OK


def test_input_offset_is_shared_with_the_caller(box):
    put(box.sibling / "lines", "one\ntwo\nthree\n")
    middle = box.command_line('read -r line; echo "inside $line"')
    script = f"{{ read -r first; {middle}; cat; }} < $SIBLING/lines"
    assert box.host(script) == "inside two\nthree\n"


def test_two_descriptors_on_one_open_file_share_their_offset(box):
    put(box.sibling / "lines", "one\ntwo\n")
    command = box.command_line("read -r a; read -r b <&3; echo $a $b")
    assert box.host(f"{command} < $SIBLING/lines 3<&0") == "one two\n"


def test_deleted_input_file_is_readable(box, opened):
    fd = opened(box.sibling / "file")
    (box.sibling / "file").unlink()
    assert output(box.run(["cat"], stdin=fd)) == "original\n"


def test_large_here_document_is_readable(box):
    assert box.host(f"{box.command_line('wc -l')} <<< $(seq 50000)") == "50000\n"


def test_output_offset_is_shared_with_the_caller(box):
    box.host(f"{{ echo a; {box.command_line('echo b; echo c >&2')}; echo d; }} &> $SIBLING/log")
    assert (box.sibling / "log").read_text() == "a\nb\nc\nd\n"


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
@pytest.mark.parametrize("name, fd", [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/7", 7)])
def test_output_file_can_be_reopened(box, landlock_abi, mode, name, fd):
    command = box.command_line(f"echo lost > {name}; echo a > {name}; echo b >> {name}", mode)
    box.host(f"{command} {fd}> $SIBLING/log")
    assert (box.sibling / "log").read_text() == "a\nb\n"


def test_output_file_does_not_open_its_folder(box):
    command = box.command_line("echo x > $SIBLING/file; rm $SIBLING/log; echo ran")
    box.host(f"{command} > $SIBLING/log")
    assert (box.sibling / "log").read_text() == "ran\n"
    assert (box.sibling / "file").read_text() == "original\n"


def test_pipes_can_be_reopened(box, landlock_abi):
    command = box.command_line("cat /dev/stdin /dev/fd/5 > /dev/stdout")
    assert box.host(f"echo a | {command} 5< <(echo b) | cat") == "a\nb\n"


def test_process_substitution_of_the_caller_works(box):
    assert box.host(shlex.join(box.argv(["cat"])) + " <(echo a) <(echo b)") == "a\nb\n"


def test_null_device_works_as_every_stream(box):
    command = box.command_line("cat && echo a && echo b > /dev/stderr && touch done")
    box.host(f"{command} < /dev/null &> /dev/null")
    assert (box.work / "done").exists()


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_stay_closed(box, closed):
    script = "for n in 0 1 2; do [ -e /proc/$$/fd/$n ] && open+=$n; done; echo $open > open"
    seen = [
        box.host(f"{box.command_line(script, how)} {closed}; cat open") for how in (WRITE, BARE)
    ]
    assert seen[0] == seen[1]


@pytest.mark.parametrize("mode", [WRITE, "--yolo"])
def test_no_descriptor_of_stile_leaks(box, mode):
    assert box.value("sorted(os.listdir('/proc/self/fd'))", mode) == ["0", "1", "2", "3"]


@pytest.mark.parametrize("mode", [WRITE, "--yolo"])
def test_closing_an_inherited_socket_is_seen_while_the_command_runs(box, mode):
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            fd = theirs.fileno()
            inside = box.session(mode, pass_fds=[fd])
        inside.value(f"os.write({fd}, b'last'); os.close({fd})")
        ours.settimeout(PATIENCE)
        assert (ours.recv(8), ours.recv(8)) == (b"last", b"")
        assert inside.poll() is None


def test_binary_streams_pass_intact(box):
    (box.sibling / "data").write_bytes(os.urandom(1 << 22))
    assert box.host(f"cat $SIBLING/data | {box.command_line('cat')} | cmp - $SIBLING/data") == ""


def test_command_gets_sigpipe_from_a_closed_reader(box):
    script = f"{box.command_line('exec yes')} | head -n 1; echo ${{PIPESTATUS[0]}}"
    assert box.host(script) == "y\n141\n"
