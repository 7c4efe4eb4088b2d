/** What has been said in my room. It is heard from the start, before any widget shows it. */

/** @import {Reacted, Said} from "#messages" */
/** @import {Session} from "./session.js" */

const LINES_KEPT = 100;

export class Transcript {
  /** Oldest first. @type {(Said | Reacted)[]} */
  lines = [];

  #code = "";

  /** @param {Session} session */
  constructor(session) {
    /** @param {Said | Reacted} line */
    const hear = (line) => {
      if (this.lines.some(({ at }) => at === line.at)) return;
      this.lines = [...this.lines, line].sort((a, b) => a.at - b.at).slice(-LINES_KEPT);
      session.onChange();
    };
    session.connection.listen("said", hear);
    session.connection.listen("reacted", hear);
    session.connection.listen("room", ({ code }) => {
      if (code !== this.#code) [this.#code, this.lines] = [code, []];
    });
  }
}
