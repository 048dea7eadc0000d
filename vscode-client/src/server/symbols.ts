import type * as vscode from "vscode";

/**
 * Prefixes each name with the qualifier in `query`, such as `Pool.` in `Pool.close`.
 * Go to Symbol in Workspace drops a symbol whose name does not contain the characters of the whole query.
 */
export function qualifySymbolNames(query: string, symbols: vscode.SymbolInformation[]): void {
  const [, qualifier, separator] = /^(.+?)(\.|::?|#|->)[^.:#>]*$/.exec(query) ?? [];
  if (!qualifier || !separator) return;
  for (const symbol of symbols) {
    if (containsIgnoringCase(symbol.name, query)) continue;
    const prefix = containsIgnoringCase(symbol.containerName, qualifier) ? symbol.containerName : qualifier;
    symbol.name = `${prefix}${separator}${symbol.name}`;
  }
}

function containsIgnoringCase(text: string, substring: string): boolean {
  return text.toLowerCase().includes(substring.toLowerCase());
}
