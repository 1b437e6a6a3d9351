"""A host that can't enforce the policy runs nothing."""

import pytest

from harness import BUILD, READ_ONLY, WRITE, assert_refused, output

LACKS = {
    "namespaces": "namespace",
    "mounts": "mount",
    "mount_setattr": "mount",
    "landlock": "Landlock",
    "landlock-at-boot": "Landlock",
    "working-landlock": "Landlock",
    "seccomp": "seccomp",
    "listener": "listener",
}


def run_without(box, lack, *flags):
    return box.execute([BUILD / "tests/poorer_host", lack, *box.argv(["echo", "ran"], *flags)])


@pytest.mark.parametrize("lack", LACKS)
def test_poorer_host_is_refused_by_name(box, lack):
    assert_refused(run_without(box, lack, WRITE), LACKS[lack])
    assert output(run_without(box, lack, "--yolo")) == "ran\n"


@pytest.mark.parametrize("lack", ["namespaces", "mounts", "landlock", "seccomp"])
def test_read_only_fails_closed_too(box, lack):
    assert_refused(run_without(box, lack, READ_ONLY), LACKS[lack])


@pytest.mark.parametrize("abi", [0, 1])
def test_landlock_before_abi_2_is_refused(box, abi):
    assert_refused(box.sh("echo ran", env={"STILE_TEST_LANDLOCK_ABI": abi}), "Landlock")
    assert output(box.sh("echo ran", env={"STILE_TEST_LANDLOCK_ABI": 2})) == "ran\n"


def test_cap_cannot_claim_a_newer_landlock(box):
    assert box.can_write(box.work / "new", env={"STILE_TEST_LANDLOCK_ABI": 999})


def test_stile_inside_stile_is_refused(box):
    assert_refused(box.run(box.argv(["echo", "ran"])))
