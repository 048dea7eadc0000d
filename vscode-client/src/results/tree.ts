import { posix } from "node:path";
import * as vscode from "vscode";
import type { Hit } from "../protocol";
import { buildExcerpt, getDisplayPath, listMatches } from "../search/hit";
import { formatCount, formatNumber } from "../text";
import { type FileHits, Results } from "./results";

export type TreeNode = FileHits | Hit;

// The approximate width of the default side bar.
const COLUMN_COUNT = 32;
// A refresh that arrives after VS Code has fetched the files, but before it fetches their children, leaves the
// files expanded and empty. So the refresh is retried if no children are requested. The retries are bounded,
// because none are requested either when the user has collapsed every file, or in time on a busy machine.
const RETRY_DELAYS_MS = [1000, 4000, 16_000];

/** Provides a node for each file, with a child for each hit. */
export class ResultsTree implements vscode.TreeDataProvider<TreeNode> {
  results = new Results();

  private readonly changeEmitter = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changeEmitter.event;
  // Part of every id, so that the expansion and selection state of one search does not apply to the next.
  private generation = 0;
  private retryCount = 0;
  private retryTimer: NodeJS.Timeout | undefined;

  resetViewState(): void {
    this.generation += 1;
  }

  setResults(results: Results): void {
    this.results = results;
    this.retryCount = 0;
    this.changeEmitter.fire(undefined);
  }

  getChildren(node?: TreeNode): TreeNode[] {
    clearTimeout(this.retryTimer);
    if (node) return "hits" in node ? node.hits : [];
    const { files } = this.results;
    const delayMs = files[0]?.isExpanded && RETRY_DELAYS_MS[this.retryCount];
    if (delayMs) {
      this.retryTimer = setTimeout(() => {
        this.retryCount += 1;
        this.changeEmitter.fire(undefined);
      }, delayMs);
    }
    return files;
  }

  getParent(node: TreeNode): TreeNode | undefined {
    return "hits" in node ? undefined : this.results.getFile(node.uri);
  }

  getTreeItem(node: TreeNode): vscode.TreeItem {
    return "hits" in node ? this.buildFileItem(node) : this.buildHitItem(node);
  }

  /** The first match that covers the line of `hit`, which may start in an earlier line. */
  private getSelection(hit: Hit): vscode.Range | undefined {
    const hits = this.results.getFile(hit.uri)?.hits ?? [];
    const index = hits.indexOf(hit);
    let [start, end] = [index, index];
    while (hits[start - 1]?.continues) start -= 1;
    while (hits[end]?.continues) end += 1;
    const matches = listMatches(index < 0 ? [hit] : hits.slice(start, end + 1));
    return matches.find(({ range }) => range.end.line >= hit.line - 1)?.range;
  }

  private buildFileItem({ uri, displayPath, hits, isExpanded }: FileHits): vscode.TreeItem {
    const { dir, base } = posix.parse(displayPath);
    const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    return {
      id: `${this.generation} ${uri}`,
      label: base,
      description: [formatNumber(hits.length), dir].filter(Boolean).join(" · "),
      tooltip: `${displayPath}: ${formatCount(hits.length, "result")}`,
      resourceUri: vscode.Uri.parse(uri),
      iconPath: vscode.ThemeIcon.File,
      collapsibleState: isExpanded ? Expanded : Collapsed,
    };
  }

  private buildHitItem(hit: Hit): vscode.TreeItem {
    const { label, highlights } = buildExcerpt(hit, COLUMN_COUNT);
    const location = [`${getDisplayPath(hit)}:${hit.line}`, hit.container].filter(Boolean).join(" · ");
    return {
      id: `${this.generation} ${hit.uri} ${hit.line}`,
      label: { label: label || " ", highlights: highlights.filter(([start, end]) => start < end) },
      description: hit.container,
      tooltip: `${location}\n${hit.text.trim()}`,
      // For this command VS Code adds its standard gestures, such as preview on click and open to the side.
      command: {
        command: "vscode.open",
        title: "Open",
        arguments: [vscode.Uri.parse(hit.uri), { selection: this.getSelection(hit) }],
      },
    };
  }
}
