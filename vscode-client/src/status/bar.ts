import { posix } from "node:path";
import * as vscode from "vscode";
import type { RootStatus } from "../protocol";
import type { Server } from "../server/server";
import { escapeIcons, formatCount } from "../text";
import { isBuilding, type StatusMonitor } from "./monitor";

/** Shows the server's progress and errors. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly monitor: StatusMonitor,
  ) {
    this.item.name = "Code Search";
    this.item.command = "codesearch.showMenu";
    this.subscription = monitor.onDidChange(() => this.render());
  }

  dispose(): void {
    this.subscription.dispose();
    this.item.dispose();
  }

  private render(): void {
    const { state, tasks } = this.server;
    const { roots, isUnresponsive } = this.monitor;
    const [task] = tasks.values();
    const details = roots?.map(describeRoot).join("\n") ?? "";
    if (state.kind === "idle") {
      this.item.hide();
    } else if (state.kind === "failed") {
      this.showItem("$(error) Code Search: stopped", state.reason, "error");
    } else if (isUnresponsive) {
      this.showItem("$(error) Code Search: not responding", "Click, then choose Restart Server.", "error");
    } else if (task) {
      const percentage = task.percentage === undefined ? "" : ` ${task.percentage}%`;
      this.showItem(`$(sync~spin) Code Search: ${escapeIcons(task.title)}${percentage}`, details);
    } else if (!roots) {
      this.showItem("$(sync~spin) Code Search: starting", "Starting the server");
    } else if (roots.some(hasError)) {
      this.showItem("$(warning) Code Search", details, "warning");
    } else if (roots.some(isBuilding)) {
      this.showItem("$(sync~spin) Code Search: indexing", details);
    } else {
      this.showItem("$(search-fuzzy) Code Search", details);
    }
  }

  private showItem(text: string, tooltip: string, severity?: "warning" | "error"): void {
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.backgroundColor = severity && new vscode.ThemeColor(`statusBarItem.${severity}Background`);
    this.item.show();
  }
}

function hasError({ index, symbols, error }: RootStatus): boolean {
  return index === "failed" || symbols === "failed" || Boolean(error);
}

function describeRoot({ uri, index, symbols, files, skipped, error }: RootStatus): string {
  const parts = [formatCount(files, "file"), `index ${index}`, `symbols ${symbols}`];
  if (skipped.length > 0) parts.push(`${skipped.length} skipped`);
  return `${posix.basename(vscode.Uri.parse(uri).path)}: ${parts.join(", ")}${error ? `. ${error}` : ""}`;
}
