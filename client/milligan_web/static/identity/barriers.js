/** What the player is asked when the server refuses a greeting. */

import { readProof } from "../address.js";
import { byId } from "../dom.js";
import { remember } from "../memory.js";
import { askUser, confirmed } from "../widgets/dialogs.js";
import { dropToken } from "./cookie.js";

/** @import {Proof, Refusal} from "../net/connection.js" */

export const NOT_A_PROOF = {
  title: "That did not work",
  text: "That is not a link code (eight letters and digits), an invitation or a whole recovery link.",
};

/** False if the player gives none. @param {boolean} again */
export async function askPassword(again) {
  const password = await askUser({
    title: "This server is private",
    text: again ? "That is not its password. Try again." : "Ask its host for the password.",
    field: "Password",
    action: "Enter",
  });
  if (password !== null) remember({ password });
  return password !== null;
}

/** What to greet the server with next, or null if the player gives up.
 * @param {Refusal} refusal @param {Proof} [tried] @returns {Promise<Proof | null>} */
export async function askWayIn({ reason, message }, tried = {}) {
  switch (reason) {
    case "members_only":
    case "bad_invite":
      remember({ invite: undefined });
      return askForProof({
        title: "Members only",
        text: `${message} If you are a member on another device, get a link code there.`,
        field: "Invitation or link code",
      });
    case "bad_link":
      return askForProof({ title: "That code did not work", text: message });
    case "signed_out":
      return askForProof(
        tried.token
          ? {
              title: "That recovery link has ended",
              text: "Its device was signed out. Get a link code from another, or from whoever runs the server.",
            }
          : {
              title: "Signed out",
              text: `${message} Whoever runs the server can give you a code too.`,
              other: "Be a new player",
            },
      );
    default: {
      const text = `${message} If that is a mistake, ask whoever runs it.`;
      return (await confirmed("You cannot come in", text, "Try again")) ? tried : null;
    }
  }
}

/** @param {{title: string, text: string, field?: string, other?: string}} question
 * @returns {Promise<Proof | null>} */
export async function askForProof(question) {
  const typed = await askUser({ field: "Link code", action: "Use it", ...question });
  if (typed === null) return null;
  if (byId("question", HTMLDialogElement).returnValue !== "other") {
    return readProof(typed) ?? askForProof(NOT_A_PROOF);
  }
  const text = "Your record stays with the old player. This browser starts with none.";
  if (!(await confirmed("Be a new player?", text, "Start afresh"))) return null;
  await dropToken();
  return {};
}
