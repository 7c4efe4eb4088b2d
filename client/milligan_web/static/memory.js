/** What this browser remembers, kept apart for each server that shares an origin. */

import { basePath } from "./address.js";

/**
 * @typedef {{code: string, tab: string, kind: string, finished?: boolean}} Seat
 * @typedef {{name?: string, renamed?: boolean, token?: string, password?: string, invite?: string,
 *   features?: string[], muted?: string[], instance?: string, variant?: string, auto?: boolean,
 *   sound?: boolean, coach?: boolean, taught?: boolean, unfolded?: boolean, club?: string,
 *   mode?: string, dailyVariant?: string, dailyFormat?: string,
 *   seats?: Seat[], seat?: {code: string, tab: string}}} Memory
 */

/** What is sent for somebody who has given no name. The server may send either back. */
export const GUEST = "Guest";
export const BIG_SCREEN = "Big screen";
/** @param {string} name */
export const isStandIn = (name) => name === GUEST || name === BIG_SCREEN;

const KEY = `milligan:1:${basePath}`;

/** Stands in for storage where the browser refuses it. @type {Memory | null} */
let unsaved = null;

/** Version 0.1.0 took a mangled link for a server of its own, and saved its player there. */
function savedUnderLink() {
  const isLink = (/** @type {string} */ key) =>
    key.startsWith(KEY) && /^(r\/[\w-]{6,7}\/|c\/(\w{34}\/)?)$/i.test(key.slice(KEY.length));
  return localStorage.getItem(Object.keys(localStorage).find(isLink) ?? KEY);
}

/** @returns {Memory} */
export function recall() {
  try {
    return unsaved ?? JSON.parse(localStorage.getItem(KEY) ?? savedUnderLink() ?? "{}") ?? {};
  } catch {
    return {};
  }
}

/** @param {Memory} changes */
export function remember(changes) {
  const memory = { ...recall(), ...changes };
  try {
    localStorage.setItem(KEY, JSON.stringify(memory));
    unsaved = null;
  } catch {
    unsaved = memory;
  }
}

// Not `crypto.randomUUID`, which a page served over plain HTTP lacks.
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The fields of a `hello` that say who I am. @param {string} name */
export function credentials(name) {
  if (!recall().instance) remember({ instance: randomId() });
  const memory = recall();
  const rename = name === memory.name && memory.renamed === true;
  return { token: memory.token, password: memory.password, instance: memory.instance, rename };
}

/** Keep the token, and the server's name for me unless I have typed another since I sent mine.
 * @param {string} sent @param {import("#messages").Welcome} welcome */
export function keepWelcome(sent, { token, name, features }) {
  const known = recall().name;
  const settled = known ? known === sent : !isStandIn(name);
  remember({ token, features, ...(settled && { name, renamed: false }) });
}

/** Whether the operator had this switched on at the last greeting. Quick match is on by default.
 * @param {"quick" | "talk" | "announce" | "members_only"} feature */
export const offers = (feature) => (recall().features ?? ["quick"]).includes(feature);

/** The latest seat in each kind of room. Version 0.1.0 kept one `seat`. @returns {Seat[]} */
export function seats() {
  const { seats, seat } = recall();
  return seats ?? (seat ? [{ ...seat, kind: "race" }] : []);
}

/** @param {string} code */
export const seatIn = (code) => seats().find((seat) => seat.code === code);

/** @param {Seat} seat */
export function keepSeat(seat) {
  const others = seats().filter(({ code, kind }) => code !== seat.code && kind !== seat.kind);
  remember({ seats: [seat, ...others] });
}

/** @param {string} code */
export function dropSeat(code) {
  remember({ seats: seats().filter((seat) => seat.code !== code) });
}
