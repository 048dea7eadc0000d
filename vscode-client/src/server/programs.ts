// Finds and runs executables, without a shell and never from the working directory, which may be untrusted.
import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/** A program and its first arguments. */
export type Command = [string, ...string[]];

export const isWindows = process.platform === "win32";

export function findProgram(name: string): string | undefined {
  // pipx and uv install into ~/.local/bin, which a remote window's PATH often lacks.
  const directories = [
    ...(process.env.PATH ?? "").split(path.delimiter),
    path.join(homedir(), ".local", "bin"),
  ];
  const file = isWindows && !/\.exe$/i.test(name) ? `${name}.exe` : name;
  return directories
    .filter((directory) => path.isAbsolute(directory))
    .map((directory) => path.join(directory, file))
    .find(isExecutable);
}

/** The program that a setting names, if it is set. VS Code hides an untrusted workspace's value. */
export function getConfiguredProgram(setting: "path" | "python"): string | undefined {
  const value = vscode.workspace.getConfiguration("codesearch").get(setting, "").trim();
  if (!value) return undefined;
  if (path.basename(value) === value) {
    const program = findProgram(value);
    if (!program) throw new Error(`The setting codesearch.${setting} names ${value}, which is not on PATH.`);
    return program;
  }
  const file = value.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(file)) return file;
  const workspaceFolder = vscode.workspace.workspaceFolders?.[0];
  if (!workspaceFolder || !vscode.workspace.isTrusted) {
    throw new Error(`The setting codesearch.${setting} points into the workspace, which is not trusted.`);
  }
  return path.resolve(workspaceFolder.uri.fsPath, file);
}

interface RunOptions {
  cwd: string;
  timeout?: number;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

/** Resolves to the standard output. Rejects with the last line of the standard error. */
export function runProgram(
  [program, ...args]: Command,
  { onOutput, ...options }: RunOptions,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { ...options, windowsHide: true }, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else reject(new Error((stderr.trim() || error.message).trim().split("\n").at(-1)));
    });
    child.stdin?.end();
    if (onOutput) for (const stream of [child.stdout, child.stderr]) stream?.on("data", onOutput);
  });
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    // Windows refuses stat on the aliases of Store programs, Python among them.
    return isWindows || statSync(file).isFile();
  } catch {
    return false;
  }
}
