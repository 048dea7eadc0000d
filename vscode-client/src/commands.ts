import * as vscode from "vscode";
import { escapeLinks, getErrorMessage } from "./text";

/** Registers each handler as `codesearch.NAME`, and reports its failure to the user. */
export function registerCommands(handlers: Record<string, (...args: never[]) => unknown>): vscode.Disposable {
  const registrations = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`codesearch.${name}`, async (...args: never[]) => {
      try {
        await handler(...args);
      } catch (error) {
        void vscode.window.showErrorMessage(escapeLinks(`Code Search: ${getErrorMessage(error)}`));
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}

/** Sets `codesearch.NAME` for the `when` clauses in package.json. */
export function setContext(name: "inPicker" | "hasSearch" | "hasResults", value: boolean): void {
  void vscode.commands.executeCommand("setContext", `codesearch.${name}`, value);
}
