// Saves the files that a replace has changed, without saving the user's own unsaved changes.
import * as vscode from "vscode";
import { closeTabs, getEditedUris, getTabUri, listTabs } from "../tabs";
import { formatCount } from "../text";

interface EditorState {
  /** The version of each document that has unsaved changes, by URI. */
  dirtyVersions: Map<string, number>;
  tabUris: Set<string>;
}

export function captureEditorState(): EditorState {
  const dirtyDocuments = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty);
  return {
    dirtyVersions: new Map(dirtyDocuments.map(({ uri, version }) => [uri.toString(), version])),
    tabUris: getEditedUris(),
  };
}

/** Resolves to the number of documents in `uris` that changed since `captureEditorState`. */
export async function saveChangedDocuments(
  uris: Set<string>,
  { dirtyVersions, tabUris }: EditorState,
): Promise<number> {
  const changedDocuments = vscode.workspace.textDocuments.filter(
    ({ uri, isDirty, version }) =>
      uris.has(uri.toString()) && isDirty && version !== dirtyVersions.get(uri.toString()),
  );
  // Undo acts on the focused editor, and from there on every file of the edit.
  const activeDocument = vscode.window.activeTextEditor?.document;
  const shownDocument =
    changedDocuments.find((document) => document === activeDocument) ?? changedDocuments[0];
  if (shownDocument) await vscode.window.showTextDocument(shownDocument, { preview: false });

  const documentsToSave = changedDocuments.filter(
    ({ uri, isUntitled }) => !isUntitled && !dirtyVersions.has(uri.toString()),
  );
  const saveResults = await Promise.all(documentsToSave.map((document) => Promise.resolve(document.save())));
  // VS Code opens a tab for each document that stays dirty for 800 ms, as most do in a large replace.
  const newTabUris = uris.difference(tabUris);
  await closeTabs(
    listTabs().filter(
      (tab) => !tab.isActive && !tab.isDirty && newTabUris.has(getTabUri(tab)?.toString() ?? ""),
    ),
  );

  const failureCount = saveResults.filter((isSaved) => !isSaved).length;
  if (failureCount > 0) {
    throw new Error(
      `${formatCount(failureCount, "file")} could not be saved. The replacements are in the editor.`,
    );
  }
  return changedDocuments.length;
}
