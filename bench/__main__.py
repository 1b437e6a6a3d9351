"""Measures stile beside other sandboxes and the bare command, and prints Markdown tables."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import BenchError
from bench.chart import draw
from bench.fixtures import Fixtures
from bench.isolation import TMP, isolated
from bench.measure import Results, measure_memory, measure_times
from bench.report import render
from bench.rows import MEMORY, ROWS
from bench.sandboxes import OURS, find_sandboxes, install_peers

BUILD = Path(__file__).resolve().parent.parent / "build"


def _path(text: str) -> Path:
    return Path(text).resolve()


def _parse_options() -> argparse.Namespace:
    names = [*(row.name for row in ROWS), MEMORY]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", choices=names, default=names, metavar="ROW", help=", ".join(names))
    add("--repeats", type=int, metavar="N", help="runs for each figure (default: by row)")
    add("--stile", type=_path, default=BUILD / "stile", metavar="FILE", help="default: build/stile")
    add(
        "--peers",
        type=_path,
        default=BUILD / "peers",
        metavar="DIR",
        help="the npm prefix that holds Codex, srt and landstrip (default: build/peers)",
    )
    add("--chart", type=_path, metavar="FILE", help="also draw the start-up times, as SVG")
    add("--install", action="store_true", help="fetch the peers into that prefix first")
    add(
        "--scratch",
        type=_path,
        default="/var/tmp",
        metavar="DIR",
        help="where the work is done (default: /var/tmp)",
    )
    options = parser.parse_args()
    if options.repeats is not None and options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not options.stile.is_file():
        parser.error(f"{options.stile} is missing; build it with scripts/run, or use --stile")
    if not options.scratch.is_dir() or options.scratch.is_relative_to(TMP):
        parser.error("--scratch must be a folder outside /tmp, which every sandbox leaves writable")
    return options


def _benchmark(options: argparse.Namespace, scratch: Path) -> int:
    fixtures = Fixtures(scratch)
    sandboxes, left_out = find_sandboxes(options.stile, options.peers, fixtures.small)
    rows = [row for row in ROWS if row.name in options.rows]
    results = Results()
    measure_times(rows, sandboxes, fixtures, options.repeats, results)
    if MEMORY in options.rows:
        measure_memory(sandboxes, fixtures, results)
    print(render(results, rows, sandboxes, left_out, scratch))
    if options.chart:
        options.chart.write_text(draw(results))
    return int(any(name in OURS for _, name in results.failures))


def main() -> int:
    options = _parse_options()
    try:
        if options.install:
            install_peers(options.peers)
        with tempfile.TemporaryDirectory(prefix="stile-bench-", dir=options.scratch) as scratch:
            with isolated(Path(scratch), [options.peers, options.stile]):
                return _benchmark(options, Path(scratch))
    except (BenchError, OSError, subprocess.SubprocessError) as error:
        print(f"scripts/bench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


sys.exit(main())
