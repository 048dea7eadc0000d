import * as vscode from "vscode";

export function listTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** The document of a text editor's tab. */
export function getTabUri({ input }: vscode.Tab): vscode.Uri | undefined {
  return input instanceof vscode.TabInputText ? input.uri : undefined;
}

/** The URIs of the documents that can be edited in a tab, the modified sides of diffs included. */
export function getEditedUris(): Set<string> {
  const uris = listTabs().map((tab) =>
    tab.input instanceof vscode.TabInputTextDiff ? tab.input.modified : getTabUri(tab),
  );
  return new Set(uris.flatMap((uri) => uri?.toString() ?? []));
}

/** Keeps the focus where it is, and ignores a tab that the user has closed concurrently. */
export async function closeTabs(tabs: vscode.Tab[]): Promise<void> {
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true).then(undefined, () => undefined);
}
