import * as vscode from "vscode";
import type { Server } from "../server/server";
import type { StatusMonitor } from "../status/monitor";
import { escapeLinks, getErrorMessage } from "../text";
import type { Button, ToggleName } from "./buttons";
import { Preview } from "./preview";
import { PREVIEW_SCHEME, toSourceUri } from "./previewDocuments";
import { buildErrorRow, type Row, type Target } from "./rows";

// The first row changes with every keystroke, and previewing each would delay the typing.
const PREVIEW_DEBOUNCE_MS = 400;
const SLOW_REQUEST_MS = 1000;

export interface PickerServices {
  server: Server;
  monitor: StatusMonitor;
}

/** The picker's content for one input value. */
export interface Page {
  /** It includes the input value, so that the rows of an earlier value are recognizable as such. */
  title: string;
  /** Never empty, so that the list does not move when notes appear. */
  prompt: string;
  rows: Row[];
  activeRow?: Row;
  /** The field in which VS Code highlights the input value. */
  highlightedField?: "description" | "detail";
}

/** A quick pick that requests its rows on every keystroke and previews the active row. It is shown once. */
export abstract class Picker implements vscode.Disposable {
  /** False once the picker has started to close. */
  isActive = true;

  protected readonly quickPick = vscode.window.createQuickPick<Row>();
  protected readonly activeUri = vscode.window.activeTextEditor?.document.uri.toString();
  protected activeRow: Row | undefined;
  protected value = "";

  private readonly preview = new Preview();
  private subscriptions: vscode.Disposable | undefined;
  private requestCancellation = new vscode.CancellationTokenSource();
  private slowRequestTimer: NodeJS.Timeout | undefined;
  private pageRendered = Promise.resolve();
  private editorsRestored = Promise.resolve();
  private readonly closeEmitter = new vscode.EventEmitter<void>();
  readonly onDidClose = this.closeEmitter.event;

  constructor(
    protected readonly services: PickerServices,
    protected readonly defaultTitle: string,
  ) {}

  show(): void {
    const { quickPick } = this;
    const { server, monitor } = this.services;
    const executeCommand = (command: string, row?: Row) => void vscode.commands.executeCommand(command, row);
    let serverState = server.state;
    this.subscriptions = vscode.Disposable.from(
      quickPick.onDidChangeValue((value) => {
        if (value === this.value) return;
        this.value = value;
        this.refresh();
      }),
      quickPick.onDidChangeActive(([row]) => this.setActiveRow(row)),
      quickPick.onDidAccept(() => executeCommand("codesearch.picker.open")),
      quickPick.onDidTriggerItemButton(({ item }) => executeCommand("codesearch.picker.openToSide", item)),
      quickPick.onDidTriggerButton((button: Button) => {
        if (button.toggleName) this.toggleOption(button.toggleName);
        else executeCommand(button.command ?? "codesearch.picker.goBack");
      }),
      quickPick.onDidHide(() => void this.cancel()),
      // A click in the preview opens the real file at that position.
      vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor: { document }, selections }) => {
        if (kind !== vscode.TextEditorSelectionChangeKind.Mouse || document.uri.scheme !== PREVIEW_SCHEME)
          return;
        void this.openTarget({ uri: toSourceUri(document.uri), ranges: [...selections] }, false);
      }),
      monitor.onDidChange(() => {
        if (server.state !== serverState && server.state.kind === "starting") this.refresh();
        else if (monitor.isUnresponsive && quickPick.busy) this.renderUnresponsive();
        serverState = server.state;
      }),
    );
    quickPick.title = this.defaultTitle;
    quickPick.value = this.value;
    quickPick.buttons = this.getButtons();
    this.refresh();
    quickPick.show();
  }

  /** Does nothing if this picker has no such option. */
  toggleOption(name: ToggleName): void {
    if (!this.invertOption(name)) return;
    this.quickPick.buttons = this.getButtons();
    this.refresh();
  }

  async accept(toSide: boolean, clickedRow?: Row): Promise<void> {
    // Enter directly after typing refers to the rows of the final value. An error row needs no response.
    if (!clickedRow && !this.activeRow?.command) await this.pageRendered;
    const row = clickedRow ?? this.activeRow;
    if (!this.isActive || !row) return;
    if (row.command) await vscode.commands.executeCommand(row.command);
    else if (row.insertText) this.setValue(row.insertText);
    else if (row.target) await this.openTarget(row.target, toSide);
  }

  /** Restores the editors before it hides the quick pick, so that VS Code returns the focus to its origin. */
  async cancel(): Promise<void> {
    await this.restoreEditors();
    this.dispose();
  }

  /** Deactivates the picker, which stays visible until `dispose`. */
  restoreEditors(): Promise<void> {
    if (this.deactivate()) this.editorsRestored = this.preview.restoreEditors().catch(() => undefined);
    return this.editorsRestored;
  }

  dispose(): void {
    this.deactivate();
    this.quickPick.dispose();
  }

  protected abstract loadPage(token: vscode.CancellationToken): Promise<Page>;

  protected abstract getButtons(): Button[];

  /** Returns whether the picker has the option `name`. */
  protected abstract invertOption(name: ToggleName): boolean;

  protected setValue(value: string): void {
    this.quickPick.value = this.value = value;
    this.refresh();
  }

  private refresh(): void {
    this.cancelRequest();
    this.preview.schedule(undefined);
    const { token } = (this.requestCancellation = new vscode.CancellationTokenSource());
    this.quickPick.busy = true;
    this.slowRequestTimer = setTimeout(() => {
      const { monitor } = this.services;
      if (monitor.isUnresponsive) this.renderUnresponsive();
      else void monitor.poll();
    }, SLOW_REQUEST_MS);
    if (this.activeRow?.command) this.activeRow = undefined;
    this.pageRendered = this.loadPage(token)
      .catch((error: unknown) => this.buildErrorPage(buildErrorRow(getErrorMessage(error))))
      .then((page) => {
        if (token.isCancellationRequested) return;
        clearTimeout(this.slowRequestTimer);
        this.quickPick.busy = false;
        this.render(page);
      });
  }

  private cancelRequest(): void {
    this.requestCancellation.cancel();
    clearTimeout(this.slowRequestTimer);
  }

  private render({ title, prompt, rows, activeRow, highlightedField }: Page): void {
    const { quickPick } = this;
    quickPick.matchOnDescription = highlightedField === "description";
    quickPick.matchOnDetail = highlightedField === "detail";
    quickPick.items = rows;
    if (activeRow) quickPick.activeItems = [activeRow];
    quickPick.title = title;
    quickPick.prompt = escapeLinks(prompt);
    const firstRow = rows.find(({ kind }) => kind !== vscode.QuickPickItemKind.Separator);
    this.setActiveRow(activeRow ?? firstRow, PREVIEW_DEBOUNCE_MS);
  }

  private renderUnresponsive(): void {
    const row = buildErrorRow(
      "The server is not responding. Press Enter to restart it.",
      "codesearch.restart",
    );
    this.render(this.buildErrorPage(row));
  }

  private buildErrorPage(row: Row): Page {
    return { title: this.defaultTitle, prompt: "The request failed.", rows: [row] };
  }

  private setActiveRow(row: Row | undefined, previewDelayMs = 0): void {
    if (!row && this.quickPick.items.length > 0) return;
    if (row === this.activeRow) return;
    this.activeRow = row;
    const isEnabled = !this.quickPick.busy && vscode.workspace.getConfiguration("codesearch").get("preview");
    this.preview.schedule(isEnabled ? row?.target : undefined, previewDelayMs);
  }

  private async openTarget({ uri, ranges: [selection] }: Target, toSide: boolean): Promise<void> {
    if (!this.deactivate()) return;
    try {
      await (toSide ? this.preview.restoreEditors() : this.preview.stop());
      const viewColumn = toSide ? vscode.ViewColumn.Beside : undefined;
      await vscode.window.showTextDocument(uri, { selection, viewColumn, preview: false });
    } finally {
      this.dispose();
      await this.preview.closeTabs();
    }
  }

  /** Returns whether the picker was active. */
  private deactivate(): boolean {
    if (!this.isActive) return false;
    this.isActive = false;
    this.cancelRequest();
    this.subscriptions?.dispose();
    this.closeEmitter.fire();
    return true;
  }
}
