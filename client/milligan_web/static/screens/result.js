/** After a race: the standings, and what to do next. */

import { dailyPath, shareLink } from "../address.js";
import { byId, make, setText, showIf, tableRow } from "../dom.js";
import { makeCard } from "../table/cards.js";
import { keyNames } from "../table/keyboard.js";
import { copies, onPress } from "../widgets/dialogs.js";
import { saveFile } from "../widgets/files.js";
import { fillTable, nameCell, timeCell } from "../widgets/rankings.js";
import {
  byRank,
  clock,
  gameTitle,
  isolate,
  localTime,
  ordinal,
  placeAmong,
  plural,
  replayNote,
  statusName,
  withKind,
} from "../words.js";

/** @import {App} from "../app.js" */
/** @import {NightStanding, Player, Room, Standing} from "#messages" */
/** @typedef {Standing | Player} Run a racer's, or a ghost's */

/** @param {App} app */
export default function resultScreen(app) {
  const { session, company } = app;
  const share = byId("share-text", HTMLTextAreaElement);
  /** My place on the day's table, of which a daily's ghosts are only the top. */
  let dailyPlace = 0;
  byId("trophy").append(...["KC", "KD", "KS", "KH"].map(makeCard));

  async function rematch() {
    await session.ask({ t: "rematch" });
    if (session.room?.kind === "practice") await session.ask({ t: "start" });
  }

  async function save() {
    const race = session.room?.race ?? "";
    const { json } = await session.ask({ t: "record", race });
    saveFile(`milligan-${race}.json`, json, "application/json");
  }

  /** @param {Room} room @param {Standing} mine */
  async function describeDaily(room, mine) {
    const { variant, format, date } = room;
    const info = await session.ask({ t: "daily_info", variant, format, date });
    dailyPlace = info.me?.place ?? 0;
    session.onChange();
    const place = info.me ? `${ordinal(info.me.place)} of ${info.total} so far · ` : "";
    const streak = `${plural(info.streak, "day")} in a row`;
    const filled = Math.floor(mine.score / 13);
    setText("result-note", `${place}${streak}. The next opens ${localTime(info.next_at)}.`);
    setText("result-replay", replayNote(info));
    share.value = [
      `Milligan daily ${date} · ${gameTitle(room)}`,
      `${"●".repeat(filled)}${"○".repeat(8 - filled)} ${mine.score}/104 in ${clock(mine.ms)}`,
      place + streak,
      shareLink(dailyPath(room), session.publicUrl),
    ].join("\n");
    fitShareBox();
  }

  function fitShareBox() {
    share.style.height = "0";
    share.style.height = `${share.scrollHeight + share.offsetHeight - share.clientHeight}px`;
  }

  const myStanding = () => session.result?.standings.find(({ id }) => id === session.me?.id);

  /** @param {string} player */
  function ratingChange(player) {
    const { rating, change = null } = company.ratingOf(player) ?? {};
    if (change === null) return "";
    return `Rating ${rating} (${change < 0 ? "−" : "+"}${Math.abs(change)})`;
  }

  /** A ghost takes a place, but no points.
   * @param {Run} run @param {Run | undefined} above @param {number} place @param {Room} room */
  function standingRow(run, above, place, room) {
    const who = nameCell(run.label, withKind(run, outcome(run, room)), ratingChange(run.id));
    const cells = [ordinal(place), who, `${run.score}`, timeCell(run, above), points(run, room)];
    return tableRow(cells, { mine: run === myStanding() });
  }

  onPress("rematch", rematch);
  onPress("again", () => app.quickMatch.queue(session.room ?? {}));
  addEventListener("keydown", (event) => {
    const taken = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
    if (taken || byId("again").closest("[hidden]") || document.querySelector("dialog[open]"))
      return;
    if (keyNames(event).includes("n")) byId("again").click();
  });
  addEventListener("resize", fitShareBox);
  onPress("save", save);
  onPress("watch-replay", () => app.openReplay(session.room?.race ?? ""));
  onPress("find-slip", () => app.openReplay(session.room?.race ?? "", { slip: true }));
  onPress("result-leave", () => session.leave());
  onPress("result-board", async () => {
    const { room } = session;
    await session.leave();
    if (room) app.go(dailyPath(room));
  });
  copies("copy-challenge", "challenge-link");
  copies("copy-share", "share-text");

  return {
    open() {
      const { room } = session;
      const mine = myStanding();
      setText("result-note", "");
      setText("result-replay", "");
      share.value = "";
      dailyPlace = 0;
      if (room?.kind === "daily" && mine) app.load(() => describeDaily(room, mine));
    },
    /** @param {Room} room */
    draw(room) {
      const { standings = [], seed = null } = session.result ?? {};
      const mine = myStanding();
      const daily = room.kind === "daily";
      const series = room.kind === "race" && standings.length > 1;
      const ghosts = room.players.filter(({ kind }) => kind === "ghost");
      const host = session.labelOf(room.host);
      const runs = [...standings, ...ghosts].sort(byRank);
      const placeOf = (/** @type {Run} */ run) =>
        (run === mine && dailyPlace) || placeAmong(run, runs);
      const final = session.nightTable?.t === "final" && session.nightTable.standings;
      const hosted = !daily && room.kind !== "quick" && (!room.night || room.night === "over");
      const race = room.night ? `round ${room.number} of ${room.rounds}` : `race ${room.number}`;
      setText(
        "result-title",
        final ? nightHeadline(final, session.me?.id) : headline(daily ? standings : runs, mine),
      );
      setText("result-round", `Round ${room.number}`);
      const kind = ghosts.length && !daily ? "challenge" : room.kind;
      const occasion = series || room.night ? race : kind.replace("quick", "quick match");
      setText("result-kind", `${gameTitle(room)} · ${final ? "final table" : occasion}`);
      setText("result-seed", seed ? `Seed: ${isolate(seed)}` : "");
      setText("rematch", room.kind === "practice" ? "New deal" : "Rematch");
      if (!daily)
        setText("result-note", hosted && !session.isHost ? `${host} can call a rematch.` : "");
      byId("challenge-link", HTMLInputElement).value = shareLink(
        `c/${room.race}`,
        session.publicUrl,
      );
      byId("standings").classList.toggle("no-series", !series);
      byId("standings").classList.toggle("solo", runs.length === 1);
      fillTable(
        "standings",
        runs.map((run, at) => standingRow(run, runs[at - 1], placeOf(run), room)),
      );
      showIf({
        trophy:
          !room.night &&
          mine &&
          (mine.status === "won" || (placeOf(mine) === 1 && runs.length > 1)),
        "played-on": standings.some(
          (run) => run.played_on_from !== undefined && run.place <= (mine?.place ?? run.place),
        ),
        rematch: session.isHost && hosted,
        again: room.kind === "quick",
        "result-round": room.night,
        "result-board": daily,
        share: daily,
        challenge: seed,
        save: seed,
        "watch-replay": seed,
        "find-slip": seed && mine && mine.status !== "won",
      });
    },
  };
}

/** @param {Run[]} runs best first @param {Standing | undefined} mine */
function headline(runs, mine) {
  const [first, second] = runs;
  if (mine && !second) {
    return mine.status === "won" ? "You cleared the table!" : `${plural(mine.score, "card")} up`;
  }
  if (!first) return "The race is over";
  if (second && !byRank(first, second)) return "A dead heat";
  if (first === mine) return second.kind === "ghost" ? `You beat ${second.label}!` : "You win!";
  return `${first.label} ${first.kind === "ghost" ? "stays ahead" : "wins"}`;
}

/** @param {Run} run @param {Room} room */
function outcome(run, room) {
  if (!("place" in run)) return "its whole run";
  const { id, status, stopped, played_on_from } = run;
  if (played_on_from !== undefined) return `played on from ${played_on_from}`;
  if (status === "won") return "cleared the table";
  if (stopped) return "stopped by the host";
  const left = status === "resigned" && room.leavers?.some((leaver) => leaver.id === id);
  return left ? "left" : statusName(status);
}

/** @param {NightStanding[]} standings @param {string | undefined} me */
function nightHeadline(standings, me) {
  const winners = standings.filter(({ kind, place }) => kind === "human" && place === 1);
  if (winners.length !== 1) return winners.length ? "The night is shared" : "The night is over";
  return winners[0].id === me ? "You win the night!" : `${winners[0].label} wins the night`;
}

/** A night's totals are in its own table. @param {Run} run @param {Room} room */
function points(run, { night, number }) {
  if (!("place" in run) || (night && run.kind !== "human")) return "–";
  if (night) return `+${run.points}`;
  const gain = make("small", "", number > 1 ? `+${run.points}` : "");
  return make("div", "", `${run.total ?? run.points}`, gain);
}
