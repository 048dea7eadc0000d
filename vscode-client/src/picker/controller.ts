import * as vscode from "vscode";
import { registerCommands, setContext } from "../commands";
import type { ResultsView } from "../results/view";
import { quoteText, type SearchOptions } from "../search/options";
import { FilePicker } from "./filePicker";
import type { Picker, PickerServices } from "./picker";
import { registerPreviewProvider } from "./previewDocuments";
import { ReplacePicker } from "./replacePicker";
import type { Row } from "./rows";
import { SearchPicker } from "./searchPicker";
import type { PickerState, SavedSearch } from "./state";

/** Registers the commands that open and operate the pickers. At most one picker is active. */
export class PickerController implements vscode.Disposable {
  private lastPicker: Picker | undefined;
  private readonly registrations = vscode.Disposable.from(
    registerPreviewProvider(),
    registerCommands({
      search: () => this.openNewSearch(),
      searchInFolder: (clickedUri?: vscode.Uri, selectedUris?: vscode.Uri[]) => {
        const uris = selectedUris?.length ? selectedUris : clickedUri && [clickedUri];
        return this.openNewSearch({ paths: uris?.map((uri) => uri.toString()) });
      },
      searchWord: () => this.searchWordAtCursor("", true),
      findReferences: () => this.searchWordAtCursor("ref:", false),
      resume: () => (this.state.lastSearch ? this.openSearch(this.state.lastSearch) : this.openNewSearch()),
      goToFile: () => this.openPicker(() => new FilePicker(this.services)),
      showAll: () => this.showAllResults(),
      replace: () =>
        this.searchPicker ? this.openReplace(this.searchPicker.search) : this.openNewSearch({}, true),
      replaceResults: () => this.resultsView.search && this.openReplace(this.resultsView.search),
      "picker.open": () => this.picker?.accept(false),
      "picker.openToSide": (row?: Row) => this.picker?.accept(true, row),
      "picker.cancel": () => this.picker?.cancel(),
      "picker.goBack": () =>
        this.picker instanceof ReplacePicker && this.openSearch({ search: this.picker.search }, true),
      "picker.previousQuery": () => this.searchPicker?.navigateHistory(1),
      "picker.nextQuery": () => this.searchPicker?.navigateHistory(-1),
      "picker.toggleMatchCase": () => this.picker?.toggleOption("matchCase"),
      "picker.toggleWholeWord": () => this.picker?.toggleOption("wholeWord"),
      "picker.toggleRegex": () => this.picker?.toggleOption("regex"),
      "picker.toggleNoIgnore": () => this.picker?.toggleOption("noIgnore"),
      "picker.togglePreserveCase": () => this.picker?.toggleOption("preserveCase"),
    }),
  );

  constructor(
    private readonly services: PickerServices,
    private readonly state: PickerState,
    private readonly resultsView: ResultsView,
  ) {}

  dispose(): void {
    this.registrations.dispose();
  }

  private get picker(): Picker | undefined {
    return this.lastPicker?.isActive ? this.lastPicker : undefined;
  }

  private get searchPicker(): SearchPicker | undefined {
    return this.picker instanceof SearchPicker ? this.picker : undefined;
  }

  private openNewSearch(overrides: Partial<SearchOptions> = {}, startsReplace = false): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const text = editor?.document.getText(editor.selection).trim();
    // A selection is literal text, and may be part of a word.
    const initialOptions = text ? { query: quoteText(text), regex: false, wholeWord: false } : { query: "" };
    return this.openSearch(
      { search: { ...this.state.toggles, ...initialOptions, ...overrides } },
      startsReplace,
    );
  }

  private searchWordAtCursor(prefix: string, wholeWord: boolean): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const range = editor?.document.getWordRangeAtPosition(editor.selection.active);
    if (!editor || !range) return this.openNewSearch();
    const word = editor.document.getText(range);
    const term = /^[\p{L}\p{N}_]+$/u.test(word) && word !== "OR" ? word : quoteText(word);
    return this.openNewSearch({ query: prefix + term, regex: false, wholeWord });
  }

  private openSearch(savedSearch: SavedSearch, startsReplace = false): Promise<void> {
    return this.openPicker(() => new SearchPicker(this.services, this.state, savedSearch, startsReplace));
  }

  private async openReplace(search: SearchOptions): Promise<void> {
    if (search.query.trim())
      await this.openPicker(() => new ReplacePicker(this.services, this.state, search));
  }

  /** The previous picker stays visible until the next one shows, so that no keystroke reaches an editor. */
  private async openPicker(createPicker: () => Picker): Promise<void> {
    const previousPicker = this.lastPicker;
    await previousPicker?.restoreEditors();
    const picker = (this.lastPicker = createPicker());
    picker.onDidClose(() => setContext("inPicker", this.picker !== undefined));
    setContext("inPicker", true);
    picker.show();
    previousPicker?.dispose();
  }

  private async showAllResults(): Promise<void> {
    if (this.picker && !this.searchPicker) return;
    const search = this.searchPicker?.search ?? this.state.lastSearch?.search;
    if (!search) return this.openNewSearch();
    if (!search.query.trim()) return;
    await this.lastPicker?.cancel();
    await this.resultsView.show(search);
  }
}
