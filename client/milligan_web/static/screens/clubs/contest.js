/** A league or a cup: what I can play, how it stands, and its rounds. */

import { shareLink } from "../../address.js";
import { make } from "../../dom.js";
import { nameCell } from "../../widgets/rankings.js";
import { gameTitle, isolate, ordinal, plural } from "../../words.js";
import { agendaList } from "./agenda.js";
import { bracket } from "./bracket.js";
import { invitationPanel } from "./club.js";
import {
  button,
  carefulButton,
  csvButton,
  fold,
  item,
  link,
  links,
  list,
  panel,
  ranking,
  sendable,
} from "./pieces.js";
import { pointsChart } from "./points-chart.js";
import { eventState } from "./tables.js";

/** @import {App} from "../../app.js" */
/** @import {Contest} from "#messages" */
/** @import {View} from "./pieces.js" */

const LATEST_ROUNDS = 10;

/** @type {View} */
export async function contestView({ app, id, change }) {
  const { session } = app;
  const [contest, agenda] = await Promise.all([
    session.ask({ t: "contest", id }),
    session.ask({ t: "agenda" }),
  ]);
  const { kind, season, over, organiser, reminder, events } = contest;
  const awaiting = agenda.items.filter((each) => each.contest === id);
  const isAlone = organiser && !over && contest.standings.length === 1;
  const club = isAlone && (await session.ask({ t: "club", id: contest.club }));
  const address = shareLink(`#contest/${id}`, session.publicUrl);
  const ending = "What is open closes now, and nothing more opens. This cannot be undone.";

  async function anotherSeason() {
    const next = await session.ask({ t: "new_season", id });
    app.go(`#contest/${next.id}`);
  }

  return {
    title: contest.name,
    about: `${gameTitle(contest)}${season > 1 ? ` · season ${season}` : ""}`,
    up: ["The club", `#club/${contest.club}`],
    changesAt: events.flatMap(({ opens_at, closes_at }) => [opens_at, closes_at]),
    panels: [
      panel(
        "",
        agendaList(app, awaiting),
        over && make("p", "", `This ${kind} is over.`),
        over && organiser && button("Play another season", anotherSeason, "primary"),
      ),
      club ? invitationPanel(app, club) : "",
      ...(contest.bracket ? cupPanels(app, contest) : leaguePanels(app, contest)),
      reminder
        ? fold(
            "reminder",
            "Remind the others",
            sendable("For your chat", `${reminder}\n${address}`),
          )
        : "",
      links(
        csvButton(app, "contest", id),
        organiser &&
          !over &&
          carefulButton(`End the ${kind}`, `End ${isolate(contest.name)}?`, ending, () =>
            change({ t: "end_contest", id }),
          ),
      ),
    ],
  };
}

/** @param {App} app @param {Contest} contest */
function leaguePanels(app, { standings, events, best, over }) {
  const rows = standings.map(({ id, place, label, points, firsts, rounds = [] }) => {
    const latest = rounds.slice(-LATEST_ROUNDS).map((points) => points ?? "–");
    const byRound = (rounds.length > LATEST_ROUNDS ? "… " : "") + latest.join(" · ");
    return { id, cells: [ordinal(place), nameCell(label, byRound), `${firsts}`, `${points}`] };
  });
  const counted = best ? ` Each player’s best ${plural(best, "round")} count.` : "";
  const rounds = events.map((event) =>
    item(link(app, event.title, `#event/${event.id}`), eventState(app, event)),
  );
  return [
    panel(
      over ? "Final table" : "Table",
      standings.some(({ points }) => points) && pointsChart(standings, app.session.playerId),
      ranking(["Place", "Player", "Won", "Points"], rows, app),
      make("small", "", `A point for playing, and one for each player beaten.${counted}`),
    ),
    panel("Rounds", list(rounds)),
  ];
}

/** @param {App} app @param {Contest} contest */
function cupPanels(app, contest) {
  const rows = contest.standings.map(({ id, place, label, note = "" }) => ({
    id,
    cells: [ordinal(place), nameCell(label, note)],
  }));
  return [
    panel("The draw", bracket(app, contest)),
    panel("Places", ranking(["Place", "Player"], rows, app)),
  ];
}
