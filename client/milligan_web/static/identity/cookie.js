/** A copy of the token in a cookie that the server sets. Safari erases what scripts store after
 * seven days without a visit, and spares such a cookie. */

import { basePath, TOKEN } from "../address.js";
import { recall, remember } from "../memory.js";
import { Refusal } from "../net/connection.js";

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

/** Throws if the server is away: going on as a new player would overwrite the cookie. */
export async function recoverToken() {
  // A token with no name may be one that the big screen made up, so the cookie outranks it.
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
