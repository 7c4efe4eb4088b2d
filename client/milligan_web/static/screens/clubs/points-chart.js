/** A league's points, round by round: a line for each of the leaders, and one for me. */

import { make, makeSvg } from "../../dom.js";
import { plural } from "../../words.js";

/** @import {ContestStanding} from "#messages" */

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [320, 160, 30, 8, 8, 20];
const LEADERS = 5;
const MOST_TICKS = 10;

/** @param {ContestStanding[]} standings best first, somebody with a point @param {string} me */
export function pointsChart(standings, me) {
  const lines = standings
    .map(({ id, label, totals = [] }, at) => ({ id, label, totals, at }))
    .filter(({ id, at }) => at < LEADERS || id === me)
    .map((line) => ({ ...line, ink: line.id === me ? "ink-mine" : `ink-${line.at}` }));
  const rounds = lines[0].totals.length;
  const most = Math.max(...lines.flatMap(({ totals }) => totals));
  const x = (/** @type {number} */ round) => LEFT + (round * (WIDTH - LEFT - RIGHT)) / rounds;
  const y = (/** @type {number} */ points) => TOP + (1 - points / most) * (HEIGHT - TOP - BOTTOM);

  const scale = [...new Set([0, Math.round(most / 2), most])].flatMap((points) => [
    makeSvg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(points), y2: y(points) }),
    makeSvg("text", { x: LEFT - 14, y: y(points) + 4 }, new Text(`${points}`)),
  ]);
  const ticks = lines[0].totals
    .map((_, at) => at + 1)
    .filter((round) => round % Math.ceil(rounds / MOST_TICKS) === 0)
    .map((round) => makeSvg("text", { x: x(round), y: HEIGHT - 3 }, new Text(`${round}`)));
  const drawn = lines.map(({ totals, ink }) =>
    makeSvg(
      "g",
      { class: ink },
      makeSvg("polyline", { points: [0, ...totals].map((n, at) => `${x(at)},${y(n)}`).join(" ") }),
      makeSvg("circle", { cx: x(rounds), cy: y(totals[rounds - 1]), r: 3.5 }),
    ),
  );
  const summary = `Points by round, over ${plural(rounds, "round")}. The table has the figures.`;
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary };
  return make(
    "figure",
    "points-chart",
    makeSvg("svg", frame, ...scale, ...ticks, ...drawn.reverse()),
    make("figcaption", "", ...lines.map(({ label, ink }) => make("bdi", ink, label))),
  );
}
