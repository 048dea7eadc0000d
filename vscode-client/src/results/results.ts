import type * as vscode from "vscode";
import type { Hit } from "../protocol";
import { getDisplayPath, listMatches, type Match, normalizeUri } from "../search/hit";

export interface FileHits {
  /** Normalized. */
  readonly uri: string;
  readonly displayPath: string;
  readonly isExpanded: boolean;
  hits: Hit[];
}

/** The position from which `findAdjacentMatch` searches. */
export interface Origin {
  uri: string;
  selection: vscode.Range;
  /** The file's last known index in `files`, used if it is no longer listed. */
  fileIndex: number;
}

// At each refresh VS Code fetches the rows of every expanded file, visible or not. Files after this many
// hits start collapsed, which bounds the cost of a refresh.
const MAX_EXPANDED_HITS = 500;

/** The hits of one search, grouped by file in the server's order. */
export class Results {
  hitCount = 0;
  // A file whose hits were all removed by edits keeps its entry, so that an undo restores its position.
  private readonly filesByUri = new Map<string, FileHits>();

  get files(): FileHits[] {
    return [...this.filesByUri.values()].filter(({ hits }) => hits.length > 0);
  }

  getFile(uri: string): FileHits | undefined {
    return this.filesByUri.get(normalizeUri(uri));
  }

  addHits(hits: Hit[]): void {
    for (const [hitUri, fileHits] of Map.groupBy(hits, (hit) => hit.uri)) {
      const uri = normalizeUri(hitUri);
      for (const hit of fileHits) {
        const isExpanded = this.hitCount < MAX_EXPANDED_HITS;
        const file = this.filesByUri.get(uri) ?? {
          uri,
          displayPath: getDisplayPath(hit),
          isExpanded,
          hits: [],
        };
        this.filesByUri.set(uri, file);
        file.hits.push(hit);
        this.hitCount += 1;
      }
    }
  }

  replaceHits(file: FileHits, hits: Hit[]): void {
    this.hitCount += hits.length - file.hits.length;
    file.hits = hits;
  }

  /** The match after (1) or before (-1) `origin`. It wraps around at both ends. */
  findAdjacentMatch(direction: 1 | -1, origin?: Origin): Match | undefined {
    const { files } = this;
    let fileIndex = origin?.fileIndex ?? 0;
    const originIndex = files.findIndex(({ uri }) => uri === origin?.uri);
    const originFile = files[originIndex];
    if (origin && originFile) {
      const { selection } = origin;
      const matches = listMatches(originFile.hits);
      const match =
        direction === 1
          ? matches.find(({ range }) => isAfterSelection(range, selection))
          : matches.findLast(({ range }) => range.start.isBefore(selection.start));
      if (match) return match;
      fileIndex = direction === 1 ? originIndex + 1 : originIndex;
    }
    const file = direction === 1 ? (files[fileIndex] ?? files[0]) : (files[fileIndex - 1] ?? files.at(-1));
    return listMatches(file?.hits ?? []).at(direction === 1 ? 0 : -1);
  }
}

/** A match that starts at the cursor counts as after it, until it is selected. */
function isAfterSelection(range: vscode.Range, selection: vscode.Range): boolean {
  return range.start.isAfterOrEqual(selection.end) && !range.isEqual(selection);
}
