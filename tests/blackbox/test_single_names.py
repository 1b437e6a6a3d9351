"""--allow-write on one file, or on a name that is missing, opens that and no more."""

import os

import pytest

from harness import MOVE_REFUSED, OK, REFUSED, assert_refused, output, put
from levels import AT_GATE, not_at
from reports import Host, denials, reported

pytestmark = not_at("walls", "no broker serves a single name")


def granted_live(box, script):
    host = Host(box, script, "--ask")
    while event := host.next():
        if event["event"] == "question":
            host.answer(event, "yes")
    return host.process.finish()


@pytest.mark.parametrize("live", [False, True])
def test_a_new_file_can_be_read_back_beside_a_secret(box, landlock_abi, live):
    put(box.home / ".netrc", "secret\n")
    script = "set -eC; umask 027; echo one >~/.rc; cat ~/.rc"
    script += "; echo two >~/.rc.new; mv ~/.rc.new ~/.rc; cat ~/.rc; ! grep -s secret ~/.netrc"
    flags = [f"--allow-write={box.home / name}" for name in (".rc", ".rc.new")]
    assert output(granted_live(box, script) if live else box.sh(script, *flags)) == "one\ntwo\n"
    assert (box.home / ".rc").stat().st_mode & 0o7777 == 0o640
    assert os.listdir(box.state / "spare") == []


def test_a_file_can_be_made_again_and_again_and_only_once_at_a_time(box):
    put(box.home / ".netrc")
    session = box.session("--allow-write", box.home / ".lock")
    for _ in range(8):
        assert session.attempt(f"write('{box.home}/.lock', mode='x')") == OK
        assert session.attempt(f"write('{box.home}/.lock', mode='x')") == "EEXIST"
        assert session.attempt(f"os.unlink('{box.home}/.lock')") == OK


@pytest.mark.parametrize("name", ["home/.ssh/known_hosts", "work/included"])
def test_a_file_that_has_a_cover_of_its_own_can_be_granted_live(box, name):
    file = put(box.root / name, "#\n")
    box.host("git config include.path ../included")
    output(granted_live(box, f"echo '# more' >>{file}"))
    assert file.read_text() == "#\n# more\n"


def test_a_name_in_a_hidden_folder_takes_no_symlink(box):
    name = put(box.home / ".ssh/id_rsa").with_name("new")
    result = box.sh(f"ln -s ~/.gitconfig {name} || echo >{name}", "--allow-write", name)
    assert not name.is_symlink()
    if AT_GATE:
        assert name.is_file()
    else:
        assert_refused(result, "hidden folder", "create it first")


def test_a_name_takes_no_socket_and_no_file_that_could_be_swapped(box):
    name = box.home / ".rc"
    session = box.session("--allow-write", name)
    assert session.attempt(f"import socket; socket.socket(1).bind('{name}')") in REFUSED
    assert session.attempt(f"os.rename('file', '{name}')") == "EXDEV"
    assert session.attempt(f"import shutil; shutil.move('file', '{name}')") == OK


@pytest.mark.parametrize("source", ["file", "src"])
def test_mv_fills_a_name_and_meets_no_block(box, source):
    result, events = reported(box, f"mv {source} ~/.new", "--allow-write", box.home / ".new")
    assert (output(result), denials(events)) == ("", [])
    assert (box.home / ".new").exists() and not (box.work / source).exists()


def test_a_file_can_be_opened_again_through_its_descriptor(box):
    script = "(echo one >/dev/stdout; echo two >>/dev/stdout) >~/.log"
    output(box.sh(script, "--allow-write", box.home / ".log"))
    assert (box.home / ".log").read_text() == "one\ntwo\n"


RACE = """
if not os.fork():
    while not os.path.exists('done'):
        try:
            os.mkdir(name + '/.codex')
        except OSError:
            write('trying')
    os._exit(0)
while not os.path.exists('trying'):
    pass
os.mkdir(name); write('done'); os.wait()
"""


def test_a_new_folder_has_its_protected_names_from_the_first_moment(box):
    name = box.home / ".tool"
    box.value(f"name = '{name}'\n{RACE}", "--allow-write", name)
    assert os.listdir(name) == []


def test_a_folder_that_another_makes_meanwhile_is_a_root_too(box):
    name = box.home / ".tool"
    session = box.session("--allow-write", name)
    hook = put(name / ".git/hooks/pre-commit")
    assert session.attempt(f"write('{hook}')") in REFUSED
    assert session.attempt(f"os.mkdir('{name}/.codex')") in REFUSED
    assert session.attempt(f"os.rename('{name}', 'taken')") in MOVE_REFUSED
    assert session.attempt(f"os.mkdir('{name}/bin'); write('{name}/bin/run')") == OK


def test_a_name_inside_a_root_loses_nothing_by_the_flag(box):
    flags = ("--allow-write=out", f"--allow-write={box.home}/.rc")
    output(box.sh("mkdir draft; mv draft out; rmdir out; ln -s src out", *flags))


CROWD = """
import contextlib, os, threading
threading.stack_size(1 << 16)
name = os.environ["HOME"] + "/.tool"

def make():
    with contextlib.suppress(FileExistsError):
        os.mkdir(name)
        os.write(1, b"made")

threads = [threading.Thread(target=make) for _ in range(1000)]
for thread in threads:
    thread.start()
print("started", flush=True)
"""


def test_a_crowd_that_waits_for_one_name_is_let_through_and_one_makes_it(box):
    host = Host(box, f"python3 -c '{CROWD}'", "--ask")
    question = host.next()
    assert host.process.line() == "started"
    host.answer(question, "yes")
    result = host.process.finish()
    assert (output(result), result.stderr) == ("made", "") and (box.home / ".tool").is_dir()
