/** The form for a league or a cup. As it opens, it is ready to send. */

import { byId, make, setText, showIf } from "../../dom.js";
import { Refusal } from "../../net/connection.js";
import { attempt, openDialog } from "../../widgets/dialogs.js";
import { MODES } from "../../words.js";

/** @import {App} from "../../app.js" */
/** @import {NewCup, NewLeague} from "#requests" */

const [HOUR, DAY] = [3600, 86_400];
const SPANS = {
  "1 hour": HOUR,
  "6 hours": 6 * HOUR,
  "1 day": DAY,
  "2 days": 2 * DAY,
  "3 days": 3 * DAY,
  "1 week": 7 * DAY,
  "2 weeks": 14 * DAY,
};
const GISTS = {
  league: "One deal a round, and one attempt each. Whoever joins later plays from then on.",
  cup: "A knock-out, drawn now among those who have joined.",
};

/** @param {number} chosen in seconds */
export const spanOptions = (chosen) =>
  Object.entries(SPANS).map(([text, seconds]) =>
    Object.assign(make("option", "", text), {
      value: seconds,
      defaultSelected: seconds === chosen,
    }),
  );

/** @param {App} app @param {string} club @param {"league" | "cup"} kind */
export function askForContest(app, club, kind) {
  const dialog = byId("new-contest", HTMLDialogElement);
  const form = byId("contest-form", HTMLFormElement);
  const choices = byId("contest-choices", HTMLDetailsElement);
  for (const menu of form.querySelectorAll(".spans:not(:has([value='3600']))")) {
    menu.append(...spanOptions(Number(menu.getAttribute("data-default"))));
  }
  for (const fields of form.querySelectorAll("fieldset")) {
    fields.hidden = fields.disabled = fields.dataset.for !== kind;
  }
  const month = new Date().toLocaleDateString("en", { month: "long" });
  form.querySelector("[name=name]")?.setAttribute("value", `${month} ${kind}`);
  form.reset();
  choices.open = false;
  setText("new-contest-title", `A new ${kind}`);
  setText("new-contest-gist", GISTS[kind]);
  showIf({ "contest-problem": false });

  async function start() {
    try {
      const { id } = await app.session.ask(requestFrom(new FormData(form), club, kind));
      app.go(`#contest/${id}`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      setText("contest-problem", error.message); // A notice would lie under the dialog.
      showIf({ "contest-problem": true });
    }
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(start, byId("contest-start"));
  };
  byId("contest-cancel").onclick = () => dialog.close();
  openDialog(dialog);
  byId("contest-start").focus(); // Not the name, for which a phone would raise its keyboard.
}

/** @param {FormData} fields @param {string} club @param {"league" | "cup"} kind
 * @returns {NewLeague | NewCup} */
function requestFrom(fields, club, kind) {
  const text = (/** @type {string} */ name) => `${fields.get(name) ?? ""}`;
  const number = (/** @type {string} */ name) => Number(text(name));
  const shared = {
    club,
    name: text("name"),
    variant: text("variant"),
    ...MODES[text("mode")].settings,
    time_limit: number("time_limit") || undefined,
    time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  if (kind === "cup") return { t: "new_cup", ...shared, window: number("window") };
  return {
    t: "new_league",
    ...shared,
    rounds: number("rounds"),
    every: number("every"),
    window: number("window") || undefined,
    best: number("best") || undefined,
    opens_at: Date.parse(text("opens_at")) || undefined,
  };
}
