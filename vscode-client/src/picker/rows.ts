// The rows of the pickers.
//
// A quick pick sorts rows whose label matches the input first. To preserve the server's order, every label is
// blank and the text goes in `description` and `detail`.
import * as vscode from "vscode";
import type { FileMatch, Hit, Suggestion } from "../protocol";
import { buildExcerpt, type Excerpt, getDisplayPath, listMatches } from "../search/hit";
import { escapeIcons } from "../text";
import { OPEN_TO_SIDE_BUTTON } from "./buttons";

/** What a row previews and opens. The first of `ranges` is selected. */
export interface Target {
  uri: vscode.Uri;
  ranges: vscode.Range[];
}

export interface Row extends vscode.QuickPickItem {
  target?: Target;
  /** The input value that accepting the row sets. */
  insertText?: string;
  /** The command that accepting the row runs. */
  command?: string;
}

// With an empty label, VS Code would show the file name.
const BLANK_LABEL = "\u200b";
const COLUMN_COUNT = 72;
const DEFINITION_ICON = new vscode.ThemeIcon("symbol-method");

/**
 * Builds a row for each hit in which a match starts.
 *
 * A quick pick accepts no highlight ranges; it highlights the first occurrence of `input`. Unless that is the
 * first match in every row, `usesNativeHighlights` is false and the matches are enclosed in guillemets.
 */
export function buildHitRows(hits: Hit[], input?: string): { rows: Row[]; usesNativeHighlights: boolean } {
  const entries = [...Map.groupBy(listMatches(hits), ({ hit }) => hit)].map(([hit, matches]) => ({
    hit,
    ranges: matches.map(({ range }) => range),
    excerpt: buildExcerpt(hit, COLUMN_COUNT),
  }));
  const needle = input?.trim().toLowerCase();
  const usesNativeHighlights = entries.every(({ excerpt }) => needle && isFirstOccurrence(excerpt, needle));
  const rows = entries.map(({ hit, ranges, excerpt }) => {
    const text = usesNativeHighlights ? excerpt.label : markMatches(excerpt, hit);
    return buildRow(hit.uri, ranges, describeLocation(hit), text);
  });
  return { rows, usesNativeHighlights };
}

export function buildSuggestionRow(suggestion: Suggestion): Row {
  const ranges = listMatches([suggestion]).map(({ range }) => range);
  const text = markMatches(buildExcerpt(suggestion, COLUMN_COUNT), suggestion);
  const description = `${describeLocation(suggestion)} · suggested ${suggestion.kind}`;
  // Rows without a detail have another height, which would make the list jump.
  const row = buildRow(suggestion.uri, ranges, description, text || BLANK_LABEL);
  return suggestion.kind === "definition" ? { ...row, iconPath: DEFINITION_ICON } : row;
}

export function buildFileRow(match: FileMatch): Row {
  const { line, column } = match;
  const position = line ? new vscode.Position(line - 1, Math.max((column ?? 1) - 1, 0)) : undefined;
  const description = [getDisplayPath(match), line, column].filter(Boolean).join(":");
  return buildRow(match.uri, position ? [new vscode.Range(position, position)] : [], description);
}

export function buildErrorRow(message: string, command?: string): Row {
  return { label: "$(error)", description: escapeIcons(message), command, alwaysShow: true };
}

function buildRow(uri: string, ranges: vscode.Range[], description: string, detail?: string): Row {
  const resourceUri = vscode.Uri.parse(uri);
  return {
    target: { uri: resourceUri, ranges },
    label: BLANK_LABEL,
    description: escapeIcons(description),
    detail: detail && escapeIcons(detail),
    resourceUri,
    iconPath: vscode.ThemeIcon.File,
    buttons: [OPEN_TO_SIDE_BUTTON],
    alwaysShow: true,
  };
}

function describeLocation(hit: Hit): string {
  return `${getDisplayPath(hit)}:${hit.line}${hit.container ? ` · ${hit.container}` : ""}`;
}

function isFirstOccurrence({ label, highlights }: Excerpt, needle: string): boolean {
  const [start = 0, end = 0] = highlights[0] ?? [];
  return end - start === needle.length && label.toLowerCase().indexOf(needle) === start;
}

/** Such as `a «match» b`, or `a «match → replacement» b` if the hit has `replacements`. */
function markMatches({ label, highlights }: Excerpt, { ranges, continues, replacements }: Hit): string {
  let text = "";
  let offset = 0;
  for (const [index, [start, end]] of highlights.entries()) {
    const continuation = continues && index === ranges.length - 1 ? "⏎…" : "";
    const replacement = replacements?.[index]?.replace(/\r\n?|\n/g, "⏎").replace(/\p{Cc}/gu, " ");
    const suffix = replacement === undefined ? "" : ` → ${replacement}`;
    text += `${label.slice(offset, start)}«${label.slice(start, end)}${continuation}${suffix}»`;
    offset = end;
  }
  return text + label.slice(offset);
}
