/** After a race: the standings, and what to do next. */

import { shareLink } from "../address.js";
import { attempt, copies, onPress } from "../dialogs.js";
import { byId, make, setText, showIf, tableRow } from "../dom.js";
import { makeCard } from "../table/cards.js";
import { byRank, clock, localTime, ordinal, plural, statusName, variantTitle } from "../words.js";

/** @import {App} from "../app.js" */
/** @import {Player, Room, Standing} from "../net/protocol.js" */

/** @param {App} app */
export function resultScreen(app) {
  const { session } = app;
  const share = byId("share-text", HTMLTextAreaElement);
  byId("trophy").append(...["KC", "KD", "KS", "KH"].map(makeCard));

  async function rematch() {
    await session.ask({ t: "rematch" });
    if (session.room?.kind === "practice") await session.ask({ t: "start" });
  }

  async function save() {
    const race = session.room?.race;
    const { json } = await session.ask({ t: "record", race }, "record");
    const link = make("a");
    link.href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
    link.download = `milligan-${race}.json`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  /** @param {Room} room @param {Standing} mine */
  async function describeDaily({ variant, date }, mine) {
    const info = await session.ask({ t: "daily_info", variant, date }, "daily_info");
    const place = info.me ? `${ordinal(info.me.place)} of ${info.total} so far · ` : "";
    const streak = `${plural(info.streak, "day")} in a row`;
    const filled = Math.floor(mine.score / 13);
    setText("result-note", `${place}${streak}. The next opens ${localTime(info.next_at)}.`);
    share.value = [
      `Milligan daily ${date} · ${variantTitle(variant)}`,
      `${"●".repeat(filled)}${"○".repeat(8 - filled)} ${mine.score}/104 in ${clock(mine.ms)}`,
      place + streak,
      shareLink("#daily", session.publicUrl),
    ].join("\n");
  }

  const myStanding = () => session.result?.standings.find(({ id }) => id === session.me?.id);

  onPress("rematch", rematch);
  onPress("save", save);
  onPress("result-leave", () => session.leave());
  onPress("result-board", async () => {
    app.dailyVariant = session.room?.variant;
    await session.leave();
    app.go("#daily");
  });
  copies("copy-challenge", "challenge-link");
  copies("copy-share", "share-text");

  return {
    open() {
      const { room } = session;
      const mine = myStanding();
      setText("result-note", "");
      share.value = "";
      if (room?.kind === "daily" && mine) attempt(() => describeDaily(room, mine));
    },
    /** @param {Room} room */
    draw(room) {
      const { standings = [], seed = null } = session.result ?? {};
      const mine = myStanding();
      const daily = room.kind === "daily";
      const series = room.kind === "race" && standings.length > 1;
      const ghosts = room.players.filter(({ kind }) => kind === "ghost");
      const host = room.players.find(({ id }) => id === room.host)?.label ?? "The host";
      setText("result-title", headline(standings, mine, daily ? [] : ghosts));
      const kind = ghosts.length && !daily ? "challenge" : room.kind;
      setText(
        "result-kind",
        `${variantTitle(room.variant)} · ${series ? `race ${room.number}` : kind}`,
      );
      setText("result-seed", seed ? `Seed: ${seed}` : "");
      setText("rematch", room.kind === "practice" ? "New deal" : "Rematch");
      if (!daily) setText("result-note", session.isHost ? "" : `${host} can call a rematch.`);
      byId("challenge-link", HTMLInputElement).value = shareLink(
        `c/${room.race}`,
        session.publicUrl,
      );
      byId("standings").classList.toggle("no-series", !series);
      byId("standings").classList.toggle("solo", standings.length === 1);
      byId("standings-rows").replaceChildren(
        ...[...standings, ...ghosts]
          .sort(byRank)
          .map((run) => ("place" in run ? standingRow(run, room, run === mine) : ghostRow(run))),
      );
      showIf({
        trophy: mine && (mine.status === "won" || (mine.place === 1 && standings.length > 1)),
        rematch: session.isHost && !daily,
        "result-board": daily,
        share: daily,
        challenge: seed,
        save: seed,
      });
    },
  };
}

/** @param {Standing[]} standings @param {Standing | undefined} mine
 * @param {Player[]} challengers */
function headline(standings, mine, challengers) {
  const winners = standings.filter(({ place }) => place === 1);
  if (mine && standings.length === 1) {
    const [best] = [...challengers].sort(byRank);
    if (best && byRank(mine, best) < 0) return `You beat ${best.label}!`;
    if (best && byRank(mine, best) > 0) return `${best.label} stays ahead`;
    return mine.status === "won" ? "You cleared the table!" : `${plural(mine.score, "card")} up`;
  }
  if (winners.length !== 1) return winners.length ? "A dead heat" : "The race is over";
  return winners[0] === mine ? "You win!" : `${winners[0].label} wins`;
}

/** @param {Standing} standing @param {Room} room @param {boolean} mine */
function standingRow({ id, label, kind, status, place, score, ms, points }, room, mine) {
  const total = room.players.find((player) => player.id === id)?.points;
  const outcome = status === "won" ? "cleared the table" : statusName(status);
  const note = make("small", "", kind === "human" ? outcome : `${kind} · ${outcome}`);
  const who = make("div", "", make("bdi", "name", label), note);
  const gain = room.number > 1 ? `+${points}` : "";
  const series = make("div", "", `${total ?? points}`, make("small", "", gain));
  return tableRow([ordinal(place), who, `${score}`, clock(ms), series], { mine });
}

/** A ghost takes no place and no points, but it is the run to beat. @param {Player} ghost */
function ghostRow({ label, score, ms }) {
  const who = make("div", "", make("bdi", "name", label), make("small", "", "ghost"));
  return tableRow(["–", who, `${score}`, clock(ms), "–"]);
}
