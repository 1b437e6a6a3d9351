"""Exit status and signals are the bare command's, and nothing outlives a run."""

import contextlib
import os
import select
import signal

import pytest

from harness import PATIENCE, READ_ONLY, WRITE, eventually, family, output

modes = pytest.mark.parametrize("mode", [READ_ONLY, WRITE, "--yolo"])
# Starts processes that dodge what a shell would clean up, and prints a line when they are up.
DAEMONS = """
trap '' TERM HUP INT
read -r < <(setsid -f sh -c 'echo; exec sleep 600')
sleep 600 & kill -STOP $!
echo up
"""


@contextlib.contextmanager
def all_must_end(process, wait):
    """Fails unless the process's whole family has ended, `wait` seconds after the block."""
    handles = []
    for pid in family(process.pid):
        with contextlib.suppress(ProcessLookupError):
            handles.append(os.pidfd_open(pid))
    try:
        assert len(handles) >= 4
        yield
        assert all(select.select([handle], [], [], wait)[0] for handle in handles)
    finally:
        for handle in handles:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(handle, signal.SIGKILL)
            os.close(handle)


@pytest.mark.parametrize("status", [0, 1, 2, 124, 125, 127, 137, 255])
def test_exit_status_passes_through(box, alike, status):
    assert box.sh(f"exit {status}", alike).returncode == status


@pytest.mark.parametrize("name", "HUP INT QUIT KILL SEGV PIPE TERM USR1 RTMIN".split())
def test_death_by_signal_passes_through(box, alike, name):
    result = box.run(["sh", "-c", f"ulimit -c 0; kill -{name} $$"], alike)
    assert result.returncode == -signal.Signals[f"SIG{name}"]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_reaches_the_command_once(box, alike, send):
    inside = box.session(alike)
    inside.value("import signal; signal.pthread_sigmask(signal.SIG_BLOCK, range(1, 32))")
    for name in "HUP INT QUIT TERM USR1 USR2 ALRM WINCH".split():
        number = int(signal.Signals[f"SIG{name}"])
        send(inside.pid, number)
        assert inside.value(f"signal.sigtimedwait([{number}], {PATIENCE / 2}).si_signo") == number
    assert inside.value("list(signal.sigpending())") == []
    output(inside.finish())


def test_handler_chooses_the_exit_status(box, alike):
    # bash puts off a trap whose signal comes just before a read, until that read ends.
    script = "trap 'mkdir cleaned; exit 7' TERM; echo up; while :; do read -rt 0.1; done"
    process = box.start(script, alike)
    process.line()
    process.terminate()
    assert process.wait(PATIENCE) == process.finish().returncode == 7
    assert (box.work / "cleaned").is_dir()


def test_unhandled_signal_ends_the_run(box, alike):
    inside = box.session(alike)
    inside.terminate()
    assert inside.wait(PATIENCE) == inside.finish().returncode == -signal.SIGTERM


def test_signal_to_the_pid_spares_the_children(box, alike):
    script = "sleep 600 & trap 'kill -USR2 $!; wait $!; exit $?' USR1; echo up; wait"
    process = box.start(script, alike)
    process.line()
    process.send_signal(signal.SIGUSR1)
    assert process.finish().returncode == 128 + signal.SIGUSR2


def test_stop_of_the_command_is_mirrored(box, alike):
    process = box.start("kill -STOP $$; echo resumed", alike)
    stopped = eventually(
        lambda: os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WNOHANG), "it has stopped"
    )
    assert stopped.si_status == signal.SIGSTOP
    process.send_signal(signal.SIGCONT)
    assert output(process.finish()) == "resumed\n"


def test_signal_to_the_own_group_spares_the_caller(box):
    script = f"trap 'echo hit' TERM; {box.command_line('kill 0')} || echo $?"
    assert box.host(script) == "143\n"


@modes
def test_nothing_outlives_the_command(box, mode):
    process = box.start(DAEMONS + "read -r", mode)
    process.line()
    with all_must_end(process, wait=0):
        process.stdin.write(b"\n")
        assert process.wait(PATIENCE) == 0
    process.finish()


@modes
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_nothing_outlives_a_killed_stile(box, mode, send):
    process = box.start(DAEMONS + "sleep 600", mode)
    process.line()
    with all_must_end(process, wait=PATIENCE):
        send(process.pid, signal.SIGKILL)
    process.finish()


def test_killed_broker_takes_the_command_with_it(box):
    process = box.start(DAEMONS + "sleep 600")
    process.line()
    with all_must_end(process, wait=PATIENCE):
        os.kill(family(process.pid)[1], signal.SIGKILL)
    assert process.finish().returncode != 0


@modes
def test_timeout_ends_everything_with_124(box, mode):
    # The output closes only once every process that holds it has gone.
    result = box.sh(DAEMONS + "sleep 600", mode, "--timeout", "0.3")
    assert result.returncode == 124 and "stile: " in result.stderr


def test_timeout_that_is_not_reached_changes_nothing(box):
    result = box.sh("exit 3", "--timeout", "600")
    assert (result.returncode, result.stderr) == (3, "")
