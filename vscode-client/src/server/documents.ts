// Text synchronization, in place of the library's.
//
// VS Code keeps a document open for minutes after its tab has closed, and keeps a tab open after its file is
// deleted. The server prefers an open document to the disk, so it would return hits in files that are gone.
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { getEditedUris } from "../tabs";

export const SEARCHED_SCHEMES = ["file", "untitled"];

/** Keeps open in the server each document that is modified, or is in a tab and exists on disk. */
export class DocumentSynchronizer implements vscode.Disposable {
  private readonly openDocuments = new Set<vscode.TextDocument>();
  private readonly subscriptions: vscode.Disposable;
  private sendQueue = Promise.resolve();

  constructor(private readonly client: lsp.LanguageClient) {
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument((event) => this.sendChange(event)),
      vscode.workspace.onDidCloseTextDocument((document) => this.sendClose(document)),
      vscode.window.tabGroups.onDidChangeTabs(() => void this.flush()),
    );
  }

  /** Opens and closes documents as needed. Resolves once every notification so far is written. */
  flush(): Promise<void> {
    const tabUris = getEditedUris();
    for (const document of vscode.workspace.textDocuments) {
      const { uri, isDirty, isUntitled } = document;
      if (!SEARCHED_SCHEMES.includes(uri.scheme)) continue;
      if (isDirty || (tabUris.has(uri.toString()) && (isUntitled || existsSync(uri.fsPath)))) {
        this.sendOpen(document);
      } else {
        this.sendClose(document);
      }
    }
    return this.sendQueue;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private sendOpen(document: vscode.TextDocument): void {
    if (this.openDocuments.has(document)) return;
    this.openDocuments.add(document);
    const params = this.client.code2ProtocolConverter.asOpenTextDocumentParams(document);
    this.enqueue(lsp.DidOpenTextDocumentNotification.method, params);
  }

  private sendChange(event: vscode.TextDocumentChangeEvent): void {
    const { document, contentChanges } = event;
    if (contentChanges.length === 0 || !this.openDocuments.has(document)) return;
    const { uri, version } = document;
    const params = this.client.code2ProtocolConverter.asChangeTextDocumentParams(event, uri, version);
    this.enqueue(lsp.DidChangeTextDocumentNotification.method, params);
  }

  private sendClose(document: vscode.TextDocument): void {
    if (!this.openDocuments.delete(document)) return;
    const params = this.client.code2ProtocolConverter.asCloseTextDocumentParams(document);
    this.enqueue(lsp.DidCloseTextDocumentNotification.method, params);
  }

  private enqueue(method: string, params: object): void {
    // A write fails only if the server has exited, and the next server gets every document again.
    this.sendQueue = this.sendQueue
      .then(() => this.client.sendNotification(method, params))
      .catch(() => undefined);
  }
}
