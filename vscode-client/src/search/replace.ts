// Applies the server's edits through VS Code's Refactor Preview, which provides the diffs, a check box for each
// change and a single undo step.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { TextDocumentEdit } from "vscode-languageclient/node";
import type { ReplaceResult } from "../protocol";
import type { Server } from "../server/server";
import { escapeLinks, formatCount } from "../text";
import { normalizeUri } from "./hit";
import type { ReplaceOptions, SearchOptions } from "./options";
import { requestReplacements } from "./request";
import { captureEditorState, saveChangedDocuments } from "./save";
import { mergeNotes } from "./summary";

const STATUS_MESSAGE_DURATION_MS = 10_000;

interface FileChange {
  uri: string;
  /** Null if the server read the file from disk. */
  version: number | null;
  edits: TextDocumentEdit["edits"];
}

interface ReviewResult {
  isApplied: boolean;
  conflictUri?: vscode.Uri;
}

export async function replaceInFiles(
  server: Server,
  search: SearchOptions,
  options: ReplaceOptions,
): Promise<void> {
  const results = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Finding matches to replace" },
    (_progress, token) => requestReplacements(server, search, options, token),
  );
  const notes = mergeNotes(results);
  const changes = listChanges(results);
  if (changes.length === 0) notes.unshift("There is no match to replace.");
  if (notes.length > 0) void vscode.window.showWarningMessage(escapeLinks(`Code Search: ${notes.join(" ")}`));
  if (changes.length === 0) return;

  const initialState = captureEditorState();
  const { isApplied, conflictUri } = await reviewChanges(changes);
  if (isApplied) {
    const fileCount = await saveChangedDocuments(new Set(changes.map(({ uri }) => uri)), initialState);
    showStatusMessage(`Replaced matches in ${formatCount(fileCount, "file")}`);
  } else if (conflictUri) {
    const path = vscode.workspace.asRelativePath(conflictUri);
    const message = escapeLinks(`Code Search: ${path} changed after the search, so nothing was replaced.`);
    if (await vscode.window.showWarningMessage(message, "Review Again")) {
      await replaceInFiles(server, search, options);
    }
  } else {
    showStatusMessage("Nothing was replaced");
  }
}

/** One entry for each file, with a normalized URI. The scopes of nested workspace folders overlap. */
function listChanges(results: ReplaceResult[]): FileChange[] {
  const changes = results
    .flatMap(({ edit }) => edit.documentChanges ?? [])
    .filter((change) => TextDocumentEdit.is(change))
    .map(({ textDocument: { uri, version }, edits }) => ({ uri: normalizeUri(uri), version, edits }));
  return [...new Map(changes.map((change) => [change.uri, change])).values()];
}

/** Shows the preview, and resolves when it closes. `conflictUri` is a document that changed meanwhile. */
async function reviewChanges(changes: FileChange[]): Promise<ReviewResult> {
  const versions = new Map(changes.map(({ uri, version }) => [uri, version]));
  let conflictUri = vscode.workspace.textDocuments.find(({ uri, version, isDirty }) => {
    const expectedVersion = versions.get(uri.toString());
    return expectedVersion === null ? isDirty : (expectedVersion ?? version) !== version;
  })?.uri;
  if (conflictUri) return { isApplied: false, conflictUri };

  // VS Code detects conflicts only in documents that were loaded before the preview opened. It would apply
  // stale ranges to any other. Once the user has chosen Apply, the preview is closed and the command is a no-op.
  const subscription = vscode.workspace.onDidChangeTextDocument(({ document: { uri }, contentChanges }) => {
    if (conflictUri || contentChanges.length === 0 || !versions.has(uri.toString())) return;
    conflictUri = uri;
    void vscode.commands.executeCommand("refactorPreview.discard");
  });
  try {
    const isApplied = await vscode.workspace.applyEdit(buildWorkspaceEdit(changes));
    return { isApplied, conflictUri };
  } finally {
    subscription.dispose();
  }
}

function buildWorkspaceEdit(changes: FileChange[]): vscode.WorkspaceEdit {
  const workspaceEdit = new vscode.WorkspaceEdit();
  for (const change of changes) {
    const uri = vscode.Uri.parse(change.uri);
    for (const edit of change.edits) {
      const { start, end } = edit.range;
      const range = new vscode.Range(start.line, start.character, end.line, end.character);
      if ("newText" in edit) workspaceEdit.replace(uri, range, edit.newText);
    }
  }
  // VS Code opens the preview if any entry has `needsConfirmation`, but such entries start unchecked.
  // So the flag goes on a no-op, the deletion of a file that does not exist, which the preview omits.
  const missingFile = vscode.Uri.file(`/${randomUUID()}`);
  const metadata = { label: "Replace", needsConfirmation: true };
  workspaceEdit.deleteFile(missingFile, { ignoreIfNotExists: true }, metadata);
  return workspaceEdit;
}

function showStatusMessage(message: string): void {
  vscode.window.setStatusBarMessage(message, STATUS_MESSAGE_DURATION_MS);
}
