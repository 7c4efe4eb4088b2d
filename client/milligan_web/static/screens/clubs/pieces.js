/** What the views of clubs are made of. */

import { basePath } from "../../address.js";
import { make, tableRow, whileShown } from "../../dom.js";
import { attempt, confirmed, copy } from "../../widgets/dialogs.js";
import { saveSheet } from "../../widgets/files.js";

/** @import {App} from "../../app.js" */
/** @import {GetSheet, Request} from "#requests" */
/** @typedef {Node | string | false | null | undefined} Child left out unless it is something */
/** @typedef {{app: App, id: string, change: (request: Request) => Promise<void>}} Visit */
/**
 * @typedef {{title: string, about?: string, up?: [text: string, path: string],
 *   panels: (Node | string)[], changesAt?: number[]}} Page
 */
/** @typedef {(visit: Visit) => Promise<Page>} View */

const SIX_DAYS_MS = 6 * 86_400_000;
/** Time for the server to act on a deadline before it is asked what came of it. */
const SETTLE_MS = 1000;

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/** Nothing, if it has only its title. @param {string} title @param {Child[]} children */
export const panel = (title, ...children) =>
  children.some(Boolean)
    ? make("section", "panel", ...present([title && make("h2", "", title), ...children]))
    : "";

/** A panel that is shut until asked for. @param {string} id @param {string} title
 * @param {Child[]} children */
export function fold(id, title, ...children) {
  const body = make("div", "stack", ...present(children));
  return Object.assign(make("details", "fold", make("summary", "", title), body), { id });
}

/** @param {Child[]} children */
export const row = (...children) => make("div", "row", ...present(children));

/** @param {Child[]} children */
export const links = (...children) => make("div", "links", ...present(children));

/** @param {Node[]} items */
export const list = (items) => items.length > 0 && make("ul", "list", ...items);

/** @param {Node | string} title @param {string} note @param {Child[]} more */
export const item = (title, note, ...more) =>
  make("li", "", make("div", "", title, make("small", "", note)), ...present(more));

/** @param {string} text @param {(button: HTMLElement) => unknown} action */
export function button(text, action, className = "") {
  const made = make("button", className, text);
  made.onclick = (event) => {
    event.preventDefault();
    attempt(() => action(made), made);
  };
  return made;
}

/** A button that asks first. @param {string} text @param {string} title @param {string} warning
 * @param {() => unknown} action */
export const carefulButton = (text, title, warning, action) =>
  button(text, async () => (await confirmed(title, warning, text)) && action(), "link");

/** @param {App} app @param {Node | string} content @param {string} path */
export function link(app, content, path, className = "") {
  const made = Object.assign(make("a", className, content), { href: basePath + path });
  made.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    app.go(path);
  };
  return made;
}

/** @param {App} app @param {GetSheet["table"]} table @param {string} id */
export const csvButton = (app, table, id) =>
  button("Save as CSV", () => saveSheet(app.session, { table, id }), "link");

/** @param {string[]} headings @param {{id: string, cells: (Node | string)[]}[]} rows
 * @param {App} app */
export function ranking(headings, rows, { session }) {
  const head = make("tr", "", ...headings.map((heading) => make("th", "", heading)));
  const body = rows.map(({ id, cells }) => tableRow(cells, { mine: id === session.playerId }));
  return make("table", "ranking", make("thead", "", head), make("tbody", "", ...body));
}

/** Text to pass on: by the device's own sheet for sharing, if it has one, or by copying.
 * @param {string} label @param {string} text */
export function sendable(label, text) {
  const field = text.includes("\n")
    ? Object.assign(make("textarea"), { rows: 5 })
    : Object.assign(make("input"), { type: "text" });
  Object.assign(field, { defaultValue: text, readOnly: true });
  const share = () => navigator.share({ text }).catch(() => {}); // Closing the sheet is an error.
  return make(
    "div",
    "stack",
    make("label", "", label, field),
    row(
      "share" in navigator && button("Share", share),
      button("Copy", (pressed) => copy(pressed, field)),
    ),
  );
}

/** A deadline in this device's time zone. @param {App} app @param {number} instant */
export function when({ session }, instant) {
  const ahead = instant - session.connection.now();
  return new Date(instant).toLocaleString(undefined, {
    ...(ahead >= 0 && ahead < SIX_DAYS_MS
      ? { weekday: "long" }
      : { weekday: "short", day: "numeric", month: "short" }),
    hour: "numeric",
    minute: "2-digit",
  });
}

/** Begin or resume the one attempt. @param {App} app @param {string} event @param {string} title
 * @param {boolean} running */
export async function play(app, event, title, running) {
  const warning = "This starts your only attempt. The clock starts at once, and does not stop.";
  if (running || (await confirmed(`Play ${title}?`, warning, "Start"))) {
    await app.enter({ t: "attempt", event });
  }
}

/**
 * The server pushes no news of clubs, so ask again when the player returns or a deadline passes.
 * Returns a function to be told the deadlines that are on show.
 * @param {App} app @param {string} id of what shows them @param {() => unknown} refresh
 */
export function keepFresh({ session }, id, refresh) {
  let due = Infinity;
  const expire = () => {
    if (document.querySelector(`#${id}:not([hidden], [hidden] *)`)) due = 0;
  };
  addEventListener("focus", expire);
  document.addEventListener("visibilitychange", expire);
  whileShown(id, () => {
    const busy = document.hidden || document.querySelector("dialog[open], [aria-busy]");
    if (busy || session.connection.now() < due) return;
    due = Infinity;
    refresh();
  });
  return (/** @type {number[]} */ deadlines) => {
    due = Math.min(...deadlines.filter((at) => at > session.connection.now())) + SETTLE_MS;
  };
}
