import * as vscode from "vscode";
import type { ReplaceOptions, Toggles } from "../search/options";

export type ToggleName = keyof Toggles | keyof Pick<ReplaceOptions, "preserveCase">;

export interface Button extends vscode.QuickInputButton {
  toggleName?: ToggleName;
  command?: string;
}

// The default bindings in package.json. No API returns the user's own.
const isMac = process.platform === "darwin";
const formatToggleKey = (letter: string) => (isMac ? `⌥⌘${letter}` : `Alt+${letter}`);
export const SHOW_ALL_KEY = isMac ? "⌥Enter" : "Alt+Enter";
export const OPEN_TO_SIDE_KEY = isMac ? "⌘Enter" : "Ctrl+Enter";
export const REPLACE_KEY = isMac ? "⌥⌘F" : "Ctrl+H";

export const OPEN_TO_SIDE_BUTTON: Button = {
  iconPath: new vscode.ThemeIcon("split-horizontal"),
  tooltip: `Open to the Side (${OPEN_TO_SIDE_KEY})`,
};

export const REPLACE_BUTTON: Button = {
  command: "codesearch.replace",
  iconPath: new vscode.ThemeIcon("replace-all"),
  tooltip: `Replace in Files (${REPLACE_KEY})`,
  location: vscode.QuickInputButtonLocation.Inline,
};

export const SHOW_ALL_BUTTON: Button = {
  command: "codesearch.showAll",
  iconPath: new vscode.ThemeIcon("list-tree"),
  tooltip: `Show All Results (${SHOW_ALL_KEY})`,
  location: vscode.QuickInputButtonLocation.Inline,
};

const TOGGLE_STYLES: Record<ToggleName, [icon: string, tooltip: string]> = {
  matchCase: ["case-sensitive", `Match Case (${formatToggleKey("C")})`],
  wholeWord: ["whole-word", `Match Whole Word (${formatToggleKey("W")})`],
  regex: ["regex", `Use Regular Expression (${formatToggleKey("R")})`],
  noIgnore: ["exclude", `Search Ignored and Excluded Files Too (${formatToggleKey("I")})`],
  preserveCase: ["preserve-case", `Preserve Case (${formatToggleKey("P")})`],
};

export function createToggleButton(toggleName: ToggleName, checked: boolean): Button {
  const [icon, tooltip] = TOGGLE_STYLES[toggleName];
  return {
    toggleName,
    tooltip,
    iconPath: new vscode.ThemeIcon(icon),
    location: vscode.QuickInputButtonLocation.Input,
    toggle: { checked },
  };
}
