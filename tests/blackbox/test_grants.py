"""Steps that are saved for a project, and `stile grants`."""

import json
import shutil
import socket
import sys

import pytest

from configuration import explain, notices, system_file, user_file
from harness import READ_ONLY, output, put
from hosting import answer_once, start_host
from levels import chooses_its_level, sees_blocks
from mcp_servers import add_table, check

pytestmark = [chooses_its_level, sees_blocks]


def save(box, folder, *flags, **options):
    """Answers "always" to a write in the folder, and returns the step."""
    folder.mkdir(exist_ok=True)
    question, status, text = answer_once(box, f"touch {folder}/a", "ALWAYS", *flags, **options)
    assert status == 0, text
    return question["remedy"]


def listed(box, *flags, **options):
    grants = json.loads(output(box.cli("grants", "--json", *flags, **options)))
    return [grant["flags"] for grant in grants]


def record(box):
    (path,) = (path for path in (box.state / "grants").iterdir() if path.name != "lock")
    return path


@pytest.fixture
def other(box):
    box.host("git init -q $ROOT/other")
    return box.root / "other"


def test_it_holds_for_later_runs_of_that_project_only(box, other):
    step = save(box, box.sibling)
    assert listed(box) == [step] and listed(box, cwd=other) == []
    assert box.can_write(box.sibling / "file")
    assert box.can_write(box.sibling / "file", cwd=box.work / "src")
    assert not box.can_write(box.sibling / "file", cwd=other)
    assert not box.can_write(box.sibling / "file", READ_ONLY)
    assert not box.can_write(box.root / "neighbour")
    assert not box.can_write(record(box), "--add-dir", box.home)
    blank = "run(add(new(), '-s', 'workspace-write'), 'touch $SIBLING/file')"
    assert start_host(box).value(blank)[0] == 1


def test_it_does_not_hold_for_a_confined_mcp_server(box):
    save(box, box.sibling)
    add_table(box, "s", f'command = "touch"\nargs = ["{box.sibling}/new", "new"]')
    add_table(box, "s", 'permissions = ":workspace"', "stile.toml")
    check(box)
    assert (box.work / "new").exists() and not (box.sibling / "new").exists()


def test_a_plain_yes_is_not_saved(box):
    assert answer_once(box, "touch $SIBLING/a", "YES")[1] == 0
    assert listed(box) == [] and not box.can_write(box.sibling / "file")


def test_one_given_in_read_only_holds_there(box):
    save(box, box.sibling, READ_ONLY)
    assert box.can_write(box.sibling / "file", READ_ONLY)
    assert not box.can_write(box.work / "file", READ_ONLY)


def test_it_adds_to_the_configuration_and_shows_its_origin(box):
    flag, _ = save(box, box.sibling)
    configured = put(box.root / "configured/file").parent
    file = user_file(box, f'{flag[2:].replace("-", "_")} = ["{configured}"]\n', "stile.toml")
    origins = {rule["path"]: rule["origin"] for rule in explain(box)["boundary"]["rules"]}
    assert (origins[str(box.sibling)], origins[str(configured)]) == ("a saved grant", f"{file}:1")


def test_revoking(box, other):
    save(box, box.sibling)
    kept = save(box, box.root / "kept")
    elsewhere = save(box, box.sibling, cwd=other)
    assert str(box.sibling) in output(box.cli("grants"))
    assert box.cli("grants", "revoke", "unknown").returncode == 1
    assert box.cli("grants", "revoke").returncode == 2
    assert str(box.sibling) in output(box.cli("grants", "revoke", "../sibling/"))
    assert not box.can_write(box.sibling / "file")
    shutil.rmtree(other)
    assert listed(box, "--all") == [elsewhere, kept]
    output(box.cli("grants", "revoke", "all"))
    assert listed(box, "--all") == [elsewhere]
    output(box.cli("grants", "--all", "revoke", "all"))
    assert listed(box, "--all") == []


def test_a_vanished_folder_stops_nothing_and_a_symlink_opens_nothing(box):
    save(box, box.root / "gone")
    shutil.rmtree(box.root / "gone")
    assert notices(box) == ""
    (box.root / "gone").symlink_to(box.sibling)
    assert "symlink" in notices(box)
    assert not box.can_write(box.sibling / "file")


@pytest.mark.parametrize(
    "requirement",
    ['allowed_sandbox_modes = ["read-only"]', '[permissions.filesystem]\ndeny_read = ["{}"]'],
)
def test_requirements_bind_it(box, requirement):
    save(box, box.sibling, READ_ONLY)
    system_file(box, "requirements.toml", requirement.format(box.sibling))
    assert not box.can_write(box.sibling / "file")


def test_concurrent_answers_are_all_saved(box):
    folders = [put(box.root / f"folder{number}/file").parent for number in range(6)]
    host = start_host(box)
    host.value(f"runs = [Run(load(), f'touch {{f}}/a', flags=ASK) for f in {[*map(str, folders)]}]")
    host.value("[r.answer(ALWAYS) for r in runs]; [r.finish() for r in runs]")
    assert all(box.can_write(folder / "a") for folder in folders)


@pytest.mark.parametrize("damage", [lambda text: text[:-3], lambda text: b"grants 2" + text[8:]])
def test_a_damaged_record_grants_nothing_and_is_kept(box, damage):
    save(box, box.sibling)
    damaged = damage(record(box).read_bytes())
    record(box).write_bytes(damaged)
    assert "stile grants revoke all" in notices(box)
    assert not box.can_write(box.sibling / "file")
    save(box, box.root / "more")
    assert record(box).read_bytes() == damaged
    output(box.cli("grants", "revoke", "all"))
    assert notices(box) == ""


def test_git_is_a_step_like_any_other(box):
    commit = "git commit -q --allow-empty -m more"
    question, status, _ = answer_once(box, commit, "ALWAYS")
    assert (question["remedy"], status, listed(box)) == (["--allow-git"], 0, [["--allow-git"]])
    output(box.sh(commit))
    assert box.sh(commit, "-c", "allow_git=false").returncode != 0
    output(box.cli("grants", "revoke", "git"))
    assert box.sh(commit).returncode != 0


def test_a_name_that_was_missing_can_be_saved(box):
    assert answer_once(box, "echo one > ~/.toolrc", "ALWAYS")[1] == 0
    (box.home / ".toolrc").unlink()
    assert box.can_write(box.home / ".toolrc") and not box.can_write(box.home / ".other")


def test_a_file_in_place_of_a_saved_socket_stops_no_run(box):
    path = box.tmp / "socket"
    code = f'import socket; socket.socket(socket.AF_UNIX).connect("{path}")'
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        server.listen()
        assert answer_once(box, f"{sys.executable} -IS -c '{code}'", "ALWAYS")[1] == 0
    output(box.sh(f"rm {path}; touch {path}"))
    result = box.sh("true")
    assert result.returncode == 0 and "no longer a socket" in result.stderr
