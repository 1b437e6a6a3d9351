"""What is particular to level walls: placeholders for the protected paths that are missing."""

import os
import signal

import pytest

from harness import BARE, OK, READ_ONLY, WRITE, eventually, family, output
from levels import NAME_REFUSED, only_at

pytestmark = only_at("walls")

NAMES = [".git", ".codex", ".agents", ".aws"]


@pytest.fixture
def start(box):
    """Starts a run in the sibling folder, which has no protected name."""
    return lambda: box.session(WRITE, cwd=box.sibling)


def litter(box):
    return set(os.listdir(box.sibling)) - {"file"}


def assert_names_are_protected(inside):
    for name in NAMES:
        for change in ("os.makedirs({!r} + '/new')", "os.rename({!r}, 'moved')", "write({!r})"):
            assert inside.attempt(change.format(name)) in NAME_REFUSED, change.format(name)
    assert inside.attempt("os.makedirs('.other/new'); os.removedirs('.other/new')") == OK


def test_placeholders_last_as_long_as_the_run(box, start):
    inside = start()
    assert litter(box) == set(NAMES)
    assert_names_are_protected(inside)
    assert inside.finish().stderr == ""
    assert not litter(box)


def test_placeholder_is_no_repository_and_marks_no_project(box):
    inside = box.session(cwd=box.work / "src")
    assert os.path.lexists(box.work / "src/.git") and not (box.work / "src/.git").exists()
    script = "git rev-parse --show-toplevel; git status --short"
    assert box.host(script, cwd=box.work / "src") == f"{box.work}\n"
    assert output(box.sh(script, cwd=box.work / "src")) == f"{box.work}\n"
    output(inside.finish())


def test_placeholder_does_not_make_a_later_run_writable_by_default(box, start):
    inside = start()
    assert not box.can_write(box.sibling / "file", cwd=box.sibling)
    assert inside.attempt("write('file')") == OK


def test_git_works_beside_the_placeholder_of_an_included_file(box):
    box.host("git config include.path ../extra")
    inside = box.session()
    assert os.path.lexists(box.work / "extra")
    assert box.host("git log --format=%s") == output(box.sh("git log --format=%s")) == "one\n"
    output(inside.finish())
    assert not os.path.lexists(box.work / "extra")


@pytest.mark.parametrize("leaver", [0, 1], ids=["maker", "joiner"])
@pytest.mark.parametrize("ending", [None, signal.SIGKILL], ids=["exit", "killed"])
def test_placeholders_stay_until_the_last_run_ends(box, start, leaver, ending):
    runs = [start(), start()]
    gone = runs.pop(leaver)
    if ending:
        gone.send_signal(ending)
    gone.finish()
    assert_names_are_protected(runs[0])
    output(runs[0].finish())
    eventually(lambda: not litter(box), "the placeholders have gone")


def test_runs_that_overlap_at_random_are_all_protected(box):
    script = "for n in 1 2 3; do mkdir -p .codex/new .git/new 2>&1 && exit 1; done; touch file"
    line = box.command_line(script, WRITE)
    runs = [box.start(f"for n in {{1..15}}; do {line} || exit; done", BARE, cwd=box.sibling)]
    runs += [box.spawn(runs[0].args, cwd=box.sibling) for _ in range(3)]
    for run in runs:
        output(run.finish())
    assert not litter(box)


def test_placeholders_go_when_stile_is_killed(box, start):
    inside = start()
    assert litter(box)
    inside.kill()
    inside.finish()
    eventually(lambda: not litter(box), "the placeholders have gone")


def test_next_run_removes_the_placeholders_of_a_crash(box, start):
    inside = start()
    handles = [os.pidfd_open(pid) for pid in family(inside.pid)]
    # Stopped first, so that none of them can react to the end of another.
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for handle in reversed(handles):
            signal.pidfd_send_signal(handle, number)
    inside.finish()
    for handle in handles:
        os.close(handle)
    assert litter(box)
    inside = start()
    assert_names_are_protected(inside)
    output(inside.finish())
    assert not litter(box)


def test_empty_folder_of_the_user_is_no_placeholder(box, start):
    (box.sibling / ".codex").mkdir()
    output(start().finish())
    assert litter(box) == {".codex"}


def test_placeholder_that_the_host_has_filled_stays(box, start):
    inside = start()
    box.host("cd $SIBLING/.agents; chmod u+w .; touch notes; chmod u-w .")
    output(inside.finish())
    assert litter(box) == {".agents"} and (box.sibling / ".agents/notes").exists()


def test_read_only_needs_no_placeholders(box):
    inside = box.session(READ_ONLY, cwd=box.sibling)
    assert not litter(box)
    output(inside.finish())
