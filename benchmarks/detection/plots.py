"""The study's two figures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.detection.alarms import LEVELS, Alarms
from benchmarks.detection.leaks import CURVE, ROWS
from benchmarks.detection.power import Result

_FEWEST = 5  # leaks that make a point


def detection(results: Sequence[Result], path: Path) -> None:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for row in (row for row in ROWS if row.attribution):
        own = [result for result in results if result.row is row]
        sizes, attributed = np.array([(r.piece.size, r.attributed) for r in own]).reshape(-1, 2).T
        bins = [np.digitize(sizes, CURVE) == number for number in range(1, len(CURVE) + 1)]
        points = [(np.median(sizes[held]), 100 * attributed[held].mean()) for held in bins if held.sum() >= _FEWEST]
        (line,) = axes.plot(*np.reshape(points, (-1, 2)).T, marker="o", markersize=4, label=row.name)
        axes.plot(row.size, 100 * (row.target or 0), marker="x", color=line.get_color())
    axes.plot([], [], "x", color="grey", label="Target")
    axes.set(xscale="log", xlabel="Distinct anchors in the leak", ylabel="Attributed (%)", ylim=(-3, 103))
    axes.set_xticks(CURVE[1::2], [str(size) for size in CURVE[1::2]])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)


def p_values(alarms: Alarms, path: Path) -> None:
    figure = Figure(figsize=(6, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(LEVELS, LEVELS, color="grey", linestyle=":", label="The guarantee's bound")
    for method, tally in alarms.tallies.items():
        seen, pairs = tally.observed > 0, max(tally.pairs, 1)
        (line,) = axes.plot(LEVELS, tally.expected / pairs, label=f"{method.capitalize()} test: theory")
        axes.plot(LEVELS[seen], tally.observed[seen] / pairs, "o", color=line.get_color(), label="seen")
    axes.set(xscale="log", yscale="log", xlabel="Uncorrected p-value", ylabel="Share of tests at or below it")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
