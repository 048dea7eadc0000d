"""How far each kind of lookup goes. The bounds are counts, so equal inputs give equal results."""

from typing import NamedTuple

from lsp_server.query.request import UNLIMITED
from lsp_server.symbols.matching import Fit


class LookupLimits(NamedTuple):
    loosest: Fit
    # The lookup ends once it has this many names that fit well.
    target_count: int
    # Stored pages to read for the exact name, and in each looser step.
    max_exact_pages: int
    max_loose_pages: int
    # What one stage may parse on demand.
    max_parse_bytes: int
    max_parse_files: int


RANKING_LIMITS = LookupLimits(Fit.SAME_WORDS, 100, 150, 0, 2**20, 40)
PICKER_LIMITS = LookupLimits(Fit.WORDS_SKIPPED, 128, 600, 96, 3 * 2**20, 300)
ALL_EXACT = LookupLimits(Fit.EXACT, *[UNLIMITED] * 5)
ALL_SUBSTRINGS = ALL_EXACT._replace(loosest=Fit.SUBSTRING)
