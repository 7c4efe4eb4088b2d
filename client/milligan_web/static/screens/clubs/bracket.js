/** A cup's draw, a column for each round. On a phone it scrolls sideways. */

import { make } from "../../dom.js";
import { link, when } from "./pieces.js";

/** @import {App} from "../../app.js" */
/** @import {Contest, Tie} from "#messages" */

/** @param {App} app @param {Contest} contest */
export function bracket(app, { bracket: rounds = [], events }) {
  /** @param {Tie} tie */
  function drawTie({ players, seeds, event, winner, why }) {
    const sides = players.map((player, at) => {
      if (!player) return make("div", "side muted", why ?? "to be decided");
      const side = make("div", "side", make("small", "", `${seeds[at]}`));
      side.append(make("bdi", "", player.label), player.id === winner ? make("b", "", "✓") : "");
      side.classList.toggle("mine", player.id === app.session.playerId);
      return side;
    });
    const open = events.find(({ id, state }) => id === event && state === "open");
    const note = open ? `by ${when(app, open.closes_at)}` : (event && why) || "";
    const box = make("div", "", ...sides, make("small", "why", note));
    const tie = event ? link(app, box, `#event/${event}`, "tie") : make("div", "tie", box);
    return make("li", "", tie);
  }

  const current = rounds.find(({ ties }) => ties.some(({ winner }) => !winner)) ?? rounds.at(-1);
  const columns = rounds.map((round) =>
    make(
      "div",
      round === current ? "current" : "",
      make("h3", "eyebrow", round.title),
      make("ol", "", ...round.ties.map(drawTie)),
    ),
  );
  const drawn = make("div", "bracket", ...columns);
  return Object.assign(drawn, { tabIndex: 0, role: "group", ariaLabel: "The draw" });
}
