"""A run can't widen a later one by leaving a symlink where that looks for a root."""

import pytest

from harness import BARE, WRITE, assert_refused, output, put


def use_as_root(box, how, link):
    """Runs a command that changes the sibling folder, if the link makes that a root."""
    script = "echo ran; touch $SIBLING/new"
    if how == "TMPDIR":
        return box.sh(script, WRITE, env={"TMPDIR": link})
    if how == "PWD":
        return box.sh(script, WRITE, cwd=link)
    if how == "writable_roots":
        return box.sh(script, WRITE, "-c", f'sandbox_workspace_write.writable_roots=["{link}"]')
    return box.sh(script, WRITE, how, link)


HOWS = ["--add-dir", "-C", "PWD", "TMPDIR", "writable_roots"]


@pytest.mark.parametrize("how", HOWS)
@pytest.mark.parametrize("place", ["tmp", "workspace", "earlier-root"])
def test_planted_link_is_refused(box, place, how):
    earlier = put(box.root / "earlier/file").parent
    link = {"tmp": box.tmp, "workspace": box.work / "src", "earlier-root": earlier}[place] / "cache"
    output(box.run(["ln", "-s", box.sibling, link], "--add-dir", earlier))
    assert_refused(use_as_root(box, how, link), link)
    assert not (box.sibling / "new").exists()
    assert output(use_as_root(box, how, box.sibling)) == "ran\n"


@pytest.mark.parametrize("how", HOWS)
def test_link_that_no_run_could_have_made_is_followed(box, how):
    output(box.run(["true"]))
    (box.root / "link").symlink_to(box.sibling)
    assert output(use_as_root(box, how, box.root / "link")) == "ran\n"


def test_link_in_a_root_of_the_first_run_is_refused(box):
    (box.work / "cache").symlink_to(box.sibling)
    assert_refused(use_as_root(box, "--add-dir", "cache"), "cache")


def test_planted_link_in_the_middle_of_a_path_is_refused(box):
    (box.tmp / "parent").symlink_to(box.root)
    assert_refused(use_as_root(box, "--add-dir", box.tmp / "parent/sibling"), box.tmp / "parent")


def test_planted_link_behind_an_honest_one_is_refused(box):
    (box.tmp / "planted").symlink_to(box.sibling)
    (box.root / "honest").symlink_to(box.tmp / "planted")
    assert_refused(use_as_root(box, "--add-dir", box.root / "honest"), box.tmp / "planted")


def test_link_to_a_place_that_is_writable_anyway_is_followed(box):
    (box.tmp / "link").symlink_to(box.work / "src")
    assert box.can_write(box.work / "src/new", "--add-dir", box.tmp / "link")


def test_planted_link_does_not_open_a_protected_folder(box):
    output(box.run(["ln", "-s", ".git", "cache"]))
    assert_refused(box.sh("echo ran", "--add-dir", "cache"), "cache")
    assert box.can_write(box.work / ".git/new", "--add-dir", ".git")


def test_planted_link_does_not_show_a_secret(box):
    key = put(box.home / ".ssh/key", "private")
    output(box.run(["ln", "-s", key.parent, "notes"]))
    assert_refused(box.run(["cat", key], "--allow-read", "notes"), "notes")
    assert output(box.run(["cat", key], "--allow-read", key.parent)) == "private"


def test_roots_are_remembered_after_a_killed_run(box):
    earlier = put(box.root / "earlier/file").parent
    inside = box.session("--add-dir", earlier)
    inside.value(f"os.symlink('{box.sibling}', '{earlier}/cache')")
    inside.kill()
    inside.finish()
    assert_refused(use_as_root(box, "--add-dir", earlier / "cache"), earlier / "cache")


def test_roots_of_concurrent_runs_are_all_remembered(box):
    roots = [put(box.root / f"earlier {n}\n/file").parent for n in range(6)]
    for run in [box.start("true", "--add-dir", root) for root in roots]:
        output(run.finish())
    for root in roots:
        (root / "cache").symlink_to(box.sibling)
        assert_refused(use_as_root(box, "--add-dir", root / "cache"), "cache")


def test_run_cannot_make_a_later_one_writable_by_default(box):
    box.sh("git init -q", WRITE, cwd=box.sibling)
    assert not box.can_write(box.sibling / "new", cwd=box.sibling)
    output(box.sh("git init -q", BARE, cwd=box.sibling))
    assert box.can_write(box.sibling / "new", cwd=box.sibling)
