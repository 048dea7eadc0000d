// The commands that manage the server and its index.
import * as vscode from "vscode";
import { registerCommands } from "../commands";
import { statusRequest, updateRequest } from "../protocol";
import type { Server } from "../server/server";
import { escapeIcons, formatCount } from "../text";

const MENU_ITEMS = [
  { label: "$(search) Search", command: "search" },
  { label: "$(replace-all) Replace in Files", command: "replace" },
  { label: "$(go-to-file) Go to File", command: "goToFile" },
  { label: "$(sync) Update Index", command: "updateIndex" },
  { label: "$(database) Recreate Index", command: "recreateIndex" },
  { label: "$(circle-slash) Show Skipped Files", command: "showSkipped" },
  { label: "$(debug-restart) Restart Server", command: "restart" },
  { label: "$(output) Show Log", command: "showLog" },
  { label: "$(gear) Open Settings", command: "openSettings" },
];

export function registerServerCommands(server: Server, log: vscode.LogOutputChannel): vscode.Disposable {
  // `codesearch.update` and `codesearch.recreate` are the server's own, and exist only while it runs.
  return registerCommands({
    updateIndex: () => updateIndex(server, false),
    recreateIndex: () => updateIndex(server, true),
    showSkipped: () => showSkippedFiles(server),
    restart: () => server.restart(),
    showLog: () => log.show(),
    openSettings,
    showMenu: async () => {
      const item = await vscode.window.showQuickPick(MENU_ITEMS, { title: "Code Search" });
      if (item) await vscode.commands.executeCommand(`codesearch.${item.command}`);
    },
  });
}

/** Opens the Settings editor at `settingName`, in the tab where its effective value is set. */
async function openSettings(settingName?: string): Promise<void> {
  const values = settingName ? vscode.workspace.getConfiguration().inspect(settingName) : undefined;
  // In a remote window the User tab omits machine settings, such as `codesearch.path`.
  const userCommand = settingName && vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
  const command = values?.workspaceValue === undefined ? userCommand : "openWorkspaceSettings";
  await vscode.commands.executeCommand(`workbench.action.${command}`, {
    query: settingName ?? "@ext:codesearch-lsp.codesearch-lsp",
  });
}

async function updateIndex(server: Server, recreate: boolean): Promise<void> {
  const client = await server.getClient();
  const { files, added, changed, deleted } = await client.sendRequest(updateRequest, { recreate });
  server.notifyChange();
  void vscode.window.showInformationMessage(
    recreate
      ? `Recreated the index of ${formatCount(files, "file")}.`
      : `Updated the index of ${formatCount(files, "file")}: ${added} added, ${changed} changed, ${deleted} deleted.`,
  );
}

async function showSkippedFiles(server: Server): Promise<void> {
  const client = await server.getClient();
  const { roots } = await client.sendRequest(statusRequest, {});
  const rows = roots.flatMap((root) =>
    [
      ...root.skipped,
      ...(root.unparsed ?? []).map(({ file, reason }) => ({ file, reason: `no symbols: ${reason}` })),
    ].map(({ file, reason }) => {
      const uri = vscode.Uri.joinPath(vscode.Uri.parse(root.uri), file);
      return {
        uri,
        label: escapeIcons(vscode.workspace.asRelativePath(uri)),
        description: escapeIcons(reason),
      };
    }),
  );
  if (rows.length === 0) {
    void vscode.window.showInformationMessage("No files were skipped.");
    return;
  }
  const item = await vscode.window.showQuickPick(rows, { title: "Skipped Files" });
  if (item) await vscode.commands.executeCommand("revealInExplorer", item.uri);
}
