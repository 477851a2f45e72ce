"""A file's sites with the edits of each option. It holds no syntax tree, so a whole work's files fit in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from model.arrays import Flags, Floats, Indices, pair_keys, split_keys
from model.features.choice import SiteWeights, choose, has_choice, name_hash
from model.features.formats import SYMBOLS
from model.features.release import NAME, SITE, SourceFile, name_sites
from model.features.spellings import spelling_anchor
from model.java.edits import Edit, edited
from model.java.program import JavaFile
from model.java.rename import program_digest, renaming
from model.marking.plan import Option, Plan
from model.marking.spellings.find import find_spellings
from model.marking.spellings.sites import SpellingSite
from model.reading.readings import SPELLING, Reading, Symbols

KEEP = 0xFF
"""In place of a symbol: leave the site as the source has it."""
# What any change costs, before a name's own cost. A spelling that the work already mixes draws the least notice.
_SPELLING_COST, _RENAME_COST = 0.05, 0.1


@dataclass(frozen=True)
class FileSites:
    """Each list and array has a row for each variable of the reading, and then one for each spelling site."""

    text: bytes  # what the edits count in
    codec: str | None  # set for UTF-16
    program: bytes  # from `program_digest`
    reading: Reading  # of the unmarked file
    sites: NDArray[np.void]  # of `SITE`
    edits: list[dict[int, Sequence[Edit]]]  # for each symbol that has an option
    costs: Floats  # [sites, symbols]: infinite where a symbol has no option
    habits: list[str]  # `SpellingSite.habit`; empty for a name
    leaders: Indices  # the row whose option each takes. Only siblings follow another, and they get no weights
    read_symbols: Symbols  # [variables, symbols]: what each option reads as, which differs only for a follower

    @property
    def spelling(self) -> Flags:
        return np.asarray(self.sites["code"] != NAME)

    @property
    def marked(self) -> Flags:
        """The sites at which copies can differ."""
        return has_choice(self.sites["weights"])

    @property
    def has_options(self) -> bool:
        """Whether any variable has a second name, be it given weight or not."""
        return bool((np.isfinite(self.costs[~self.spelling]).sum(1) > 1).any())

    def joint_edits(self) -> dict[tuple[int, int], list[Edit]]:
        """By leading row and symbol, the edits of all the rows that follow it."""
        joint: dict[tuple[int, int], list[Edit]] = {}
        for leader, options in zip(self.leaders.tolist(), self.edits, strict=True):
            for symbol, edits in options.items():
                joint.setdefault((leader, symbol), []).extend(edits)
        return joint

    def weighed(self, weights: SiteWeights) -> "FileSites":
        sites = self.sites.copy()
        sites["weights"] = weights
        return replace(self, sites=sites)

    def source_file(self, path: str) -> SourceFile:
        return SourceFile(path, self.reading, self.sites)

    def choose(self, key: bytes) -> Symbols:
        """The symbol that a key picks at each site."""
        weights = self.sites["weights"]
        return np.where(weights.any(1), choose(key, self.sites["anchor"], weights), np.uint8(KEEP))[self.leaders]

    def changes(self, symbols: Symbols) -> Flags:
        """The sites whose text differs from the source's when they have these symbols."""
        return np.array([bool(edits.get(s)) for edits, s in zip(self.edits, symbols.tolist(), strict=True)], np.bool_)

    def render(self, symbols: Symbols | None = None) -> bytes:
        """The file as it is saved, by default unmarked. A site that has no option for its symbol stays as it is."""
        chosen = () if symbols is None else zip(self.edits, symbols.tolist(), strict=True)
        text = edited(self.text, (edit for edits, symbol in chosen for edit in edits.get(symbol, ())))
        return text.decode().encode(self.codec) if self.codec else text

    def read_as(self, symbols: Symbols) -> Reading:
        """What a scan must read in `render(symbols)`."""
        changed, variables = np.flatnonzero(self.changes(symbols)), self.reading.variables.copy()
        renamed, respelled = changed[changed < len(variables)], self.sites[changed[changed >= len(variables)]]
        variables["symbol"][renamed] = self.read_symbols[renamed, symbols[renamed]]
        variables["name"][renamed] = self.sites["names"][renamed, symbols[renamed]]
        explicit = np.setxor1d(spelled_places(self.reading.spellings), spelled_places(respelled))
        spellings = np.zeros(len(explicit), SPELLING)
        spellings["function"], spellings["code"] = split_keys(explicit)
        return Reading(self.reading.functions, variables, spellings)


def spelled_places(rows: NDArray[np.void]) -> NDArray[np.int64]:
    """The distinct functions and codes of these rows, as sorted `pair_keys`."""
    return np.unique(pair_keys(rows["function"].astype(np.int64), rows["code"].astype(np.int64)))


def even_sites(plan: Plan) -> FileSites:
    """For `--key-only` and raw mode: each carrier's palette with equal weights, and no spellings."""
    options = [{symbol: Option(name, 0, symbol) for symbol, name in palette.items()} for palette in plan.palettes]
    sites = _file_sites(plan, options, range(len(options)), [])
    return sites.weighed(np.isfinite(sites.costs).astype(np.uint8))


def costed_sites(plan: Plan) -> FileSites:
    """For the default mark: names and spellings with their costs. They have no weights yet."""
    return _file_sites(plan, plan.options, plan.leaders, find_spellings(plan.file))


def _file_sites(
    plan: Plan, options: Sequence[Mapping[int, Option]], leaders: Sequence[int], spellings: Sequence[SpellingSite]
) -> FileSites:
    file, reading = plan.file, plan.reading
    names, name_costs, name_edits = _name_rows(file, reading, options)
    read_symbols = [[each[s].symbol if s in each else s for s in range(SYMBOLS)] for each in options]
    spelled, spelling_costs, spelling_edits = _spelling_rows(reading, spellings)
    return FileSites(
        file.source.text,
        file.source.codec,
        program_digest(file),
        reading,
        np.concatenate((names, spelled)),
        name_edits + spelling_edits,
        np.concatenate((name_costs, spelling_costs)),
        [""] * len(names) + [site.habit for site in spellings],
        np.array([*leaders, *range(len(names), len(names) + len(spelled))], np.int64),
        np.array(read_symbols, np.uint8).reshape(-1, SYMBOLS),
    )


_Rows = tuple[NDArray[np.void], Floats, list[dict[int, Sequence[Edit]]]]


def _name_rows(file: JavaFile, reading: Reading, options: Sequence[Mapping[int, Option]]) -> _Rows:
    sites = name_sites(reading)
    hashes, costs = sites["names"], np.full((len(sites), SYMBOLS), np.inf)
    edits: list[dict[int, Sequence[Edit]]] = []
    for row, (variable, offered) in enumerate(zip(file.variables, options, strict=True)):
        edits.append({symbol: renaming(variable, option.name) for symbol, option in offered.items()})
        for symbol, option in offered.items():
            if option.name == variable.name:
                sites["original"][row] = symbol
            hashes[row, symbol], costs[row, symbol] = (
                name_hash(option.name),
                option.cost + _RENAME_COST * (option.name != variable.name),
            )
    return sites, costs, edits


def _spelling_rows(reading: Reading, spellings: Sequence[SpellingSite]) -> _Rows:
    sites, costs = np.zeros(len(spellings), SITE), np.full((len(spellings), SYMBOLS), np.inf)
    prints = reading.functions[["digest", "signature"]].tolist()
    sites["function"] = [site.function for site in spellings]
    sites["code"] = [site.code for site in spellings]
    sites["original"] = [site.explicit for site in spellings]
    anchors = (spelling_anchor(prints[site.function][0], prints[site.function][1], site.code) for site in spellings)
    sites["anchor"] = np.frombuffer(b"".join(anchors), SITE["anchor"])
    costs[:, :2] = np.where(sites["original"][:, None] == [0, 1], 0, _SPELLING_COST)
    return sites, costs, [{int(site.explicit): (), int(not site.explicit): site.edits} for site in spellings]
