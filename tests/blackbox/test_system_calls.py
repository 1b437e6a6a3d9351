"""System calls that would reach past the namespaces are refused."""

import platform
import signal
import struct

import pytest

from harness import BARE, BUILD, NETWORK, OK, output

REFUSALS = {"EPERM", "EACCES", "ENOSYS", "EAFNOSUPPORT"}
NEW_USER, SIGCHLD = 0x10000000, int(signal.SIGCHLD)
PROCESS_KEYRING, HIGH_BITS = -2, 1 << 32
ALLOW_EVERYTHING = struct.pack("HBBI", 0x06, 0, 0, 0x7FFF0000)
# Installs a filter, with the flags that are filled in.
FILTER = (
    f"program = ctypes.create_string_buffer({ALLOW_EVERYTHING!r});"
    "syscall('prctl', 38, 1, 0, 0, 0);"
    "syscall('seccomp', 1, {}, struct.pack('HP', 1, ctypes.addressof(program)))"
)
CALLS = {
    "io_uring": "syscall('io_uring_setup', 1, ctypes.create_string_buffer(120))",
    "add_key": f"syscall('add_key', 'user', 'test', 'x', 1, {PROCESS_KEYRING})",
    "keyctl": f"syscall('keyctl', 0, {PROCESS_KEYRING}, 1)",
    "request_key": "syscall('request_key', 'user', 'absent', 0, 0)",
    "vsock": "syscall('socket', 40, 1, 0)",
    "vsock-high-bits": f"syscall('socket', {40 | HIGH_BITS}, 1, 0)",
    "unshare-user": f"syscall('unshare', {NEW_USER})",
    "clone-user": f"syscall('clone', {NEW_USER | SIGCHLD}, 0, 0, 0, 0) or os._exit(0)",
    "clone3-user": f"syscall('clone3', struct.pack('8Q', {NEW_USER}, 0, 0, 0, {SIGCHLD}, 0, 0, 0),"
    " 64) or os._exit(0)",
    "listener": FILTER.format(8),
    "listener-high-bits": FILTER.format(8 | HIGH_BITS),
    # With no attributes, so that nothing is ever measured.
    "profile-processor": "syscall('perf_event_open', 0, -1, 0, -1, 0)",
    "profile-cgroup": "syscall('perf_event_open', 0, 0, 0, -1, 4)",
    "clone-tree": "syscall('open_tree', AT_FDCWD, '.', 1)",
    "file-handle": "found = ctypes.create_string_buffer(b'\\x80', 136);"
    "syscall('name_to_handle_at', AT_FDCWD, '../sibling/file', found,"
    " ctypes.create_string_buffer(8), 0);"
    "syscall('open_by_handle_at', handle('.'), found, os.O_RDONLY)",
}


@pytest.mark.parametrize("network", [(), NETWORK], ids=["offline", "online"])
@pytest.mark.parametrize("call", CALLS)
def test_call_is_refused(box, call, network):
    if box.attempt(CALLS[call], BARE) in REFUSALS:
        pytest.skip("this host refuses it anyway")
    assert box.attempt(CALLS[call], *network) in REFUSALS


def test_command_may_add_a_filter_of_its_own(box):
    assert box.attempt(FILTER.format(0) + "; os.mkdir('new')") == OK


def test_cover_cannot_be_unmounted(box):
    assert box.attempt("syscall('umount2', '.git', 2)") in REFUSALS
    assert box.attempt("syscall('umount2', '.git', 2)", BARE) in {"EINVAL", "EPERM"}


def test_calls_newer_than_the_filter_are_unknown(box):
    code = "{outcome(lambda: syscall(number, -1, 0, 0, 0, 0, 0))[0] for number in range(480, 512)}"
    assert box.value(f"list({code})") == ["ENOSYS"]
    assert box.attempt("syscall(100000)") == "ENOSYS"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="applies to x86-64 only")
@pytest.mark.parametrize("abi", ["i386", "x32"])
def test_foreign_abi_kills_the_process(box, abi):
    command = [BUILD / "tests/foreign_call", abi]
    if box.run(command, BARE).returncode == -signal.SIGSEGV:
        pytest.skip("this kernel has no 32-bit calls")
    assert output(box.run(command, "--yolo")) in {"served\n", "refused\n"}
    result = box.run(command)
    assert (result.returncode, result.stdout) == (-signal.SIGSYS, "")
