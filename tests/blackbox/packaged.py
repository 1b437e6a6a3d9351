"""The Debian package and an installed tree. scripts/test-package runs this."""

import os
import re
import shlex
from pathlib import Path

import pytest

from harness import BUILD, HERE, output, put
from mock_model import run, say

CHECKOUT = HERE.parents[1]
PACKAGE = Path(os.environ["STILE_TEST_PACKAGE"])
PARSERS = Path(os.environ["STILE_TEST_PARSERS"])
APPARMOR_3, APPARMOR_4 = PARSERS / "bookworm", PARSERS / "trixie"
PROFILE = "/usr/share/stile/apparmor/stile"
DPKG = "PATH=$PATH:/usr/sbin:/sbin unshare --map-root-user dpkg --root=$ROOT/system --log=/dev/null"
DPKG += " --force-script-chrootless --force-depends"


def install(box):
    box.host(f"mkdir -p $ROOT/system/var/lib/dpkg/{{info,updates}} && {DPKG} -i {PACKAGE}")
    return box.root / "system/usr"


def hide_checkout(box):
    """From now on, the box starts everything where the checkout and the build are empty."""
    mounts = "".join(f"mount -t tmpfs none {shlex.quote(str(p))} && " for p in (BUILD, CHECKOUT))
    entry = ["unshare", "-m", "sh", "-c", mounts + 'exec "$@"', "sh"]
    if os.geteuid():
        entry.insert(1, "-r")
        entry += ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    spawn = box.spawn
    box.spawn = lambda argv, **options: spawn([*entry, *argv], **options)
    assert box.host(f"ls -A {CHECKOUT}") == ""


@pytest.fixture(params=["package", "moved"])
def prefix(request, box):
    if request.param == "package":
        prefix = install(box)
    else:
        prefix = box.root / "elsewhere"
        box.host(f"cmake --install {BUILD} --prefix $ROOT/first && mv $ROOT/first {prefix}")
    hide_checkout(box)
    box.stile = prefix / "bin/stile"
    return prefix


def test_the_sandbox_runs(box, prefix):
    result = box.sh("echo new >file; echo new >$SIBLING/file")
    assert result.returncode == 1 and (box.work / "file").read_text() == "new\n"
    assert (box.sibling / "file").read_text() == "original\n"
    output(box.cli("doctor"))


def test_the_agent_runs_and_is_not_looked_for_on_the_path(box, prefix, model):
    for name in ("stile", "stile-agent", "libexec/stile/stile-agent"):
        put(box.work / name, "#!/bin/sh\nexit 9\n").chmod(0o755)
    model.script(run("echo $((6 * 7)) >answer; echo new >$SIBLING/file"), say("done"))
    result = box.cli("exec", "go", env={"PATH": f"{box.work}:/usr/bin:/bin"})
    assert output(result) == "done\n" and (box.work / "answer").read_text() == "42\n"
    assert (box.sibling / "file").read_text() == "original\n"


def test_the_library_example_runs(box, prefix):
    page = (prefix / "share/doc/stile/docs/library.md").read_text()
    put(box.root / "example.c", re.search("```c\n(.*?)```", page, re.S)[1])
    (folder,) = (path.parent for path in prefix.rglob("libstile.a"))
    box.env |= {"PKG_CONFIG_PATH": folder / "pkgconfig", "LD_LIBRARY_PATH": folder}
    box.host("cc -o $ROOT/example $ROOT/example.c $(pkg-config --cflags --libs stile)")
    command = [box.root / "example", "touch", box.sibling / "new"]
    assert box.execute(command).returncode == 1 and not (box.sibling / "new").exists()
    output(box.execute(command, env={"GRANT": box.sibling}))
    assert (box.sibling / "new").exists()


def manual(box, prefix, name):
    variables = {"MANPATH": prefix / "share/man", "MANWIDTH": 2000}
    result = box.execute(["man", "--warnings", name], env=variables)
    assert result.stderr == ""
    return output(result)


def test_the_manuals_have_all_of_the_help_and_every_key(box, prefix):
    page = manual(box, prefix, "stile")
    names = re.findall(r"^  stile ([a-z-]+(?: [a-z]+)?)  ", output(box.cli("--help")), re.M)
    assert "sandbox" in names and output(box.cli("--version")).strip() in page
    for name in names:
        assert f"stile {name}" in page
        for line in re.findall(r"^ +(-.*)", output(box.cli(*name.split(), "--help")), re.M):
            assert all(part in page for part in re.split("  +", line)), line
    page = manual(box, prefix, "stile.toml")
    rows = re.findall(r"^\| (`.*) \|$", output(box.cli("config", "keys")), re.M)
    assert len(rows) > 100
    for row in rows:
        assert all(cell.strip() in page for cell in row.replace("`", "").split("|")), row


def test_lintian_finds_only_what_has_a_reason(box):
    assert re.fullmatch(r"stile_[\d.]+_\w+\.deb", PACKAGE.name)
    process = box.spawn(["lintian", "--fail-on", "error,warning", PACKAGE])
    report, _ = process.communicate(timeout=300)
    assert (process.returncode, report.decode()) == (0, "")


def parser(tree):
    """Shell text that runs that tree's parser, which then never turns to the kernel."""
    (program,) = tree.glob("**/sbin/apparmor_parser")
    loader = next(tree.glob("**/lib/*/ld-linux*"))
    libraries = ":".join(map(str, tree.glob("**/lib/*-linux-gnu")))
    features = sorted(tree.glob("etc/apparmor.d/abi/[0-9].*"))[-1]
    return (
        f"{loader} --library-path {libraries} {program} --config-file /dev/null --skip-kernel-load "
        f"--skip-cache --base {tree}/etc/apparmor.d --kernel-features {features}"
    )


def test_the_profile_compiles(box):
    install(box)
    box.host(f"{parser(APPARMOR_4)} $ROOT/system{PROFILE}")
    names = box.host(f"{parser(APPARMOR_4)} --names $ROOT/system{PROFILE}")
    assert sorted(names.split()) == ["stile", "stile-command"]


class System:
    """A root for dpkg, whose parser only notes what it is told to load or remove."""

    def __init__(self, box, tree=APPARMOR_4, restricts=True, load_status=0):
        root, self.log = box.root / "system", put(box.root / "log", "")
        self.link = root / "etc/apparmor.d/stile"
        self.link.parent.mkdir(parents=True)
        if restricts:
            put(root / "proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n")
        if tree:
            script = f'[ "$1" != --skip-kernel-load ] || exec {parser(tree)} "$@"\n'
            script += f'echo "$1" >>{self.log}; exit {load_status}\n'
            put(root / "usr/sbin/apparmor_parser", f"#!/bin/sh\n{script}").chmod(0o755)

    def state(self):
        return self.link.is_symlink(), self.log.read_text().split()


def test_the_profile_is_loaded_reloaded_and_removed(box):
    system = System(box)
    install(box)
    assert system.state() == (True, ["--replace"]) and os.readlink(system.link) == PROFILE
    install(box)
    box.host(f"{DPKG} --purge stile")
    assert system.state() == (False, ["--replace", "--replace", "--remove"])
    assert not list(box.root.glob("system/usr/**/*stile*"))


@pytest.mark.parametrize("host", [{"tree": APPARMOR_3}, {"tree": None}, {"restricts": False}])
def test_the_profile_is_left_out_where_it_is_of_no_use(box, host):
    system = System(box, **host)
    install(box)
    assert system.state() == (False, [])


def test_a_profile_that_does_not_load_is_not_kept_for_the_next_boot(box):
    system = System(box, load_status=1)
    install(box)
    assert system.state() == (False, ["--replace"])


def test_an_administrators_own_profile_stays(box):
    system = System(box)
    put(system.link, "# mine\n")
    install(box)
    box.host(f"{DPKG} --purge stile")
    assert system.state() == (False, []) and system.link.read_text() == "# mine\n"
