/** A rating, race by race, as a line. */

import { makeSvg } from "../dom.js";
import { plural } from "../words.js";

/** @import {RatedRace} from "#messages" */

const [WIDTH, HEIGHT, LABELS, MARGIN] = [320, 120, 38, 10];

/** @param {RatedRace[]} races oldest first, at least one */
export function ratingChart(races) {
  const ratings = [races[0].rating - races[0].change, ...races.map(({ rating }) => rating)];
  const [low, high] = [Math.min(...ratings), Math.max(...ratings)];
  const x = (/** @type {number} */ index) =>
    LABELS + (index * (WIDTH - LABELS - MARGIN)) / races.length;
  const y = (/** @type {number} */ rating) =>
    MARGIN + ((high - rating) * (HEIGHT - 2 * MARGIN)) / (high - low || 1);
  const scale = [...new Set([high, low])].flatMap((rating) => [
    makeSvg("line", { x1: LABELS, x2: WIDTH, y1: y(rating), y2: y(rating) }),
    makeSvg("text", { x: 0, y: y(rating) + 4 }, new Text(`${rating}`)),
  ]);
  const now = ratings[races.length];
  const summary = `From ${ratings[0]} to ${now} in ${plural(races.length, "race")}`;
  return makeSvg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary },
    ...scale,
    makeSvg("polyline", { points: ratings.map((rating, at) => `${x(at)},${y(rating)}`).join(" ") }),
    makeSvg("circle", { cx: x(races.length), cy: y(now), r: 4 }),
  );
}
