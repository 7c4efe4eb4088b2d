/** After a race: the standings, and what to do next. */

import { dailyPath, shareLink } from "../address.js";
import { byId, setText, showIf, tableRow } from "../dom.js";
import { makeCard } from "../table/cards.js";
import { keyNames } from "../table/keyboard.js";
import { copies, onPress } from "../widgets/dialogs.js";
import { saveFile } from "../widgets/files.js";
import { fillPoints, fillTable, nameCell, timeCell } from "../widgets/rankings.js";
import {
  gameTitle,
  isolate,
  localTime,
  ordinal,
  plural,
  replayNote,
  statusName,
  withKind,
} from "../words.js";

/** @import {App} from "../app.js" */
/** @import {NightStanding, Room, Standing} from "#messages" */

/** @param {App} app */
export default function resultScreen(app) {
  const { session } = app;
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

  /** @param {Room} room */
  async function describeDaily(room) {
    const { variant, format, date } = room;
    const info = await session.ask({ t: "daily_info", variant, format, date });
    dailyPlace = info.me?.place ?? 0;
    session.onChange();
    const place = info.me ? `${ordinal(info.me.place)} of ${info.total} so far · ` : "";
    const streak = `${plural(info.streak, "day")} in a row`;
    setText("result-note", `${place}${streak}. The next opens ${localTime(info.next_at)}.`);
    setText("result-replay", replayNote(info));
    share.value = `${info.share ?? ""}\n${shareLink(dailyPath(room), session.publicUrl)}`;
    fitShareBox();
  }

  function fitShareBox() {
    share.style.height = "0";
    share.style.height = `${share.scrollHeight + share.offsetHeight - share.clientHeight}px`;
  }

  /** @param {string} player */
  function ratingChange(player) {
    const { rating, change = null } = session.ratingOf(player) ?? {};
    if (change === null) return "";
    return `Rating ${rating} (${change < 0 ? "−" : "+"}${Math.abs(change)})`;
  }

  /** @param {Standing} run @param {Standing | undefined} above @param {Room} room */
  function standingRow(run, above, room) {
    const mine = run.id === session.me?.id;
    const who = nameCell(run.label, withKind(run, outcome(run, room)), ratingChange(run.id));
    const scores = run.kind === "human" || (run.kind === "bot" && !room.night);
    const place = ordinal((mine && dailyPlace) || run.place);
    const points = scores ? `+${run.points}` : "–";
    return tableRow([place, who, `${run.score}`, timeCell(run, above), points], { mine });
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
  onPress("retry", () => app.practise({ retry: session.room?.race }));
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
      setText("result-note", "");
      setText("result-replay", "");
      share.value = "";
      dailyPlace = 0;
      if (room?.kind === "daily" && session.me) app.load(() => describeDaily(room));
    },
    /** @param {Room} room */
    draw(room) {
      if (!session.result) return;
      const { standings, with_ghosts, series = [], called_off } = session.result;
      const runs = with_ghosts ?? standings;
      const seed = !called_off && session.result.seed;
      const mine = runs.find(({ id }) => id === session.me?.id);
      const daily = room.kind === "daily";
      const hasPoints = room.kind === "race" && (standings.length > 1 || series.length > 0);
      const host = session.labelOf(room.host);
      const final = session.nightTable?.t === "final" && session.nightTable.standings;
      const hosted =
        !daily && !room.contest && room.kind !== "quick" && (!room.night || room.night === "over");
      const race = room.night ? `round ${room.number} of ${room.rounds}` : `race ${room.number}`;
      setText(
        "result-title",
        final
          ? nightHeadline(final, session.me?.id)
          : headline(daily || room.contest ? standings : runs, mine),
      );
      setText("result-round", `Round ${room.number}`);
      const kind = with_ghosts && !daily ? "challenge" : room.kind;
      const occasion = hasPoints || room.night ? race : kind.replace("quick", "quick match");
      // A lone run's place is the one on its challenge's or its event's table.
      const tabled = (room.challenge || room.contest) && standings.length === 1;
      setText(
        "result-kind",
        `${gameTitle(room)} · ${final ? "final table" : isolate(room.title ?? occasion)}`,
      );
      setText("result-seed", seed ? `Seed: ${isolate(seed)}` : "");
      setText("rematch", room.kind === "practice" ? "New deal" : "Rematch");
      if (!daily)
        setText("result-note", hosted && !session.isHost ? `${host} can call a rematch.` : "");
      byId("challenge-link", HTMLInputElement).value = shareLink(
        `c/${room.challenge ?? room.race}`,
        session.publicUrl,
      );
      byId("standings").classList.toggle("no-points", !hasPoints);
      byId("standings").classList.toggle("solo", runs.length === 1);
      fillTable(
        "standings",
        runs.map((run, at) => standingRow(run, runs[at - 1], room)),
      );
      setText("series-title", `After ${plural(room.number, "race")}`);
      fillPoints("series", series, session.me?.id);
      showIf({
        trophy:
          !room.night &&
          mine &&
          (mine.status === "won" || ((dailyPlace || mine.place) === 1 && runs.length > 1)),
        standings: runs.length && !tabled,
        "series-panel": series.length,
        "played-on": runs.some(
          (run) => run.played_on_from !== undefined && run.place <= (mine?.place ?? run.place),
        ),
        rematch: session.isHost && hosted,
        retry: room.retry && mine && mine.status !== "won",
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

/** @param {Standing[]} runs best first @param {Standing | undefined} mine */
function headline(runs, mine) {
  const [first, second] = runs;
  if (mine && !second) {
    return mine.status === "won" ? "You cleared the table!" : `${plural(mine.score, "card")} up`;
  }
  if (!first) return "The race was called off";
  if (second?.place === first.place) return "A dead heat";
  if (first === mine) return second.kind === "ghost" ? `You beat ${second.label}!` : "You win!";
  return `${first.label} ${first.kind === "ghost" ? "stays ahead" : "wins"}`;
}

/** @param {Standing} run @param {Room} room */
function outcome({ id, kind, status, stopped, note, played_on_from }, room) {
  if (note) return note;
  if (kind === "ghost") return "its whole run";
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
