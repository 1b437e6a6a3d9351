"""What one run may change must not take a protection away from the next."""

import os

import pytest

from harness import OK, WRITE, assert_refused, output, put
from levels import NAME_REFUSED

UNCHECKED_SUBMODULE = """
git clone -q . $SIBLING/library; git submodule -q add $SIBLING/library lib; git commit -qm lib
git clone -q . $ROOT/clone
"""


@pytest.mark.parametrize("first", ["true", "rmdir lib", "rm -f .gitmodules", ": > .gitmodules"])
def test_submodule_that_is_not_checked_out_stays_protected(box, first):
    box.host(UNCHECKED_SUBMODULE)
    clone = box.root / "clone"
    box.sh(first, cwd=clone)
    assert box.attempt("os.makedirs('lib/.git')", cwd=clone) in NAME_REFUSED
    assert box.attempt("write('lib/.git', 'gitdir: x')", cwd=clone) in NAME_REFUSED
    assert box.attempt("os.makedirs('lib/other')", cwd=clone) == OK


def test_list_of_checked_out_submodules_stays_writable(box):
    box.host(UNCHECKED_SUBMODULE)
    assert box.can_write(box.work / ".gitmodules")


def test_global_git_configuration_in_the_workspace_is_protected(box):
    box.host("mv ~/.gitconfig gitconfig; ln -s $WORK/gitconfig ~/.gitconfig")
    assert not box.can_write(box.work / "gitconfig")
    assert box.can_write(box.work / "gitconfig", "--yolo")


def test_scripts_that_husky_runs_are_protected(box):
    box.host("mkdir -p .husky/_; git config core.hooksPath .husky/_")
    script = put(box.work / ".husky/pre-commit")
    assert not box.can_write(script)
    assert box.can_write(script, "--add-dir", ".husky")


def test_hooks_stay_protected_when_the_checkout_looks_shared(box):
    box.host("mkdir src/hooks; git config core.hooksPath src/hooks")
    output(box.sh("chmod 1777 ."))
    assert not box.can_write(box.work / "src/hooks/pre-commit", WRITE, "-C", "src")
    assert box.can_write(box.work / "src/code", WRITE, "-C", "src")


def test_link_that_stays_inside_an_earlier_root_is_followed(box):
    output(box.sh("ln -s src current"))
    assert box.can_write(box.work / "src/code", cwd=box.work / "current")
    assert not box.can_write(box.work / "file", cwd=box.work / "current")


@pytest.mark.parametrize("target", [".git/hooks", ".agents", "hooks"])
def test_link_to_a_protected_folder_of_an_earlier_root_is_refused(box, target):
    box.host("mkdir .agents hooks; git config core.hooksPath hooks")
    output(box.sh(f"ln -s {target} current"))
    assert_refused(box.sh("touch new", WRITE, "-C", "current"), "current")
    assert output(box.sh("touch new", WRITE, "-C", target)) == ""


@pytest.mark.skipif(os.geteuid() == 0, reason="no folder is locked to root")
def test_locked_folder_stops_the_start_only_if_the_command_could_unlock_it(box):
    box.host("mkdir -p deep/hooks ~/.aws; git config core.hooksPath deep/hooks; chmod 600 ~/.aws")
    output(box.sh("chmod 0 deep"))
    assert_refused(box.sh("true"), box.work / "deep", "chmod u+x")


def test_strict_umask_leaves_the_state_folder_usable(box):
    for _ in range(2):
        assert output(box.sh("echo ran", umask=0o177)) == "ran\n"
    assert (box.home / ".local").stat().st_mode & 0o700 == 0o700
    assert len(list((box.state / "roots").iterdir())) == 2  # with the layer
