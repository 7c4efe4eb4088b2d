/** The daily challenge and its leaderboards. */

import { shareLink } from "../address.js";
import { attempt, confirmed, onPress } from "../dialogs.js";
import { byId, make, setText, showIf, tableRow } from "../dom.js";
import { clock, dayName, localTime, ordinal, plural, variantTitle } from "../words.js";

/** @import {App} from "../app.js" */
/** @import {DailyInfo, Entry} from "../net/protocol.js" */

const PAGE = 10;

/** @param {App} app */
export function dailyScreen(app) {
  const { session } = app;
  const variant = byId("daily-variant", HTMLSelectElement);
  const date = byId("board-date", HTMLInputElement);
  const period = byId("board-period", HTMLSelectElement);
  const previous = byId("board-previous", HTMLButtonElement);
  const next = byId("board-next", HTMLButtonElement);
  /** @type {DailyInfo | undefined} */
  let today;
  /** The seed of the day on show, once it is public. @type {string | null} */
  let pastSeed = null;
  let offset = 0;

  async function load() {
    if (!(await app.connect())) return app.go("");
    today = await session.ask({ t: "daily_info", variant: app.dailyVariant }, "daily_info");
    variant.value = today.variant;
    date.max = today.date;
    date.value ||= today.date;
    const streak = today.streak ? ` Your streak: ${plural(today.streak, "day")}.` : "";
    setText("daily-date", dayName(today.date));
    setText("daily-state", describeAttempt(today) + streak);
    setText("daily-next", `The next deal opens ${localTime(today.next_at)}.`);
    setText("daily-play", today.attempt === "running" ? "Resume" : "Play today’s deal");
    showIf({ "daily-play": ["open", "running"].includes(today.attempt) });
    await loadPage(0);
  }

  /** @param {number} first */
  async function loadPage(first) {
    // A date that is still being typed passes through years such as 0002.
    if (!date.validity.valid) return;
    const day = { variant: variant.value, date: date.value || undefined };
    const [board, info] = await Promise.all([
      session.ask(
        { t: "leaderboard", ...day, period: period.value, offset: first, limit: PAGE },
        "leaderboard",
      ),
      session.ask({ t: "daily_info", ...day }, "daily_info"),
    ]);
    [offset, pastSeed] = [first, info.seed];
    const { entries, me, total, first_date, last_date } = board;
    const rows = me && !entries.some(({ id }) => id === me.id) ? [...entries, me] : entries;
    byId("board-rows").replaceChildren(
      ...rows.sort((a, b) => a.place - b.place).map((entry) => entryRow(entry, me)),
    );
    const span = [...new Set([first_date, last_date])].map(dayName).join(" to ");
    const players = total ? plural(total, "player") : "no results";
    const summed = total && first_date !== last_date ? ", each with their days added up" : "";
    setText("board-total", `${span}: ${players}${summed}.`);
    setText("board-range", `${offset + 1}–${offset + entries.length} of ${total}`);
    previous.disabled = !offset;
    next.disabled = offset + PAGE >= total;
    showIf({
      board: total,
      "board-pages": total > PAGE,
      "board-practise": pastSeed && first_date === last_date,
    });
  }

  /** @param {number} step @param {HTMLButtonElement} pressed @param {HTMLButtonElement} other */
  async function turnPage(step, pressed, other) {
    await loadPage(offset + step * PAGE);
    if (pressed.disabled) other.focus();
  }

  async function play() {
    if (!today) return;
    const text =
      `This starts your only attempt at today’s ${variantTitle(today.variant)} on ` +
      `${new URL(shareLink("", session.publicUrl)).host}. The clock does not stop.`;
    if (today.attempt === "running" || (await confirmed("Start the daily?", text, "Start"))) {
      await app.enter({ t: "daily", variant: today.variant });
    }
  }

  variant.addEventListener("change", () => {
    app.dailyVariant = variant.value;
    attempt(load);
  });
  for (const control of [date, period]) {
    control.addEventListener("change", () => attempt(() => loadPage(0)));
  }
  onPress("daily-play", play);
  onPress("board-practise", () => app.practise({ variant: variant.value, seed: pastSeed }));
  onPress("board-previous", () => turnPage(-1, previous, next));
  onPress("board-next", () => turnPage(1, next, previous));
  onPress("daily-back", () => app.go(""));

  return {
    open() {
      date.value = "";
      period.value = "day";
      showIf({ "daily-play": false });
      attempt(load);
    },
  };
}

/** @param {DailyInfo} info */
function describeAttempt({ attempt, time_limit, me, total }) {
  if (attempt === "running") return "Your attempt is under way, and its clock is running.";
  if (me) return `You put up ${plural(me.score, "card")}: ${ordinal(me.place)} of ${total}.`;
  if (attempt !== "open") return "You have had today’s attempt.";
  return `One winnable deal for everyone. One attempt, ${Math.round(time_limit / 60)} minutes.`;
}

/** @param {Entry} entry @param {Entry | null} me */
function entryRow({ id, place, name, score, ms }, me) {
  const cells = [ordinal(place), make("bdi", "name", name), `${score}`, clock(ms)];
  return tableRow(cells, { mine: id === me?.id });
}
