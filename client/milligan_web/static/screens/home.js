/** The front page, which is also where an invitation or a challenge is accepted. */

import { currentRoute, displayCode, shareLink } from "../address.js";
import { byId, make, setText, showIf } from "../dom.js";
import { offers, recall, remember, seats } from "../memory.js";
import { makeCard } from "../table/cards.js";
import { attempt, notify, onPress } from "../widgets/dialogs.js";
import { clock, gistOf, isolate, MODES, ordinal, plural } from "../words.js";

/** @import {App} from "../app.js" */
/** @import {Seat} from "../memory.js" */

/** The `keyCode` of a key that an input method takes. Safari gives no other sign of it. */
const INPUT_METHOD_KEY = 229;

const AGENDA = "screens/clubs/agenda";
const CHALLENGE_COUNTDOWN = 3;

/** The title, the text and the button of each kind of invitation. */
const WELCOMES = {
  room: ["You are invited to a race", "", "Join the race"],
  challenge: [
    "You have been challenged",
    "Play the deal they played, against their recorded runs.",
    "Take the challenge",
  ],
  club: ["You are invited to a club", "A name is all that it takes.", "Join the club"],
  member: ["You are invited to be a member", "A name is all that it takes.", "Become a member"],
};

/** @param {App} app */
export function homeScreen(app) {
  const name = byId("name", HTMLInputElement);
  const code = byId("code", HTMLInputElement);
  const variant = byId("home-variant", HTMLSelectElement);
  const mode = byId("home-mode", HTMLSelectElement);
  const more = byId("more", HTMLDetailsElement);
  more.open ||= recall().unfolded === true;
  more.firstElementChild?.addEventListener("click", () => remember({ unfolded: !more.open }));
  byId("fan").append(...["AS", "KH", "QC", "JD", "TS"].map(makeCard));
  variant.value = recall().variant ?? variant.value;
  mode.value = recall().mode ?? mode.value;

  const game = () => ({ variant: variant.value, ...MODES[mode.value]?.settings });
  function describeGame() {
    setText("home-gist", gistOf(mode.value, variant.value));
    setText("quick-gist", `${MODES[mode.value]?.title}, against whoever is here`);
  }
  variant.onchange = mode.onchange = () => {
    remember({ variant: variant.value, mode: mode.value });
    describeGame();
  };

  /** A name is kept only once it is finished: by Enter, or by going on to something else. */
  async function keepName() {
    const [before, typed] = [recall().name, name.value.trim()];
    if (!typed || typed === before) return;
    remember({ name: typed, renamed: true });
    const refusal = before ? await app.greeter.probe() : null;
    if (!refusal) notify(`Your name is ${isolate(recall().name ?? "")}.`);
    else if (refusal.code === "bad_name") notify(refusal.message);
  }

  /** @param {() => Promise<unknown>} action */
  const named = (action) => async () => {
    name.value = name.value.trim();
    if (!name.reportValidity()) return;
    await action().finally(() => {
      name.value = recall().name ?? ""; // The server may have asked for another.
    });
  };

  /** @param {Seat} seat */
  function returnButton({ code, kind, finished }) {
    const game = kind === "quick" ? "quick match" : kind;
    const where = kind === "race" ? `room ${displayCode(code)}` : `your ${game}`;
    const button = make("button", finished ? "" : "primary", `Return to ${where}`);
    const enter = named(() => app.enter({ t: "join", code, resume: true }));
    button.onclick = () => attempt(enter, button);
    return button;
  }

  async function accept() {
    const { code, challenge, clubInvite } = currentRoute();
    if (challenge) {
      const entered = await app.enter({ t: "create", challenge, countdown: CHALLENGE_COUNTDOWN });
      if (entered) await app.session.ask({ t: "start" });
    } else if (code) await app.enter({ t: "join", code });
    else if (clubInvite) {
      if (!(await app.connect())) return;
      const { id } = await app.session.ask({ t: "join_club", invite: clubInvite });
      app.go(`#club/${id}`, { replace: true });
    } else {
      if (await app.connect()) notify(`Welcome, ${isolate(recall().name ?? "")}.`);
      app.go("");
    }
  }

  function showOffers() {
    const quick = offers("quick");
    showIf({ quick, "open-rooms": quick });
    byId("host").classList.toggle("primary", !quick);
    more.open ||= !quick;
  }

  async function describeChallenge() {
    const race = currentRoute().challenge;
    if (!race) return;
    const { entries, me } = await app.session.connection.request({ t: "challenge_table", race });
    if (!entries.length || race !== currentRoute().challenge) return;
    const [{ label, score, ms }] = entries;
    const mine = me
      ? ` You are ${ordinal(me.place)} of ${entries.length}; another attempt does not count.`
      : "";
    const best = `${plural(score, "card")} in ${clock(ms)}, by ${label}`;
    setText("invited-text", `The score to beat is ${best}.${mine}`);
  }

  /** Learn what the server offers, what it calls me, and whether it would let me in. */
  async function probe() {
    const before = name.value;
    const visit = () => Promise.all([describeChallenge(), app.part(AGENDA)?.open?.("")]);
    const { reason = "", message = "" } = (await app.greeter.probe(visit)) ?? {};
    const answered = reason === "password" || (reason === "members_only" && recall().invite);
    setText("barrier", message);
    showIf({ barred: reason && !answered });
    if (name.value === before && recall().name) name.value = recall().name ?? "";
    showOffers();
    app.part(AGENDA, recall().name && !reason && !byId("menu").closest("[hidden]"));
  }

  const actions = {
    accept: named(accept),
    "host-challenge": named(() => app.enter({ t: "create", challenge: currentRoute().challenge })),
    "challenge-table": () => app.go(`#challenge/${currentRoute().challenge}`),
    quick: named(() => app.quickMatch.queue(game())),
    host: named(() => app.enter({ t: "create", ...game() })),
    practise: named(() => app.practise(game())),
    join: () => app.openPasted(code.value),
    watch: () => app.openPasted(code.value, "watch"),
    "watch-invited": () => app.enter({ t: "watch", code: currentRoute().code }),
    decline() {
      if (!currentRoute().isLink) remember({ invite: undefined });
      app.go("");
    },
    "get-in": async () => (await app.connect()) && app.follow(),
  };
  for (const view of ["daily", "record", "ratings", "rooms", "devices", "clubs"]) {
    onPress(`open-${view}`, () => app.go(`#${view}`));
  }
  for (const [id, action] of Object.entries(actions)) onPress(id, action);
  // A press on the browser's own reload button is a `change` too, but outside the page.
  name.addEventListener("change", () => document.hasFocus() && keepName());
  const onButton = (/** @type {Event} */ { target }) =>
    target instanceof Element && target.closest("button") && keepName();
  byId("home").addEventListener("click", onButton, { capture: true });
  name.addEventListener("keydown", ({ key, keyCode }) => {
    if (key !== "Enter" || keyCode === INPUT_METHOD_KEY) return;
    const invited = !byId("invitation").hidden;
    const renaming = recall().name && recall().name !== name.value.trim();
    const main = byId(invited ? "accept" : "quick");
    keepName();
    if (!main.hidden && (invited || !renaming)) main.click();
  });

  return {
    /** @param {string} problem with the link that led here */
    open(problem) {
      const { code, challenge, clubInvite } = currentRoute();
      // Friends may play on after a result; a game alone is over. The agenda has a club's events.
      const live = seats().filter(
        ({ kind, finished }) => kind === "race" || (!finished && kind !== "event"),
      );
      const linked = code || challenge;
      const invited = linked || clubInvite || recall().invite;
      const to = code ? "room" : challenge ? "challenge" : clubInvite ? "club" : "member";
      const [title, text, action] = WELCOMES[to];
      name.value = recall().name ?? "";
      showIf({
        invitation: invited,
        invited,
        menu: !invited,
        "watch-invited": code,
        "host-challenge": challenge,
        "challenge-table": challenge,
        barred: false,
        returns: live.length,
        "dead-link": problem,
      });
      setText("invited-title", title);
      setText("invited-text", code ? `Room ${displayCode(code)}` : text);
      setText("accept", action);
      setText("dead-link", problem);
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
      more.open ||= Boolean(problem);
      if (problem) byId("code").focus();
      else if (!name.value) name.focus();
    },
  };
}
