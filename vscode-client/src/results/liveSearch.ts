import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Hit } from "../protocol";
import { formatTitle, type SearchOptions } from "../search/options";
import { requestAllHits } from "../search/request";
import { describeSummary } from "../search/summary";
import { SEARCHED_SCHEMES } from "../server/documents";
import type { Server } from "../server/server";
import { formatCount, getErrorMessage } from "../text";
import { Results } from "./results";

// VS Code postpones a tree's refresh for as long as change events arrive less than 200 ms apart.
const STREAM_RENDER_INTERVAL_MS = 400;
const EDIT_DELAY_MS = 200;
// Except on Linux, the server may see a change on disk up to a second after it happens.
const DISK_CHANGE_DELAY_MS = process.platform === "linux" ? 200 : 1000;
// The delay before a rerun, as a multiple of the last run's duration. It bounds the load of frequent changes.
const RERUN_BACKOFF_FACTOR = 4;
const INDEX_PATH_PATTERN = /\/\.janito(\/|$)/;

interface Listener {
  isVisible(): boolean;
  onChange(): void;
}

/** The results of one search: streamed first, then updated when documents, files or settings change. */
export class LiveSearch implements vscode.Disposable {
  results = new Results();
  readonly loaded: Promise<void>;

  private readonly cancellation = new vscode.CancellationTokenSource();
  private readonly subscriptions: vscode.Disposable;
  /** Listed files that were edited since their last search. */
  private readonly editedUris = new Set<string>();
  private needsRerun = false;
  private lastRunDurationMs = 0;
  private updateTimer: NodeJS.Timeout | undefined;
  private renderTimer: NodeJS.Timeout | undefined;
  private updateQueue: Promise<void>;
  /** Undefined until the first run has finished. */
  private warnings: string[] | undefined;

  constructor(
    private readonly server: Server,
    readonly search: SearchOptions,
    private readonly listener: Listener,
  ) {
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    const onDiskChange = (uri: vscode.Uri) => {
      if (!INDEX_PATH_PATTERN.test(uri.path)) this.invalidateAll(DISK_CHANGE_DELAY_MS);
    };
    this.subscriptions = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate(onDiskChange),
      watcher.onDidChange(onDiskChange),
      watcher.onDidDelete(onDiskChange),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.invalidateDocument(document.uri);
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (this.results.getFile(uri.toString())) this.invalidateDocument(uri);
      }),
      server.onDidConfigure(() => this.invalidateAll(EDIT_DELAY_MS)),
    );
    this.updateQueue = this.loaded = this.runSearch(true);
  }

  get message(): string {
    const { hitCount, files } = this.results;
    const counts = `${formatCount(hitCount, "result")} in ${formatCount(files.length, "file")}`;
    const finalPrefix = hitCount > 0 ? counts : "No results";
    const partialPrefix = hitCount > 0 ? `So far ${counts}` : "Searching";
    const title = formatTitle(this.warnings ? finalPrefix : partialPrefix, this.search);
    return [title, this.warnings?.join(" ")].filter(Boolean).join(" — ");
  }

  /** Resolves when `results` reflects every change so far. During the first run it does not wait. */
  async update(): Promise<void> {
    clearTimeout(this.updateTimer);
    this.updateTimer = undefined;
    this.updateQueue = this.updateQueue.then(async () => {
      const editedUris = [...this.editedUris];
      this.editedUris.clear();
      if (this.needsRerun) await this.runSearch(false);
      else if (editedUris.length > 0) await this.searchFiles(editedUris);
    });
    if (this.warnings) await this.updateQueue;
  }

  /** Marks every result as stale, and schedules a rerun no sooner than `minDelayMs`. */
  invalidateAll(minDelayMs: number): void {
    this.needsRerun = true;
    this.scheduleUpdate(Math.max(minDelayMs, this.lastRunDurationMs * RERUN_BACKOFF_FACTOR));
  }

  dispose(): void {
    this.cancellation.cancel();
    this.subscriptions.dispose();
    clearTimeout(this.updateTimer);
    clearTimeout(this.renderTimer);
  }

  private invalidateDocument(uri: vscode.Uri): void {
    if (!SEARCHED_SCHEMES.includes(uri.scheme)) return;
    // `paths` overrides ignore rules, so it is used only for a file that the whole search has returned.
    if (uri.scheme === "file" && this.results.getFile(uri.toString())) {
      this.editedUris.add(uri.toString());
      this.scheduleUpdate(EDIT_DELAY_MS);
    } else {
      this.invalidateAll(EDIT_DELAY_MS);
    }
  }

  /** While the view is hidden, changes accumulate until the next call of `update`. */
  private scheduleUpdate(delayMs: number): void {
    if (this.listener.isVisible()) this.updateTimer ??= setTimeout(() => void this.update(), delayMs);
  }

  /** With `isStreamed`, partial results are rendered; otherwise the old ones stay until the run finishes. */
  private async runSearch(isStreamed: boolean): Promise<void> {
    this.needsRerun = false;
    const startTime = performance.now();
    const results = isStreamed ? this.results : new Results();
    const onHits = (hits: Hit[]) => {
      results.addHits(hits);
      if (isStreamed) this.renderTimer ??= setTimeout(() => this.notifyChange(), STREAM_RENDER_INTERVAL_MS);
    };
    const warnings = await requestAllHits(this.server, this.search, onHits, this.cancellation.token).then(
      (summary) => describeSummary(summary, "Narrow the search, or raise codesearch.maxResults."),
      (error: unknown) => [`The search failed: ${getErrorMessage(error)}`],
    );
    this.lastRunDurationMs = performance.now() - startTime;
    if (isDeepStrictEqual([warnings, results.files], [this.warnings, this.results.files])) return;
    this.results = results;
    this.warnings = warnings;
    this.notifyChange();
  }

  private async searchFiles(uris: string[]): Promise<void> {
    const results = new Results();
    const search = { ...this.search, paths: uris };
    const isComplete = await requestAllHits(
      this.server,
      search,
      (hits) => results.addHits(hits),
      this.cancellation.token,
    ).then(
      ({ truncated, timedOut }) => !truncated && !timedOut,
      () => false,
    );
    if (!isComplete) return this.runSearch(false);
    for (const uri of uris) {
      const file = this.results.getFile(uri);
      if (file) this.results.replaceHits(file, results.getFile(uri)?.hits ?? []);
    }
    this.notifyChange();
  }

  private notifyChange(): void {
    clearTimeout(this.renderTimer);
    this.renderTimer = undefined;
    if (!this.cancellation.token.isCancellationRequested) this.listener.onChange();
  }
}
