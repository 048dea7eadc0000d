// Read-only copies of files, for previews.
//
// A copy has its own tab and view state, so previewing never scrolls the user's editors. Nor does it open the
// file in the server, where it would count as an open document, or add it to the recently opened files.
import * as vscode from "vscode";

export const PREVIEW_SCHEME = "codesearch-preview";

/** VS Code caches a copy by URI, so a new `generation` forces a new read. */
export function toPreviewUri(source: vscode.Uri, generation: number): vscode.Uri {
  const path = `/${vscode.workspace.asRelativePath(source).replace(/^\/+/, "")}`;
  return vscode.Uri.from({
    scheme: PREVIEW_SCHEME,
    path,
    query: source.toString(),
    fragment: String(generation),
  });
}

export function toSourceUri(previewUri: vscode.Uri): vscode.Uri {
  return vscode.Uri.parse(previewUri.query);
}

export function findOpenDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}

export function registerPreviewProvider(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, {
    async provideTextDocumentContent(previewUri) {
      const uri = toSourceUri(previewUri);
      const document = findOpenDocument(uri);
      return document?.getText() ?? vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { uri });
    },
  });
}
