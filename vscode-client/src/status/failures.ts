import * as vscode from "vscode";
import type { Server, ServerState } from "../server/server";
import { escapeLinks } from "../text";

const ACTIONS = [
  { title: "Try Again", command: "codesearch.restart" },
  { title: "Open Settings", command: "codesearch.openSettings" },
  { title: "Show Log", command: "codesearch.showLog" },
];

/** Shows a notification when the server fails, and hides it when the server restarts. */
export function watchFailures(server: Server): vscode.Disposable {
  let lastState = server.state;
  let displayedState: ServerState | undefined;
  return server.onDidChange(async () => {
    const { state } = server;
    if (state === lastState) return;
    lastState = state;
    if (displayedState) {
      displayedState = undefined;
      // No API closes one notification. Hidden toasts remain in the notification center.
      await vscode.commands.executeCommand("notifications.hideToasts");
    }
    if (state.kind !== "failed") return;
    displayedState = state;
    const action = await vscode.window.showErrorMessage(
      escapeLinks(`Code Search: ${state.reason}`),
      ...ACTIONS,
    );
    if (displayedState === state) displayedState = undefined;
    const settingName = /codesearch\.(path|python)\b/.exec(state.reason)?.[0];
    if (action) await vscode.commands.executeCommand(action.command, settingName);
  });
}
