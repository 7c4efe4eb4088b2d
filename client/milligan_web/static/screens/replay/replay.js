/** Stepping and playing through a finished race, finding where my game slipped, and playing on. */

import { displayCode, shareLink } from "../../address.js";
import { byId, make, setText, showIf, syncList } from "../../dom.js";
import { Refusal } from "../../net/connection.js";
import { readTransfer } from "../../net/moves.js";
import { Table } from "../../table/table.js";
import { notify, openDialog } from "../../widgets/dialogs.js";
import { clock, gameTitle, ordinal, plural, VARIANTS } from "../../words.js";
import { arrowsOver } from "./arrows.js";
import { describe, finding } from "./captions.js";
import { colourOf, drawChart } from "./chart.js";
import { positionsOf, recordingsOf, stepAt } from "./recording.js";

/** @import {Analysis} from "#messages" */
/** @import {Position} from "../../net/moves.js" */
/** @import {App} from "../../app.js" */
/** @import {RaceFile} from "#racefile" */

const MOVES_A_SECOND = [1, 2, 4, 10];

/**
 * Returns a function that fetches a race. That resolves to one which opens its replay, at a
 * player's game or else at mine or the winner's.
 * @param {App} app
 */
export default function replayStage(app) {
  const { session } = app;
  const table = new Table(byId("replay-table"));
  const drawArrows = arrowsOver(table);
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
        new Replay(app, table, drawArrows, file, cards).open(player, slip);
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
  /** Set while the game on the table is mine with the solver's ending: where that begins.
   * @type {number | null} */
  #solvedFrom = null;
  /** @type {Promise<Analysis | Refusal> | undefined} */
  #analysis;
  /** @type {Analysis["slip"]} */
  #slip = null;
  #closed = new AbortController();
  #app;
  #table;
  #drawArrows;
  #file;
  #deck;
  #recordings;
  #mine;
  #markChart;

  /** @param {App} app @param {Table} table @param {ReturnType<typeof arrowsOver>} drawArrows
   * @param {RaceFile} file @param {string[]} deck */
  constructor(app, table, drawArrows, file, deck) {
    this.#app = app;
    this.#table = table;
    this.#drawArrows = drawArrows;
    this.#file = file;
    this.#deck = deck;
    this.#recordings = recordingsOf(file);
    this.#mine = this.#recordings.findIndex(({ id }) => id === app.session.playerId);
    this.#markChart = drawChart(byId("replay-chart"), this.#recordings, (ms) =>
      this.#go(stepAt(this.#recording, ms)),
    );
  }

  get #recording() {
    return this.#recordings[this.#chosen];
  }

  /** How many of the player's own moves lead to the table. */
  get #played() {
    return Math.min(this.#step, this.#solvedFrom ?? this.#step);
  }

  /** The time in the race. The solver's moves take none. */
  get #now() {
    return this.#recording.times[this.#played];
  }

  /** @param {string} player @param {boolean} slip */
  open(player, slip) {
    const format = this.#file.length ? "sprint" : "classic";
    const names = this.#recordings.map(({ place, name }) => `${ordinal(place)} · ${name}`);
    setText("replay-title", `Replay: ${gameTitle({ ...this.#file, format })}`);
    this.#menu.replaceChildren(...names.map((name) => new Option(name)));
    const lost = this.#mine >= 0 && this.#recordings[this.#mine].status !== "won";
    showIf({ "replay-link": false, "replay-mine": this.#mine >= 0, "replay-slip": lost });
    this.#listen();
    openDialog(this.#dialog);
    this.#choose(
      Math.max(
        0,
        this.#recordings.findIndex(({ id }) => id === player),
      ),
    );
    if (slip) this.#toggleSlip();
    // A sprint's slip takes the server a moment, so it is marked unasked. Others take seconds.
    else if (lost && this.#file.length) this.#analyse();
  }

  async #analyse() {
    this.#analysis ??= this.#app.session
      .ask({ t: "analyse", race: this.#file.race })
      .catch(asValue);
    const analysis = await this.#analysis;
    if (analysis instanceof Refusal) this.#analysis = undefined;
    else this.#slip = analysis.slip;
    if (!this.#closed.signal.aborted) this.#draw();
    return analysis;
  }

  async #toggleSlip() {
    if (this.#solvedFrom !== null) return this.#choose(this.#mine, this.#played);
    setText("replay-finding", "Looking for the move that lost the game…");
    const analysis = await this.#analyse();
    if (this.#closed.signal.aborted) return;
    if (analysis instanceof Refusal) return setText("replay-finding", analysis.message);
    setText("replay-finding", finding(analysis));
    if (!analysis.line) return;
    [this.#solvedFrom, this.#chosen] = [analysis.played.length, this.#mine];
    this.#lay([...analysis.played, ...analysis.line], analysis.played.length);
  }

  async #retry() {
    const button = byId("replay-retry");
    if (button.ariaBusy) return;
    this.#go(this.#step);
    button.ariaBusy = "true";
    const { room } = this.#app.session;
    const refusal = await this.#app
      .practise({ retry: this.#file.race, at: this.#played })
      .catch(asValue);
    button.ariaBusy = null;
    if (refusal) setText("replay-finding", refusal.message);
    else if (room?.kind === "race" && room.code !== this.#app.session.room?.code) {
      notify(`The front page leads back to room ${displayCode(room.code)}.`);
    }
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
    on("replay-retry", () => this.#retry());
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
    field.value = shareLink(`c/${this.#file.race}#replay`, this.#app.session.publicUrl);
    field.hidden = !field.hidden;
    field.select();
    navigator.clipboard?.writeText(field.value).catch(() => {});
  }

  /** Turn to a player's game, by default at the same moment of the race. @param {number} index */
  #choose(index, step = this.#step && stepAt(this.#recordings[index], this.#now)) {
    [this.#solvedFrom, this.#chosen] = [null, index];
    setText("replay-finding", "");
    this.#lay(this.#recording.turns, step);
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
    const isMine = this.#chosen === this.#mine;
    const slip = isMine ? this.#slip : null;
    const here = slip?.seq === step + 1 ? slip : null;
    this.#table.highlight(here ? null : transfer, here ? [] : [transfer?.target ?? move]);
    this.#drawArrows(position, here ? { slipped: here.move, better: here.instead } : {});

    const solving = this.#solvedFrom !== null;
    const whose = solving && this.#solvedFrom === this.#played ? "The solver" : "Next";
    const next = move
      ? `${whose}: ${describe(position, move)}`
      : `The end, with ${plural(cardsUp, "card")} up`;
    const where = `${clock(this.#now)} · move ${step} of ${total}`;
    const caption = here
      ? [
          make("span", "slipped", `You: ${describe(position, here.move)}`),
          make("span", "better", `Better: ${describe(position, here.instead)}`),
        ]
      : [make("small", "", where), next];
    byId("replay-next").ariaLive = this.#timer ? "off" : "polite";
    byId("replay-next").replaceChildren(...caption);
    Object.assign(this.#slider, { max: total, value: step });
    this.#menu.selectedIndex = this.#chosen;
    setText("replay-play", this.#timer ? "Pause" : "Play");
    setText("replay-speed", `${MOVES_A_SECOND[this.#speed]}/s`);
    setText("replay-slip", solving ? "Back to my game" : "Where it slipped");
    setText("replay-retry", this.#played < step ? "Play from the slip" : "Play from here");
    const isWon = this.#played === step && position.foundations.every((height) => height === 13);
    byId("replay-retry", HTMLButtonElement).disabled = !isMine || isWon;
    showIf({ "replay-mark": slip });
    if (slip) byId("replay-mark").style.setProperty("--at", `${(slip.seq - 1) / total}`);
    this.#markChart(this.#now, this.#chosen, slip ? this.#recording.times[slip.seq] : undefined);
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

/** For a refusal that the replay must show itself, since a notice would lie under it.
 * @param {unknown} error */
function asValue(error) {
  if (error instanceof Refusal) return error;
  throw error;
}
