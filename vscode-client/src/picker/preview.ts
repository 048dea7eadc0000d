import * as vscode from "vscode";
import { closeTabs, getTabUri } from "../tabs";
import { findOpenDocument, PREVIEW_SCHEME, toPreviewUri } from "./previewDocuments";
import type { Target } from "./rows";

// The whole text is sent to the renderer, which would delay the picker.
const MAX_PREVIEW_BYTES = 8 * 1024 * 1024;

/** Shows targets in a temporary tab of the active editor group. It never takes the focus. */
export class Preview {
  private readonly generation = Date.now();
  private readonly viewColumn = vscode.window.tabGroups.activeTabGroup.viewColumn;
  private readonly initialTabIndex = this.tabs.findIndex((tab) => tab.isActive);
  // A group has one preview-mode tab. If the user has one, opening another would replace it.
  private readonly usesPreviewMode = !this.tabs.some((tab) => tab.isPreview);
  private readonly matchDecoration = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    outline: "1px solid",
    outlineColor: new vscode.ThemeColor("editor.findMatchHighlightBorder"),
  });
  private readonly lineDecoration = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
    isWholeLine: true,
  });
  private timer: NodeJS.Timeout | undefined;
  private scheduledTarget: Target | undefined;
  private renderQueue = Promise.resolve();

  /** Replaces any scheduled preview that has not been rendered yet. */
  schedule(target: Target | undefined, delayMs = 0): void {
    clearTimeout(this.timer);
    this.scheduledTarget = target;
    if (!target) return;
    this.timer = setTimeout(() => {
      // A file that cannot be read gets no preview; accepting its row reports the error.
      this.renderQueue = this.renderQueue.then(() => this.render(target).catch(() => this.closeTabs()));
    }, delayMs);
  }

  /** Stops rendering. The tab stays open until `closeTabs` or `restoreEditors`. */
  async stop(): Promise<void> {
    this.schedule(undefined);
    await this.renderQueue;
    this.matchDecoration.dispose();
    this.lineDecoration.dispose();
  }

  /** Closes the preview's tabs, except that of `keptUri`. */
  async closeTabs(keptUri?: vscode.Uri): Promise<void> {
    const tabs = this.tabs.filter(
      (tab) => isPreviewTab(tab) && getTabUri(tab)?.toString() !== keptUri?.toString(),
    );
    await closeTabs(tabs);
  }

  /** Closes the preview and activates the tab that was active before, unless the user has chosen another. */
  async restoreEditors(): Promise<void> {
    await this.stop();
    const wasPreviewActive = this.tabs.some((tab) => tab.isActive && isPreviewTab(tab));
    await this.closeTabs();
    const tab = this.tabs[this.initialTabIndex];
    // The tab is active already, unless `workbench.editor.focusRecentEditorAfterClose` is off.
    if (!wasPreviewActive || !tab || tab.isActive) return;
    const uri = getTabUri(tab);
    if (uri) {
      await vscode.window.showTextDocument(uri, { viewColumn: this.viewColumn, preserveFocus: true });
    } else if (tab.group.isActive) {
      await vscode.commands.executeCommand("workbench.action.openEditorAtIndex", this.initialTabIndex);
    }
  }

  /** Not cached, since VS Code replaces its tab objects when editors open and close. */
  private get tabs(): readonly vscode.Tab[] {
    return vscode.window.tabGroups.all.find((group) => group.viewColumn === this.viewColumn)?.tabs ?? [];
  }

  private async render(target: Target): Promise<void> {
    if (target !== this.scheduledTarget) return;
    const { uri, ranges } = target;
    const source = findOpenDocument(uri);
    if (
      uri.scheme === "file" &&
      !source?.isDirty &&
      (await vscode.workspace.fs.stat(uri)).size > MAX_PREVIEW_BYTES
    ) {
      return this.closeTabs();
    }
    let copy = await vscode.workspace.openTextDocument(toPreviewUri(uri, this.generation));
    if (source && source.languageId !== copy.languageId) {
      copy = await vscode.languages.setTextDocumentLanguage(copy, source.languageId);
    }
    if (target !== this.scheduledTarget) return;
    const options = { viewColumn: this.viewColumn, preserveFocus: true, preview: this.usesPreviewMode };
    const editor = await vscode.window.showTextDocument(copy, options);
    editor.setDecorations(this.matchDecoration, ranges);
    editor.setDecorations(this.lineDecoration, ranges.slice(0, 1));
    if (ranges[0]) editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenter);
    await this.closeTabs(copy.uri);
  }
}

function isPreviewTab(tab: vscode.Tab): boolean {
  return getTabUri(tab)?.scheme === PREVIEW_SCHEME;
}
