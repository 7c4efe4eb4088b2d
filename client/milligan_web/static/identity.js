/** Becoming another player, and the ways on from a greeting that was refused. */

import { alphanumerics, readSecret } from "./address.js";
import { askUser, confirmed, notify } from "./dialogs.js";
import { byId } from "./dom.js";
import { GUEST, haveName } from "./door.js";
import { dropToken, TOKEN } from "./keep.js";
import { offers, recall, remember, seats } from "./memory.js";

/** @import {Door} from "./door.js" */
/** @import {Proof, Refusal} from "./net/connection.js" */

const LINK_CODE_LENGTH = 8;
const INVITATION_LENGTH = 16;
const NOT_A_PROOF =
  "That is not a link code (eight letters and digits), an invitation or a whole recovery link.";

/** An invitation, a link code or a token, bare or in its link; null if the text has none.
 * @param {string} typed @returns {Proof | null} */
export function readProof(typed) {
  const text = typed.normalize("NFKC").replace(/\p{DI}/gu, "");
  const secret = alphanumerics(Object.values(readSecret(text))[0] ?? text);
  if (TOKEN.test(secret.toLowerCase())) return { token: secret.toLowerCase() };
  if (secret.length === LINK_CODE_LENGTH) return { link: secret };
  return secret.length === INVITATION_LENGTH ? { invite: secret } : null;
}

/** Act on a code or a link. False if the player gives up.
 * @param {Door} door @param {string} typed @returns {Promise<boolean>} */
export async function present(door, typed) {
  const proof = readProof(typed);
  if (!proof) return askForProof(door, { title: "That did not work", text: NOT_A_PROOF });
  if (!proof.invite) return become(door, proof);
  remember(proof);
  return door.open();
}

/** @param {Door} door @param {Refusal} refusal @param {Proof} [tried] @returns {Promise<boolean>} */
export async function getPast(door, { reason, message }, tried) {
  switch (reason) {
    case "members_only":
    case "bad_invite":
      remember({ invite: undefined });
      return askForProof(door, {
        title: "Members only",
        text: `${message} If you are a member on another device, get a link code there.`,
        field: "Invitation or link code",
      });
    case "bad_link":
      return askForProof(door, { title: "That code did not work", text: message });
    case "signed_out":
      return askForProof(
        door,
        tried?.token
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
      return (await confirmed("You cannot come in", text, "Try again")) && door.open(tried);
    }
  }
}

/** @param {Door} door @param {{title: string, text: string, field?: string, other?: string}} question */
async function askForProof(door, question) {
  const typed = await askUser({ field: "Link code", action: "Use it", ...question });
  if (typed === null) return false;
  if (byId("question", HTMLDialogElement).returnValue !== "other") return present(door, typed);
  const text = "Your record stays with the old player. This browser starts with none.";
  if (!(await confirmed("Be a new player?", text, "Start afresh"))) return false;
  await dropToken();
  return door.open();
}

/** @param {Door} door @param {Proof} proof */
async function become(door, proof) {
  const { connection } = door;
  const before = await currentPlayer(door);
  if (proof.token && proof.token === recall().token) return door.open();
  const name = recall().name || GUEST;
  const warning =
    `This browser plays as ${name}, who has a record or a membership here. The two are not ` +
    `merged: to be ${name} again you will need another device, or a recovery link from “Your devices”.`;
  if (before.hasRecord && !(await confirmed("Switch player?", warning, "Switch"))) return false;
  const { token } = recall();
  if (!(await door.open(proof)) || !connection.welcome) return false;
  const { player, name: given } = connection.welcome;
  if (player !== before.id && token !== recall().token) {
    remember({ name: given === GUEST ? "" : given, renamed: false, seats: [] });
  }
  if (!((await haveName()) && (await door.open()))) return false;
  if (proof.token === recall().token && offers("link")) {
    // With a token of its own, this device can sign out the one that was lost.
    const { code } = await connection.request({ t: "link" });
    await connection.open(connection.name, { link: code });
  }
  notify(`You are ${connection.name} on this device.`);
  return true;
}

/** A player of whom the server will not tell is taken to have a record. @param {Door} door */
async function currentPlayer(door) {
  const player = { id: "", hasRecord: false };
  const refusal = await door.knock(async () => {
    const { variants, sprints = [], recent } = await door.connection.request({ t: "stats" });
    const played = recent.length > 0 || [...variants, ...sprints].some(({ games }) => games);
    player.id = door.connection.welcome?.player ?? "";
    player.hasRecord = played || seats().length > 0 || offers("members_only");
  });
  if (!refusal) return player;
  return { id: "", hasRecord: Boolean(recall().token) && refusal.reason !== "signed_out" };
}
