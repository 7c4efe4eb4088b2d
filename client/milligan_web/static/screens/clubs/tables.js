/** The tables of one deal or one evening: a round or a tie, a challenge, and a night. */

import { shareLink } from "../../address.js";
import { make } from "../../dom.js";
import { notify } from "../../widgets/dialogs.js";
import { nameCell, pointsRows, replayButton, timeCell } from "../../widgets/rankings.js";
import { gameTitle, isolate, localTime, ordinal, plural } from "../../words.js";
import { spanOptions } from "./new-contest.js";
import {
  button,
  carefulButton,
  csvButton,
  fold,
  item,
  link,
  links,
  list,
  panel,
  play,
  ranking,
  row,
  sendable,
  when,
} from "./pieces.js";

/** @import {App} from "../../app.js" */
/** @import {ContestEvent, Entry, EventEntry, EventTable} from "#messages" */
/** @import {View, Visit} from "./pieces.js" */

const DAY = 86_400;

/** @param {App} app @param {ContestEvent} event */
export function eventState(app, { state, opens_at, closes_at, played, players }) {
  const turnout = `${played} of ${players} played`;
  if (state === "upcoming") return `Opens ${when(app, opens_at)}`;
  if (state === "open") return `Closes ${when(app, closes_at)} · ${turnout}`;
  return state === "over" ? `Over · ${turnout}` : "Closed, but somebody is still playing";
}

/** @param {App} app @param {(Entry | EventEntry)[]} entries */
export function runsTable(app, entries) {
  const runs = entries.map(({ score, ms }) =>
    typeof score === "number" ? { score, ms: ms ?? 0 } : undefined,
  );
  const rows = entries.map((entry, at) => {
    const { id, label, place, race } = entry;
    const { note, points } = /** @type {Partial<EventEntry>} */ (entry);
    const who = nameCell(label, note ?? "", points ? plural(points, "point") : "");
    const watch = () => app.openReplay(race ?? "", { player: id });
    if (race) who.firstChild?.replaceWith(replayButton(label, watch));
    const run = runs[at];
    const figures = run ? [`${run.score}`, timeCell(run, runs[at - 1])] : ["", ""];
    return { id, cells: [place ? ordinal(place) : "–", who, ...figures] };
  });
  return ranking(["Place", "Player", "Cards", "Time"], rows, app);
}

/** @type {View} */
export async function eventView(visit) {
  const { app, id } = visit;
  const table = await app.session.ask({ t: "event_table", event: id });
  const contest = await app.session.ask({ t: "contest", id: table.contest });
  const { event, entries } = table;
  const running = event.attempt === "running";
  const begin = () => play(app, id, event.title.toLowerCase(), running);
  return {
    title: event.title,
    about: gameTitle(contest),
    up: [isolate(contest.name), `#contest/${contest.id}`],
    changesAt: [event.opens_at, event.closes_at],
    panels: [
      panel(
        "",
        make("p", "", eventState(app, event)),
        (running || event.attempt === "open") &&
          button(running ? "Resume" : "Play", begin, "primary"),
        runsTable(app, entries),
        make("small", "", event.seed ? `Seed: ${event.seed}` : "Replays open when it is over."),
        csvButton(app, "event", id),
      ),
      contest.organiser ? organising(visit, table) : "",
    ],
  };
}

/** @param {Visit} visit @param {EventTable} table */
function organising({ id, change }, { event, entries }) {
  const span = make("select", "", ...spanOptions(DAY));
  span.ariaLabel = "Extend by";

  async function extend() {
    await change({ t: "extend", event: id, seconds: Number(span.value) });
    notify("It now closes later.");
  }

  /** @param {EventEntry} entry */
  function voidItem({ id: player, label, void: isVoid }) {
    const turn = () => change({ t: "void", event: id, player, void: !isVoid });
    const warning = "It counts as a no-show, and they cannot play again. You can undo this.";
    const action = isVoid
      ? button("Count it again", turn, "link")
      : carefulButton("Void", `Void the result of ${label}?`, warning, turn);
    return item(make("bdi", "name", label), "", action);
  }

  const results = entries.filter((entry) => entry.place || entry.void || entry.note === "played");
  return fold(
    "organising",
    "Extend, or void a result",
    event.state !== "over" && row(span, button("Extend", extend)),
    list(results.map(voidItem)) || make("p", "muted", "There is no result to void."),
  );
}

/** @type {View} */
export async function challengeView({ app, id }) {
  const table = await app.session.ask({ t: "challenge_table", race: id });
  return {
    title: "A challenge",
    about: gameTitle(table),
    panels: [
      panel(
        "",
        runsTable(app, table.entries),
        make("small", "", "Only each player’s first attempt counts."),
        links(link(app, "Play this deal", `c/${id}`), csvButton(app, "challenge", id)),
      ),
      panel("", sendable("Challenge somebody else", shareLink(`c/${id}`, app.session.publicUrl))),
    ],
  };
}

/** @type {View} */
export async function nightView({ app, id }) {
  const night = await app.session.ask({ t: "night", id });
  return {
    title: `Night of ${localTime(night.at)}`,
    about: gameTitle(night),
    up: ["Your record", "#record"],
    panels: [
      panel(
        `${night.over ? "Final table, after" : "After"} ${plural(night.rounds, "round")}`,
        ranking(
          ["Place", "Player, and points by round", "Points"],
          pointsRows(night.standings),
          app,
        ),
        csvButton(app, "night", id),
      ),
    ],
  };
}
