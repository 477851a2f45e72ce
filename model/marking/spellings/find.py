"""From an analysed file to its spelling sites."""

from functools import cache, partial

from model.java.carriers import fixed_bytes
from model.java.program import JavaFile
from model.marking.spellings.classes import own_members
from model.marking.spellings.final import final_sites
from model.marking.spellings.increments import increment_sites
from model.marking.spellings.lambdas import lambda_sites
from model.marking.spellings.parentheses import parentheses_sites
from model.marking.spellings.places import member_places
from model.marking.spellings.sites import SpellingSite
from model.marking.spellings.this import this_sites
from model.reading.analysis import deep_walk

_FINDERS = (this_sites, final_sites, parentheses_sites, increment_sites, lambda_sites)


def find_spellings(file: JavaFile) -> list[SpellingSite]:
    """The sites of a file, sorted by function and code. Any of them may be switched together, and with renames."""
    own = cache(partial(own_members, file.source))
    sites: list[SpellingSite] = []
    first = 0
    with deep_walk():
        for member in file.members:
            if member.functions:
                for places in member_places(file.source, member.node, first, own):
                    sites += (site for finder in _FINDERS for site in finder(places))
            first += len(member.functions)
    fixed = fixed_bytes(file.source)
    return sorted(
        (site for site in sites if min(site.edits).start >= fixed), key=lambda site: (site.function, site.code)
    )
