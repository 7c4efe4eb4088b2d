/** The player's own record on this server, and the way to have it removed. */

import { attempt, confirmed, notify, onPress } from "../dialogs.js";
import { byId, make, setText, showIf, tableRow } from "../dom.js";
import { clock, localTime, ordinal, plural, variantTitle } from "../words.js";

/** @import {App} from "../app.js" */

/** @param {App} app */
export function recordScreen(app) {
  async function load() {
    if (!(await app.connect())) return app.go("");
    const stats = await app.session.ask({ t: "stats" }, "stats");
    const played = stats.variants.filter(({ games }) => games);
    const streak = `${plural(stats.daily_streak, "day")} (best ${stats.best_daily_streak})`;
    setText("record-streak", stats.best_daily_streak ? `Daily streak: ${streak}.` : "");
    showIf({
      "record-empty": !played.length && !stats.recent.length,
      totals: played.length,
      recent: stats.recent.length,
    });
    byId("record-rows").replaceChildren(
      ...played.map(({ variant, games, wins, best_ms }) =>
        tableRow([variantTitle(variant), `${games}`, `${wins}`, best_ms ? clock(best_ms) : "–"]),
      ),
    );
    byId("recent-rows").replaceChildren(
      ...stats.recent.map(({ variant, starts_at, place, racers, score, ms }) => {
        const race = make(
          "div",
          "",
          variantTitle(variant),
          make("small", "", localTime(starts_at)),
        );
        return tableRow([race, `${ordinal(place)} of ${racers}`, `${score}`, clock(ms)]);
      }),
    );
  }

  onPress("record-back", () => app.go(""));
  onPress("forget", async () => {
    const text = "Your stats, leaderboard places and name in past races go for good.";
    if (!(await confirmed("Remove your record?", text, "Remove"))) return;
    await app.session.ask({ t: "forget" });
    notify("Your record has been removed.");
    await load();
  });

  return { open: () => attempt(load) };
}
