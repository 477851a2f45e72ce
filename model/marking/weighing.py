"""Gives a whole work's sites their weights: from its habits of spelling, earlier releases, layout and budget."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from model.arrays import Flags, Floats, stack
from model.features.choice import SiteWeights
from model.features.release import NAME, SITE
from model.marking import budget
from model.marking.gates import refused_options
from model.marking.inheritance import WeighedRelease, inherit
from model.marking.line_length import kept_line_length
from model.marking.sites import FileSites
from model.marking.spellings.linters import LINTED
from model.reading.readings import JoinedReadings

# A work mixes a spelling when its rarer form is no mere slip. Chosen by hand.
_FEWEST_USES = 3
_LEAST_SHARE = 0.005


def weigh(
    files: Mapping[str, FileSites],
    light: bool = False,
    earlier: Sequence[WeighedRelease] = (),
    line_length: int | None = None,
) -> dict[str, FileSites]:
    """The files, by their path, with weights. `earlier` has the newest release first.

    No line can grow past `line_length`, which is by default the limit that the work keeps.
    """
    if not files:
        return {}
    paths, joined = list(files), JoinedReadings.of([file.reading for file in files.values()])
    sizes = [len(file.sites) for file in files.values()]
    site_files = np.repeat(np.arange(len(files)), sizes)
    sites = stack([file.sites for file in files.values()], SITE)
    sites["function"] += np.searchsorted(joined.function_files, site_files).astype(np.uint32)
    costs = np.concatenate([file.costs for file in files.values()])
    habits = _habits([habit for file in files.values() for habit in file.habits], sites["original"].tolist())
    settled, inherited = inherit(joined.functions, [paths[n] for n in joined.function_files.tolist()], sites, earlier)
    # A form that the work has given up since is not brought back.
    inherited *= np.isfinite(costs) & (habits > 0)[:, None]
    line_length = line_length or kept_line_length(file.text for file in files.values())
    refused = refused_options(list(files.values()), _prices(costs, habits, settled, inherited), line_length)
    costs[refused], inherited[refused] = np.inf, 0
    originals = sites["original"].astype(np.int64)
    work = budget.Costs(
        site_files, sites["anchor"], sites["code"] != NAME, originals, costs, habits, settled, inherited
    )
    weights = np.split(budget.weigh(work, paths, light), np.cumsum(sizes)[:-1])
    return {path: files[path].weighed(own) for path, own in zip(paths, weights, strict=True)}


def _prices(costs: Floats, habits: Floats, settled: Flags, inherited: SiteWeights) -> Floats:
    """The order in which options get room on a line: the inherited first, then the likeliest to be given weight."""
    with np.errstate(divide="ignore"):
        fresh = costs - np.log(habits)[:, None]
    return np.where(settled[:, None], np.where(inherited, -1.0 - inherited, np.inf), fresh)


def _habits(habits: Sequence[str], originals: Sequence[int]) -> Floats:
    """For each site, how readily it takes its other form: 1 for a name, and 0 for a spelling that is not mixed.

    The commoner form changes as much less often as it is commoner, so a copy is about as mixed as its source.
    """
    uses = Counter(zip(habits, originals, strict=True))

    def readiness(habit: str, form: int) -> float:
        own, other = uses[habit, form], uses[habit, 1 - form]
        mixed = min(own, other) >= max(_FEWEST_USES, _LEAST_SHARE * (own + other))
        return min(other / own, 1) if mixed and habit != LINTED else 0

    table = {(habit, form): readiness(habit, form) if habit else 1 for habit, form in uses}
    return np.array([table[site] for site in zip(habits, originals, strict=True)], np.float64)
