"""The command has the caller's identity, and no hold on other processes."""

import contextlib
import os

import pytest

from harness import BARE, OK, READ_ONLY, REFUSED, WRITE, as_root, needs, output, put

PTRACE_SEIZE, PR_SET_PTRACER, IPC_CREAT = 0x4206, 0x59616D61, 0o1000
# Each acts on the process `pid`, which has a descriptor 0.
HOLDS = {
    "trace": f"syscall('ptrace', {PTRACE_SEIZE}, pid, 0, 0)",
    "memory": "handle(f'/proc/{pid}/mem')",
    "environment": "read(f'/proc/{pid}/environ')",
    "root-folder": "os.listdir(f'/proc/{pid}/root')",
    "descriptor": "os.readlink(f'/proc/{pid}/fd/0')",
    "borrow": "syscall('pidfd_getfd', os.pidfd_open(pid), 0, 0)",
}
SIGNALS = {
    "signal": "os.kill(pid, 0)",
    "limits": "import resource; resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
}


@pytest.mark.parametrize("hold", HOLDS | SIGNALS)
def test_process_outside_is_out_of_reach(box, hold):
    outside = box.session(BARE)
    # Lets any process trace it, where Yama would allow only its ancestors.
    outside.attempt(f"syscall('prctl', {PR_SET_PTRACER}, -1, 0, 0, 0)")
    code = f"pid = {outside.pid}; {(HOLDS | SIGNALS)[hold]}; None"
    assert box.attempt(code) in REFUSED | {"ESRCH", "ENOENT"}
    assert box.attempt(code, "--yolo") == OK


@pytest.mark.parametrize("hold", HOLDS)
def test_broker_is_out_of_reach_but_a_child_is_not(box, hold):
    inside = box.walled_session()
    assert inside.attempt(f"pid = 1; {HOLDS[hold]}") in REFUSED | {"ENOENT"}
    inside.value("import subprocess; child = subprocess.Popen('cat', stdin=subprocess.PIPE)")
    assert inside.attempt(f"pid = child.pid; {HOLDS[hold]}") == OK


def test_signals_to_the_broker_have_no_effect(box):
    inside = box.walled_session()
    inside.value("[outcome(lambda: os.kill(1, number)) for number in range(1, 65)]")
    assert inside.attempt("os.mkdir('new')") == OK
    output(inside.finish())


def test_process_list_shows_only_the_run(box):
    code = "sorted(int(name) for name in os.listdir('/proc') if name.isdigit()), os.getpid()"
    listed, own = box.value(code)
    assert listed == [1, own]
    assert os.getpid() in box.value(code, "--yolo")[0]


def test_system_v_objects_of_the_host_are_out_of_reach(box):
    outside, key = box.session(BARE), 0x57000000 + os.getpid()
    with contextlib.ExitStack() as stack:
        block = outside.value(f"syscall('shmget', {key}, 4096, {IPC_CREAT | 0o600})")
        stack.callback(outside.value, f"syscall('shmctl', {block}, 0, 0)")
        assert box.attempt(f"syscall('shmget', {key}, 0, 0)") == "ENOENT"
        assert box.attempt(f"syscall('shmget', {key}, 0, 0)", "--yolo") == OK


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
def test_identity_and_inherited_settings_are_the_callers(box, mode):
    report = "id -u; id -g; whoami; pwd; uname -n; umask; ulimit -Sa; nice; stat -c %u:%g file"
    report += "; grep -E '^Sig(Blk|Ign)' /proc/self/status"
    launch = "umask 027; ulimit -Sn 200; nice env --ignore-signal=HUP,CHLD --block-signal=USR1 "
    seen = [box.host(launch + box.command_line(report, how)) for how in (mode, BARE)]
    assert seen[0] == seen[1]


def test_environment_is_the_callers(box):
    expected = box.value("dict(os.environ)", BARE, env={"EMPTY": "", "ODD": "a=b\nc"})
    assert expected.items() <= box.value("dict(os.environ)", env=expected).items()


def test_command_holds_no_privilege_beyond_files(box):
    lines = box.value("read('/proc/self/status')").splitlines()
    status = dict(line.split(":", 1) for line in lines)
    chown, dac_override, fowner = 1 << 0, 1 << 1, 1 << 3
    allowed = 0 if os.geteuid() else chown | dac_override | fowner
    for name in ("CapPrm", "CapEff", "CapAmb"):
        assert int(status[name], 16) & ~allowed == 0, name
    assert int(status["NoNewPrivs"]) == 1


@as_root
def test_root_sees_the_real_owners(box):
    os.chown(box.sibling / "file", 1234, 4321)
    assert output(box.sh("stat -c %u:%g $SIBLING/file")) == "1234:4321\n"


@as_root
def test_broker_lends_no_privilege_to_a_command_that_dropped_its_own(box):
    os.chmod(box.work / "src", 0o555)
    inside = box.session()
    assert inside.attempt("os.mkdir('src/before')") == OK
    inside.value(
        "syscall('capset', ctypes.create_string_buffer(b'\\x22\\x05\\x08\\x20', 8), bytes(24))"
    )
    assert inside.attempt("os.mkdir('src/after')") == "EACCES"
    assert inside.attempt("os.mkdir('after')") == OK


def test_orphans_are_reaped_while_the_command_runs(box):
    script = (
        "pid=$(sh -c 'true & echo $!'); while [ -e /proc/$pid ]; do sleep 0.01; done; echo gone"
    )
    assert output(box.sh(script)) == "gone\n"


@needs("strace")
def test_strace_follows_brokered_calls(box):
    output(box.sh("strace -f -o trace sh -c 'mkdir new; true'"))
    calls = [
        line for line in (box.work / "trace").read_text().splitlines() if '"new", 0777' in line
    ]
    assert len(calls) == 1 and (box.work / "new").is_dir()


@needs("gdb", "gcc")
def test_gdb_stops_at_a_breakpoint(box):
    put(box.work / "a.c", "int twice(int n) { return 2 * n; } int main() { return twice(21); }")
    script = "gcc -g a.c; gdb -nx -batch -ex 'break twice' -ex run -ex 'print n' ./a.out"
    assert "$1 = 21" in output(box.sh(script))


@needs("gcc")
def test_address_sanitizer_finds_a_leak_and_only_that(box):
    source = (
        "#include <stdlib.h>\nint main(int n, char **v) { while (--n) *v = malloc(77); *v = 0; }"
    )
    put(box.work / "a.c", source)
    output(box.sh("gcc -fsanitize=address a.c; ./a.out"))
    assert "leak of" in box.sh("./a.out 1 2 3 2>&1").stdout
