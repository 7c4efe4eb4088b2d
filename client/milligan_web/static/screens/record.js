/** The player's own record on this server, and the way to have it removed. */

import { byId, make, setText, showIf, tableRow } from "../dom.js";
import { offers, recall } from "../memory.js";
import { attempt, confirmed, notify, onPress } from "../widgets/dialogs.js";
import { nameCell, ratingNote, replayButton } from "../widgets/rankings.js";
import { ratingChart } from "../widgets/rating-chart.js";
import { clock, gameTitle, localTime, ordinal, plural } from "../words.js";
import { link } from "./clubs/pieces.js";

/** @import {App} from "../app.js" */

/** @param {App} app */
export default function recordScreen(app) {
  const format = byId("record-format", HTMLSelectElement);

  /** Plays on from the last position of a race that could still be won. @param {string} race */
  function retryButton(race) {
    const button = make("button", "link retry", "Play from the slip");
    const retry = async () => {
      const { played } = await app.session.ask({ t: "analyse", race });
      if (!byId("record").hidden) await app.practise({ retry: race, at: played.length });
    };
    button.onclick = () => attempt(retry, button);
    return button;
  }

  async function loadRating() {
    const { me, races, rivals } = await app.session.ask({
      t: "rating_history",
      format: format.value,
    });
    setText("rating-state", ratingNote(me));
    byId("rating-chart").replaceChildren(...(races.length ? [ratingChart(races)] : []));
    byId("rivalry-rows").replaceChildren(
      ...rivals.map(({ label, wins, losses, draws }) =>
        tableRow([nameCell(label), `${wins}`, `${losses}`, `${draws}`]),
      ),
    );
    showIf({ "my-rating": true, rivalries: rivals.length });
  }

  /** @param {import("#messages").RecentRace} race */
  function occasion({ kind, event, challenge }) {
    if (challenge) return link(app, "challenge", `#challenge/${challenge}`);
    return kind === "event" ? link(app, "club", `#event/${event}`) : kind;
  }

  async function load() {
    if (!(await app.connect())) return app.go("");
    const stats = await app.session.ask({ t: "stats" });
    const sprints = stats.sprints.map((figures) => ({ ...figures, format: "sprint" }));
    const played = [...sprints, ...stats.variants].filter(({ games }) => games);
    const streak = `${plural(stats.daily_streak, "day")} (best ${stats.best_daily_streak})`;
    setText("record-streak", stats.best_daily_streak ? `Daily streak: ${streak}.` : "");
    showIf({
      "record-empty": !played.length && !stats.recent.length,
      totals: played.length,
      recent: stats.recent.length,
      nights: stats.nights.length,
    });
    byId("record-rows").replaceChildren(
      ...played.map((game) => {
        const { games, races_won, wins, best_ms } = game;
        const fastest = best_ms ? clock(best_ms) : "–";
        return tableRow([gameTitle(game), `${games}`, `${races_won}`, `${wins}`, fastest]);
      }),
    );
    byId("recent-rows").replaceChildren(
      ...stats.recent.map((race) => {
        const { kind, starts_at, place, racers, score, ms } = race;
        const when = make("small", "", `${localTime(starts_at)} · `, occasion(race));
        const standing =
          racers > 1 || kind === "daily" ? `${ordinal(place)} of ${racers}` : "alone";
        const title = replayButton(gameTitle(race), () => app.openReplay(race.race));
        const retry = race.status === "won" ? "" : retryButton(race.race);
        return tableRow([make("div", "", title, when, retry), standing, `${score}`, clock(ms)]);
      }),
    );
    byId("night-rows").replaceChildren(
      ...stats.nights.map(({ id, at, rounds, place, players }) => {
        const standing = place ? `${ordinal(place)} of ${players}` : "–";
        return tableRow([link(app, localTime(at), `#night/${id}`), `${rounds}`, standing]);
      }),
    );
    await loadRating();
  }

  format.value = recall().mode === "classic" ? "classic" : "sprint";
  format.onchange = () => app.load(load);
  onPress("record-back", () => app.go(""));
  onPress("forget", async () => {
    const membership = offers("members_only")
      ? "So does your membership: you will need a new invitation to play here."
      : "So does your membership, if you have one.";
    const text = `Your stats, ratings, leaderboard places and name in past races go for good. ${membership}`;
    if (!(await confirmed("Remove your record?", text, "Remove"))) return;
    await app.session.ask({ t: "forget" });
    notify("Your record has been removed.");
    app.load(load);
  });

  return { open: () => app.load(load) };
}
