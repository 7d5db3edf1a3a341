// A log as text: out of a file, cut down for show, and line by line.

const END_CHARACTERS = 2000;

/** PowerShell's > writes UTF-16, with a mark that gives its byte order. @param {Uint8Array} bytes */
export function decodeLog(bytes) {
  const mark = ((bytes[0] << 8) | bytes[1]).toString(16);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[mark] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) throw new Error("It is not plain text.");
  if (!/\S/.test(text)) throw new Error("It is empty.");
  // A text box would make the same change, and then seem to have been edited.
  return text.replace(/\r\n?/g, "\n");
}

/** The first lines and the last. @param {string} text */
export function abridged(text) {
  const head = text.slice(0, END_CHARACTERS).replace(/\n.*$/, "");
  const tail = text.slice(-END_CHARACTERS).replace(/^.*\n/, "");
  return `${head}\n…\n${tail}`;
}

/** @param {string} text @param {number} number from 1 */
export const lineOf = (text, number) => text.split(/\r\n?|\n/, number)[number - 1] ?? "";
