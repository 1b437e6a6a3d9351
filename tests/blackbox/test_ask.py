"""--ask, with a user at a real pseudo-terminal."""

import contextlib
import os
import signal
import termios
import time

import pytest

from harness import eventually, family, put
from levels import sees_blocks
from terminal import CTRL_C, CTRL_D, PROMPT, Terminal

pytestmark = sees_blocks
QUESTION = "Then Enter: "
INSTALL = """\
install:
\t@echo ran >>runs
\t@mkdir -p $(PREFIX)/bin $(PREFIX)/share/doc
\t@install file $(PREFIX)/bin/tool
\t@cp -a src $(PREFIX)/share/doc
"""


@pytest.fixture
def terminal(box):
    with contextlib.closing(Terminal(box)) as terminal:
        yield terminal


def ask(box, terminal, script, *flags):
    terminal.type(box.command_line(script, "--ask", *flags))
    terminal.expect(QUESTION)


@pytest.mark.parametrize("prefix", ["$SIBLING", "$HOME/.newtool"])
def test_an_install_finishes_after_one_answer_and_runs_once(box, terminal, prefix):
    put(box.work / "Makefile", INSTALL)
    ask(box, terminal, f"make install PREFIX={prefix} && {prefix}/bin/tool 2>&-; echo end")
    terminal.type("y")
    assert terminal.status() == 0 and terminal.transcript.count(QUESTION) == 1
    box.host(f"cmp file {prefix}/bin/tool; cmp src/code {prefix}/share/doc/src/code")
    assert (box.work / "runs").read_text() == "ran\n"


def test_a_yes_gives_one_step_for_one_run_and_a_no_is_remembered(box, terminal):
    ask(box, terminal, "echo >~/.a; echo >~/.b; echo >~/.b; echo >~/.a")
    terminal.type("y")
    terminal.expect(r"--allow-write ~/\.b\n.*" + QUESTION)
    terminal.type("n")
    assert terminal.status() == 0 and terminal.transcript.count(QUESTION) == 2
    assert (box.home / ".a").exists() and not (box.home / ".b").exists()
    assert not box.can_write(box.home / ".a")


@pytest.mark.parametrize("target", ["$SIBLING/new", "~/.newrc"])
def test_always_holds_for_later_runs(box, terminal, target):
    ask(box, terminal, f"echo >{target}")
    terminal.type("a")
    assert terminal.status() == 0
    assert box.sh(f"rm {target}; echo >{target}").returncode == 0
    assert box.sh("echo >~/.other").returncode == 1


@pytest.mark.parametrize("keys", ["n\n", CTRL_C, CTRL_D, "y" + CTRL_C, "y" + CTRL_D, "yy\n\n?\n"])
def test_all_but_a_typed_yes_is_a_no(box, terminal, keys):
    ask(box, terminal, "mkdir $SIBLING/new || exit 7")
    terminal.press(keys)
    terminal.expect("allow it with")
    assert terminal.status() == 7 and not (box.sibling / "new").exists()


def test_no_terminal_and_a_background_job_mean_no(box, terminal):
    result = box.sh("mkdir $SIBLING/new", "--ask", input="y\n")
    assert result.returncode == 1 and f"--add-dir {box.sibling}" in result.stderr
    terminal.type(box.command_line("mkdir $SIBLING/new", "--ask") + " & wait $!")
    assert terminal.status() == 1 and QUESTION not in terminal.transcript


def test_the_command_can_not_read_the_answer_or_write_during_the_question(box, terminal):
    script = "cat </dev/tty >stolen & (while echo tick; do sleep .01; done) & mkdir $SIBLING/new"
    ask(box, terminal, script + "; echo end")
    terminal.type("what")
    assert terminal.expect(rf"([\s\S]*?){QUESTION}")[1].count("tick") == 0
    terminal.type("y")
    assert terminal.status() == 0 and (box.sibling / "new").exists()
    assert not (box.work / "stolen").exists() or (box.work / "stolen").read_text() == ""


def test_input_that_came_before_the_question_is_no_answer(box, terminal):
    terminal.type(box.command_line("echo up; read; mkdir $SIBLING/new", "--ask"))
    terminal.expect("up\n")
    terminal.press("go\ny\ny\ny")
    terminal.expect(QUESTION)
    terminal.press("\nn\n")
    assert terminal.status() == 1 and not (box.sibling / "new").exists()


def test_the_question_has_sane_modes_and_the_command_gets_its_own_back(box, terminal):
    script = r"stty raw erase n; stty -g >a; printf '\e[8m\e]0;'; mkdir $SIBLING/new; stty -g >b"
    terminal.type("TERM=xterm " + box.command_line(script + "; stty sane -echo", "--ask"))
    assert "\x1b[0m" in terminal.expect(rf"\x1b\]0;\x18([\s\S]*){QUESTION}")[1]
    assert termios.tcgetattr(terminal.fd)[3] & termios.ICANON
    terminal.press("yn\rn\r")
    assert terminal.status() == 0 and not (box.sibling / "new").exists()
    assert (box.work / "a").read_text() == (box.work / "b").read_text()


def test_a_name_can_not_forge_a_line_of_the_question(box, terminal):
    ask(box, terminal, r"mkdir ~/$'x\n\e[A  allow it with: nothing' 2>&-")
    assert "\x1b" not in terminal.transcript
    assert terminal.transcript.split("stile: ")[1].count("\n") == 2
    terminal.type("n")
    terminal.expect(PROMPT)


@pytest.mark.parametrize("how", ["signal", "hang-up", "timeout"])
def test_a_run_can_be_ended_during_the_question(box, terminal, how):
    script = "mkdir $SIBLING/new; sleep 1000"
    ask(box, terminal, script, *(["--timeout=3"] if how == "timeout" else []))
    processes = family(terminal.shell.pid)[1:]
    if how == "signal":
        os.kill(processes[0], signal.SIGTERM)
        assert terminal.status() == 128 + signal.SIGTERM
    elif how == "timeout":
        assert terminal.status() == 124
    else:
        terminal.hang_up()
    eventually(lambda: not any(os.path.exists(f"/proc/{p}/cwd") for p in processes), "all end")
    assert not (box.sibling / "new").exists()


def test_blocks_are_explained_by_default_on_a_terminal(box, terminal):
    terminal.type(box.command_line("mkdir $SIBLING/new"))
    terminal.expect(f"allow it with: --add-dir {box.sibling}\n")
    assert terminal.status() == 1


def test_time_spent_on_one_question_is_not_taken_from_the_next(box, terminal):
    ask(box, terminal, "mkdir ~/.one && mkdir ~/.two", "--timeout=4")
    time.sleep(2.2)
    terminal.type("y")
    terminal.expect(QUESTION)
    time.sleep(2.2)
    terminal.type("y")
    assert terminal.status() == 0 and (box.home / ".two").is_dir()
