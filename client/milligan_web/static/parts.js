/** The parts of the page that load when they are first needed: a module and its markup each. */

import { byId, make, setText } from "./dom.js";
import { pause, Refusal } from "./net/connection.js";
import { MODES, VARIANTS } from "./words.js";

/** @import {App} from "./app.js" */

const RETRY_MS = 1500;

/** Stylesheets by path, each added once. @type {Record<string, Promise<unknown>>} */
const styles = {};

/**
 * Load `PATH.html`, the stylesheets that it links, and `PATH.js`, whose default export makes the part.
 * @param {string} path @param {App} app
 */
export async function loadPart(path, app) {
  const fragment = document.createRange().createContextualFragment(await fetchMarkup(path));
  const sheets = ["css/parts.css"];
  for (const link of fragment.querySelectorAll("link")) {
    sheets.push(link.getAttribute("href") ?? "");
    link.remove();
  }
  const [module] = await Promise.all([loaded(import(`./${path}.js`)), ...sheets.map(addStyles)]);
  fillMenus(fragment);
  for (const element of [...fragment.children]) {
    const slot = element.getAttribute("data-in");
    if (slot) byId(slot).append(element);
    else byId("toasts").before(element);
  }
  return module.default(app);
}

/** A browser never retries a failed import, so only a refresh helps.
 * @template M @param {Promise<M>} module */
const loaded = (module) =>
  module.catch(() => {
    throw new Refusal({ code: "unloaded", message: "Part of the page is missing. Refresh it." });
  });

/** @param {ParentNode} root */
export function fillMenus(root) {
  for (const [kind, choices] of Object.entries({ variants: VARIANTS, modes: MODES })) {
    for (const menu of root.querySelectorAll(`select.${kind}`)) {
      menu.append(...Object.entries(choices).map(([value, { title }]) => new Option(title, value)));
    }
  }
}

/** Waits for the server, so that the import which follows is likely to succeed.
 * @param {string} path */
async function fetchMarkup(path) {
  for (;;) {
    const markup = await fetch(new URL(`${path}.html`, import.meta.url))
      .then((response) => (response.ok ? response.text() : ""))
      .catch(() => "");
    if (markup) return markup;
    setText("loading-text", "The server cannot be reached. Trying again…");
    await pause(RETRY_MS);
  }
}

/** @param {string} path */
function addStyles(path) {
  styles[path] ??= new Promise((resolve) => {
    const link = make("link");
    link.rel = "stylesheet";
    link.href = new URL(path, import.meta.url).href;
    link.onload = link.onerror = resolve;
    document.head.append(link);
  });
  return styles[path];
}
