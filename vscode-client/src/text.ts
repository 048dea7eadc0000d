// VS Code interprets markup in many string properties. Text from files and users is escaped here.

/** For quick picks and the status bar, which would render the shell's `$(pwd)` as an icon. */
export function escapeIcons(text: string): string {
  return text.replace(/\$\([a-z0-9-]+(~[a-z]+)?\)/gi, "\\$&");
}

/** For notifications and view messages, which render `[a](command:b)` as a link and have no escape syntax. */
export function escapeLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

const numberFormat = new Intl.NumberFormat("en");

export function formatNumber(value: number): string {
  return numberFormat.format(value);
}

export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
