/** A seed deals the same cards for ever, stray characters and all, so tidying is only an offer. */

import { chosen } from "./dialogs.js";

// Joiners and selectors are part of the spelling in emoji and in Persian, so there they stay.
const INVISIBLE =
  /(?<=[^\p{ASCII}\s])(\ufe0f|[\u{e0020}-\u{e007f}]|[\u200c\u200d](?=[^\p{ASCII}\s]))|\p{DI}/gu;
const QUOTED = /^[\p{QMark}`] ?(.+?) ?[\p{QMark}`]$/u;
const PYSOL =
  /^py ?sol ?(?:fc)?[^\p{L}\d]*(?:(?:deal|game|no)[^\p{L}\d]*)?(\d+(?:[ ,.]\d{3})*)\.?$/iu;

/** @param {string} typed */
export function tidySeed(typed) {
  const text = typed
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"))
    .replace(INVISIBLE, "$1")
    .replace(/\s+/g, " ")
    .trim()
    .replace(QUOTED, "$1");
  const number = PYSOL.exec(text)?.[1].replace(/\D/g, "");
  return number ? `pysol:${BigInt(number)}` : text.replaceAll("’", "'");
}

/** The seed that was meant, or null if the player gives up. @param {string} typed */
export async function confirmSeed(typed) {
  const tidied = tidySeed(typed);
  if (!tidied || tidied.toLowerCase() === typed.replace(/^ +| +$/g, "").toLowerCase())
    return tidied;
  const text = "The seed as you typed it, with its spaces and hidden marks, deals other cards.";
  const answer = await chosen(`Did you mean ${tidied}?`, text, "Yes", "As typed");
  return { yes: tidied, other: typed }[answer] ?? null;
}
