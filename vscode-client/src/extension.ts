import * as vscode from "vscode";
import { PickerController } from "./picker/controller";
import { PickerState } from "./picker/state";
import { ResultsView } from "./results/view";
import { Server } from "./server/server";
import { StatusBar } from "./status/bar";
import { registerServerCommands } from "./status/commands";
import { watchFailures } from "./status/failures";
import { StatusMonitor } from "./status/monitor";

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Code Search", { log: true });
  const server = new Server(context, log);
  const monitor = new StatusMonitor(server);
  const resultsView = new ResultsView(server);
  context.subscriptions.push(
    log,
    monitor,
    resultsView,
    new PickerController({ server, monitor }, new PickerState(context.workspaceState), resultsView),
    new StatusBar(server, monitor),
    watchFailures(server),
    registerServerCommands(server, log),
  );
  activeServer = server;
  server.restart();
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}
