"""Takes the samples, interleaved so that a busy moment favours no sandbox."""

import os
import random
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from bench import BenchError
from bench.fixtures import Fixtures
from bench.process import resident_memory, run
from bench.rows import MEMORY, Row, extract
from bench.sandboxes import BARE, STILE, Sandbox

# A row's name and a sandbox's.
Cell = tuple[str, str]


@dataclass
class Results:
    times: dict[Cell, list[float]] = field(default_factory=dict)
    memory: dict[str, list[tuple[str, float]]] = field(default_factory=dict)
    failures: dict[Cell, str] = field(default_factory=dict)

    @contextmanager
    def noting_failure(self, cell: Cell) -> Iterator[None]:
        try:
            yield
        except BenchError as error:
            self.failures[cell] = str(error)
            self.times.pop(cell, None)


def _default_repeats(row: Row, sandbox: str) -> int:
    """Time goes to the figures that a target depends on."""
    judged = {BARE, STILE}.union(*((target.subject, target.sandbox) for target in row.targets))
    return row.repeats if sandbox in judged else max(2, row.repeats // 10)


def _batches(rows: Sequence[Row]) -> list[list[Row]]:
    """A row whose target names an earlier row is interleaved with it."""
    batches: dict[str, list[Row]] = {}
    for row in rows:
        leader = next((target.row for target in row.targets if target.row), row.name)
        batches.setdefault(leader, []).append(row)
    return list(batches.values())


def _schedule(
    batch: Sequence[Row], sandboxes: Sequence[str], repeats: int | None
) -> list[tuple[Row, str]]:
    """Each cell's n runs fall at random, one in each n-th part of the batch."""
    turns = []
    for row in batch:
        for sandbox in sandboxes:
            count = repeats or _default_repeats(row, sandbox)
            turns += [((part + random.random()) / count, row, sandbox) for part in range(count)]
    return [(row, sandbox) for _, row, sandbox in sorted(turns, key=lambda turn: turn[0])]


def measure_times(
    rows: Sequence[Row],
    sandboxes: dict[str, Sandbox],
    fixtures: Fixtures,
    repeats: int | None,
    results: Results,
) -> None:
    for batch in _batches(rows):
        print("measuring", ", ".join(row.name for row in batch), file=sys.stderr)
        for row in batch:
            workspace, command = row.setup(fixtures)
            run(command, workspace)
        # With caches warm, no run should pay for writing the fixtures back to disk either.
        os.sync()
        for row, name in _schedule(batch, list(sandboxes), repeats):
            if (row.name, name) in results.failures:
                continue
            workspace, command = row.setup(fixtures)
            with results.noting_failure((row.name, name)):
                elapsed = run([*sandboxes[name].prefix(workspace), *command], workspace)
                results.times.setdefault((row.name, name), []).append(elapsed)


def measure_memory(sandboxes: dict[str, Sandbox], fixtures: Fixtures, results: Results) -> None:
    print("measuring", MEMORY, file=sys.stderr)
    for name, sandbox in sandboxes.items():
        if name != BARE:
            workspace, command = extract(fixtures)
            with results.noting_failure((MEMORY, name)):
                prefix = sandbox.prefix(workspace)
                results.memory[name] = resident_memory(prefix, shlex.join(command), workspace)
