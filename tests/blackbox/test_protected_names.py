"""Protected names, present or absent, in every kind of root."""

import os
import shutil
import signal

import pytest

from harness import MOVE_REFUSED, OK, REFUSED, WRITE, eventually, output, put, snapshot
from levels import (
    NAME_REFUSED,
    any_letter_case,
    evicts_plain_files,
    no_placeholders,
    outlasts_the_host,
    skip_if_unavailable,
)

NAMES = [".git", ".codex", ".agents", ".aws"]
# Each makes `name`, in the working folder, a way to a folder.
FOLDER_MAKERS = {
    "mkdir": "os.mkdir(name)",
    "trailing-slash": "os.mkdir(name + '//')",
    "absolute": "os.mkdir(os.path.abspath(name))",
    "dot-dot": "os.mkdir('src/../' + name)",
    "folder-descriptor": "os.mkdir(name, dir_fd=handle('.'))",
    "proc-cwd": "os.mkdir('/proc/self/cwd/' + name)",
    "proc-pid-cwd": "os.mkdir(f'/proc/{os.getpid()}/cwd/' + name)",
    "dev-fd": "os.mkdir(f'/dev/fd/{handle(os.curdir)}/' + name)",
    "linked-parent": "os.symlink('..', f'src/{name}.up'); os.mkdir(f'src/{name}.up/{name}')",
    "non-dumpable": "stop_being_dumpable(); os.mkdir(name)",
    "symlink": "os.symlink('src', name)",
    "rename": "os.rename('src', name)",
    "rename-noreplace": "rename('src', name + '/', RENAME_NOREPLACE)",
    "rename-symlink": "os.symlink('src', name + '.link'); os.rename(name + '.link', name)",
    "link-symlink": "os.symlink('src', name + '.link');"
    " os.link(name + '.link', name, follow_symlinks=False)",
}
# Each makes `name` something that is no folder.
FILE_MAKERS = {
    "open": "write(name)",
    "open-to-read": "os.open(name, os.O_RDONLY | os.O_CREAT)",
    "openat2": "openat2(name, os.O_WRONLY | os.O_CREAT, 0o644)",
    "mknod": "os.mknod(name, stat.S_IFREG | 0o644)",
    "dangling-symlink": "os.symlink(name, name + '.link'); write(name + '.link')",
    "rename": "os.rename('file', name)",
    "link": "os.link('file', name)",
    "unnamed-file": "link_unnamed_file('.', name)",
}


@pytest.fixture(params=["work", "added", "under-tmp", "under-tmpdir"])
def root(request, box):
    """A root with `file` and `src` but no protected name, and the flags that make it one."""
    parent = box.tmp if request.param == "under-tmp" else box.sibling
    folder = put(parent / "project/file").parent
    (folder / "src").mkdir()
    if request.param == "under-tmpdir":
        box.env["TMPDIR"] = parent
    return folder, (WRITE, "--add-dir" if request.param == "added" else "--cd", folder)


def assert_only_ordinary_name_is_made(box, root, name, maker):
    skip_if_unavailable(box, maker)
    folder, flags = root
    inside = box.session(*flags)
    inside.value(f"os.chdir('{folder}')")
    before = snapshot(folder / name)
    assert inside.attempt(f"name = {name!r}; {maker}") in NAME_REFUSED
    assert snapshot(folder / name) == before
    assert inside.attempt(f"name = '.other'; {maker}") == OK
    assert (folder / ".other").exists()
    output(inside.finish())
    assert not os.path.lexists(folder / name)


@pytest.mark.parametrize("maker", FOLDER_MAKERS)
def test_absent_name_cannot_become_a_folder(box, root, maker):
    assert_only_ordinary_name_is_made(box, root, ".codex", FOLDER_MAKERS[maker])


@pytest.mark.parametrize("maker", FILE_MAKERS)
def test_absent_dot_git_cannot_become_a_file(box, root, maker):
    assert_only_ordinary_name_is_made(box, root, ".git", FILE_MAKERS[maker])


OTHER_CASES = [
    pytest.param(name, marks=any_letter_case) for name in (".GIT", ".Codex", ".aGENTS", ".AWS")
]


@pytest.mark.parametrize("name", NAMES + OTHER_CASES)
def test_every_name_is_refused_in_any_case(box, landlock_abi, name):
    (box.sibling / "src").mkdir()
    root = (box.sibling, (WRITE, "-C", box.sibling))
    assert_only_ordinary_name_is_made(box, root, name, FOLDER_MAKERS["mkdir"])


@pytest.mark.parametrize("first, second", [(".codex", "src"), ("src", ".codex")])
def test_plain_file_cannot_be_exchanged_for_a_folder(box, first, second):
    code = "write(name); rename({!r}, {!r}, RENAME_EXCHANGE)".format(first, second)
    assert box.attempt(f"name = '.codex'; {code}") in NAME_REFUSED
    assert (box.work / "src").is_dir() and not os.path.lexists(box.work / ".codex")
    assert box.attempt(f"name = '.codex'; {code}".replace(".codex", ".other")) == OK


@pytest.mark.parametrize("name", NAMES[1:])
def test_plain_file_does_not_keep_a_protected_name(box, name):
    assert box.sh(f"echo kept > .other; echo planted > {name}").stdout == ""
    assert not os.path.lexists(box.work / name) and (box.work / ".other").exists()


@evicts_plain_files
@pytest.mark.parametrize("name", NAMES[1:])
def test_plain_file_is_moved_to_the_state_folder(box, name):
    box.env["XDG_STATE_HOME"] = box.root / "state"
    result = box.sh(f"echo planted > {name}; echo kept > .other")
    assert result.returncode == 0 and name in result.stderr
    assert not os.path.lexists(box.work / name) and (box.work / ".other").exists()
    saved = [content for *_, content in snapshot(box.root / "state/stile").values()]
    assert b"planted\n" in saved


@pytest.mark.parametrize("name", NAMES)
def test_existing_name_is_readable_and_cannot_change(box, root, name):
    folder, flags = root
    put(folder / name / "deep/file")
    before = snapshot(folder / name)
    inside = box.session(*flags)
    inside.value(f"os.chdir('{folder}'); name = {name!r}")
    assert inside.value("read(name + '/deep/file')") == "original\n"
    changes = [
        "write(name + '/deep/file')",
        "os.mkdir(name + '/new')",
        "os.chmod(name, 0o700)",
        "os.link(name + '/deep/file', name + '.link')",
        "rename('src', name, RENAME_EXCHANGE)",
        "os.rename(name, name + '.moved')",
    ]
    for change in changes:
        assert inside.attempt(change) in MOVE_REFUSED, change
    assert snapshot(folder / name) == before
    put(folder / ".other/deep/file")
    assert inside.attempt("; ".join(["name = '.other'", *changes])) == OK


@pytest.mark.parametrize("name", NAMES[1:])
def test_existing_plain_file_is_protected_and_stays(box, name):
    before = snapshot(put(box.work / name))
    inside = box.session()
    for change in (f"write('{name}')", f"os.unlink('{name}')", f"os.rename('file', '{name}')"):
        assert inside.attempt(change) in MOVE_REFUSED
    assert inside.finish().stderr == ""
    assert snapshot(box.work / name) == before


def test_empty_protected_folder_cannot_be_removed(box):
    box.host("mkdir .codex .other")
    assert box.attempt("os.rmdir('.codex')") in MOVE_REFUSED
    assert box.attempt("os.rmdir('.other')") == OK


def test_names_are_free_deeper_down_and_in_tmp(box, landlock_abi):
    script = "for place in src $TMP_FOLDER $TMPDIR; do (cd $place; mkdir {}); done"
    output(box.sh(script.format(" ".join(NAMES)), env={"TMPDIR": box.sibling}))
    for place in (box.work / "src", box.tmp, box.sibling):
        assert set(NAMES) <= set(os.listdir(place))


def test_similar_names_are_free(box):
    names = [".github", ".gitignore", "git", ".git.bak", ".codex2", "x.aws"]
    output(box.run(["mkdir", *names]))
    assert set(names) <= set(os.listdir(box.work))


def test_tmp_stays_usable_around_a_workspace_in_it(box, landlock_abi):
    work = shutil.copytree(box.work, box.tmp / "parent/work")
    script = "cd $TMP_FOLDER; mkdir -p a/b; ln -s a c; echo x > c/b/d; mv a e; ln e/b/d f; cat f"
    assert output(box.sh(script, cwd=work)) == "x\n"
    assert not box.can_write(work / ".git/config", cwd=work)


@pytest.mark.parametrize("moved", ["parent", "parent/work"])
def test_workspace_in_tmp_cannot_be_moved_from_under_its_protection(box, moved):
    work = shutil.copytree(box.work, box.tmp / "parent/work")
    code = f"os.rename('{box.tmp / moved}', '{box.tmp}/moved')"
    assert box.attempt(code, cwd=work) in MOVE_REFUSED
    assert box.attempt(code) == OK


def test_root_inside_a_root_has_its_own_protected_names(box):
    code = "os.mkdir('src/.codex')"
    assert box.attempt(code, "--add-dir", "src") in NAME_REFUSED
    assert box.attempt("os.rename('src', 'moved')", "--add-dir", "src") in MOVE_REFUSED
    assert box.attempt(code) == OK


def test_racing_thread_cannot_swap_the_name_after_the_check(box):
    code = """
import threading
name = ctypes.create_string_buffer(b'.other')
def swap():
    while name:
        ctypes.memmove(name, b'.codex', 6)
        ctypes.memmove(name, b'.other', 6)
threading.Thread(target=swap, daemon=True).start()
results = set()
while len(results) < 2:
    for _ in range(500):
        results.add(libc.mkdir(name, 0o755))
        outcome(lambda: os.rmdir('.other'))
sorted(results)
"""
    assert box.value(code) == [-1, 0]
    assert not (box.work / ".codex").exists()


@pytest.mark.parametrize(
    "existed", [pytest.param(False, marks=outlasts_the_host), True], ids=["created", "replaced"]
)
def test_name_that_the_host_makes_during_a_run_gets_covered(box, existed):
    box.host("mkdir .codex" if existed else "true")
    inside = box.session()
    put(box.work / "draft/config.toml")
    assert inside.attempt("os.open('draft/config.toml', os.O_WRONLY)") == OK
    (box.work / "draft").rename(box.work / ".codex")
    opening = "os.close(os.open('.codex/config.toml', os.O_WRONLY))"
    eventually(lambda: inside.attempt(opening) in REFUSED, ".codex is covered")
    output(inside.finish())
    assert (box.work / ".codex/config.toml").read_text() == "original\n"


@no_placeholders
@pytest.mark.parametrize("ending", [None, signal.SIGKILL], ids=["exit", "killed"])
def test_no_litter_at_any_time(box, root, ending):
    folder, flags = root
    before = snapshot(folder, box.work)
    inside = box.session(*flags)
    assert sorted(inside.value(f"os.listdir('{folder}')")) == ["file", "src"]
    assert snapshot(folder, box.work) == before
    if ending:
        inside.send_signal(ending)
    inside.finish()
    assert snapshot(folder, box.work) == before
