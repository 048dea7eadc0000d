import * as vscode from "vscode";
import { toServerEncoding } from "./encodings";
import { getCommonExcludes } from "./excludes";

const FORWARDED_SETTINGS = [
  "index",
  "indexLocation",
  "symbols",
  "symbolsExclude",
  "navigation",
  "exclude",
  "maxFileSize",
];
const INHERITED_SETTINGS = [
  "followSymlinks",
  "useIgnoreFiles",
  "useGlobalIgnoreFiles",
  "useParentIgnoreFiles",
] as const;
const SOURCE_SETTINGS = [
  ...[...FORWARDED_SETTINGS, ...INHERITED_SETTINGS, "ignoreGlobs", "encoding"].map(
    (name) => `codesearch.${name}`,
  ),
  ...[...INHERITED_SETTINGS, "exclude"].map((name) => `search.${name}`),
  "files.exclude",
  "files.encoding",
];

/** The server's settings, merged with the editor's. The server validates the values. */
export function getServerSettings(): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration("codesearch");
  return {
    ...Object.fromEntries(FORWARDED_SETTINGS.map((name) => [name, settings.get(name)])),
    ...Object.fromEntries(INHERITED_SETTINGS.map((name) => [name, getInheritedSetting(name)])),
    ignoreGlobs: getCommonExcludes().concat(settings.get<string[]>("ignoreGlobs", [])),
    encoding: settings.get("encoding") || toServerEncoding(String(getEditorSetting("files.encoding"))),
  };
}

/** `codesearch.NAME`, or the built-in search's `search.NAME` if that is null. */
export function getInheritedSetting(name: (typeof INHERITED_SETTINGS)[number] | "smartCase"): unknown {
  return vscode.workspace.getConfiguration("codesearch").get(name) ?? getEditorSetting(`search.${name}`);
}

export function affectsServerSettings(event: vscode.ConfigurationChangeEvent): boolean {
  return SOURCE_SETTINGS.some((name) => event.affectsConfiguration(name));
}

export function affectsProgram(event: vscode.ConfigurationChangeEvent): boolean {
  return event.affectsConfiguration("codesearch.path") || event.affectsConfiguration("codesearch.python");
}

/** The server has one value for all workspace folders, so it gets that of the first. */
function getEditorSetting(name: string): unknown {
  return vscode.workspace.getConfiguration(undefined, vscode.workspace.workspaceFolders?.[0]).get(name);
}
