import * as vscode from "vscode";

export interface Toggles {
  matchCase: boolean;
  wholeWord: boolean;
  regex: boolean;
  noIgnore: boolean;
}

/** A search as the user entered it. It is JSON-serializable, since the last one is persisted. */
export interface SearchOptions extends Toggles {
  query: string;
  /** URIs to search within, instead of the whole workspace. */
  paths?: string[];
}

export interface ReplaceOptions {
  replacement: string;
  preserveCase: boolean;
}

const MAX_TITLE_QUERY_LENGTH = 40;

export const DEFAULT_TOGGLES: Toggles = { matchCase: false, wholeWord: false, regex: false, noIgnore: false };

/** The query that matches exactly `text`. The input is a single line, so line breaks need a regex. */
export function quoteText(text: string): string {
  const quote = (value: string) => `"${value.replaceAll('"', '\\"')}"`;
  if (!text.includes("\n")) return quote(text);
  return `re:${quote(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\r?\n/g, "\\n"))}`;
}

/** Such as " in src/net", or an empty string for the whole workspace. */
export function describeScope({ paths = [] }: SearchOptions): string {
  const names = paths.map((path) => {
    const uri = vscode.Uri.parse(path);
    const workspaceFolder = vscode.workspace.getWorkspaceFolder(uri);
    return workspaceFolder?.uri.path === uri.path
      ? workspaceFolder.name
      : vscode.workspace.asRelativePath(uri);
  });
  return names.length > 0 ? ` in ${names.join(", ")}` : "";
}

/** Such as "3 results in src/net: open file", where `prefix` is "3 results". */
export function formatTitle(prefix: string, search: SearchOptions): string {
  return `${prefix}${describeScope(search)}: ${truncateQuery(search.query)}`;
}

export function truncateQuery(query: string): string {
  const characters = Array.from(query);
  const ellipsis = characters.length > MAX_TITLE_QUERY_LENGTH ? "…" : "";
  return characters.slice(0, MAX_TITLE_QUERY_LENGTH).join("") + ellipsis;
}
