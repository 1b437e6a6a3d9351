"""What git and stile would later read or run, wherever in a root it lies."""

import os
import shutil

import pytest

from harness import MOVE_REFUSED, OK, READ_ONLY, STILE, WRITE, output, put, snapshot
from levels import NAME_REFUSED, unsplit_roots

SUBMODULE = "git clone -q . $SIBLING/library; git submodule -q add $SIBLING/library deps/library"
# Set-up on the host, and the file that is then protected.
LAYOUTS = {
    "pointer-file": ("mkdir deep; mv .git deep/store; echo gitdir: deep/store > .git", ".git"),
    "pointer-target": (
        "mkdir deep; mv .git deep/store; echo gitdir: deep/store > .git",
        "deep/store/config",
    ),
    "absolute-pointer-target": ("git init -q --separate-git-dir store", "store/config"),
    "linked-git": ("mkdir deep; mv .git deep/store; ln -s deep/store .git", "deep/store/config"),
    "linked-agents": ("mkdir -p deep/rules; ln -s deep/rules .agents", "deep/rules/new"),
    "chain-of-links": ("mkdir -p deep/end; ln -s deep/end hop; ln -s hop .codex", "deep/end/new"),
    "linked-hooks": (
        "mkdir -p deep/hooks; rmdir .git/hooks; ln -s ../deep/hooks .git/hooks",
        "deep/hooks/pre-commit",
    ),
    "linked-hook": ("ln -s ../../src/code .git/hooks/pre-commit", "src/code"),
    "linked-config": ("mv .git/config src; ln -s ../src/config .git/config", "src/config"),
    "hooks-path": ("mkdir -p deep/hooks; git config core.hooksPath deep/hooks", "deep/hooks/new"),
    "global-hooks-path": ("git config --global core.hooksPath src", "src/pre-commit"),
    "include": ("touch src/extra; git config include.path ../src/extra", "src/extra"),
    "global-include": (
        "touch src/extra; git config --global include.path $WORK/src/extra",
        "src/extra",
    ),
    "conditional-include": (
        "touch src/extra; git config includeIf.onbranch:later.path ../src/extra",
        "src/extra",
    ),
    "hooks-path-in-include": (
        "git config -f extra core.hooksPath src; git config include.path ../extra",
        "src/pre-commit",
    ),
    "submodule-pointer": (SUBMODULE, "deps/library/.git"),
    "submodule-config": (SUBMODULE, ".git/modules/deps/library/config"),
    "submodule-not-in-gitmodules": (SUBMODULE + "; rm .gitmodules", "deps/library/.git"),
}


def assert_protected(box, path, *flags, **options):
    assert not box.can_write(path, *flags, **options)
    assert box.can_write(box.work / "file", *flags, **options)
    assert box.can_write(path, "--yolo")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_target_is_protected_and_cannot_be_moved_away(box, layout):
    setup, name = LAYOUTS[layout]
    box.host(setup)
    path = box.work / name
    inside = box.session()
    for moved in (path, *path.parents):
        if box.work in moved.parents and moved.exists():
            assert inside.attempt(f"os.rename('{moved}', 'moved')") in MOVE_REFUSED, moved
    assert_protected(box, path)


@pytest.mark.parametrize("link", [".codex", "hop"])
def test_link_on_the_way_cannot_be_redirected(box, link):
    box.host(LAYOUTS["chain-of-links"][0] + "; ln -s src spare; ln -s src other")
    before = snapshot(box.work / link)
    inside = box.session()
    for change in (f"os.unlink('{link}')", f"os.rename('spare', '{link}')"):
        assert inside.attempt(change) in MOVE_REFUSED
    assert snapshot(box.work / link) == before
    assert inside.attempt("os.rename('spare', 'other'); os.unlink('other')") == OK


@pytest.mark.parametrize(
    "setup, name",
    [
        ("git config core.hooksPath hooks", "hooks/pre-commit"),
        ("git config core.hooksPath deep/er/hooks", "deep/er/hooks/pre-commit"),
        ("git config include.path ../extra", "extra"),
        ("git config include.path ../deep/extra", "deep/extra"),
        ("ln -s rules .agents", "rules/new"),
    ],
)
def test_absent_target_cannot_be_made(box, setup, name):
    box.host(setup)
    first, _, rest = name.partition("/")
    direct = f"mkdir -p $(dirname {name}); echo '# x' > {name}"
    drafted = os.path.join("draft", rest) if rest else "draft"
    draft = f"rm -rf draft {first}; mkdir -p $(dirname {drafted}); echo '# x' > {drafted}"
    for script in (direct, f"{draft}; mv -T draft {first}", f"{draft}; ln -s draft {first}"):
        assert box.sh(f"echo ran; {script}").stdout == "ran\n"
        assert not (box.work / name).exists(), script
    output(box.sh(direct, "--yolo"))
    assert (box.work / name).exists()


def test_folder_above_a_target_stays_writable(box):
    box.host(LAYOUTS["hooks-path"][0])
    output(box.sh("mv file deep; mkdir deep/new; mv deep/file deep/new"))


@unsplit_roots
def test_folder_above_a_target_does_not_split_the_root(box):
    box.host(LAYOUTS["hooks-path"][0])
    code = "os.rename('file', 'deep/file'); os.mkdir('deep/new'); os.link('deep/file', 'back')"
    assert box.attempt(code) == OK


def test_files_of_a_submodule_stay_writable(box):
    box.host(SUBMODULE)
    assert box.can_write(box.work / "deps/library/file")


def test_submodule_that_is_not_checked_out_cannot_be_given_a_repository(box):
    box.host(SUBMODULE + "; git commit -qm two; git clone -q . $ROOT/clone")
    inside = box.session(cwd=box.root / "clone")
    assert inside.attempt("os.mkdir('deps/library/.git')") in NAME_REFUSED
    assert inside.attempt("write('deps/library/.git')") in NAME_REFUSED
    assert inside.attempt("write('deps/library/other'); os.mkdir('deps/.git')") == OK


def test_linked_worktree_protects_its_repository(box):
    box.host("git worktree add -q $ROOT/tree; git config core.hooksPath src")
    tree, flags = box.root / "tree", ("--add-dir", box.root)
    assert output(box.sh("echo x >> file; git status --short", cwd=tree)) == " M file\n"
    for path in (box.work / ".git/worktrees/tree/commondir", box.work / ".git/config"):
        assert not box.can_write(path, *flags, cwd=tree)
    assert not box.can_write(tree / "src/pre-commit", *flags, cwd=tree)
    assert_protected(box, tree / ".git", *flags, cwd=tree)


def test_hooks_path_is_protected_from_a_subfolder_too(box):
    box.host("mkdir src/hooks; git config core.hooksPath src/hooks")
    assert box.can_write(box.work / "src/code", cwd=box.work / "src")
    assert not box.can_write(box.work / "src/hooks/pre-commit", cwd=box.work / "src")


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
def test_git_can_read_the_repository(box, mode):
    put(box.work / "file", "edited\n")
    script = "git log --format=%s; git status --short; git diff --name-only"
    assert output(box.sh(script, mode)) == "one\n M file\nfile\n"


def test_committing_needs_dot_git_named_as_a_root(box):
    script = "git commit -q --allow-empty -m two; git log -1 --format=%s"
    assert box.sh(script).returncode != 0
    assert output(box.sh(script, "--add-dir", ".git")) == "two\n"


def test_command_makes_and_removes_repositories_of_its_own(box, landlock_abi):
    box.host("mkdir .codex; touch .codex/config.toml; git add .; git commit -qm two")
    script = """for copy in fixtures/copy $TMP_FOLDER/copy; do
        git clone -q . $copy; git -C $copy commit -q --allow-empty -m three; ls $copy/.codex
        rm -rf $copy
    done"""
    assert output(box.sh(script)) == "config.toml\n" * 2


@pytest.mark.parametrize(
    "setup",
    [
        "printf '[core\\n\\0\\\\' >> .git/config",
        "git config include.path config",
        "mkfifo fifo; git config include.path ../fifo",
        "rm -r .git; printf 'gitdir: ' > .git",
        "rm -r .git; echo gitdir: .git > .git",
        "rm -r .git; mkfifo .git",
        "ln -s .agents .agents",
        "git config core.hooksPath /dev/null",
    ],
)
def test_damaged_metadata_neither_hangs_nor_opens_the_boundary(box, setup):
    box.host(setup)
    result = box.sh("echo ran; echo x > $SIBLING/new", WRITE)
    assert (result.returncode, result.stdout) in [(1, "ran\n"), (125, "")]


def test_stile_runs_nothing_from_the_workspace_outside(box):
    os.chmod(put(box.work / "bin/git", f"#!/bin/sh\ntouch {box.sibling}/ran\n"), 0o755)
    box.host("git config core.fsmonitor $WORK/bin/git")
    env = {"PATH": f"{box.work}/bin:{box.env['PATH']}"}
    output(box.run(["true"], env=env))
    assert not (box.sibling / "ran").exists()
    output(box.run(["git"], "--yolo", env=env))
    assert (box.sibling / "ran").exists()


@pytest.mark.parametrize("exists", [True, False], ids=["present", "absent"])
@pytest.mark.parametrize("place", ["work", "tmp"])
@pytest.mark.parametrize(
    "variable, below", [("STILE_HOME", ""), ("CODEX_HOME", ""), ("XDG_STATE_HOME", "stile")]
)
def test_home_and_state_of_stile_are_protected(box, variable, below, place, exists):
    box.env[variable] = getattr(box, place) / "deep/own"
    folder = box.env[variable] / below
    if exists:
        folder.mkdir(parents=True)
    script = f"echo ran; mkdir -p {folder}; echo '# x' > {folder}/config.toml"
    # A home that is named has to exist.
    assert box.sh(script).stdout == ("ran\n" if exists or below else "")
    assert not (folder / "config.toml").exists()
    box.host(script)


def test_default_home_and_state_are_protected_when_home_is_a_root(box):
    put(box.home / ".codex/config.toml", "")
    box.state.mkdir(parents=True)
    flags = ("--add-dir", box.home)
    assert box.attempt("os.rename('../home/.local', '../home/moved')", *flags) in MOVE_REFUSED
    assert box.can_write(box.home / ".local/new", *flags)
    assert_protected(box, box.state / "new", *flags)
    assert_protected(box, box.home / ".codex/config.toml", *flags)


@pytest.mark.parametrize("place", ["work", "tmp"])
def test_executable_of_stile_is_protected(box, place):
    folder = put(getattr(box, place) / "bin/other").parent
    box.stile = shutil.copy(STILE, folder)
    inside = box.session()
    inside.value(f"os.chdir('{folder}')")
    for change in ("os.chmod({!r}, 0o700)", "os.link({!r}, 'link')", "os.rename({!r}, 'moved')"):
        assert inside.attempt(change.format("stile")) in MOVE_REFUSED
        assert inside.attempt(change.format("other")) == OK
    for change in (
        "os.unlink('stile')",
        "os.rename('moved', 'stile')",
        "os.rename('../bin', '../b')",
    ):
        assert inside.attempt(change) in MOVE_REFUSED


@pytest.mark.parametrize("folder", ["bin", "."])
@pytest.mark.parametrize("present", [True, False])
def test_second_executable_is_protected(box, folder, present):
    box.stile = shutil.copy(STILE, put(box.work / "tools" / folder / "other").parent)
    second = put(box.work / "tools/libexec/stile/stile-agent")
    if not present:
        second.unlink()
    assert box.can_write(second.with_name("other"))
    assert not box.can_write(second)
    assert box.attempt("os.rename('tools/libexec', 'tools/moved')") in MOVE_REFUSED
