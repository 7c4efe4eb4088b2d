/** What is known of the others in my room: their ratings, and what they have said. */

/** @import {PlayerRating, Reacted, Said} from "#messages" */
/** @import {Session} from "./session.js" */

const LINES_KEPT = 100;
/** Arrivals come in bursts, and one question covers them all. */
const GATHER_MS = 150;

export class Company {
  /** Oldest first. @type {(Said | Reacted)[]} */
  lines = [];

  #session;
  #code = "";
  #askedAbout = "";
  #timer = 0;
  /** @type {PlayerRating[]} */
  #ratings = [];

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    const { connection } = session;
    connection.listen("room", ({ code }) => {
      if (code !== this.#code) [this.#code, this.lines] = [code, []];
      this.#refreshRatings();
    });
    connection.listen("result", () => this.#refreshRatings());
    connection.listen("said", (line) => this.#hear(line));
    connection.listen("reacted", (line) => this.#hear(line));
  }

  /** Bots have none. @param {string} player */
  ratingOf(player) {
    return this.#ratings.find(({ id }) => id === player);
  }

  /** @param {Said | Reacted} line */
  #hear(line) {
    if (this.lines.some(({ at }) => at === line.at)) return;
    this.lines = [...this.lines, line].sort((a, b) => a.at - b.at).slice(-LINES_KEPT);
    this.#session.onChange();
  }

  #refreshRatings() {
    const { room, result, connection } = this.#session;
    if (!room || !["race", "quick"].includes(room.kind)) {
      this.#ratings = [];
      this.#askedAbout = "";
      return;
    }
    if (room.phase !== "lobby" && !result) return;
    const race = `${room.race} ${Boolean(result)}`;
    const subject = `${race} ${room.players.map(({ id }) => id)}`;
    if (subject === this.#askedAbout) return;
    if (!this.#askedAbout.startsWith(race)) this.#ratings = [];
    this.#askedAbout = subject;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      const answer = await connection.request({ t: "room_ratings" }).catch(() => null);
      if (subject !== this.#askedAbout) return;
      if (answer) this.#ratings = answer.players;
      else this.#askedAbout = race;
      this.#session.onChange();
    }, GATHER_MS);
  }
}
