/** Handing the player a file. */

import { make } from "../dom.js";

/** @param {string} name @param {string} text @param {string} type */
export function saveFile(name, text, type) {
  const link = make("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {import("../net/session.js").Session} session
 * @param {Omit<import("#requests").GetSheet, "t">} table */
export async function saveSheet(session, table) {
  const { name, csv } = await session.ask({ t: "sheet", ...table });
  saveFile(name, csv, "text/csv");
}
