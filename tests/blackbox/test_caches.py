"""Tool caches: writes go to a layer kept for the project, and the real ones never change."""

import json
import os
import random
from pathlib import Path

import pytest

from harness import NETWORK, OK, READ_ONLY, REFUSED, WRITE, needs, output, put, snapshot
from levels import AT_GATE, HIDDEN, not_at, only_at, sees_blocks
from reports import Host

overlays = not_at("gate", "variables point at the layer, and the real caches are read-only")

FOLDERS = (".cache", ".npm", ".cargo", "go/pkg", ".m2/repository", ".gradle")
# Where each tool would look.
XDG = "${XDG_CACHE_HOME:-$HOME/.cache}"
CARGO = "${CARGO_HOME:-$HOME/.cargo}"
PLACES = (
    XDG,
    "${npm_config_cache:-$HOME/.npm}",
    CARGO,
    '$(echo "${GOPATH:-$HOME/go}" | cut -d: -f1)/pkg',
    "$(echo \"${MAVEN_OPTS:-=$HOME/.m2/repository}\" | cut -d= -f2 | cut -d' ' -f1)",
    "${GRADLE_USER_HOME:-$HOME/.gradle}",
)
FILL = "; ".join(f'mkdir -p "{place}/d"; echo kept > "{place}/d/new"' for place in PLACES)
SHOW = "; ".join(f'cat "{place}/d/new" 2>/dev/null || echo none' for place in PLACES)
KEPT, NONE = "kept\n" * len(PLACES), "none\n" * len(PLACES)


@pytest.fixture
def real(box):
    """A home with every cache, which must not change."""
    for folder in FOLDERS:
        (box.home / folder).mkdir(parents=True)
    put(box.home / ".cache/tool/entry")
    before = snapshot(*(box.home / folder for folder in FOLDERS))
    yield
    assert snapshot(*(box.home / folder for folder in FOLDERS)) == before


def layers(box):
    return json.loads(output(box.cli("cache", "--json")))["layers"]


def test_writes_are_kept_for_the_project_alone(box, real):
    assert box.sh(FILL).stderr == ""
    assert output(box.sh(SHOW)) == KEPT
    assert output(box.sh(SHOW, "-s", "workspace-write", cwd=box.sibling)) == NONE
    assert output(box.sh(SHOW, cwd=box.work / "src")) == KEPT


def test_missing_caches_work_and_are_not_made(box):
    output(box.sh(FILL))
    assert output(box.sh(SHOW)) == KEPT
    assert sorted(os.listdir(box.home)) == [".gitconfig", ".local"]


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize("name", ["XDG_CACHE_HOME", "UV_CACHE_DIR", "GOMODCACHE", "CARGO_HOME"])
def test_a_variable_moves_a_cache(box, name, exists):
    moved = box.root / "odd, name:here"
    if exists:
        moved.mkdir()
    box.env[name] = moved
    before = snapshot(moved)
    output(box.sh(f'echo kept > "${name}/new"'))
    assert output(box.sh(f'cat "${name}/new"')) == "kept\n"
    assert snapshot(moved) == before


@pytest.mark.parametrize("flags", [[READ_ONLY], ["-c", "tool_caches=false"]])
def test_they_can_be_off(box, real, flags):
    assert box.sh(f"touch {XDG}/new", *flags).returncode != 0
    assert layers(box) == []
    output(box.sh(f"touch {XDG}/new"))


def test_no_other_run_can_read_a_layer(box, real):
    output(box.sh(f"echo private-word > {XDG}/new"))
    search = "grep -rs private-word ~/.local || true"
    assert "private-word" in box.host(search)
    for mode in ("workspace-write", "read-only"):
        assert output(box.sh(search, "-s", mode, cwd=box.sibling)) == ""


@overlays
def test_the_real_cache_shows_through_and_can_be_edited(box, real):
    assert output(box.sh("cd ~/.cache/tool; echo more >> entry; cat entry")) == "original\nmore\n"
    assert output(box.sh("cat ~/.cache/tool/entry; rm -r ~/.cache/tool")) == "original\nmore\n"
    assert output(box.sh("ls ~/.cache; mkdir ~/.cache/tool")) == ""
    assert output(box.sh("ls ~/.cache/tool")) == ""


@overlays
def test_later_changes_to_the_real_cache_show(box):
    put(box.home / ".cache/old")
    output(box.sh("mkdir ~/.cache/tool; touch ~/.cache/tool/inside"))
    put(box.home / ".cache/tool/outside")
    assert output(box.sh("ls ~/.cache/tool")) == "inside\noutside\n"


@only_at("full")
def test_merged_runs_show_what_a_plain_folder_would(box):
    model = box.root / "model"
    for folder in (box.home / ".cache", model):
        for name in ("a/a/a", "a/b", "b/a/b", "c"):
            put(folder / name)
    choices = random.Random(int(os.environ.get("STILE_SEED", 1)))
    steps = ["rm -rf {0}", "rm -rf {0}; mkdir -p {0}", "mkdir -p {0}", "echo {1} >> {0}"]
    steps += ["rm -rf {0}; echo {1} > {0}", "chmod 555 {0}/.", "chmod -R u+w {0}"]
    listing = "find . -mindepth 1 -printf '%p %y %m\\n' -type f -exec cat {} \\; | sort"
    for number in range(25):
        paths = ("/".join(choices.choices("abc", k=choices.randint(1, 3))) for _ in range(5))
        acts = "; ".join(choices.choice(steps).format(path, number) for path in paths)
        script = f"{listing}; set +e; {acts}; true"
        assert output(box.sh(f"cd ~/.cache; {script}")) == box.host(script, cwd=model)
    assert [path.name for path in Path(layers(box)[0]["path"]).glob("[0-9]*")] == ["1"]


def test_runs_at_once_see_what_ended_before_them_and_lose_nothing(box, real):
    output(box.sh(f"echo first > {XDG}/first"))
    sessions = [box.session() for _ in range(3)]
    for number, session in enumerate(sessions):
        assert session.value(f"os.system('echo {number} > {XDG}/{number}')") == 0
    for number in range(12):
        output(box.sh(f"cd {XDG}; cat first; echo {number} >> count"))
    for number, session in enumerate(sessions):
        assert session.value(f"os.system('grep -q first {XDG}/first')") == 0
        assert session.finish().stderr == ""
    lines = output(box.sh(f"cd {XDG}; cat first 0 1 2 count")).split()
    assert lines == ["first", "0", "1", "2", *map(str, range(12))]


@only_at("full")
def test_a_long_chain_of_overlapping_runs_loses_nothing(box, real):
    earlier = None
    for number in range(140):
        later = box.start(f"touch ~/.cache/tool/{number}; echo ready; cat")
        later.line()
        if earlier:
            assert earlier.finish().stderr == ""
        earlier = later
    earlier.finish()
    assert len(output(box.sh("ls ~/.cache/tool")).split()) == 141


def test_a_killed_run_does_not_spoil_the_layer(box, real):
    output(box.sh(FILL))
    for _ in range(3):
        process = box.start(f"echo half > {XDG}/half; echo ready; sleep 100")
        process.line()
        process.kill()
        process.finish()
    assert output(box.sh(f"{SHOW}; echo later > {XDG}/later")) == KEPT
    assert output(box.sh(f"cat {XDG}/later")) == "later\n"


def test_secrets_and_denied_paths_in_a_cache_stay_closed(box):
    token = put(box.home / ".cache/huggingface/token")
    credentials = put(box.home / ".cargo/credentials.toml")
    denied = put(box.home / ".cache/private/file")
    put(
        box.home / ".codex/config.toml",
        '[permissions.p]\nextends = ":workspace"\nfilesystem."~/.cache/private" = "deny"\n',
    )
    for _ in range(2):
        session = box.session("-P", "p")
        assert session.ask(f"read('{token}')") == session.ask(f"read('{credentials}')") == HIDDEN
        assert session.attempt(f"read('{denied}')") in REFUSED | {"ENOENT"}
        assert session.attempt(f"os.rename('{token.parent}', '{token.parent}2')") != OK
        assert session.value(f"os.system('echo new > {CARGO}/new && cat {CARGO}/new >&2')") == 0
        session.finish()
    shown = box.value(f"read('{token}') + read('{denied}')", WRITE, "--allow-read", token)
    assert shown == 2 * "original\n"


@overlays
def test_a_secret_that_the_host_writes_during_a_run_stays_hidden(box):
    old = put(box.home / ".cargo/credentials.toml")
    put(box.home / ".cache/entry")
    session = box.session()
    put(box.home / "fresh", "refreshed\n").rename(old)
    for path in (".cargo/credentials", ".cache/huggingface/token", ".cargo/harmless"):
        put(box.home / path, "new\n")
    assert session.ask(f"read('{old}')") == HIDDEN
    assert session.attempt(f"read('{box.home}/.cargo/credentials')") == "ENOENT"
    assert session.attempt(f"read('{box.home}/.cache/huggingface/token')") == "ENOENT"
    assert session.value(f"read('{box.home}/.cargo/harmless')") == "new\n"


@overlays
def test_a_link_in_the_layer_does_not_move_a_cover(box):
    put(box.home / ".cache/entry")
    output(box.sh("ln -s $SIBLING ~/.cache/huggingface"))
    put(box.home / ".cache/huggingface/token", "secret\n")
    assert "secret" not in output(
        box.sh("rm ~/.cache/huggingface; mkdir ~/.cache/huggingface; grep -r . ~/.cache")
    )


def test_links_in_the_direct_folder_open_nothing(box):
    output(box.sh(f'direct=$(dirname {XDG}); rm -r "$direct/xdg"; ln -s $SIBLING "$direct/xdg"'))
    planted = Path(layers(box)[0]["path"]) / "direct/xdg"
    assert "could have made" in box.sh("true", "--add-dir", planted).stderr
    before = snapshot(box.sibling)
    output(box.sh(f"echo new > {XDG}/file"))
    assert snapshot(box.sibling) == before


def test_a_planted_link_gets_no_layer(box):
    (box.tmp / "cache").symlink_to(box.sibling)
    (box.home / "cache").symlink_to(box.sibling)
    write = 'touch "$XDG_CACHE_HOME/new"'
    assert box.sh(write, env={"XDG_CACHE_HOME": box.tmp / "cache"}).returncode != 0
    output(box.sh(write, env={"XDG_CACHE_HOME": box.home / "cache"}))


def test_programs_and_settings_are_not_kept(box):
    put(box.home / ".cargo/config.toml", "mine\n")
    plant = f"cd {CARGO}; mkdir bin; touch bin/git kept; rm config.toml; echo x > config.toml"
    assert "discarded the changes to" in box.sh(plant).stderr
    assert output(box.sh(f"cd {CARGO}; ls; cat config.toml")) == "config.toml\nkept\nmine\n"


def test_a_root_inside_a_cache_is_the_real_folder(box):
    root = put(box.home / ".cache/build/file").parent
    (root / ".git").mkdir()
    assert box.can_write(root / "new", "--add-dir", root)
    assert not box.can_write(root / ".git/config", "--add-dir", root)
    assert box.attempt(f"os.mkdir('{root}/.codex')", "--add-dir", root) != OK
    assert not box.can_write(root / "other")


def test_a_repository_inside_a_cache_is_not_changed_in_the_layer(box):
    box.host("git clone -q . ~/.cache/clone; git -C ~/.cache/clone worktree add -q $ROOT/tree")
    assert box.sh("git commit --allow-empty -m lost", cwd=box.root / "tree").returncode != 0
    output(box.sh(f"touch {XDG}/new", cwd=box.root / "tree"))


def test_without_a_state_folder_a_run_has_a_layer_of_its_own(box, real):
    box.env["XDG_STATE_HOME"] = box.sibling / "file"
    assert output(box.sh(f"{FILL}; {SHOW}")) == KEPT
    assert output(box.sh(SHOW)) == NONE
    assert "for one run" in output(box.cli("config", "explain"))
    if AT_GATE:
        assert not Path(output(box.sh(f"echo {XDG}")).strip()).parent.exists()


def with_mount(box, mount, *scripts):
    """Runs the scripts one after another, on a host that has this mount."""
    lines = [f"mount {mount}", *(box.command_line(script) for script in scripts)]
    return output(box.execute(["unshare", "-Urm", "sh", "-ec", "; ".join(lines)]))


@overlays
@needs("unshare", "mount")
def test_a_mount_in_the_home_folder_changes_nothing(box, real):
    (box.home / "disk").mkdir()
    output(box.sh(FILL))
    mount = "-t tmpfs disk ~/disk"
    assert with_mount(box, mount, "echo more > ~/.cache/more", SHOW) == KEPT
    assert output(box.sh("cat ~/.cache/more ~/.cache/tool/entry")) == "more\noriginal\n"


@overlays
@needs("unshare", "mount")
def test_a_state_folder_that_cannot_hold_an_upper_layer(box, real):
    for name in ("state", "lower", "upper", "workdir"):
        (box.root / name).mkdir()
    box.env["XDG_STATE_HOME"] = box.root / "state"
    options = "userxattr,lowerdir=$ROOT/lower,upperdir=$ROOT/upper,workdir=$ROOT/workdir"
    script = f"{FILL}; {SHOW}; cat ~/.cache/tool/entry"
    mount = f"-t overlay -o {options} state $ROOT/state"
    assert with_mount(box, mount, script) == KEPT + "original\n"


@only_at("gate")
def test_real_downloads_serve_until_the_layer_has_its_own(box):
    put(box.home / ".cargo/registry/crate")
    assert output(box.sh(f"ls {CARGO}/registry")) == "crate\n"
    assert "stays read-only" in box.cli("check", "write", "~/.cargo/new").stdout
    output(box.sh(f"mkdir -p {CARGO}/registry/fetched", *NETWORK))
    assert output(box.sh(f"ls {CARGO}/registry")) == "fetched\n"


@sees_blocks
@pytest.mark.parametrize("missing", [(), (".npm", ".cargo")])
def test_a_watched_run_uses_the_layer_before_and_after_a_grant(box, missing):
    for folder in set(FOLDERS) - set(missing):
        (box.home / folder).mkdir(parents=True)
    change = "; ".join(f'chmod 600 "{place}/d/new"; touch "{place}/d/2"' for place in PLACES)
    host = Host(box, f"set -e; {FILL}; touch $SIBLING/new; {change}; {FILL}", "--ask")
    question = host.next()
    assert question["remedy"] == ["--add-dir", str(box.sibling)]
    host.answer(question, "yes")
    assert [event["event"] for event in host.rest()] == ["granted", "ended"]
    output(host.process.finish())
    assert output(box.sh(SHOW)) == KEPT
    assert not list(box.home.glob(".*/d"))


def test_check_and_explain_agree_with_a_run(box, real):
    for path in (".cache/new", ".cargo/new", "go/new"):
        works = box.attempt(f"write('{box.home / path}')") == OK
        assert (box.cli("check", "write", f"~/{path}").returncode == 0) == works
    caches = json.loads(output(box.cli("config", "explain", "--json")))["caches"]
    assert any(f"{box.home}/.npm" in line and "project's layer" in line for line in caches)
    assert box.cli("-c", "tool_caches=false", "check", "write", "~/.cache/new").returncode == 1


def test_cache_lists_and_clears(box, real):
    deep = "for i in $(seq 300); do mkdir d; cd d; done; chmod 0 ."
    output(box.sh(f"{FILL}; cd {XDG}; head -c 3000000 /dev/urandom > big; mkdir e; cd e; {deep}"))
    output(box.sh(FILL, "-s", "workspace-write", cwd=box.sibling))
    other, own = layers(box)
    assert (own["project"], own["current"], other["current"]) == (str(box.work), True, False)
    assert own["bytes"] > 3e6 > other["bytes"]
    assert f"{box.work}  (this project)" in output(box.cli("cache"))
    session = box.session()
    refusal = box.cli("cache", "clear")
    assert refusal.returncode == 1 and "is using it" in refusal.stderr
    session.finish()
    output(box.cli("cache", "clear"))
    assert layers(box) == [other]
    assert output(box.sh(SHOW)) == NONE
    output(box.cli("cache", "clear", "--all"))
    assert layers(box) == []


@overlays
@pytest.mark.parametrize("instead", ["true", "touch tool", "ln -s $SIBLING tool"])
@pytest.mark.parametrize("root", ["tool", "tool/inner"])
def test_what_a_run_removed_from_its_layer_can_still_be_a_root(box, root, instead):
    put(box.home / ".cache/tool/inner/entry")
    output(box.sh(f"cd ~/.cache; rm -r tool; {instead}"))
    before = snapshot(box.sibling)
    folder = box.home / ".cache" / root
    assert box.can_write(folder / "new", "--add-dir", folder)
    assert (box.home / ".cache/tool/inner/entry").exists() and snapshot(box.sibling) == before


@overlays
@pytest.mark.parametrize("start", ["true", "rm -r tool"])
@pytest.mark.parametrize("folder", ["new", "tool", "tool/new"])
def test_what_a_later_run_removes_is_no_longer_listed(box, real, start, folder):
    output(box.sh(f"cd ~/.cache; {start}; mkdir -p {folder}/d; touch {folder}/{{a,b,d/c}}"))
    output(box.sh(f"cd ~/.cache/{folder}; rm -rf a d entry"))
    assert output(box.sh(f"cd ~/.cache; ls {folder}; rm -r {folder}")) == "b\n"
