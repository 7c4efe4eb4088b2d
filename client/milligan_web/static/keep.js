/** A copy of the token in a cookie that the server sets. Safari erases what scripts store after
 * seven days without a visit, and spares such a cookie. */

import { basePath } from "./address.js";
import { recall, remember } from "./memory.js";
import { Refusal } from "./net/connection.js";

export const TOKEN = /^[\da-f]{64}$/;

let kept = "";

/** Null if the server is away. @param {string} order a token, "recall" or "drop" */
async function tell(order) {
  const options = { headers: { "Milligan-Keep": order }, keepalive: true };
  const response = await fetch(`${basePath}keep`, options).catch(() => null);
  return response && response.status < 500 ? (await response.text()).trim() : null;
}

/** Renews the cookie once a visit, and when the token changes. */
export async function keepToken() {
  const { token = kept } = recall();
  if (token === kept) return;
  kept = token;
  if ((await tell(token)) === null) kept = "";
}

/** Refuses without an answer, since a new player would then overwrite the cookie. */
export async function recoverToken() {
  // The big screen makes a nameless player where it finds none, who must not take my place.
  if (recall().token && (recall().name || kept)) return;
  const token = await tell("recall");
  if (token === null)
    throw new Refusal({ code: "offline", message: "The server cannot be reached." });
  if (TOKEN.test(token)) remember({ token });
}

export async function dropToken() {
  await tell("drop");
  remember({ token: undefined, seats: [] });
}
