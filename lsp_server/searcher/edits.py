"""The sink that makes text edits.

The preview, the workspace edit, the diff and the write all use its template.
"""

import re
import zlib

from lsp_server.files.stamps import NO_STAMP, compute_stamp
from lsp_server.patterns.template import Template, get_matched_text
from lsp_server.protocol.edits import Edit, FileEdits
from lsp_server.protocol.text import PositionEncoding, count_columns
from lsp_server.searcher.hits import build_labels
from lsp_server.searcher.job import MatchedLine, Sink, Task, WholeFile, group_by_file

_LINE_ENDING = re.compile(rb"\r\n?|\n")


class EditSink(Sink[list[FileEdits]], frozen=True):
    template: Template
    # The edits will be written to disk, which needs each file's stamp and checksum.
    identifies_versions: bool

    @property
    def needs_whole_file(self) -> bool:
        # A line break in the replacement takes the file's own line ending.
        return self.identifies_versions or any(
            isinstance(part, str) and "\n" in part for part in self.template.parts
        )

    @property
    def needs_all_matches(self) -> bool:
        return True

    def convert(self, lines: list[MatchedLine], task: Task) -> list[FileEdits]:
        converted = []
        files = group_by_file(lines)
        _, uris = build_labels([file.path for file in files], task)
        for (file, group), uri in zip(files.items(), uris, strict=True):
            file_edits = FileEdits(task.root, file.path, uri)
            file_edits.add_edits(self._build_edits(group, file.whole, task.position_encoding))
            if whole := file.whole:
                file_edits.has_undecodable_bytes = whole.has_undecodable_bytes
                file_edits.has_nul = whole.has_undecodable_bytes and 0 in whole.text
                if self.identifies_versions:
                    file_edits.stamp = compute_stamp(file.path, whole.status) if whole.status else NO_STAMP
                    file_edits.checksum = zlib.crc32(
                        b"" if whole.text.endswith(b"\n") else b"\n", zlib.crc32(whole.text)
                    )
            converted.append(file_edits)
        return converted

    def _build_edits(
        self, lines: list[MatchedLine], whole: WholeFile | None, encoding: PositionEncoding
    ) -> list[Edit]:
        edits: list[Edit] = []
        endings: list[bytes] | None = None
        expand = self.template.expand
        for line in lines:
            row, position, column = line.number - 1, 0, 0
            for index, (start, end) in enumerate(line.spans):
                # A match that began in an earlier line has its edit. Alternatives may overlap.
                if start < position:
                    continue
                start_column = column + count_columns(line.text[position:start], encoding)
                head, separator, tail = get_matched_text(match := line.get_match(index)).rpartition("\n")
                end_row = row + head.count("\n") + 1 if separator else row
                position, column = end, (0 if separator else start_column) + count_columns(tail, encoding)
                new_text = expand(match)
                if "\n" in new_text and whole and whole.original_text is not whole.text:
                    endings = endings or _LINE_ENDING.findall(whole.original_text)
                    new_text = new_text.replace("\n", endings[min(row, len(endings) - 1)].decode())
                edits.append((row, start_column, end_row, column, new_text))
        return edits
