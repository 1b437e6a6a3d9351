"""The terminal and job control, as a user of an interactive shell meets them."""

import contextlib
import json
import shlex
import subprocess
import termios

import pytest

from harness import BARE, INSIDE, OK, READ_ONLY, REFUSED, WRITE, eventually, put
from terminal import CTRL_BACKSLASH, CTRL_C, CTRL_D, CTRL_Z, PROMPT, Terminal

ECHO_A_LINE = 'echo up; read -r line; echo "got $line"'
STOPPED = 148


@pytest.fixture
def terminal(box):
    with contextlib.closing(Terminal(box)) as opened:
        yield opened


def converse(terminal, word):
    """Shows that a `cat` is reading the terminal."""
    terminal.type(word)
    terminal.expect(f"(?m)^(outer> )?{word}\n")


def start_cat(terminal, line):
    terminal.type(line)
    terminal.expect("up\n")
    converse(terminal, "first")


def is_a_cat_awake(terminal):
    search = ["pgrep", "--exact", "cat", "--session", str(terminal.shell.pid), "--runstates=R,S,D"]
    return subprocess.run(search, stdout=subprocess.DEVNULL).returncode == 0


def suspend_and_resume(terminal):
    terminal.press(CTRL_Z)
    terminal.expect("Stopped")
    # The shell knows only of its own children. A cat that has yet to stop would take the next line.
    eventually(lambda: not is_a_cat_awake(terminal), "every cat has stopped")
    assert terminal.status() == STOPPED
    terminal.type("fg")
    terminal.await_job_in_foreground()
    converse(terminal, "resumed")


@pytest.fixture
def cat(box, alike):
    """Shell text for a command that says `up`, then copies its input."""
    return box.command_line("ulimit -c 0; echo up; exec cat", alike)


def test_streams_are_the_terminal_and_it_has_its_name(box, terminal, alike):
    script = 'test -t 1 -a -t 2 && test "$(tty)" -ef /dev/stdin && echo "on $(tty)" > "$(tty)"'
    terminal.type(box.command_line(script, alike))
    terminal.expect("on /dev/")
    assert terminal.status() == 0


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
def test_dev_tty_works_with_every_stream_redirected(box, landlock_abi, terminal, mode):
    script = f"exec < /dev/tty > /dev/tty; stty size; {ECHO_A_LINE}"
    terminal.type(f"{box.command_line(script, mode)} < /dev/null &> /dev/null")
    terminal.expect("up\n")
    terminal.type("an answer")
    terminal.expect("got an answer")
    assert terminal.status() == 0


@pytest.mark.parametrize("key, status", [(CTRL_C, 130), (CTRL_BACKSLASH, 131), (CTRL_D, 0)])
def test_key_ends_the_command(terminal, cat, key, status):
    start_cat(terminal, cat)
    terminal.press(key)
    assert terminal.status() == status


def test_ctrl_c_lets_the_command_clean_up(box, terminal, alike):
    script = "trap 'mkdir cleaned && exit 7' INT; (echo up; exec cat)"
    start_cat(terminal, box.command_line(script, alike))
    terminal.press(CTRL_C)
    assert terminal.status() == 7


def test_ctrl_z_and_fg_work_repeatedly(terminal, cat):
    start_cat(terminal, cat)
    for _ in range(3):
        suspend_and_resume(terminal)
    terminal.press(CTRL_D)
    assert terminal.status() == 0


def test_bg_lets_the_command_finish_behind_the_prompt(box, terminal, alike):
    box.host("mkfifo fifo")
    terminal.type(box.command_line("exec 3<> fifo; echo up; read -r <&3; exit 5", alike))
    terminal.expect("up\n")
    terminal.press(CTRL_Z)
    assert terminal.status() == STOPPED
    terminal.type("bg")
    assert terminal.status() == 0
    terminal.type("echo > fifo")
    terminal.expect("Exit 5")


def test_background_reader_stops_until_fg(terminal, cat):
    terminal.type(f"{cat} &")
    terminal.expect("Stopped")
    terminal.type("fg")
    terminal.await_job_in_foreground()
    converse(terminal, "resumed")
    terminal.press(CTRL_C)
    assert terminal.status() == 130


def test_stopped_job_can_be_killed(terminal, cat):
    start_cat(terminal, cat)
    terminal.press(CTRL_Z)
    assert terminal.status() == STOPPED
    terminal.type("kill %1; while jobs %1 &> /dev/null; do sleep 0.01; jobs; done")
    terminal.expect("Terminated")


@pytest.mark.parametrize("line", ["{} | cat", "cat | {}"], ids=["first", "last"])
def test_job_control_covers_a_whole_pipeline(terminal, cat, line):
    # One end may see the end of its input before the signal is passed on to it.
    start_cat(terminal, "set -o pipefail; " + line.format(cat))
    suspend_and_resume(terminal)
    terminal.press(CTRL_C)
    assert terminal.status() == 130


def test_pager_behind_the_command_keeps_the_terminal(box, terminal, alike):
    producer = box.command_line("echo; exec yes", alike)
    terminal.type(f"{producer} | (read -r; exec < /dev/tty; {ECHO_A_LINE})")
    terminal.expect("up\n")
    terminal.type("q")
    terminal.expect("got q")
    assert terminal.status() == 0


def test_script_has_the_terminal_again_after_the_command(box, terminal, cat):
    put(box.work / "script", f"{cat}\n{ECHO_A_LINE}\n")
    start_cat(terminal, "bash script")
    suspend_and_resume(terminal)
    terminal.press(CTRL_D)
    terminal.expect("up\n")
    terminal.type("more")
    terminal.expect("got more")
    assert terminal.status() == 0


@pytest.mark.parametrize("shell", ["bash", "sh"])
def test_ctrl_c_ends_a_script_that_runs_the_command(box, terminal, cat, shell):
    put(box.work / "script", f"{cat}\ntouch went-on\n")
    start_cat(terminal, f"{shell} script")
    terminal.press(CTRL_C)
    assert terminal.status() == 130
    assert not (box.work / "went-on").exists()


def test_interactive_shell_inside_has_job_control(box, terminal, alike):
    terminal.type(box.command_line("PS1='inner> ' exec bash --norc --noediting -i", alike))
    terminal.expect("inner> ")
    start_cat(terminal, "(echo up; exec cat)")
    terminal.press(CTRL_Z)
    terminal.expect(r"Stopped[\s\S]*inner> ")
    terminal.type("fg; exit 9")
    converse(terminal, "resumed")
    terminal.press(CTRL_D)
    assert terminal.status() == 9
    assert "no job control" not in terminal.transcript
    assert "cannot set terminal" not in terminal.transcript


def test_kill_0_spares_the_script_outside(box, terminal):
    put(box.work / "script", f"{box.command_line('kill 0')}\nexit $(($? - 100))\n")
    terminal.type("bash script")
    assert terminal.status() == 43


def test_window_size_and_its_changes_arrive(box, terminal, alike):
    terminal.resize(24, 80)
    script = "trap 'stty size; exit' WINCH; stty size; while sleep 0.01; do :; done"
    terminal.type(box.command_line(script, alike))
    terminal.expect("24 80\n")
    terminal.resize(50, 132)
    terminal.expect("50 132\n")
    assert terminal.status() == 0


def test_hang_up_reaches_the_command(box, terminal, alike):
    script = "trap 'mkdir hung-up; exit' HUP; echo up; while :; do sleep 0.01; done"
    terminal.type(box.command_line(script, alike))
    terminal.expect("up\n")
    terminal.hang_up()
    eventually((box.work / "hung-up").exists, "the command has had its SIGHUP")


def attempt_in(box, terminal, code, mode):
    terminal.type(shlex.join(box.argv([*INSIDE, json.dumps(code)], mode)))
    outcome = terminal.expect(r'\["(\w+)", ')[1]
    terminal.expect(PROMPT)
    return outcome


@pytest.mark.parametrize("high_bits", [0, 1 << 32])
def test_input_cannot_be_pushed_into_the_terminal(box, terminal, high_bits):
    code = f"syscall('ioctl', 0, {termios.TIOCSTI | high_bits}, ' ')"
    assert attempt_in(box, terminal, code, WRITE) in REFUSED
    # EIO is the answer of a kernel that has the call switched off.
    assert attempt_in(box, terminal, code, BARE) in {OK, "EIO"}


def test_console_selection_cannot_be_pasted(box, terminal):
    code = f"syscall('ioctl', 0, {termios.TIOCLINUX}, bytes(16))"
    assert attempt_in(box, terminal, code, WRITE) in REFUSED
    assert attempt_in(box, terminal, code, BARE) == "ENOTTY"


@pytest.mark.parametrize("access", ["O_RDONLY", "O_WRONLY", "O_RDWR"])
def test_another_terminal_of_the_user_is_out_of_reach(box, landlock_abi, terminal, access):
    code = f"os.open('{terminal.name}', os.{access} | os.O_NOCTTY)"
    assert box.attempt(code) in REFUSED | {"ENOENT"}
    assert box.attempt(code, "--yolo") == OK


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
def test_new_terminal_works_by_descriptor_and_by_name(box, landlock_abi, mode):
    code = """outer, inner = os.openpty()
os.write(os.open(os.ttyname(inner), os.O_RDWR | os.O_NOCTTY), b'named')
os.get_terminal_size(inner), os.read(outer, 9).decode()"""
    assert box.value(code, mode) == [[0, 0], "named"]
