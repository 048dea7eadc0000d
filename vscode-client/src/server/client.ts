import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { escapeLinks } from "../text";
import { DocumentSynchronizer, SEARCHED_SCHEMES } from "./documents";
import type { Command } from "./programs";
import { getServerSettings } from "./settings";
import { qualifySymbolNames } from "./symbols";

export type Progress = lsp.WorkDoneProgressBegin | lsp.WorkDoneProgressReport | lsp.WorkDoneProgressEnd;

interface Listeners {
  onProgress(token: lsp.ProgressToken, progress: Progress): void;
  onMessage(): void;
  onSettingsRead(): void;
  onCrash(): void;
}

/** Creates a client for one server process. It never restarts the process. */
export function createClient(
  [command, ...args]: Command,
  cwd: string,
  log: vscode.LogOutputChannel,
  listeners: Listeners,
): lsp.LanguageClient {
  let documents: DocumentSynchronizer | undefined;
  const dropNotification = () => Promise.resolve();
  const client = new lsp.LanguageClient(
    "codesearch",
    "Code Search",
    { command, args: [...args, "serve"], options: { cwd } },
    {
      documentSelector: SEARCHED_SCHEMES.map((scheme) => ({ scheme })),
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationOptions: getServerSettings,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => {
          listeners.onCrash();
          return { action: lsp.CloseAction.DoNotRestart, message: "The server stopped.", handled: true };
        },
      },
      middleware: {
        // DocumentSynchronizer sends these three.
        didOpen: dropNotification,
        didChange: dropNotification,
        didClose: dropNotification,
        sendRequest: async (type, params, token, next) => {
          await documents?.flush();
          return next(type, params, token);
        },
        provideWorkspaceSymbols: async (query, token, next) => {
          const symbols = await next(query, token);
          qualifySymbolNames(query, symbols ?? []);
          return symbols;
        },
        workspace: {
          configuration: ({ items }) => {
            listeners.onSettingsRead();
            return items.map(({ section }) => (section === "codesearch" ? getServerSettings() : null));
          },
        },
        handleWorkDoneProgress: (token, progress, next) => {
          listeners.onProgress(token, progress);
          // StatusBar renders the progress. The library needs only the end, to release the token.
          if (progress.kind === "end") next(token, progress);
        },
      },
    },
  );
  client.onDidChangeState(({ newState }) => {
    documents?.dispose();
    documents = newState === lsp.State.Running ? new DocumentSynchronizer(client) : undefined;
  });
  // The server's messages quote file names, which the library's handler would render as links.
  client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
    const text = escapeLinks(message);
    if (type === lsp.MessageType.Error) void vscode.window.showErrorMessage(text);
    else if (type === lsp.MessageType.Warning) void vscode.window.showWarningMessage(text);
    else void vscode.window.showInformationMessage(text);
    listeners.onMessage();
  });
  return client;
}
