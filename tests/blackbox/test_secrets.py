"""Keys, credential stores and secret variables are hidden until they are asked for."""

import pytest

from harness import BARE, MOVE_REFUSED, OK, READ_ONLY, WRITE, eventually, output, put, snapshot
from levels import HIDDEN, hides_inside_roots, own_proc_and_dev

SECRET = "made-up secret"
STORES = """.ssh/id_ed25519 .ssh/oddly_named .aws/credentials .kube/config .netrc .npmrc .pypirc
.git-credentials .docker/config.json .config/gh/hosts.yml .cargo/credentials.toml
.codex/auth.json""".split()


def shows(box, path, *flags, **options):
    return box.ask(f"read('{path}')", *flags, **options) == [OK, SECRET]


def read_stores(box, *flags):
    return box.value(f"[outcome(lambda: read('{box.home}/' + name)) for name in {STORES}]", *flags)


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
def test_credential_stores_are_hidden(box, landlock_abi, mode):
    for name in STORES:
        put(box.home / name, SECRET)
    assert read_stores(box, mode) == [HIDDEN] * len(STORES)
    assert read_stores(box, "--yolo") == [[OK, SECRET]] * len(STORES)


def test_files_deep_in_a_hidden_folder_are_out_of_reach(box):
    key = put(box.home / ".gnupg/private-keys-v1.d/key", SECRET)
    assert not shows(box, key)
    assert shows(box, key, "--allow-read", box.home / ".gnupg")


def test_explain_lists_what_is_hidden(box):
    put(box.home / ".netrc")
    listing = output(box.cli("config", "explain"))
    assert ".netrc" in listing and ".ssh" in listing


def test_public_files_stay_readable(box, landlock_abi):
    names = ".ssh/config .ssh/known_hosts .ssh/id_ed25519.pub .cargo/config.toml .bashrc".split()
    paths = [put(box.home / name) for name in names]
    put(box.home / ".cargo/credentials.toml", SECRET)
    assert output(box.run(["cat", *paths])) == "original\n" * len(names)
    assert not box.can_write(box.home / ".ssh/config")


@pytest.mark.parametrize(
    "allowed, shown",
    [
        (".ssh/one", {".ssh/one"}),
        (".ssh", {".ssh/one", ".ssh/two"}),
        (".netrc", {".netrc"}),
    ],
)
def test_allow_read_shows_just_what_it_names(box, allowed, shown):
    names = [".ssh/one", ".ssh/two", ".netrc"]
    for name in names:
        put(box.home / name, SECRET)
    flags = ("--allow-read", box.home / allowed)
    assert {name for name in names if shows(box, box.home / name, *flags)} == shown
    assert not box.can_write(box.home / min(shown), *flags)


@pytest.mark.parametrize("name", [".ssh/key", ".netrc"])
@pytest.mark.parametrize(
    "way",
    [
        "os.symlink(secret, 'door'); read('door')",
        "os.link(secret, 'door'); read('door')",
        "read('/proc/self/root' + secret)",
        "read(f'/proc/self/fd/{os.open(secret, os.O_PATH)}')",
        "os.read(os.open(secret, os.O_RDONLY | os.O_CREAT), 99).decode()",
    ],
)
def test_no_other_way_leads_to_a_secret(box, name, way):
    secret = put(box.home / name, SECRET)
    code = f"secret = '{secret}'; {way}"
    # Without a .git, the broker opens files that might be new.
    assert box.ask(code, WRITE, cwd=box.sibling)[1] != SECRET
    (box.sibling / "door").unlink(missing_ok=True)
    assert box.value(code, BARE, cwd=box.sibling) == SECRET


@pytest.mark.parametrize("link, target", [(".ssh", "keys"), (".netrc", "keys/key")])
@pytest.mark.parametrize("place", ["sibling", pytest.param("work", marks=hides_inside_roots)])
def test_linked_store_is_hidden_where_it_really_is(box, place, link, target):
    key = put(box.root / place / "keys/key", SECRET)
    (box.home / link).symlink_to(box.root / place / target)
    assert not shows(box, key)
    assert shows(box, key, "--allow-read", box.home / link)


def test_key_linked_from_a_hidden_folder_is_hidden(box):
    key = put(box.sibling / "key", SECRET)
    box.host("mkdir ~/.ssh; ln -s $SIBLING/key ~/.ssh/id_ed25519")
    assert not shows(box, key) and not shows(box, box.home / ".ssh/id_ed25519")
    assert shows(box, key, "--yolo")


@hides_inside_roots
def test_secrets_stay_hidden_and_intact_when_home_is_a_root(box, landlock_abi):
    names = [".ssh/key", ".netrc", ".config/gh/hosts.yml"]
    before = snapshot(*(put(box.home / name, SECRET) for name in names))
    inside = box.session(WRITE, cwd=box.home)
    assert inside.attempt("write('.config/new'); os.mkdir('new')") == OK
    for name in names:
        assert inside.value(f"read('{name}')") == ""
        inside.attempt(f"write('{name}')")
    for name in [*names, ".ssh", ".config/gh", ".config"]:
        assert inside.attempt(f"os.rename('{name}', 'moved')") in MOVE_REFUSED
    assert snapshot(*before) == before


def test_working_in_a_hidden_folder_does_not_show_it(box):
    put(box.home / ".ssh/key", SECRET)
    assert SECRET not in box.sh("cat key", cwd=box.home / ".ssh").stdout
    assert output(box.sh("cat key", "--allow-read", ".", cwd=box.home / ".ssh")) == SECRET


@pytest.mark.parametrize(
    "variable, value, name",
    [
        ("CODEX_HOME", "moved", "moved/auth.json"),
        ("XDG_CONFIG_HOME", "moved", "moved/gh/hosts.yml"),
        ("AWS_SHARED_CREDENTIALS_FILE", "moved", "moved"),
    ],
)
def test_store_that_a_variable_moves_is_hidden(box, variable, value, name):
    secret = put(box.sibling / name, SECRET)
    assert shows(box, secret)
    assert not shows(box, secret, env={variable: box.sibling / value})


def test_key_replaced_in_a_hidden_folder_never_shows(box):
    key = put(box.home / ".aws/credentials", "expired")
    inside = box.session()
    put(box.home / ".aws/fresh", SECRET).rename(key)
    assert inside.ask(f"read('{key}')") == HIDDEN
    assert shows(box, key, "--yolo")


@pytest.mark.parametrize(
    "name, existed",
    [
        (".netrc", True),
        (".codex/auth.json", True),
        (".netrc", False),
        (".ssh/key", False),
        (".config/gh/hosts.yml", False),
    ],
)
def test_secret_that_the_host_writes_during_a_run_gets_covered(box, name, existed):
    secret = put(box.home / name, "expired") if existed else box.home / name
    inside = box.session()
    for _ in range(2):
        fresh = put(box.sibling / "fresh", SECRET)
        assert inside.value(f"read('{fresh}')") == SECRET
        secret.parent.mkdir(parents=True, exist_ok=True)
        fresh.rename(secret)
        eventually(lambda: inside.ask(f"read('{secret}')")[1] != SECRET, f"{name} is covered")
    output(inside.finish())
    assert secret.read_text() == SECRET


HIDDEN_VARIABLES = """OPENAI_API_KEY AWS_SECRET_ACCESS_KEY GITHUB_TOKEN DB_PASSWORD TOKEN
npm_config_token SECRET_1 PGPASSWORD""".split()
KEPT_VARIABLES = "MONKEY KEYBOARD_LAYOUT TOKENIZERS_PARALLELISM SECRETARY GIT_CONFIG_KEY_0".split()
VARIABLES = dict.fromkeys(HIDDEN_VARIABLES + KEPT_VARIABLES, SECRET)


def variables_passed(box, *flags):
    return set(box.value("list(os.environ)", *flags, env=VARIABLES)) & set(VARIABLES)


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
def test_secret_variables_are_dropped(box, mode):
    assert variables_passed(box, mode) == set(KEPT_VARIABLES)
    assert variables_passed(box, "--yolo") == set(VARIABLES)


def test_allow_env_passes_just_what_it_names(box):
    flags = ("--allow-env", "TOKEN", "--allow-env", "DB_PASSWORD", "--allow-env", "UNSET_KEY")
    assert variables_passed(box, *flags) == {*KEPT_VARIABLES, "TOKEN", "DB_PASSWORD"}


@own_proc_and_dev
def test_dropped_variable_is_in_no_visible_process(box):
    inside = box.walled_session(env={"SOME_TOKEN": SECRET, "ORDINARY": "plain to see"})
    inside.value("from glob import glob; paths = glob('/proc/[0-9]*/task/*/environ')")
    seen = str(inside.value("[outcome(lambda: read(path)) for path in paths]"))
    assert "plain to see" in seen and SECRET not in seen


def test_git_configuration_in_variables_works(box):
    env = {"GIT_CONFIG_COUNT": 1, "GIT_CONFIG_KEY_0": "a.b", "GIT_CONFIG_VALUE_0": "c"}
    assert output(box.sh("git config a.b", env=env)) == "c\n"


def test_linked_folder_of_keys_is_hidden(box):
    key = put(box.sibling / "keys/work", "made-up\n")
    box.host("mkdir ~/.ssh; ln -s $SIBLING/keys ~/.ssh/keys")
    assert box.ask(f"read('{key}')") == HIDDEN
    assert box.value(f"read('{key}')", "--allow-read", box.home / ".ssh") == "made-up\n"
