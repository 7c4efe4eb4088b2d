/** Handing the player a file. */

import { make } from "../dom.js";

const LARGEST_PAGE = 200;
/** What a spreadsheet would take for the start of a formula. */
const FORMULA = /^[\s\p{DI}]*[=+\-@＝＋－＠]/u;
/** Without it, Excel reads the file in the system's old encoding. */
const BYTE_ORDER_MARK = "\ufeff";

/** @param {string} name @param {string} text @param {string} type */
export function saveFile(name, text, type) {
  const link = make("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {string} title @param {(string | number | null)[][]} rows the first is the headings */
export function saveCsv(title, rows) {
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  saveFile(`milligan-${title}.csv`, BYTE_ORDER_MARK + lines.join(""), "text/csv");
}

/** @param {string | number | null} value */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

/**
 * A whole table, each player once even if it shifts between pages.
 * @template {{id: string}} E
 * @param {(page: {offset: number, limit: number}) => Promise<{entries: E[], total: number}>} ask
 */
export async function everyEntry(ask) {
  /** @type {Map<string, E>} */
  const found = new Map();
  for (let offset = 0, total = 1; offset < total; offset += LARGEST_PAGE) {
    const page = await ask({ offset, limit: LARGEST_PAGE });
    for (const entry of page.entries) found.set(entry.id, entry);
    total = page.total;
  }
  return [...found.values()];
}
