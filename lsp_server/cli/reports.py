"""Runs one search, and prints it in one of the output modes."""

import os
from itertools import filterfalse

from msgspec.structs import replace

from lsp_server.cli.context import CommandContext
from lsp_server.cli.printing import HitPrinter, Layout, style_path
from lsp_server.cli.terminal import decode_surrogates
from lsp_server.protocol.hits import FileCount, Hit, HitBatch, SearchSummary, encode_result
from lsp_server.protocol.limits import MAX_HITS
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.uris import build_untitled_uri, extract_untitled_label
from lsp_server.service.binary import is_binary_file
lazy from lsp_server.service.context import ClientContext
lazy from lsp_server.service.service import SearchService


class SearchRun:
    """Each method for an output mode returns whether there is a result."""

    def __init__(
        self, context: CommandContext, service: SearchService, client: ClientContext, params: SearchParams
    ) -> None:
        self._context, self._service, self._client, self._params = context, service, client, params
        self._has_timed_out = False

    def print_plan(self) -> None:
        for each in self._service.explain_search(self._client, self._params):
            files, blocks = (
                f"{each.candidate_files} of {each.files}",
                f"{each.candidate_blocks} of {each.blocks}",
            )
            self._context.print_notes([f"plan: {each.plan}", f"candidates: {files} files, {blocks} blocks"])

    def print_hits(self, layout: Layout) -> bool:
        context = self._context
        printer = HitPrinter(context, layout)
        # Suggestions go above the hits, and arrive after them.
        held_batches: list[HitBatch] = []
        print_batch = held_batches.append if self._params.max_suggestions else printer.print_batch
        hit_count = 0

        def emit_batch(batch: HitBatch) -> None:
            nonlocal hit_count
            hit_count += batch.size
            print_batch(batch)

        summary = self._service.search_text(self._client, self._params, context.token, emit_batch)
        if summary.suggestions:
            HitPrinter(context, layout._replace(heading=False, with_context=False)).print_hits(
                summary.suggestions
            )
            context.terminal.write_lines([""] if held_batches and layout.heading else [])
        for batch in held_batches:
            printer.print_batch(batch)
        printer.finish_output()
        if summary.truncated and hit_count >= MAX_HITS:
            context.print_notes([f"stopped after {MAX_HITS:,} lines"])
        self._report_summary(summary)
        return hit_count > 0

    def print_json(self) -> bool:
        context, with_matches = self._context, self._params.keywords is not None
        batches: list[HitBatch] = []
        summary = self._service.search_text(self._client, self._params, context.token, batches.append)
        if context.base != context.root:
            batches = [
                HitBatch.encode(self._rebase_hits(batch.decode_hits()), with_matches) for batch in batches
            ]
            self._rebase_hits(summary.suggestions or [])
        for piece in [*encode_result(summary, batches, with_matches), b"\n"]:
            context.terminal.write_bytes(piece)
        # The result itself says the rest.
        self._report_summary(SearchSummary(timed_out=summary.timed_out, notes=summary.notes))
        return any(batch.size for batch in batches)

    def find_first_match(self) -> bool:
        return bool(self._count_matches(max_per_file=1, max_hits=1, order="path"))

    def print_matching_files(self) -> bool:
        counts = self._count_matches(max_per_file=1)
        return self._print_paths([self._context.rebase_file(each.file, each.uri) for each in counts])

    def print_files_without_match(self) -> bool:
        counts = self._count_matches(max_per_file=1, max_hits=0)
        # The files that were not reached may match.
        if self._has_timed_out:
            return False
        matching = {self._context.rebase_file(each.file, each.uri) for each in counts}
        paths = [path for path in self._list_searched_files() if path not in matching]
        # A binary file was not searched, so it may well hold a match.
        return self._print_paths(paths if self._params.binary else list(filterfalse(self._is_binary, paths)))

    def print_searched_files(self) -> bool:
        return self._print_paths(self._list_searched_files())

    def print_counts(self, *, count_matches: bool) -> bool:
        context, counts = self._context, self._count_matches()
        separator, color = "\0" if context.options["null"] else ":", context.should_use_color()

        def format_count(count: FileCount) -> str:
            number = count.match_count if count_matches and not self._params.invert else count.line_count
            if not context.options["with_filename"]:
                return str(number)
            path = context.format_path(context.rebase_file(count.file, count.uri))
            return f"{style_path(path, color)}{separator}{number}"

        context.terminal.write_lines(map(format_count, counts))
        return bool(counts)

    def print_statistics(self, elapsed_seconds: float) -> None:
        """The totals come from a counting search of their own, so they are the same in every output mode."""
        counts, summary = self._service.count_matches(self._client, self._params, self._context.token)
        if summary.timed_out:
            self._context.report_failure("the count for --stats timed out; allow it longer with --timeout")
            return
        self._context.terminal.write_lines(
            [
                "",
                f"{sum(count.match_count for count in counts)} matches",
                f"{sum(count.line_count for count in counts)} matched lines",
                f"{len(counts)} files contained matches",
                f"{len(self._list_searched_files())} files searched",
                f"{elapsed_seconds:.6f} seconds total",
            ]
        )

    def _count_matches(self, **changes: object) -> list[FileCount]:
        params = replace(self._params, **changes)
        counts, summary = self._service.count_matches(self._client, params, self._context.token)
        self._report_summary(summary)
        return counts

    def _list_searched_files(self) -> list[str]:
        context = self._context
        stream_labels = set(map(extract_untitled_label, self._client.documents))
        return [
            path if path in stream_labels else context.rebase_path(path)
            for path in self._service.list_files(self._client, self._params, context.token)
        ]

    def _is_binary(self, path: str) -> bool:
        self._context.token.check()
        if document := self._client.documents.get(build_untitled_uri(path)):
            return document.is_binary
        return is_binary_file(os.path.join(self._context.base, path), self._client.settings.encoding)

    def _print_paths(self, paths: list[str]) -> bool:
        context = self._context
        if not context.options["quiet"]:
            color = context.should_use_color()
            context.write_paths(style_path(context.format_path(path), color) for path in paths)
        return bool(paths)

    def _rebase_hits(self, hits: list[Hit]) -> list[Hit]:
        for hit in hits:
            hit.file = decode_surrogates(self._context.rebase_file(hit.file, hit.uri))
        return hits

    def _report_summary(self, summary: SearchSummary) -> None:
        context = self._context
        # Then the caller has left, and the search did not time out.
        context.token.check()
        if summary.timed_out:
            self._has_timed_out = True
            context.report_failure(
                "the search timed out, so lines may be missing; allow it longer with --timeout"
            )
        if summary.regex_error:
            context.print_notes([f"{summary.regex_error}; searched for the pattern as plain text"])
        context.print_notes(summary.notes or ())
        if summary.skipped_count:
            context.print_notes([f"files skipped: {summary.skipped_count}; `codesearch status` names them"])
