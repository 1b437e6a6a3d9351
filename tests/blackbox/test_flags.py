"""The command line: flags, help, and what stile says to bad input."""

import os
import re

import pytest

from harness import BARE, READ_ONLY, WRITE, assert_refused, output, put


@pytest.mark.parametrize("before", [True, False], ids=["before", "after"])
@pytest.mark.parametrize(
    "flags",
    [
        ["-s", "workspace-write"],
        ["-sworkspace-write"],
        ["--sandbox", "workspace-write"],
        ["--sandbox=workspace-write"],
        ["-c", 'sandbox_mode="workspace-write"'],
        ["--config", "sandbox_mode=workspace-write"],
        ["-c", "sandbox_mode=read-only", "-c", "sandbox_mode=workspace-write"],
        ["-s", "workspace-write", "-c", "sandbox_mode=read-only"],
    ],
    ids=" ".join,
)
def test_mode_flag_works_on_either_side_of_the_subcommand(box, flags, before):
    words = [*flags, "sandbox"] if before else ["sandbox", *flags]
    output(box.cli(*words, "--", "touch", "new", cwd=box.sibling))
    assert (box.sibling / "new").exists()


def test_add_dir_repeats_and_takes_relative_paths(box):
    other = put(box.root / "with space/file")
    flags = ["--add-dir", "../sibling", "sandbox", "--add-dir", f"{other.parent}/"]
    output(box.cli(*flags, "--", "rm", other, box.sibling / "file"))
    assert not other.exists() and not (box.sibling / "file").exists()


def test_missing_writable_root_is_skipped_with_a_notice(box):
    result = box.sh("echo ran", "-c", 'sandbox_workspace_write.writable_roots=["../absent"]')
    assert output(result) == "ran\n" and "skipped" in result.stderr


def test_writable_roots_expand_a_tilde(box):
    target = put(box.home / "data/file")
    assert not box.can_write(target)
    assert box.can_write(target, "-c", 'sandbox_workspace_write.writable_roots=["~/data"]')


@pytest.mark.parametrize("flag", ["-C", "--cd"])
def test_cd_moves_the_workspace(box, flag):
    flags = (WRITE, flag, "../sibling")
    assert box.value("os.getcwd(), os.environ['PWD']", *flags) == [str(box.sibling)] * 2
    assert box.can_write(box.sibling / "new", *flags)
    assert not box.can_write(box.work / "new", *flags)


def test_cd_decides_the_default_mode(box):
    assert box.can_write(box.work / "new", "-C", box.work, cwd=box.sibling)
    assert not box.can_write(box.sibling / "new", "-C", box.sibling)


def test_arguments_reach_the_command_untouched(box):
    words = ["", "a b", "--", "--yolo", "-s", "--help", "*", "$HOME", "new\nline", "é"]
    assert output(box.run(["printf", "%s\\0", *words])).split("\0")[:-1] == words


def test_flags_after_the_command_are_the_commands(box):
    result = box.cli("sandbox", "sh", "-c", 'echo "$0"; touch $SIBLING/new', "--yolo")
    assert result.stdout == "--yolo\n" and not (box.sibling / "new").exists()


@pytest.mark.parametrize("words", [["--help"], ["-h"], ["sandbox", "--help"]], ids=" ".join)
def test_help_is_short_and_has_examples(box, words):
    text = output(box.cli(*words))
    assert len(text.splitlines()) <= 50
    assert re.search(r"^\s+stile sandbox .*-- [a-z]", text, re.MULTILINE)


def listed_options(box, *words):
    return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", output(box.cli(*words)), re.MULTILINE)


def test_help_lists_a_subcommands_own_options(box):
    listed = listed_options(box, "sandbox", "--help")
    for flag in "sandbox add-dir allow-write allow-device publish cd timeout explain yolo".split():
        assert f"--{flag}" in listed
    assert "--json" not in listed and "--hosted-by" not in listed
    assert "--ephemeral" in listed_options(box, "help", "agent")
    assert listed_options(box, "log", "-h") == ["--cd", "--json", "--all"]
    assert "stile cache clear" in output(box.cli("cache", "--help"))
    assert "stile config keys" in output(box.cli("config", "--help"))


def test_version(box):
    assert re.fullmatch(r"stile \d+\.\d+\.\d+\n", output(box.cli("--version")))


@pytest.mark.parametrize(
    "words, hint",
    [
        (["sandbox", "--add-dri", "src"], "--add-dir"),
        (["--sandbx=read-only", "sandbox"], "--sandbox"),
        (["sandbox", "--timout", "1"], "--timeout"),
        (["sandbx"], "sandbox"),
        (["sandbox", "-Z"], "-Z"),
        (["sandbox", "--yolo=no"], "--yolo"),
        (["sandbox", "--timeout", "soon"], "soon"),
        (["sandbox", "--timeout", "-1"], "-1"),
        (["sandbox", "-c", "sandbox_mode"], "sandbox_mode"),
    ],
)
def test_usage_error_exits_2_with_a_hint(box, words, hint):
    result = box.cli(*words, "--", "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert hint in result.stderr


@pytest.mark.parametrize("words", [["sandbox"], ["sandbox", "--"], ["sandbox", "--add-dir"]])
def test_incomplete_command_line_exits_2(box, words):
    result = box.cli(*words)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("stile: ")


@pytest.mark.parametrize("flags", [["-s", "readonly"], ["-c", "sandbox_mode=readonly"]])
def test_unknown_mode_is_refused_with_the_choices(box, flags):
    assert_refused(box.sh("echo ran", *flags), "readonly", "read-only", "workspace-write")


@pytest.mark.parametrize(
    "setting",
    [
        "sandbox_mode=7",
        "sandbox_workspace_write.network_access=maybe",
        "sandbox_workspace_write.writable_roots=[1]",
    ],
)
def test_setting_of_the_wrong_type_is_refused(box, setting):
    assert_refused(box.sh("echo ran", "-c", setting), setting.partition("=")[0])


@pytest.mark.parametrize("flag", ["--add-dir", "-C"])
@pytest.mark.parametrize("name", ["absent", "file", "loop"])
def test_root_that_is_no_folder_is_refused(box, flag, name):
    (box.sibling / "loop").symlink_to("loop")
    assert_refused(box.sh("echo ran", WRITE, flag, box.sibling / name), box.sibling / name)
    assert not (box.sibling / "absent").exists()


def test_overlong_root_is_refused(box):
    assert_refused(box.sh("echo ran", "--add-dir", "/a" * 3000))


def test_deleted_working_folder_is_refused(box):
    script = f"mkdir gone; cd gone; rmdir ../gone; exec {box.command_line('echo ran')}"
    assert_refused(box.sh(script, BARE))


def test_messages_escape_control_characters(box):
    result = box.sh("echo ran", "--add-dir", "absent\x1b]0;title\x07")
    assert_refused(result, "absent")
    assert not {"\x1b", "\x07"} & set(result.stderr)


def test_stale_pwd_does_not_choose_the_workspace(box):
    env = {"PWD": box.sibling}
    assert box.can_write(box.work / "new", WRITE, env=env)
    assert not box.can_write(box.sibling / "new", WRITE, env=env)


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE, "--yolo"])
@pytest.mark.parametrize(
    "program, status",
    [("no-such-program", 127), ("./absent", 127), ("./file", 126), ("./src", 126)],
)
def test_command_that_cannot_start_exits_as_in_env(box, mode, program, status):
    result = box.run([program], mode)
    assert result.returncode == box.run(["env", program], BARE).returncode == status
    assert program in result.stderr


def test_script_without_an_interpreter_line_runs_as_in_env(box):
    os.chmod(put(box.work / "script", "echo ran\n"), 0o755)
    assert output(box.run(["./script"])) == "ran\n"
