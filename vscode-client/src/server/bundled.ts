// The server that the extension installs into its storage directory, from the wheel in its package.
//
// Each attempt creates a directory, `server-WHEELHASH-RANDOM`, and writes a marker file on success. So windows
// that start concurrently need no lock, and an interrupted installation is never used.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { getErrorMessage } from "../text";
import { findInstallers, getEnvironmentPython, type Installer } from "./installers";
import { type Command, runProgram } from "./programs";

const COMPLETION_MARKER = "complete";
// Long enough that no open window still runs from the directory.
const UNUSED_RETENTION_MS = 30 * 24 * 60 * 60 * 1000;

export class BundledServer {
  private constructor(
    private readonly wheel: string,
    private readonly prefix: string,
    private readonly storage: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  static async open(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<BundledServer> {
    const directory = context.asAbsolutePath("dist");
    const name = (await fs.readdir(directory)).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("This build of the extension contains no server. Set codesearch.path.");
    const wheel = path.join(directory, name);
    const digest = createHash("sha256")
      .update(await fs.readFile(wheel))
      .digest("hex");
    return new BundledServer(wheel, `server-${digest.slice(0, 12)}-`, context.globalStorageUri.fsPath, log);
  }

  /** Complete installations of this wheel. Others are deleted after `UNUSED_RETENTION_MS` without use. */
  async findInstallations(): Promise<Command[]> {
    const commands: Command[] = [];
    for (const name of await fs.readdir(this.storage)) {
      const directory = path.join(this.storage, name);
      if (name.startsWith(this.prefix) && existsSync(path.join(directory, COMPLETION_MARKER))) {
        await fs.utimes(directory, new Date(), new Date());
        commands.push(buildServerCommand(directory));
      } else if (name.startsWith("server-")) {
        const unusedMs = await fs.stat(directory).then(
          ({ mtimeMs }) => Date.now() - mtimeMs,
          () => 0,
        );
        if (unusedMs > UNUSED_RETENTION_MS) void this.removeDirectory(directory);
      }
    }
    return commands;
  }

  async install(restartSignal: AbortSignal): Promise<Command> {
    const installers = await findInstallers(this.storage);
    if (installers.length === 0) {
      throw new Error("Install Python 3.15 or newer, or uv, and try again: the server needs one of them.");
    }
    const location = vscode.ProgressLocation.Notification;
    const options = { location, title: "Setting up Code Search", cancellable: true };
    return vscode.window.withProgress(options, async (progress, token) => {
      const controller = new AbortController();
      token.onCancellationRequested(() => controller.abort());
      const signal = AbortSignal.any([restartSignal, controller.signal]);
      let lastError: unknown;
      for (const installer of installers) {
        try {
          return await this.installWith(installer, signal, (message) => progress.report({ message }));
        } catch (error) {
          if (signal.aborted) throw new Error("The set-up was cancelled.", { cause: error });
          lastError = error;
        }
      }
      throw lastError;
    });
  }

  private async installWith(installer: Installer, signal: AbortSignal, reportStep: (step: string) => void) {
    const directory = await fs.mkdtemp(path.join(this.storage, this.prefix));
    const onOutput = (text: string) => this.log.info(text.trimEnd());
    try {
      for (const { description, advice, command } of installer(directory, this.wheel)) {
        reportStep(description);
        this.log.info(`Running ${command.join(" ")}`);
        await runProgram(command, { cwd: this.storage, signal, onOutput }).catch((error: unknown) => {
          throw new Error(`The set-up failed while ${description}. ${advice} (${getErrorMessage(error)})`);
        });
      }
      await fs.writeFile(path.join(directory, COMPLETION_MARKER), "");
      return buildServerCommand(directory);
    } catch (error) {
      await this.removeDirectory(directory);
      throw error;
    }
  }

  private removeDirectory(directory: string): Promise<void> {
    return fs.rm(directory, { recursive: true, force: true }).catch((error: unknown) => {
      this.log.warn(getErrorMessage(error));
    });
  }
}

/** `-I` keeps a PYTHONPATH meant for the user's project from replacing the server's libraries. */
function buildServerCommand(environment: string): Command {
  return [getEnvironmentPython(environment), "-I", "-m", "lsp_server"];
}
