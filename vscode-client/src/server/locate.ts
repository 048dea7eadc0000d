import { mkdir } from "node:fs/promises";
import type * as vscode from "vscode";
import { getErrorMessage } from "../text";
import { BundledServer } from "./bundled";
import { type Command, findProgram, getConfiguredProgram, runProgram } from "./programs";

/** The configured server, else an installed one, else the bundled one, which is installed on demand. */
export async function locateServer(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  signal: AbortSignal,
): Promise<Command> {
  const cwd = context.globalStorageUri.fsPath;
  await mkdir(cwd, { recursive: true });

  const verifyCommand = async (command: Command) => {
    const version = (await runProgram([...command, "--version"], { cwd, timeout: 30_000, signal })).trim();
    // Unrelated programs have the same name.
    if (!/^codesearch \d+\.\d+/.test(version)) throw new Error("it is another program");
    log.info(`Using ${version}: ${command.join(" ")}`);
    return command;
  };
  const findWorkingCommand = async (commands: Command[]) => {
    for (const command of commands) {
      try {
        return await verifyCommand(command);
      } catch (error) {
        signal.throwIfAborted();
        log.warn(`Not using ${command[0]}: ${getErrorMessage(error)}`);
      }
    }
    return undefined;
  };

  const configured = getConfiguredProgram("path");
  if (configured) {
    return verifyCommand([configured]).catch((error: unknown) => {
      throw new Error(
        `The setting codesearch.path names ${configured}, which cannot be used: ${getErrorMessage(error)}`,
      );
    });
  }
  const onPath = findProgram("codesearch");
  const installed = await findWorkingCommand(onPath ? [[onPath]] : []);
  if (installed) return installed;
  const bundled = await BundledServer.open(context, log);
  return (
    (await findWorkingCommand(await bundled.findInstallations())) ??
    verifyCommand(await bundled.install(signal))
  );
}
