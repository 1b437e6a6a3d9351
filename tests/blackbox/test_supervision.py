"""The broker where it can't read its caller, write to it, or see things as it does."""

import shutil

import pytest

from harness import BARE, OK, WRITE, output
from levels import not_at

pytestmark = not_at("walls", "there is no broker")

PAGE = """
import mmap
page = mmap.mmap(-1, mmap.PAGESIZE)
page[:4] = b'new\\0'
address = ctypes.addressof(ctypes.c_char.from_buffer(page))
protect = lambda rights: syscall('mprotect', address, mmap.PAGESIZE, rights)
"""


def test_path_that_cannot_be_read_makes_nothing(box):
    inside = box.session()
    inside.value(PAGE + "protect(0)")
    code = "syscall('mkdirat', AT_FDCWD, address, 0o777)"
    assert inside.attempt(code) == "EFAULT" and not (box.work / "new").exists()
    assert inside.attempt(f"protect(mmap.PROT_READ); {code}") == OK and (box.work / "new").is_dir()


def test_caller_that_cannot_be_read_gets_no_protected_name(box):
    program = box.sibling / "mkdir"
    shutil.copy(shutil.which("mkdir"), program)
    program.chmod(0o111)
    result = box.run([program, ".codex"])
    assert result.returncode == 1 and not (box.work / ".codex").exists()
    output(box.run([program, ".codex"], BARE))


def test_answer_is_not_written_to_read_only_memory(box, landlock_abi):
    inside = box.session()
    inside.value(PAGE + "import socket; protect(mmap.PROT_READ)")
    code = "syscall('socketpair', socket.AF_UNIX, socket.SOCK_DGRAM, 0, address)"
    assert inside.attempt(code) == "EFAULT" and inside.value("page[:3] == b'new'")
    inside.value(f"protect(mmap.PROT_READ | mmap.PROT_WRITE); {code}")
    assert inside.value("stat.S_ISSOCK(os.fstat(*struct.unpack('i', page[:4])).st_mode)")


@pytest.mark.parametrize("closes", [False, True])
def test_given_descriptors_close_on_exec_only_if_asked(box, landlock_abi, closes):
    shutil.rmtree(box.work / ".git")
    code = f"""
import socket
flag, pair = os.O_CLOEXEC * {closes}, (ctypes.c_int * 2)()
syscall('socketpair', socket.AF_UNIX, socket.SOCK_DGRAM | flag, 0, pair)
given = [
    *pair,
    syscall('socket', socket.AF_UNIX, socket.SOCK_DGRAM | flag, 0),
    syscall('socket', socket.AF_INET, socket.SOCK_STREAM | flag, 0),
    syscall('openat', AT_FDCWD, 'new', os.O_CREAT | os.O_WRONLY | flag, 0o600),
]
[os.get_inheritable(descriptor) for descriptor in given]"""
    assert box.value(code, WRITE) == [not closes] * 5


def test_proc_self_is_the_caller(box):
    code = """
os.chdir('src')
os.mkdir('/proc/self/cwd/a')
os.mkdir('/proc/thread-self/cwd/a/b')
os.mkdir(f'/proc/self/fd/{handle("a/b")}/c')"""
    assert box.attempt(code) == OK and (box.work / "src/a/b/c").is_dir()
