/** Everyone's count of cards up, over the time of the race. */

import { make, makeSvg } from "../../dom.js";
import { clock } from "../../words.js";

/** @import {Recording} from "./recording.js" */

const COLOURS = ["#8fdcff", "#ffab91", "#8be0a8", "#d9b8ff", "#ff9ecb", "#e6e6e6"];

/** @param {number} index */
export const colourOf = (index) => COLOURS[index % COLOURS.length];

/**
 * Returns a function that marks a moment, a player, and the time of a slip on it.
 * @param {HTMLElement} element @param {Recording[]} recordings @param {(ms: number) => void} seek
 */
export function drawChart(element, recordings, seek) {
  const end = Math.max(1000, ...recordings.map(({ times }) => times[times.length - 1]));
  const least = recordings[0].counts[0];
  const most = Math.max(least + 1, ...recordings.map(({ score }) => score));
  const x = (/** @type {number} */ ms) => ((100 * ms) / end).toFixed(2);
  const y = (/** @type {number} */ count) => ((100 * (most - count)) / (most - least)).toFixed(2);
  const lines = recordings.map(({ times, counts }, index) => {
    const steps = counts.map((count, step) =>
      count === counts[step - 1] ? "" : `H${x(times[step])}V${y(count)}`,
    );
    return makeSvg("path", { d: `M0 100${steps.join("")}H100`, stroke: colourOf(index) });
  });
  const cursor = makeSvg("path", { class: "cursor" });
  const slip = makeSvg("path", { class: "slipped" });
  const plot = makeSvg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    slip,
    cursor,
    ...lines,
  );
  element.replaceChildren(plot, make("small", "most", `${most}`), make("small", "end", clock(end)));
  element.onclick = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    seek((end * (clientX - left)) / width);
  };
  /** @param {number} ms @param {number} chosen @param {number} [slipMs] */
  return (ms, chosen, slipMs) => {
    slip.setAttribute("d", slipMs === undefined ? "" : `M${x(slipMs)} 0V100`);
    cursor.setAttribute("d", `M${x(ms)} 0V100`);
    for (const [index, line] of lines.entries()) line.classList.toggle("chosen", index === chosen);
    plot.append(lines[chosen]);
  };
}
