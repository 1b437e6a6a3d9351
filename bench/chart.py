"""Draws the median start-up times as an SVG bar chart."""

import statistics
from html import escape

from bench import BenchError
from bench.measure import Results
from bench.sandboxes import BARE, OURS

ROW = "start"
WIDTH, LINE, LABELS, LONGEST_BAR = 640, 26, 130, 420
# A bar beyond this many times the fastest sandbox's is cut, so that the others can be told apart.
CUT_AT = 20


def draw(results: Results) -> str:
    medians = {
        name: statistics.median(times)
        for (row, name), times in results.times.items()
        if row == ROW and name != BARE
    }
    if not medians:
        raise BenchError(f"--chart needs the row {ROW}")
    scale = min(max(medians.values()), CUT_AT * min(medians.values()))
    shapes = ['<text x="10" y="20" font-weight="bold">Start-up of /bin/true; less is better</text>']
    for index, name in enumerate(sorted(medians, key=medians.__getitem__)):
        top, time = 34 + index * LINE, medians[name]
        length = min(time / scale, 1) * LONGEST_BAR
        colour = "#1f6feb" if name in OURS else "#8c959f"
        value = f"{time:.1f} ms" if time <= scale else f"… {time:.0f} ms"
        shapes += [
            f'<text x="{LABELS - 8}" y="{top + 14}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{length:.0f}" height="18" fill="{colour}"/>',
            f'<text x="{LABELS + length + 6:.0f}" y="{top + 14}">{value}</text>',
        ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}"'
            f' height="{40 + len(medians) * LINE}" font-family="sans-serif" font-size="14">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
