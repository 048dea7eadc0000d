"""The sink that counts lines and matches."""

from lsp_server.protocol.hits import FileCount
from lsp_server.searcher.hits import build_labels
from lsp_server.searcher.job import MatchedLine, Sink, Task, group_by_file


class CountSink(Sink[list[FileCount]], frozen=True):
    # If not, `match_count` stops one window after the first match of a long line.
    counts_all_matches: bool

    @property
    def needs_all_matches(self) -> bool:
        return self.counts_all_matches

    def convert(self, lines: list[MatchedLine], task: Task) -> list[FileCount]:
        files = group_by_file(lines)
        return [
            FileCount(name, uri, len(group), _count_matches(group))
            for name, uri, group in zip(
                *build_labels([file.path for file in files], task), files.values(), strict=True
            )
        ]


def _count_matches(lines: list[MatchedLine]) -> int:
    """A match that spans lines counts in its first line only."""
    return sum([start >= 0 for line in lines for start, _ in line.spans])
