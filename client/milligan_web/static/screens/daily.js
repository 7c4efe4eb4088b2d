/** The daily challenge and its leaderboards. */

import { currentRoute, dailyPath, setRoute, shareLink } from "../address.js";
import { byId, setText, showIf, tableRow, whileShown } from "../dom.js";
import { recall, remember } from "../memory.js";
import { confirmed, onPress } from "../widgets/dialogs.js";
import { saveSheet } from "../widgets/files.js";
import { nameCell, PAGE, pager, replayButton, timeCell } from "../widgets/rankings.js";
import { dayName, gameTitle, localTime, ordinal, plural, replayNote, VARIANTS } from "../words.js";
import { clubFilter } from "./clubs/filter.js";

/** @import {App} from "../app.js" */
/** @import {DailyInfo, Entry} from "#messages" */

const RECHECK_MS = 5000;

/** @param {App} app */
export default function dailyScreen(app) {
  const { session } = app;
  const variant = byId("daily-variant", HTMLSelectElement);
  const format = byId("daily-mode", HTMLSelectElement);
  const date = byId("board-date", HTMLInputElement);
  const period = byId("board-period", HTMLSelectElement);
  const showPage = pager("board", loadPage);
  const club = clubFilter(app, "board-club", () => app.load(load));
  /** @type {DailyInfo | undefined} */
  let today;
  /** The day whose table is on show. @type {DailyInfo | undefined} */
  let shown;
  let askedAt = 0;

  async function load() {
    if (!(await app.connect())) return app.go("");
    await Promise.all([loadToday(), club.load()]);
    await loadPage(0);
  }

  async function loadToday() {
    const before = today?.date;
    today = await session.ask({
      t: "daily_info",
      variant: recall().dailyVariant,
      format: format.value,
    });
    variant.value = today.variant;
    date.max = today.date;
    // Unless another day was chosen, the table follows today past midnight.
    if (date.value ? date.value === before : !date.validity.badInput) date.value = today.date;
    const streak = today.streak ? ` Your streak: ${plural(today.streak, "day")}.` : "";
    setText("daily-date", dayName(today.date));
    setText("daily-state", describeAttempt(today) + streak);
    const replay = today.attempt === "played" ? ` ${replayNote(today)}` : "";
    setText("daily-next", `The next deal opens ${localTime(today.next_at)}.${replay}`);
    setText("daily-play", today.attempt === "running" ? "Resume" : "Play today’s deal");
    showIf({ "daily-play": ["open", "running"].includes(today.attempt) });
  }

  /** @param {number} first */
  async function loadPage(first) {
    if (!date.validity.valid) return showNoSuchDay();
    const day = { variant: variant.value, format: format.value, date: date.value || undefined };
    const page = { period: period.value, club: club.chosen(), offset: first, limit: PAGE };
    const [board, info] = await Promise.all([
      session.ask({ t: "leaderboard", ...day, ...page }),
      session.ask({ t: "daily_info", ...day }),
    ]);
    if (!date.validity.valid) return; // It was changed meanwhile.
    shown = info;
    const { entries, me, total, first_date, last_date } = board;
    const rows = me && !entries.some(({ id }) => id === me.id) ? [...entries, me] : entries;
    rows.sort((a, b) => a.place - b.place);
    byId("board-rows").replaceChildren(...rows.map((row, at) => entryRow(row, rows[at - 1], me)));
    const span = [...new Set([first_date, last_date])].map(dayName).join(" to ");
    const players = total ? plural(total, "player") : "no results";
    const summed = total && first_date !== last_date ? ", each with their days added up" : "";
    setText("board-total", `${span}: ${players}${summed}.`);
    showPage(first, total);
    showIf({ board: total, "board-practise": info.seed && first_date === last_date });
  }

  /** @param {Entry} entry @param {Entry | undefined} above @param {Entry | null} me */
  function entryRow(entry, above, me) {
    const { id, place, label, score, race } = entry;
    const who =
      race && shown?.seed
        ? replayButton(label, () => app.openReplay(race, { player: id }))
        : nameCell(label);
    return tableRow([ordinal(place), who, `${score}`, timeCell(entry, above)], {
      mine: id === me?.id,
    });
  }

  function showNoSuchDay() {
    const future = date.validity.rangeOverflow;
    setText("board-total", future ? "That day has not come yet." : "There was no daily that day.");
    showIf({ board: false, "board-pages": false, "board-practise": false, "board-csv": false });
  }

  async function saveBoard() {
    if (!shown) return;
    const { variant, format, date } = shown;
    const rows = { period: period.value, club: club.chosen() };
    await saveSheet(session, { table: "leaderboard", variant, format, date, ...rows });
  }

  async function play() {
    await load(); // The attempt to resume may have ended, and the request would start a new one.
    if (!today || !["open", "running"].includes(today.attempt)) return;
    const text =
      `This starts your only attempt at today’s ${gameTitle(today)} on ` +
      `${new URL(shareLink("", session.publicUrl)).host}. The clock does not stop.`;
    if (today.attempt === "running" || (await confirmed("Start the daily?", text, "Start"))) {
      await app.enter({ t: "daily", variant: today.variant, format: today.format });
    }
  }

  async function practise() {
    if (!shown?.seed) return;
    const { variant, format, seed, opening } = shown;
    await app.practise({ variant, format, seed, opening });
  }

  variant.onchange = format.onchange = () => {
    remember({ dailyVariant: variant.value, dailyFormat: format.value });
    setRoute(dailyPath({ variant: variant.value, format: format.value }), { replace: true });
    showIf({ "daily-play": false }); // It would start the game that was chosen before.
    app.load(load);
  };
  for (const control of [date, period]) {
    control.addEventListener("change", () => app.load(load));
  }
  whileShown("daily", () => {
    const now = session.connection.now();
    const mayBeStale = today && (today.attempt === "running" || now >= today.next_at);
    if (!mayBeStale || now - askedAt < RECHECK_MS) return;
    askedAt = now;
    const before = `${today?.date} ${today?.attempt}`;
    app.load(async () => {
      await loadToday();
      if (`${today?.date} ${today?.attempt}` !== before) await loadPage(0);
    });
  });
  onPress("daily-play", play);
  onPress("board-practise", practise);
  onPress("board-csv", saveBoard);
  onPress("daily-back", () => app.go(""));

  return {
    open() {
      const linked = currentRoute();
      if (Object.hasOwn(VARIANTS, linked.variant)) {
        const dailyFormat = linked.format === "sprint" ? "sprint" : "classic";
        remember({ dailyVariant: linked.variant, dailyFormat });
      }
      format.value = recall().dailyFormat ?? "sprint";
      today = undefined;
      date.value = "";
      period.value = "day";
      showIf({ "daily-play": false });
      app.load(load);
    },
  };
}

/** @param {DailyInfo} info */
function describeAttempt({ attempt, format, time_limit, me, total }) {
  if (attempt === "running") return "Your attempt is under way, and its clock is running.";
  if (me) return `You put up ${plural(me.score, "card")}: ${ordinal(me.place)} of ${total}.`;
  if (attempt !== "open") return "You have had today’s attempt.";
  const deal = format === "sprint" ? "ending" : "deal";
  return `One winnable ${deal} for everyone. One attempt, ${Math.round(time_limit / 60)} minutes.`;
}
