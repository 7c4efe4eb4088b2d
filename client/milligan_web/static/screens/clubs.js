/** The screen for clubs and their tables. Each view asks the server, and returns what to show. */

import { currentRoute } from "../address.js";
import { byId, make } from "../dom.js";
import { Refusal } from "../net/connection.js";
import { clubView, listView } from "./clubs/club.js";
import { contestView } from "./clubs/contest.js";
import { keepFresh, link, panel } from "./clubs/pieces.js";
import { challengeView, eventView, nightView } from "./clubs/tables.js";

/** @import {App} from "../app.js" */
/** @import {Page, View} from "./clubs/pieces.js" */

/** @type {Record<string, View>} */
const VIEWS = {
  clubs: listView,
  club: clubView,
  contest: contestView,
  event: eventView,
  challenge: challengeView,
  night: nightView,
};

/** @param {App} app */
export default function clubsScreen(app) {
  const main = byId("clubs");
  const refreshAt = keepFresh(app, "clubs", () => app.load(load));

  async function load() {
    const { hash } = location;
    const { view, id } = currentRoute();
    if (!VIEWS[view]) return;
    if (!(await app.connect())) return app.go("");
    const page = await VIEWS[view]({ app, id, change }).catch(refused);
    if (location.hash === hash) draw(page);
  }

  /** @param {import("#requests").Request} request */
  async function change(request) {
    await app.session.ask(request);
    await load();
  }

  /** @param {Page} page */
  function draw({ title, about = "", up, panels, changesAt = [] }) {
    const drawn = make(
      "div",
      "stack",
      make("header", "", make("p", "eyebrow", about), make("h1", "", make("bdi", "", title))),
      make("nav", "", up ? link(app, ...up) : "", link(app, "Front page", "")),
      ...panels,
    );
    for (const { id } of main.querySelectorAll("details[open]")) {
      drawn.querySelector(`#${id}`)?.setAttribute("open", "");
    }
    refreshAt(changesAt);
    // Left alone if nothing is new, so that a press or a half-typed name survives.
    if (drawn.isEqualNode(main.firstChild)) return;
    const hadFocus = main.contains(document.activeElement);
    main.replaceChildren(drawn);
    if (hadFocus) main.focus({ preventScroll: true });
    const current = main.querySelector(".bracket .current");
    if (current instanceof HTMLElement) current.parentElement?.scrollTo(current.offsetLeft, 0);
  }

  return {
    open() {
      main.replaceChildren(make("p", "centred", "Loading…"));
      app.load(load);
    },
  };
}

/** @param {unknown} error @returns {Page} */
function refused(error) {
  if (!(error instanceof Refusal) || error.temporary || error.code === "offline") throw error;
  const advice = "If you joined on another device, link this one under “Your devices”.";
  const notes = error.code === "forbidden" ? [error.message, advice] : [error.message];
  return {
    title: "This page cannot be shown",
    up: ["Your clubs", "#clubs"],
    panels: [panel("", ...notes.map((note) => make("p", "", note)))],
  };
}
