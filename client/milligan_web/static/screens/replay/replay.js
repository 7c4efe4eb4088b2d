/** Stepping and playing through a finished race, and finding where my own game slipped. */

import { shareLink } from "../../address.js";
import { byId, make, setText, showIf, syncList } from "../../dom.js";
import { Refusal } from "../../net/connection.js";
import { cardsOf, readTransfer } from "../../net/moves.js";
import { Table } from "../../table/table.js";
import { openDialog } from "../../widgets/dialogs.js";
import { cardName, clock, gameTitle, ordinal, pileName, plural, VARIANTS } from "../../words.js";
import { colourOf, drawChart } from "./chart.js";
import { positionsOf, recordingsOf, stepAt } from "./recording.js";

/** @import {Analysis} from "#messages" */
/** @import {Position} from "../../net/moves.js" */
/** @import {App} from "../../app.js" */
/** @import {Session} from "../../net/session.js" */
/** @import {RaceFile} from "#racefile" */

const MOVES_A_SECOND = [1, 2, 4, 10];
/** @type {Record<string, string>} */
const ACTIONS = { d: "deal a row", u: "undo", z: "back to the start" };

/**
 * Returns a function that fetches a race. That resolves to one which opens its replay, at a
 * player's game or else at mine or the winner's.
 * @param {App} app
 */
export default function replayStage({ session }) {
  const table = new Table(byId("replay-table"));
  table.element.onpointerdown = (down) => {
    const at = table.locate(table.cardAt(down));
    if (at) table.unfold(at.pile, at.count);
  };
  return async (/** @type {string} */ race) => {
    const { json, labels } = await session.ask({ t: "record", race });
    /** @type {RaceFile} */
    const file = JSON.parse(json);
    for (const player of file.players) player.name = labels[player.id] ?? player.name;
    const { cards } = await session.ask({ t: "deck", seed: file.seed });
    return ({ player = session.playerId, slip = false }) => {
      if (!table.element.closest("[open]"))
        new Replay(session, table, file, cards).open(player, slip);
    };
  };
}

class Replay {
  #dialog = byId("replay", HTMLDialogElement);
  #menu = byId("replay-player", HTMLSelectElement);
  #slider = byId("replay-step", HTMLInputElement);
  #chosen = 0;
  /** @type {string[]} */
  #turns = [];
  /** @type {Position[]} */
  #positions = [];
  #step = 0;
  #speed = 1;
  #timer = 0;
  /** Set while the game on the table is mine with the solver's ending. @type {Analysis | null} */
  #slip = null;
  /** @type {Promise<Analysis> | undefined} */
  #analysis;
  #closed = new AbortController();
  #session;
  #table;
  #file;
  #deck;
  #recordings;
  #mine;
  #markChart;

  /** @param {Session} session @param {Table} table @param {RaceFile} file @param {string[]} deck */
  constructor(session, table, file, deck) {
    this.#session = session;
    this.#table = table;
    this.#file = file;
    this.#deck = deck;
    this.#recordings = recordingsOf(file);
    this.#mine = this.#recordings.findIndex(({ id }) => id === session.playerId);
    this.#markChart = drawChart(byId("replay-chart"), this.#recordings, (ms) =>
      this.#go(stepAt(this.#recording, ms)),
    );
  }

  get #recording() {
    return this.#recordings[this.#chosen];
  }

  /** The time in the race. The solver's moves take none. */
  get #now() {
    return this.#recording.times[Math.min(this.#step, this.#slip?.played.length ?? this.#step)];
  }

  /** @param {string} player @param {boolean} slip */
  open(player, slip) {
    const format = this.#file.length ? "sprint" : "classic";
    const names = this.#recordings.map(({ place, name }) => `${ordinal(place)} · ${name}`);
    setText("replay-title", `Replay: ${gameTitle({ ...this.#file, format })}`);
    this.#menu.replaceChildren(...names.map((name) => new Option(name)));
    const lost = this.#mine >= 0 && this.#recordings[this.#mine].status !== "won";
    showIf({ "replay-link": false, "replay-slip": lost });
    this.#listen();
    openDialog(this.#dialog);
    this.#choose(
      Math.max(
        0,
        this.#recordings.findIndex(({ id }) => id === player),
      ),
    );
    if (slip) this.#toggleSlip();
  }

  async #toggleSlip() {
    if (this.#slip) return this.#choose(this.#mine);
    setText("replay-finding", "Looking for the last win that you had. This can take ten seconds…");
    this.#analysis ??= this.#session.ask({ t: "analyse", race: this.#file.race });
    const analysis = await this.#analysis.catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      this.#analysis = undefined;
      return error;
    });
    if (this.#closed.signal.aborted) return;
    if (analysis instanceof Refusal) return setText("replay-finding", analysis.message);
    setText("replay-finding", finding(analysis));
    if (!analysis.line) return;
    [this.#slip, this.#chosen] = [analysis, this.#mine];
    this.#lay([...analysis.played, ...analysis.line], analysis.played.length);
  }

  #listen() {
    const { signal } = this.#closed;
    /** @param {string} id @param {() => unknown} action */
    const on = (id, action, type = "click") => byId(id).addEventListener(type, action, { signal });
    on("replay-back", () => this.#go(this.#step - 1));
    on("replay-forward", () => this.#go(this.#step + 1));
    on("replay-play", () => this.#togglePlay());
    on("replay-speed", () => {
      this.#speed = (this.#speed + 1) % MOVES_A_SECOND.length;
      this.#draw();
    });
    on("replay-slip", () => this.#toggleSlip());
    on("replay-share", () => this.#share());
    on("replay-step", () => this.#go(this.#slider.valueAsNumber), "input");
    on("replay-player", () => this.#choose(this.#menu.selectedIndex), "change");
    on("replay-close", () => this.#dialog.close());
    on("replay", () => this.#closed.abort(), "close");
    signal.onabort = () => clearTimeout(this.#timer);
    this.#dialog.onkeydown = (event) => {
      const all = this.#turns.length;
      const skips = {
        ArrowLeft: -1,
        ArrowRight: 1,
        PageUp: -10,
        PageDown: 10,
        Home: -all,
        End: all,
      };
      const skip = new Map(Object.entries(skips)).get(event.key);
      const isField = event.target === this.#menu || event.target === byId("replay-link");
      if (!skip || event.altKey || isField) return;
      event.preventDefault();
      this.#go(this.#step + skip);
    };
  }

  /** The link shows as well, since a page on plain HTTP has no clipboard. */
  #share() {
    const field = byId("replay-link", HTMLInputElement);
    field.value = shareLink(`c/${this.#file.race}#replay`, this.#session.publicUrl);
    field.hidden = !field.hidden;
    field.select();
    navigator.clipboard?.writeText(field.value).catch(() => {});
  }

  /** Turn to a player's game at the same moment of the race. @param {number} index */
  #choose(index) {
    const now = this.#step ? this.#now : -1;
    [this.#slip, this.#chosen] = [null, index];
    setText("replay-finding", "");
    this.#lay(this.#recording.turns, stepAt(this.#recording, now));
  }

  /** @param {string[]} turns @param {number} step */
  #lay(turns, step) {
    this.#turns = turns;
    this.#positions = positionsOf(this.#deck, turns, this.#file.opening);
    this.#go(step);
  }

  /** @param {number} step */
  #go(step, { playing = false } = {}) {
    clearTimeout(this.#timer);
    this.#step = Math.max(0, Math.min(step, this.#turns.length));
    const next = () => this.#go(this.#step + 1, { playing });
    const goesOn = playing && this.#step < this.#turns.length;
    this.#timer = goesOn ? setTimeout(next, 1000 / MOVES_A_SECOND[this.#speed]) : 0;
    this.#draw();
  }

  #togglePlay() {
    if (this.#timer) this.#go(this.#step);
    else this.#go((this.#step + 1) % (this.#turns.length + 1), { playing: true });
  }

  #draw() {
    const [step, total] = [this.#step, this.#turns.length];
    const [position, move] = [this.#positions[step], this.#turns[step]?.split(" ")[0]];
    const transfer = readTransfer(move ?? "");
    const cardsUp = position.foundations.reduce((sum, height) => sum + height);
    this.#table.show(position, {
      game: `${this.#file.race} ${this.#chosen}`,
      hasReserve: !VARIANTS[this.#file.variant]?.noReserve,
      sprint: Boolean(this.#file.length),
    });
    this.#table.highlight(transfer, [transfer?.target ?? move]);

    const whose = this.#slip && step >= this.#slip.played.length ? "The solver" : "Next";
    const next = move
      ? `${whose}: ${describe(position, move)}`
      : `The end, with ${plural(cardsUp, "card")} up`;
    const where = `${clock(this.#now)} · move ${step} of ${total}`;
    byId("replay-next").ariaLive = this.#timer ? "off" : "polite";
    byId("replay-next").replaceChildren(make("small", "", where), next);
    Object.assign(this.#slider, { max: total, value: step });
    this.#menu.selectedIndex = this.#chosen;
    setText("replay-play", this.#timer ? "Pause" : "Play");
    setText("replay-speed", `${MOVES_A_SECOND[this.#speed]}/s`);
    setText("replay-slip", this.#slip ? "Back to my game" : "Where did it slip?");
    this.#markChart(this.#now, this.#chosen);
    this.#drawCounts(cardsUp);
  }

  /** @param {number} cardsUp on the table */
  #drawCounts(cardsUp) {
    // By position, since players whose records were removed may share an id.
    const rows = this.#recordings.map((recording, index) => ({ id: `${index}`, recording, index }));
    syncList(byId("replay-counts"), rows, "replay-count", (part, { recording, index }, row) => {
      const chosen = index === this.#chosen;
      const count = chosen ? cardsUp : recording.counts[stepAt(recording, this.#now)];
      row.style.setProperty("--colour", colourOf(index));
      row.onclick = () => this.#choose(index);
      row.children[0].ariaCurrent = `${chosen}`;
      setText(part("name"), recording.name);
      setText(part("count"), `${count}`);
    });
  }
}

/** @param {Position} position @param {string} move */
function describe(position, move) {
  const transfer = readTransfer(move);
  if (!transfer) return ACTIONS[move];
  const { source, target, count } = transfer;
  const more = count > 1 ? ` and ${count - 1} more` : "";
  return `${cardName(cardsOf(position, source).at(-count) ?? "")}${more} to ${pileName(target)}`;
}

/** @param {Analysis} analysis */
function finding({ played: { length: played }, total, line, opening }) {
  if (!line) return "No win was found, even from the start.";
  const later = played ? `after your move ${played} of ${total}` : "from the start";
  return [
    `There was still a win ${played === total ? "from where you stopped" : later}.`,
    played < total ? "None was found later, though one may exist." : "",
    opening ? "" : "The solver knew the stock, which you could not.",
  ].join(" ");
}
