"""docs/promises.md names only tests that exist."""

import re

import pytest

from harness import HERE
from levels import chooses_its_level

PAGE = HERE.parents[1] / "docs/promises.md"

pytestmark = [chooses_its_level, pytest.mark.skipif(not PAGE.exists(), reason="needs the checkout")]


def exists(reference):
    file, name = reference.split("::")
    if file.startswith("unit/"):
        path, definition = HERE.parent / f"unit/test_{file[5:]}.c", f"\nDEFINE_TEST({name})"
    else:
        path, definition = HERE / f"test_{file}.py", f"\ndef test_{name}("
    return path.is_file() and definition in path.read_text()


def test_every_test_that_the_page_names_exists():
    references = re.findall(r"`([^`\s]*::[^`\s]*)`", PAGE.read_text())
    assert references
    assert [reference for reference in references if not exists(reference)] == []
