import * as vscode from "vscode";
import { registerCommands, setContext } from "../commands";
import { normalizeUri } from "../search/hit";
import type { SearchOptions } from "../search/options";
import type { Server } from "../server/server";
import { escapeIcons, escapeLinks } from "../text";
import { LiveSearch } from "./liveSearch";
import { type Origin, Results } from "./results";
import { ResultsTree, type TreeNode } from "./tree";

const VIEW_ID = "codesearch.results";

/** The side bar's list of all results. */
export class ResultsView implements vscode.Disposable {
  private readonly tree = new ResultsTree();
  private readonly view = vscode.window.createTreeView(VIEW_ID, {
    treeDataProvider: this.tree,
    showCollapseAll: true,
  });
  private readonly commands = registerCommands({
    nextResult: () => this.enqueueNavigation(1),
    previousResult: () => this.enqueueNavigation(-1),
    refreshResults: () => this.search && this.show(this.search),
    clearResults: () => this.setLiveSearch(undefined),
  });
  private liveSearch: LiveSearch | undefined;
  /** The match of the last navigation. */
  private lastOrigin: Origin | undefined;
  /** The cursor directly after the last navigation, as `serializeCursor` gives it. */
  private lastCursor: string | undefined;
  private isScrolledToTop = false;
  /** Navigations are serialized, so that each key repeat moves by one match. */
  private navigationQueue: Promise<unknown> = Promise.resolve();

  constructor(private readonly server: Server) {
    this.view.onDidChangeVisibility(({ visible }) => {
      if (visible) void this.liveSearch?.update();
    });
  }

  get search(): SearchOptions | undefined {
    return this.liveSearch?.search;
  }

  async show(search: SearchOptions): Promise<void> {
    const liveSearch = new LiveSearch(this.server, search, {
      isVisible: () => this.view.visible,
      onChange: () => this.render(),
    });
    this.setLiveSearch(liveSearch);
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`);
    await vscode.window.withProgress({ location: { viewId: VIEW_ID } }, () => liveSearch.loaded);
  }

  dispose(): void {
    this.liveSearch?.dispose();
    this.commands.dispose();
    this.view.dispose();
  }

  private setLiveSearch(liveSearch: LiveSearch | undefined): void {
    this.liveSearch?.dispose();
    this.liveSearch = liveSearch;
    this.lastOrigin = this.lastCursor = undefined;
    this.tree.resetViewState();
    this.render();
  }

  private render(): void {
    const { liveSearch, view } = this;
    const results = liveSearch?.results ?? new Results();
    view.message = liveSearch && escapeIcons(escapeLinks(liveSearch.message));
    setContext("hasSearch", liveSearch !== undefined);
    setContext("hasResults", results.hitCount > 0);
    this.tree.setResults(results);
    // VS Code would keep the scroll position of the previous search.
    const [firstFile] = results.files;
    if (firstFile && !this.isScrolledToTop) this.revealNode(firstFile, false);
    this.isScrolledToTop = firstFile !== undefined;
  }

  private revealNode(node: TreeNode, select: boolean): void {
    // It fails only if a concurrent refresh has replaced the node.
    if (this.view.visible) this.view.reveal(node, { select }).then(undefined, () => undefined);
  }

  private enqueueNavigation(direction: 1 | -1): Promise<void> {
    const navigation = this.navigationQueue.then(() => this.openAdjacentMatch(direction));
    this.navigationQueue = navigation.catch(() => undefined);
    return navigation;
  }

  private async openAdjacentMatch(direction: 1 | -1): Promise<void> {
    await this.liveSearch?.update();
    const match = this.tree.results.findAdjacentMatch(direction, this.getOrigin());
    if (!match) return;
    const { hit, range } = match;
    this.lastOrigin = this.buildOrigin(hit.uri, range);
    let editor = vscode.window.activeTextEditor;
    try {
      editor = await vscode.window.showTextDocument(vscode.Uri.parse(hit.uri), {
        selection: range,
        preview: true,
      });
      this.revealNode(hit, true);
    } catch (error) {
      // The file may have been deleted without an event, as in a directory that VS Code does not watch.
      this.liveSearch?.invalidateAll(0);
      throw error;
    } finally {
      this.lastCursor = serializeCursor(editor);
    }
  }

  /**
   * The cursor if the user has moved it within a listed file, as a click on a row does; otherwise `lastOrigin`.
   * The selected row is not used, because its events lag behind repeated navigations.
   */
  private getOrigin(): Origin | undefined {
    const editor = vscode.window.activeTextEditor;
    const hasStarted = this.lastOrigin !== undefined || this.view.selection.length > 0;
    if (!hasStarted || !editor || serializeCursor(editor) === this.lastCursor) return this.lastOrigin;
    const uri = editor.document.uri.toString();
    return this.tree.results.getFile(uri)?.hits.length
      ? this.buildOrigin(uri, editor.selection)
      : this.lastOrigin;
  }

  private buildOrigin(uri: string, selection: vscode.Range): Origin {
    const normalizedUri = normalizeUri(uri);
    const fileIndex = this.tree.results.files.findIndex((file) => file.uri === normalizedUri);
    return { uri: normalizedUri, selection, fileIndex: Math.max(fileIndex, 0) };
  }
}

function serializeCursor(editor: vscode.TextEditor | undefined): string | undefined {
  return (
    editor && JSON.stringify([editor.document.uri.toString(), editor.document.version, editor.selection])
  );
}
