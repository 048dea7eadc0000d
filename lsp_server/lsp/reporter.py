"""Sends progress and warnings to the client."""

import itertools
import threading
from dataclasses import dataclass

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lsp_server.protocol.text import replace_surrogates


@dataclass
class _Progress:
    token: str
    percent: int = 0
    # The client has accepted the token.
    begun: bool = False
    ended: bool = False


class LspReporter:
    """Defers its messages until the client is initialized. The lock guards all its state."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._lock = threading.RLock()
        self._ready = self._shows_progress = False
        self._warnings: list[str] = []
        self._progress_by_title: dict[str, _Progress] = {}
        self._deferred: list[tuple[str, _Progress]] = []
        self._tokens = (f"codesearch/{number}" for number in itertools.count())

    def start(self) -> None:
        window = self._server.client_capabilities.window
        with self._lock:
            self._ready, self._shows_progress = True, bool(window and window.work_done_progress)
            for message in self._warnings:
                self.warn(message)
            for title, progress in self._deferred:
                self._create(title, progress)

    def warn(self, message: str) -> None:
        with self._lock:
            if self._ready:
                params = types.ShowMessageParams(types.MessageType.Warning, replace_surrogates(message))
                self._server.window_show_message(params)
            else:
                self._warnings.append(message)

    def report_progress(self, title: str, share: float | None) -> None:
        with self._lock:
            if not (progress := self._progress_by_title.get(title)):
                progress = self._progress_by_title[title] = _Progress(next(self._tokens))
                self._create(title, progress)
            if share is None:
                del self._progress_by_title[title]
                progress.ended = True
                if progress.begun:
                    self._send(progress, types.WorkDoneProgressEnd())
            elif int(share * 100) > progress.percent:
                progress.percent = int(share * 100)
                if progress.begun:
                    self._send(progress, types.WorkDoneProgressReport(percentage=progress.percent))

    def _create(self, title: str, progress: _Progress) -> None:
        def begin(_answer: object) -> None:
            with self._lock:
                progress.begun = True
                self._send(progress, types.WorkDoneProgressBegin(title=title, percentage=progress.percent))
                if progress.ended:
                    self._send(progress, types.WorkDoneProgressEnd())

        if not self._ready:
            self._deferred.append((title, progress))
        elif self._shows_progress:
            self._server.window_work_done_progress_create(
                types.WorkDoneProgressCreateParams(progress.token), begin
            )

    def _send(self, progress: _Progress, value: object) -> None:
        self._server.progress(types.ProgressParams(progress.token, value))
