/** What awaits the player, each with the one press that it calls for. */

import { shareLink } from "../../address.js";
import { byId, make } from "../../dom.js";
import { remember, seatIn } from "../../memory.js";
import { isolate, isolateLabel } from "../../words.js";
import { button, item, keepFresh, link, list, play, sendable, when } from "./pieces.js";

/** @import {App} from "../../app.js" */
/** @import {AgendaItem} from "#messages" */

const RETRY_MS = 500;

/** The front page's. @param {App} app */
export default function agenda(app) {
  const { connection } = app.session;
  const section = byId("agenda");
  const refreshAt = keepFresh(app, "agenda", refresh);

  function refresh() {
    if (section.closest("[hidden]")) return;
    if (app.greeter.opening) return void setTimeout(refresh, RETRY_MS);
    app.greeter.probe(fill);
  }

  /** The connection must be open. */
  async function fill() {
    const [{ items }, { newcomer, recent }] = await Promise.all([
      connection.request({ t: "agenda" }),
      connection.request({ t: "stats" }),
    ]);
    if (!newcomer) {
      remember({ taught: true });
      document.body.classList.remove("untaught");
    }
    // A daily has one attempt, so it is no first game. A seat of mine has its own button.
    const shown = items.filter(
      ({ kind, code = "" }) => (kind !== "daily" || recent.length) && !seatIn(code),
    );
    const drawn = agendaList(app, shown) || new Text();
    if (!drawn.isEqualNode(section.firstChild)) section.replaceChildren(drawn);
    refreshAt(shown.map(({ at }) => at ?? 0));
  }

  refresh();
  return { open: fill };
}

/** @param {App} app @param {AgendaItem[]} items the most pressing first */
export function agendaList(app, items) {
  const next = items.find(({ code, event }) => code || event);

  /** @param {AgendaItem} entry */
  function action(entry) {
    const { kind, title, code, event, race } = entry;
    const running = kind === "running";
    const look = entry === next ? "primary" : "";
    if (code) return button("Resume", () => app.enter({ t: "join", code }), look);
    if (race) return button("See", () => app.go(`#challenge/${race}`));
    if (!event) return "";
    const begin = () => play(app, event, isolate(title), running);
    return button(running ? "Resume" : "Play", begin, look);
  }

  /** @param {AgendaItem} entry */
  function draw(entry) {
    const { title, text, at = 0, who = "", contest, share } = entry;
    const sentence = text.replace(/{when}|{who}/g, (slot) =>
      slot === "{who}" ? isolateLabel(who) : when(app, at),
    );
    const heading = make("b", "", isolate(title));
    const path = contest ? `#contest/${contest}` : entry.kind === "daily" ? "#daily" : "";
    const elsewhere = path && path !== location.hash;
    const drawn = item(elsewhere ? link(app, heading, path) : heading, sentence, action(entry));
    if (share) {
      const lines = `${share}\n${shareLink("#daily", app.session.publicUrl)}`;
      const summary = make("summary", "", "Share your result");
      drawn.firstElementChild?.append(make("details", "", summary, sendable("No spoilers", lines)));
    }
    return drawn;
  }

  // A league's next round is news only once the open one has been played.
  const busy = new Set(items.map(({ event, contest }) => event && contest));
  return list(
    items.filter(({ kind, contest }) => kind !== "upcoming" || !busy.has(contest)).map(draw),
  );
}
