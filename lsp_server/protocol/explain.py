"""How a search would run."""

from typing import NamedTuple


class Explanation(NamedTuple):
    plan: str
    candidate_files: int
    files: int
    candidate_blocks: int
    blocks: int
