/** Questions, notices, and the glue between a button and a request. */

import { addSpareEntry } from "../address.js";
import { byId, setText, showIf } from "../dom.js";
import { recall, remember } from "../memory.js";
import { Refusal } from "../net/connection.js";

const NOTICE_MS = 5000;
const COPIED_MS = 2000;
let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
  setText("notice", text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => setText("notice", ""), NOTICE_MS);
}

/** Back closes it. @param {HTMLDialogElement} dialog */
export function openDialog(dialog) {
  addSpareEntry();
  dialog.showModal();
}

/** Returns whether any was open. */
export function closeDialogs(selector = "dialog") {
  const open = /** @type {NodeListOf<HTMLDialogElement>} */ (
    document.querySelectorAll(`${selector}[open]`)
  );
  for (const dialog of open) dialog.close();
  return open.length > 0;
}

/**
 * Ask in a dialog. Resolves to null if dismissed, and otherwise to what was typed, if anything.
 * @param {{title: string, text: string, action: string, other?: string, field?: string,
 *   value?: string}} question
 * @returns {Promise<string | null>}
 */
export function askUser({ title, text, action, other = "", field, value = "" }) {
  const dialog = byId("question", HTMLDialogElement);
  const input = byId("question-input", HTMLInputElement);
  setText("question-title", title);
  setText("question-text", text);
  setText("question-yes", action);
  setText("question-label", field ?? "");
  setText("question-other", other);
  showIf({ "question-field": field, "question-other": other });
  input.type = field === "Password" ? "password" : "text";
  input.disabled = !field;
  input.value = value;
  input.spellcheck = false;
  dialog.returnValue = "";
  byId("question-no").onclick = () => dialog.close();
  byId("question-other").onclick = () => dialog.close("other");
  openDialog(dialog);
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? input.value : null);
  });
}

/** @param {string} title @param {string} text @param {string} action */
export async function confirmed(title, text, action) {
  return (await askUser({ title, text, action })) !== null;
}

/** The same, adding what the server says it would cost. With nothing to say, it does not ask.
 * @param {import("../net/session.js").Session} session @param {Omit<import("#requests").GetCost, "t">} deed
 * @param {string} title @param {string} text @param {string} action */
export async function confirmedAtCost(session, deed, title, text, action) {
  const cost = await session.ask({ t: "cost", ...deed });
  const whole = `${text} ${cost.text}`.trim();
  return !whole || confirmed(title, whole, action);
}

/** "yes", "other", or "" if dismissed.
 * @param {string} title @param {string} text @param {string} action @param {string} other */
export async function chosen(title, text, action, other) {
  await askUser({ title, text, action, other });
  return byId("question", HTMLDialogElement).returnValue;
}

/** False if the player gives none. @param {string} title @param {string} text */
export async function askName(title, text, action = "Play") {
  const typed = await askUser({ title, text, action, field: "Your name", value: recall().name });
  const name = typed?.trim();
  if (name) remember({ name, renamed: true });
  return Boolean(name);
}

export const haveName = async () =>
  Boolean(recall().name) || askName("Who is playing?", "Other players will see this name.");

/** Run an action, and tell the player if it is refused.
 * @param {() => unknown} action @param {HTMLElement} [control] marked busy meanwhile */
export async function attempt(action, control) {
  if (control?.hasAttribute("aria-busy")) return;
  control?.setAttribute("aria-busy", "true");
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(error.message);
  } finally {
    control?.removeAttribute("aria-busy");
  }
}

/** @param {string} id @param {() => unknown} action */
export function onPress(id, action) {
  const button = byId(id);
  button.addEventListener("click", (event) => {
    event.preventDefault();
    attempt(action, button);
  });
}

/** @param {HTMLElement} button @param {HTMLInputElement | HTMLTextAreaElement} field */
export async function copy(button, field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // The clipboard API needs HTTPS, which a server on a home network seldom has.
    if (!document.execCommand("copy")) return notify("It is selected: copy it from there.");
  }
  // On the button, since a notice would lie under a dialog.
  setText(button, "Copied");
  setTimeout(() => setText(button, "Copy"), COPIED_MS);
}

/** @param {string} buttonId @param {string} fieldId */
export function copies(buttonId, fieldId) {
  const field = /** @type {HTMLInputElement | HTMLTextAreaElement} */ (byId(fieldId));
  onPress(buttonId, () => copy(byId(buttonId), field));
}
