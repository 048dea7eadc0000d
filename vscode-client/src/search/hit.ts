// The label of a hit in a list, and the positions of its matches in a document.
import * as vscode from "vscode";
import type { ColumnRange, Hit } from "../protocol";

// Wider than any list. It bounds the cost of transferring and rendering a minified line.
const MAX_EXCERPT_LENGTH = 200;

export interface Excerpt {
  label: string;
  /** The columns in `label` of the hit's ranges, in order, up to the last that starts inside it. */
  highlights: ColumnRange[];
}

/** One match, which may span several hits. */
export interface Match {
  /** The hit in which the match starts. */
  hit: Hit;
  range: vscode.Range;
}

/** The line without its indentation, cut so that the first match is visible in `columnCount` columns. */
export function buildExcerpt(hit: Hit, columnCount: number): Excerpt {
  const offset = hit.textStart ?? 0;
  const indent = hit.text.length - hit.text.trimStart().length;
  const [matchStart = indent, matchEnd = indent] = hit.ranges[0]?.map((column) => column - offset) ?? [];
  const prefixLength = matchEnd - indent <= columnCount ? columnCount : Math.floor(columnCount / 3);
  const start = alignToCodePoint(hit.text, Math.max(Math.min(indent, matchStart), matchStart - prefixLength));
  const ellipsis = start > indent || offset > 0 ? "…" : "";
  const text = hit.text.slice(start, alignToCodePoint(hit.text, start + MAX_EXCERPT_LENGTH));
  const label = ellipsis + text.replace(/\p{Cc}/gu, " ");
  const shift = offset + start - ellipsis.length;
  const highlights = hit.ranges
    .map(([from, to]): ColumnRange => [from - shift, Math.min(to - shift, label.length)])
    .filter(([from, to]) => from <= to);
  return { label, highlights };
}

export function getDisplayPath({ root, file }: Pick<Hit, "root" | "file">): string {
  return root ? `${root}/${file}` : file;
}

/** The server and VS Code percent-encode different characters. */
export function normalizeUri(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}

/** The matches in `hits`, with multi-line matches joined. A hit without ranges gives the start of its line. */
export function listMatches(hits: Hit[]): Match[] {
  const matches: Match[] = [];
  for (const [index, hit] of hits.entries()) {
    const line = hit.line - 1;
    const ranges = hit.ranges.map(([start, end]) => new vscode.Range(line, start, line, end));
    if (ranges.length === 0) ranges.push(new vscode.Range(line, 0, line, 0));
    const previousHit = hits[index - 1];
    const lastMatch = matches.at(-1);
    if (lastMatch && previousHit?.continues) {
      // A match that ends with a line break has no hit in the next line.
      const isContinuation = previousHit.uri === hit.uri && previousHit.line === line;
      if (isContinuation) lastMatch.range = lastMatch.range.with({ end: ranges.shift()?.end });
    }
    matches.push(...ranges.map((range) => ({ hit, range })));
  }
  return matches;
}

/** Moves `index` back if it splits a surrogate pair. */
function alignToCodePoint(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}
