// The rows of the empty search box. With no input, VS Code does not sort them.
import * as vscode from "vscode";
import { escapeIcons } from "../text";
import type { Row } from "./rows";

const MAX_HISTORY_ROWS = 3;

const SYNTAX_ROWS: Row[] = [
  { label: "open file", description: "lines with both, in any order" },
  { label: '"open file"', description: "a phrase", insertText: '"' },
  { label: "open OR close", description: "lines with either" },
  { label: "open not:close", description: "one without the other", insertText: "not:" },
  { label: "re:open_\\w+", description: "a regular expression; \\n spans lines", insertText: "re:" },
  { label: "sym:open_file", description: "definitions only", insertText: "sym:" },
  { label: "ref:open_file", description: "uses of an identifier", insertText: "ref:" },
  { label: "path:src/net", description: "part of the path, or a glob; -path: excludes", insertText: "path:" },
  { label: "lang:python", description: "a language; -lang: excludes", insertText: "lang:" },
  { label: "in:code", description: "or in:comment, in:string; -in: excludes", insertText: "in:" },
  { label: "has:import", description: "files that contain this text; -has: excludes", insertText: "has:" },
  {
    label: "changed:yes",
    description: "files that differ from HEAD, or changed:main",
    insertText: "changed:yes ",
  },
  { label: "open:yes", description: "open documents only", insertText: "open:yes " },
];

/** `history` lists queries, most recent first. */
export function buildHelpRows(history: readonly string[]): Row[] {
  const historyRows = history.slice(0, MAX_HISTORY_ROWS).map((query) => ({
    label: escapeIcons(query),
    iconPath: new vscode.ThemeIcon("history"),
    insertText: query,
  }));
  const { Separator } = vscode.QuickPickItemKind;
  return [
    ...(historyRows.length > 0 ? [{ label: "recent", kind: Separator }, ...historyRows] : []),
    { label: "syntax", kind: Separator },
    ...SYNTAX_ROWS,
  ];
}
