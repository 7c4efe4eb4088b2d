/** The front page, which is also where an invitation or a challenge is accepted. */

import { currentRoute, displayCode, readInvitation, readSecret, shareLink } from "../address.js";
import { byId, make, setText, showIf } from "../dom.js";
import { offers, recall, remember, seats } from "../memory.js";
import { makeCard } from "../table/cards.js";
import { attempt, notify, onPress } from "../widgets/dialogs.js";
import { gistOf, MODES } from "../words.js";

/** @import {App} from "../app.js" */
/** @import {Seat} from "../memory.js" */

/** The `keyCode` of a key that an input method takes. Safari gives no other sign of it. */
const INPUT_METHOD_KEY = 229;

/** The title, the text and the button of each kind of invitation. */
const WELCOMES = {
  room: ["You are invited to a race", "", "Join the race"],
  challenge: [
    "You have been challenged",
    "Play the deal they played, against their recorded runs.",
    "Take the challenge",
  ],
  club: ["You are invited to be a member", "A name is all that it takes.", "Become a member"],
};

/** @param {App} app */
export function homeScreen(app) {
  const name = byId("name", HTMLInputElement);
  const code = byId("code", HTMLInputElement);
  const variant = byId("home-variant", HTMLSelectElement);
  const mode = byId("home-mode", HTMLSelectElement);
  byId("fan").append(...["AS", "KH", "QC", "JD", "TS"].map(makeCard));
  variant.value = recall().variant ?? variant.value;
  mode.value = recall().mode ?? mode.value;

  const game = () => ({ variant: variant.value, ...MODES[mode.value]?.settings });
  const describeGame = () => setText("home-gist", gistOf(mode.value, variant.value));
  variant.onchange = mode.onchange = () => {
    remember({ variant: variant.value, mode: mode.value });
    describeGame();
  };
  name.addEventListener("input", () => remember({ name: name.value.trim(), renamed: true }));

  /** @param {() => Promise<unknown>} action */
  const named = (action) => async () => {
    name.value = name.value.trim();
    remember({ name: name.value });
    if (!name.reportValidity()) return;
    await action().finally(() => {
      name.value = recall().name ?? ""; // The server may have asked for another.
    });
  };

  /** @param {"join" | "watch"} t */
  async function enterByCode(t) {
    const invitation = readInvitation(code.value);
    const { invite, link, token } = readSecret(code.value);
    if (invite) remember({ invite });
    const proof = link ?? token ?? (invitation.code ? undefined : invite);
    if (proof) return app.present(proof);
    if (invitation.challenge) return app.go(`c/${invitation.challenge}`);
    if (invitation.code) return app.enter({ t, code: invitation.code });
    notify("Type the room’s code, six letters and digits as in K7M-Q4X, or paste its whole link.");
    code.focus();
  }

  /** @param {Seat} seat */
  function returnButton({ code, kind }) {
    const game = kind === "quick" ? "quick match" : kind;
    const where = kind === "race" ? `room ${displayCode(code)}` : `your ${game}`;
    const button = make("button", "primary", `Return to ${where}`);
    const enter = named(() => app.enter({ t: "join", code }));
    button.onclick = () => attempt(enter, button);
    return button;
  }

  async function accept() {
    const { code, challenge } = currentRoute();
    if (challenge) await app.enter({ t: "create", challenge });
    else if (code) await app.enter({ t: "join", code });
    else {
      if (await app.connect()) notify(`Welcome, ${recall().name}.`);
      app.go("");
    }
  }

  function showOffers() {
    const quick = offers("quick");
    showIf({ quick, "open-rooms": quick });
    byId("host").classList.toggle("primary", !quick);
  }

  /** Learn what the server offers, what it calls me, and whether it would let me in. */
  async function probe() {
    const before = name.value;
    const { reason = "", message = "" } = (await app.greeter.probe()) ?? {};
    const answered = reason === "password" || (reason === "members_only" && recall().invite);
    setText("barrier", message);
    showIf({ barred: reason && !answered });
    if (name.value === before && recall().name) name.value = recall().name ?? "";
    showOffers();
  }

  const actions = {
    accept: named(accept),
    quick: named(() => app.quickMatch.queue({ variant: variant.value })),
    host: named(() => app.enter({ t: "create", ...game() })),
    practise: named(() => app.practise(game())),
    join: named(() => enterByCode("join")),
    watch: () => enterByCode("watch"),
    "watch-invited": () => app.enter({ t: "watch", code: currentRoute().code }),
    decline() {
      if (!currentRoute().isLink) remember({ invite: undefined });
      app.go("");
    },
    "get-in": async () => (await app.connect()) && app.follow(),
  };
  for (const view of ["daily", "record", "ratings", "rooms", "devices"]) {
    onPress(`open-${view}`, () => app.go(`#${view}`));
  }
  for (const [id, action] of Object.entries(actions)) onPress(id, action);
  name.addEventListener("keydown", ({ key, keyCode }) => {
    const main = byId(byId("invitation").hidden ? "quick" : "accept");
    if (key === "Enter" && keyCode !== INPUT_METHOD_KEY && !main.hidden) main.click();
  });

  return {
    /** @param {string} problem with the link that led here */
    open(problem) {
      const { code, challenge } = currentRoute();
      // Friends may play on after a result; a game alone is over.
      const live = seats().filter(({ kind, finished }) => kind === "race" || !finished);
      const linked = code || challenge;
      const invited = linked || recall().invite;
      const [title, text, action] = WELCOMES[code ? "room" : challenge ? "challenge" : "club"];
      name.value = recall().name ?? "";
      showIf({
        invitation: invited,
        invited,
        menu: !invited,
        "watch-invited": code,
        barred: false,
        returns: live.length,
        "dead-link": problem,
      });
      setText("invited-title", title);
      setText("invited-text", code ? `Room ${displayCode(code)}` : text);
      setText("accept", action);
      setText("dead-link", `${problem} If you have the room’s code, type it here.`);
      byId("returns").replaceChildren(...live.map(returnButton));
      setText(
        "terminal-command",
        linked
          ? `milligan join ${shareLink(code ? `r/${code}` : `c/${challenge}`)}`
          : `milligan --server ${shareLink("")}`,
      );
      describeGame();
      showOffers();
      probe();
      if (problem) byId("code").focus();
      else if (!name.value) name.focus();
    },
  };
}
