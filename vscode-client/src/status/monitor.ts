import * as vscode from "vscode";
import { type RootStatus, statusRequest } from "../protocol";
import type { Server, ServerState } from "../server/server";

// The server sends no notification when a build ends or new settings apply.
const BUSY_POLL_INTERVAL_MS = 500;
const IDLE_POLL_INTERVAL_MS = 10_000;
const POLL_DEBOUNCE_MS = 100;
// The server answers `codesearch/status` within a second, even under load.
const STATUS_TIMEOUT_MS = 5000;

/** Polls `codesearch/status`, and detects a server that is running but does not respond. */
export class StatusMonitor implements vscode.Disposable {
  /** Undefined until the current server process has responded. */
  roots: RootStatus[] | undefined;
  isUnresponsive = false;

  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;

  private readonly subscription: vscode.Disposable;
  private pollTimer: NodeJS.Timeout | undefined;
  /** The state in which the pending request was sent. */
  private polledState: ServerState | undefined;

  constructor(private readonly server: Server) {
    this.subscription = server.onDidChange(() => {
      if (server.state.kind !== "running") {
        this.roots = undefined;
        this.isUnresponsive = false;
      }
      this.changeEmitter.fire();
      this.schedulePoll(server.tasks.size > 0 ? BUSY_POLL_INTERVAL_MS : POLL_DEBOUNCE_MS);
    });
  }

  /** Requests the status now, unless a request is pending. */
  async poll(): Promise<void> {
    const { state } = this.server;
    if (state.kind !== "running" || state === this.polledState) return;
    this.polledState = state;
    const timeout = setTimeout(() => {
      if (state !== this.server.state) return;
      this.isUnresponsive = true;
      this.changeEmitter.fire();
    }, STATUS_TIMEOUT_MS);
    // If the request fails because the server has exited, `server.onDidChange` reports it.
    const status = await this.server
      .getClient()
      .then((client) => client.sendRequest(statusRequest, {}))
      .catch(() => undefined);
    clearTimeout(timeout);
    if (state !== this.server.state) return;
    this.polledState = undefined;
    this.roots = status?.roots ?? this.roots;
    this.isUnresponsive = false;
    this.changeEmitter.fire();
    this.schedulePoll(this.roots?.some(isBuilding) ? BUSY_POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS);
  }

  dispose(): void {
    clearTimeout(this.pollTimer);
    this.subscription.dispose();
  }

  private schedulePoll(delayMs: number): void {
    clearTimeout(this.pollTimer);
    this.pollTimer = setTimeout(() => void this.poll(), delayMs);
  }
}

export function isBuilding({ index, symbols }: RootStatus): boolean {
  return index === "building" || symbols === "building";
}
