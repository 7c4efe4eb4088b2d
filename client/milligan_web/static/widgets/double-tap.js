/** Tells when a press is the second half of a double tap or click, wherever the first half fell.
 * What it lands on has only just come there: the next card, the next row, the table under a dialog. */

const GAP_MS = 350;
const REACH = { mouse: 7, finger: 20 };

/** @type {PointerEvent | undefined} */
let press;
/** @type {PointerEvent | undefined} */
let lastTap;
let repeats = false;

/** @param {PointerEvent} a @param {PointerEvent} b */
const near = (a, b) =>
  Math.hypot(a.x - b.x, a.y - b.y) < (a.pointerType === "mouse" ? REACH.mouse : REACH.finger);

/** @param {PointerEvent} down */
function notePress(down) {
  press = down;
  repeats = !!lastTap && near(down, lastTap) && down.timeStamp - lastTap.timeStamp < GAP_MS;
}

/** @param {PointerEvent} up */
function noteRelease(up) {
  lastTap = press && near(up, press) ? up : undefined;
}

function noteKey() {
  [lastTap, repeats] = [undefined, false];
}

addEventListener("pointerdown", notePress, true);
addEventListener("pointerup", noteRelease, true);
addEventListener("keydown", noteKey, true);

/** Of the latest press. */
export const isDoubleTap = () => repeats;

/** Swallow the rest of a double tap, if the click at hand turns out to begin one. */
export function ignoreDoubleTap() {
  /** @param {MouseEvent} click */
  const swallow = (click) => {
    if (!repeats) return removeEventListener("click", swallow, true);
    click.stopPropagation();
    click.preventDefault();
  };
  addEventListener("click", swallow, true);
}
