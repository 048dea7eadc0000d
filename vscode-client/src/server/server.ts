import { once } from "node:events";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  type LanguageClient,
  type ProgressToken,
} from "vscode-languageclient/node";
import { getErrorMessage } from "../text";
import { createClient, type Progress } from "./client";
import { locateServer } from "./locate";
import { affectsProgram, affectsServerSettings } from "./settings";

export type ServerState = { kind: "idle" | "starting" | "running" } | { kind: "failed"; reason: string };

// A server in a crash loop stays stopped, so that it does not consume the CPU.
const MAX_CRASHES = 5;
const CRASH_WINDOW_MS = 3 * 60 * 1000;

/** Manages the server process. Starts and stops are serialized. */
export class Server {
  state: ServerState = { kind: "idle" };
  /** The server's work in progress. */
  readonly tasks = new Map<ProgressToken, { title: string; percentage?: number }>();

  private readonly changeEmitter = new vscode.EventEmitter<void>();
  /** Fires when `state`, `tasks` or the result of `codesearch/status` may have changed. */
  readonly onDidChange = this.changeEmitter.event;

  private readonly configureEmitter = new vscode.EventEmitter<void>();
  /** Fires when a server reads its settings: after it starts, and after they or the roots change. */
  readonly onDidConfigure = this.configureEmitter.event;

  private clientPromise: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private abortController = new AbortController();
  private crashTimes: number[] = [];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    context.subscriptions.push(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (affectsProgram(event)) this.restart();
        else if (affectsServerSettings(event)) void this.sendSettings();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => {
        if (this.state.kind === "idle") this.restart();
        else void this.sendSettings();
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => {
        if (this.state.kind === "failed") this.restart();
      }),
    );
  }

  /** Waits for a server that is starting. Throws the reason if none is running. */
  async getClient(): Promise<LanguageClient> {
    const awaitedPromise = this.clientPromise;
    const client = await awaitedPromise;
    if (awaitedPromise !== this.clientPromise) return this.getClient();
    if (this.state.kind === "failed") throw new Error(this.state.reason);
    if (!client) throw new Error("Open a folder to search.");
    return client;
  }

  restart(): void {
    const stopped = this.stop();
    if (!vscode.workspace.workspaceFolders?.length) {
      this.setState({ kind: "idle" });
      return;
    }
    const { signal } = (this.abortController = new AbortController());
    this.clientPromise = stopped.then(() => this.start(signal));
    this.setState({ kind: "starting" });
  }

  stop(): Promise<undefined> {
    this.abortController.abort();
    const stopped = this.clientPromise.then(async (client) => {
      // The library kills a process that does not answer `shutdown`.
      await client?.dispose().catch((error: unknown) => this.log.warn(getErrorMessage(error)));
      return undefined;
    });
    this.clientPromise = stopped;
    return stopped;
  }

  notifyChange(): void {
    this.changeEmitter.fire();
  }

  /** `signal` aborts when a later `restart` or `stop` supersedes this call. */
  private async start(signal: AbortSignal): Promise<LanguageClient | undefined> {
    const aborted = once(signal, "abort");
    try {
      const command = await locateServer(this.context, this.log, signal);
      signal.throwIfAborted();
      const client = createClient(command, this.context.globalStorageUri.fsPath, this.log, {
        onProgress: (token, progress) => this.trackProgress(token, progress),
        onMessage: () => this.notifyChange(),
        onSettingsRead: () => this.configureEmitter.fire(),
        onCrash: () => {
          if (!signal.aborted && this.state.kind === "running") this.recoverFromCrash();
        },
      });
      // A server that never answers `initialize` must not block the next restart.
      await Promise.race([client.start(), aborted]);
      if (!signal.aborted) this.setState({ kind: "running" });
      return client;
    } catch (error) {
      if (!signal.aborted) this.setFailed(getErrorMessage(error));
      return undefined;
    }
  }

  private recoverFromCrash(): void {
    this.crashTimes = [...this.crashTimes.filter((time) => Date.now() - time < CRASH_WINDOW_MS), Date.now()];
    if (this.crashTimes.length < MAX_CRASHES) {
      this.restart();
    } else {
      this.crashTimes = [];
      this.setFailed(`The server crashed ${MAX_CRASHES} times in a few minutes.`);
    }
  }

  private setFailed(reason: string): void {
    this.log.error(reason);
    this.setState({ kind: "failed", reason });
  }

  private setState(state: ServerState): void {
    this.state = state;
    if (state.kind !== "running") this.tasks.clear();
    this.notifyChange();
  }

  private trackProgress(token: ProgressToken, progress: Progress): void {
    const task = this.tasks.get(token);
    if (progress.kind === "begin") this.tasks.set(token, progress);
    else if (progress.kind === "end") this.tasks.delete(token);
    else if (task) task.percentage = progress.percentage ?? task.percentage;
    this.notifyChange();
  }

  private async sendSettings(): Promise<void> {
    const client = await this.clientPromise;
    if (!client?.isRunning()) return;
    // The server responds with a `workspace/configuration` request.
    await client.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
    this.notifyChange();
  }
}
