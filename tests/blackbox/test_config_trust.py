"""Whose project files apply, how that is recorded, and that no run can change it."""

import shutil

import pytest

from configuration import notices, project_file, sets, trusting, user_file, variables
from harness import READ_ONLY, WRITE, assert_refused, output, put

LAYER = sets(LAYER="yes")
PLANT = "mkdir -p {0}/.codex; echo 'add_dir = [\"'$SIBLING'\"]' > {0}/.codex/stile.toml"


def applies(box, *flags, **options):
    return "LAYER" in variables(box, *flags, **options)


def test_project_applies_only_once_trusted(box):
    project_file(box.work, LAYER + trusting(box.work))
    assert not applies(box) and "stile trust" in notices(box)
    assert not (box.home / ".codex").exists()
    assert "config.toml" in output(box.cli("trust", cwd=box.work / "src"))
    assert applies(box) and applies(box, cwd=box.work / "src")
    output(box.cli("trust", "--no", box.work, cwd=box.sibling))
    assert not applies(box) and notices(box) == ""


def test_broken_file_matters_only_if_trusted(box):
    project_file(box.work, "=")
    assert output(box.run(["echo", "ran"])) == "ran\n"
    output(box.cli("trust"))
    assert_refused(box.run(["echo", "ran"]), ".codex/config.toml:1:1")


def test_trust_covers_neither_a_repository_below_nor_another_spelling(box):
    project_file(box.work, LAYER)
    box.host("git init -q inner")
    (box.root / "link").symlink_to(box.work)
    user_file(box, trusting(box.root) + trusting(f"{box.work}/") + trusting(box.root / "link"))
    assert not applies(box, READ_ONLY)
    user_file(box, trusting(box.work))
    assert applies(box, cwd=box.root / "link")
    project_file(box.work / "inner", LAYER)
    assert not applies(box, cwd=box.work / "inner")


def test_untrusted_folder_loses_only_its_own_layer(box):
    project_file(box.work, sets(ROOT_LAYER="yes"))
    project_file(box.work / "src", LAYER)
    user_file(box, trusting(box.work) + trusting(box.work / "src", "untrusted"))
    seen = variables(box, cwd=box.work / "src")
    assert "ROOT_LAYER" in seen and "LAYER" not in seen


def test_markers_choose_the_root(box):
    put(box.sibling / "Marker")
    below = put(box.sibling / "below/file").parent
    project_file(box.sibling, LAYER)
    user_file(box, trusting(box.sibling))
    assert not applies(box, cwd=below)
    assert applies(box, "-c", 'project_root_markers=["Marker"]', cwd=below)


def test_linked_worktree_inherits_trust_and_a_copy_of_its_pointer_does_not(box):
    box.host("git worktree add -q ../linked")
    shutil.copy(box.root / "linked/.git", box.sibling / ".git")
    for folder in (box.root / "linked", box.sibling):
        project_file(folder, LAYER)
    user_file(box, trusting(box.work))
    assert applies(box, cwd=box.root / "linked")
    assert not applies(box, cwd=box.sibling)


@pytest.mark.parametrize("common", ["$WORK/.git", "../../../../work/.git"])
def test_forged_worktree_borrows_no_trust(box, common):
    box.host("git worktree add -q ../linked")
    forgery = f"""cd $SIBLING; mkdir -p store/worktrees
        cp -r $WORK/.git/worktrees/linked store/worktrees
        echo gitdir: $SIBLING/store/worktrees/linked > .git; cd store/worktrees/linked
        echo $SIBLING/.git > gitdir; echo {common} > commondir"""
    box.host(forgery)
    assert box.host("git -C $SIBLING rev-parse --git-common-dir") == f"{box.work}/.git\n"
    for folder in (box.root / "linked", box.sibling):
        project_file(folder, LAYER)
    user_file(box, trusting(box.work))
    assert applies(box, cwd=box.root / "linked")
    assert not applies(box, cwd=box.sibling)


def test_users_folder_is_not_a_project_layer(box):
    user_file(box, 'model_provider = "ollama"\n')
    assert notices(box, cwd=box.home) == ""


def test_trust_keeps_the_file_as_it_is(box):
    text = b"# mine\r\nmodel   = 'm' # why\r\n\r\n[tui]\r\nx = 1"
    real = put(box.root / "dotfiles/codex.toml")
    real.write_bytes(text)
    real.chmod(0o640)
    (box.home / ".codex").mkdir()
    link = box.home / ".codex/config.toml"
    link.symlink_to(real)
    output(box.cli("trust"))
    added = ("\n\n" + trusting(box.work)).replace("\n", "\r\n").encode()
    assert link.is_symlink() and real.read_bytes() == text + added
    assert real.stat().st_mode & 0o777 == 0o640 and list(real.parent.iterdir()) == [real]


def test_parallel_trust_loses_no_entry(box):
    folders = [put(box.sibling / f'odd "{number}\\é/file').parent for number in range(8)]
    for process in [box.spawn([box.stile, "trust", folder]) for folder in folders]:
        output(process.finish())
    for folder in folders:
        project_file(folder, LAYER)
        assert applies(box, cwd=folder)


def test_trust_says_when_a_higher_layer_would_undo_it(box):
    user_file(box, trusting(box.work, "untrusted"), "x.config.toml")
    result = box.cli("trust", "-p", "x")
    assert result.returncode == 1 and "x.config.toml:2" in result.stderr


def test_command_cannot_trust_its_project(box):
    project_file(box.work, LAYER)
    assert box.run([box.stile, "trust"], WRITE, "--add-dir", box.home).returncode == 1
    assert not applies(box)


@pytest.mark.parametrize("trusted", ["by hand", "by command", "afterwards"])
def test_planted_layer_stops_the_next_run_until_it_is_accepted(box, trusted):
    nested = box.work / "src"
    if trusted == "by hand":
        user_file(box, trusting(box.work))
    elif trusted == "by command":
        output(box.cli("trust"))
    output(box.sh(PLANT.format("src") + "; touch -d 2001-01-01 src/.codex{/stile.toml,}"))
    user_file(box, trusting(box.work))
    assert_refused(box.run(["echo", "ran"], cwd=nested), "src/.codex/stile.toml", "stile trust")
    assert not box.can_write(box.sibling / "file")
    assert "src/.codex/stile.toml" in output(box.cli("trust"))
    assert box.can_write(box.sibling / "file", cwd=nested)


@pytest.mark.parametrize(
    "change",
    [
        "echo > src/.codex/config.toml",
        "rm -r src/.codex",
        "mv src old; mv wide src",
        "mv src/.codex old; ln -s ../wide/.codex src/.codex",
        "mv src/.codex old; ln -s ~/.codex src/.codex",
    ],
)
def test_run_cannot_lift_the_limits_of_a_nested_layer(box, change):
    nested = box.work / "src"
    project_file(nested, 'sandbox_mode = "read-only"')
    project_file(box.work / "wide", 'sandbox_mode = "workspace-write"')
    user_file(box, trusting(box.work))
    assert not box.can_write(nested / "code", cwd=nested)
    output(box.sh(change))
    assert_refused(box.run(["echo", "ran"], cwd=nested), "src/.codex/config.toml")


PLANT_GIT = "mkdir src/.git; touch src/.git/HEAD"


@pytest.mark.parametrize("layer", [".", "src"])
@pytest.mark.parametrize("plant", [PLANT_GIT, "echo gitdir: x > src/.git"])
def test_planted_repository_does_not_take_a_folder_out_of_its_project(box, layer, plant):
    nested = box.work / "src"
    project_file(box.work / layer, LAYER)
    user_file(box, trusting(box.work))
    assert applies(box, READ_ONLY, cwd=nested)
    output(box.sh(plant))
    assert_refused(box.run(["echo", "ran"], cwd=nested), nested, f"stile trust {box.work}")
    assert f"{nested} as a project" in output(box.cli("trust"))
    assert not applies(box, READ_ONLY, cwd=nested)


def test_repository_planted_before_the_project_was_trusted_counts_as_planted(box):
    nested = box.work / "src"
    project_file(box.work, LAYER)
    output(box.sh(PLANT_GIT))
    user_file(box, trusting(box.work))
    for _ in range(2):
        assert_refused(box.run(["echo", "ran"], cwd=nested), nested)
        assert applies(box)
    output(box.cli("trust", nested))
    assert not applies(box, cwd=nested)


def test_removing_the_marker_does_not_take_a_folder_out_of_its_project(box):
    put(box.work / "Marker")
    project_file(box.work, LAYER)
    user_file(box, 'project_root_markers = ["Marker"]\n' + trusting(box.work))
    assert applies(box, cwd=box.work / "src")
    output(box.sh("rm Marker"))
    assert_refused(box.run(["echo", "ran"], cwd=box.work / "src"), f"stile trust {box.work}")


def test_repository_that_was_there_first_or_escapes_nothing_is_its_own_project(box):
    box.host("git init -q first")
    user_file(box, trusting(box.work))
    output(box.sh(PLANT_GIT))
    assert notices(box, cwd=box.work / "src") == ""
    project_file(box.work, LAYER)
    assert applies(box) and not applies(box, cwd=box.work / "first")


def test_project_applies_inside_its_git_folder(box):
    project_file(box.work, LAYER)
    user_file(box, trusting(box.work))
    assert applies(box, cwd=box.work / ".git/hooks")


def test_checkout_lends_its_trust_to_a_root_inside_it(box):
    project_file(box.work / "src", LAYER)
    options = {"cwd": box.work / "src"}
    assert not applies(box, READ_ONLY, "-c", "project_root_markers=[]", **options)
    user_file(box, trusting(box.work))
    assert applies(box, READ_ONLY, "-c", "project_root_markers=[]", **options)


def test_run_above_a_project_cannot_plant_its_root_layer(box):
    box.state.mkdir(parents=True)
    user_file(box, trusting(box.work))
    output(box.sh(PLANT.format("work"), WRITE, cwd=box.root))
    assert_refused(box.run(["echo", "ran"]), "work/.codex/stile.toml")


def test_run_elsewhere_cannot_plant_a_layer_in_a_project_under_tmp(box):
    output(box.cli("trust", box.tmp))
    output(box.sh(PLANT.format("$TMP_FOLDER")))
    assert_refused(box.run(["echo", "ran"], WRITE, cwd=box.tmp), ".codex/stile.toml")


def test_layers_that_no_run_could_write_change_freely(box):
    user_file(box, trusting(box.work))
    output(box.run(["true"], READ_ONLY))
    project_file(box.work / "src", LAYER)
    for _ in range(2):
        assert applies(box, WRITE, cwd=box.work / "src")
    output(box.run(["true"], WRITE))
    project_file(box.work, LAYER)
    assert applies(box)


def test_nested_layer_needs_a_stamp_and_other_runs_do_not(box):
    no_state = {"XDG_STATE_HOME": box.work / "file/state"}
    user_file(box, trusting(box.work))
    project_file(box.work / "src", LAYER)
    assert output(box.run(["echo", "ran"], env=no_state)) == "ran\n"
    assert_refused(box.run(["echo"], env=no_state, cwd=box.work / "src"), "XDG_STATE_HOME")
