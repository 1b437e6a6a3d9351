"""Turns the results into Markdown."""

import os
import platform
import re
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.measure import Cell, Results
from bench.rows import MEMORY, MEMORY_LIMIT_MB, Row, Target
from bench.sandboxes import BARE, GATE, OURS, WATCHED, Sandbox

NOT_MEASURED = "not measured"


def _table(header: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    if not lines:
        return ""
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *lines))


def _absence(results: Results, cell: Cell) -> str:
    return "failed" if cell in results.failures else NOT_MEASURED


def _ratio(results: Results, cell: Cell, reference: Cell) -> float | None:
    if cell not in results.times or reference not in results.times:
        return None
    return statistics.median(results.times[cell]) / statistics.median(results.times[reference])


def _time_cell(results: Results, row: str, sandbox: str) -> str:
    samples = results.times.get((row, sandbox))
    if not samples:
        return _absence(results, (row, sandbox))
    median = statistics.median(samples)
    digits = 2 if median < 10 else 1 if median < 100 else 0
    text = f"{median:.{digits}f}"
    if len(samples) > 1:
        lower, _, upper = statistics.quantiles(samples, method="inclusive")
        text += f" ±{(upper - lower) / 2:.{digits}f}"
    ratio = _ratio(results, (row, sandbox), (row, BARE))
    factor = f"{ratio:.2f}×, " if ratio and sandbox != BARE else ""
    return f"{text} ({factor}n={len(samples)})"


def _verdict(value: float | None, limit: float, form: str) -> list[str]:
    if value is None:
        return ["", NOT_MEASURED]
    return [form.format(value), "met" if value <= limit else "**missed**"]


def _target_line(results: Results, row: Row, target: Target) -> list[str]:
    ratio = _ratio(results, (row.name, target.subject), (target.row or row.name, target.sandbox))
    return [row.title, target.subject, target.wording, *_verdict(ratio, target.limit, "{:.3f}")]


def _targets(results: Results, rows: Sequence[Row]) -> str:
    lines = [_target_line(results, row, target) for row in rows for target in row.targets]
    wording = f"at most {MEMORY_LIMIT_MB} MB a process"
    for name in (name for name in OURS if name in results.memory):
        largest = max(size for _, size in results.memory[name])
        verdict = _verdict(largest, MEMORY_LIMIT_MB, "{:.1f} MB")
        lines.append(["resident memory", name, wording, *verdict])
    return _table(["Work", "Sandbox", "Target", "Measured", "Result"], lines)


def _memory(results: Results, names: Sequence[str]) -> str:
    def describe(name: str) -> str:
        if name not in results.memory:
            return _absence(results, (MEMORY, name))
        return ", ".join(f"`{process}` {size:.1f}" for process, size in results.memory[name])

    lines = [[name, describe(name)] for name in names if name != BARE and results.memory]
    return _table(["Sandbox", "Resident MB of each of its processes, after `tar x`"], lines)


def _host(scratch: Path, sandboxes: dict[str, Sandbox]) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    file_system = subprocess.check_output(["df", "--output=fstype", scratch], text=True).split()[-1]
    versions = (
        f"{name} {sandboxes[name].version}"
        for name in sandboxes
        if name not in (BARE, GATE, WATCHED)
    )
    return (
        f"Linux {platform.release()}, {model[1] if model else platform.machine()}, "
        f"{len(os.sched_getaffinity(0))} cores, {file_system}, "
        f"as {'an ordinary user' if os.geteuid() else 'root'}.\n{', '.join(versions)}."
    )


def render(
    results: Results,
    rows: Sequence[Row],
    sandboxes: dict[str, Sandbox],
    left_out: dict[str, str],
    scratch: Path,
) -> str:
    names = [*sandboxes, *left_out]
    times = [[row.title, *(_time_cell(results, row.name, name) for name in names)] for row in rows]
    notes = [f"- {name} is {NOT_MEASURED}: {reason}" for name, reason in left_out.items()]
    notes += [f"- {name} failed in `{row}`: {why}" for (row, name), why in results.failures.items()]
    legend = "Milliseconds: median ± half the interquartile range (ratio to bare, number of runs)."
    parts = [
        _host(scratch, sandboxes),
        _targets(results, rows),
        legend if rows else "",
        _table(["Work", *names], times),
        _memory(results, names),
        "\n".join(notes),
    ]
    return "\n\n".join(part for part in parts if part)
