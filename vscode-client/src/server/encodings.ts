// VS Code's names for encodings that the server names differently. The rest (cp437, gbk, ...) are equal.
const SERVER_ENCODING_NAMES: Record<string, string> = {
  utf8: "utf-8",
  utf8bom: "utf-8",
  utf16le: "utf-16le",
  utf16be: "utf-16be",
  macroman: "macintosh",
  koi8r: "koi8-r",
  koi8u: "koi8-u",
  koi8ru: "koi8-ru",
  koi8t: "koi8_t",
  big5hkscs: "big5-hkscs",
  shiftjis: "shift_jis",
  eucjp: "euc-jp",
  euckr: "euc-kr",
};

/** Converts a value of `files.encoding` to a WHATWG label or the name of a Python codec. */
export function toServerEncoding(name: string): string {
  return (
    SERVER_ENCODING_NAMES[name] ??
    name.replace(/^windows(?=\d)/, "windows-").replace(/^iso8859(?=\d)/, "iso-8859-")
  );
}
