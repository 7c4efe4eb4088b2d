/** The rules and keys of the game at hand, and the offer of a lesson. */

import { byId, make, setText } from "../dom.js";
import { recall, remember } from "../memory.js";
import { keyNames } from "../table/keyboard.js";
import { VARIANTS, variantTitle } from "../words.js";
import { attempt, openDialog } from "./dialogs.js";

/** @import {App} from "../app.js" */

/** @param {App} app */
export function offerHelp(app) {
  const { session } = app;
  const dialog = byId("help", HTMLDialogElement);

  /** The room's, or else the one that is chosen on the screen. */
  function game() {
    const screen = document.querySelector("#daily:not([hidden])") ? "daily" : "home";
    const chosen = (/** @type {string} */ menu) =>
      byId(`${screen}-${menu}`, HTMLSelectElement).value;
    const { variant = chosen("variant"), format = chosen("mode") } = session.room ?? {};
    return { variant, format };
  }

  function showHelp() {
    const { variant, format } = game();
    const { undo = true, kind = "practice" } = session.room ?? {};
    /** What `data-if` may ask for. @type {Record<string, boolean>} */
    const has = {
      stock: format === "classic",
      sprint: format !== "classic",
      reserve: !VARIANTS[variant]?.noReserve,
      undo,
      restart: undo && format !== "classic",
      hints: kind === "practice",
      lesson: !app.inPlay,
    };
    for (const part of dialog.querySelectorAll("[data-if]")) {
      part.toggleAttribute("hidden", !has[part.getAttribute("data-if") ?? ""]);
    }
    const rules = VARIANTS[variant]?.rules ?? [];
    setText("help-title", `How to play ${variantTitle(variant)}`);
    byId("help-rules").replaceChildren(...rules.map((rule) => make("li", "", rule)));
    openDialog(dialog);
  }

  /** Whoever has opened the lesson, or made a move, finds it only in the help. */
  function stopOffering() {
    if (!document.body.matches(".untaught")) return;
    document.body.classList.remove("untaught");
    remember({ taught: true });
  }

  document.body.classList.toggle("untaught", !recall().taught);
  session.connection.listen("ack", stopOffering);
  addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    if (target.matches(".help")) showHelp();
    if (target.matches(".learn"))
      attempt(() => app.openLesson(game().variant).then(stopOffering), target);
  });
  addEventListener("keydown", (event) => {
    const busy = event.target instanceof HTMLInputElement || document.querySelector("dialog[open]");
    if (!busy && keyNames(event).includes("?")) showHelp();
  });
}
