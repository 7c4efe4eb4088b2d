/** Which screen shows, and getting in: the name, the password and the address bar. */

import { currentRoute, setRoute } from "./address.js";
import { askUser, attempt, notify } from "./dialogs.js";
import { byId, motionAllowed, showIf } from "./dom.js";
import { recall, remember } from "./memory.js";
import { Refusal } from "./net/connection.js";
import { Session } from "./net/session.js";

/** @import {Request, Room} from "./net/protocol.js" */
/** @typedef {{open?: () => unknown, draw?: (room: Room) => void}} Screen */

/** Time for the last cards of a win to fly home before the result covers them. */
const VICTORY_LAP_MS = 1100;
const PRACTICE = { t: "create", kind: "practice", countdown: 0, time_limit: 7200 };
const DEAD_LINK = ["no_such_room", "no_such_race", "forbidden"];
const TITLE = document.title;
/** For a player who waits in another tab. @type {Record<string, string>} */
const PHASE_TITLES = { lobby: "In the lobby", countdown: "Get ready!", racing: "Race on!" };

export class App {
  session = new Session();
  /** By the id of each one's element. @type {Record<string, Screen>} */
  screens = {};
  /** The variant on the daily screen; unset, the server's default. @type {string | undefined} */
  dailyVariant;

  #current = "";
  #loading = false;
  #lapEndsAt = 0;

  constructor() {
    this.session.onChange = () => this.#draw();
    this.session.onExit = (why) => {
      notify(why);
      this.go("");
    };
    this.session.onSetback = () =>
      notify("The server lost the last few moments. Play on from here.");
    // Starting over from the address bar asks for a changed password, or says what is wrong.
    this.session.connection.onShutOut = () => this.follow();
    addEventListener("popstate", () => this.follow());
  }

  /** Go where the address bar says, back into the room if it is one that I am in. */
  async follow() {
    const { code, view } = currentRoute();
    const t = view === "watch" ? "watch" : "join";
    this.session.detach();
    this.#current = "";
    this.#loading = code !== "" && (t === "watch" || recall().seat?.code === code);
    this.#draw();
    if (!this.#loading) return;
    await attempt(() => this.#reenter({ t, code }));
    this.#loading = false;
    this.#draw();
  }

  /** @param {string} path */
  go(path, { replace = false } = {}) {
    setRoute(path, { replace });
    this.#current = "";
    this.#draw();
  }

  /** Greet the server, asking for its password if need be. False if the player gives up. */
  async connect() {
    for (let asked = false; ; asked = true) {
      try {
        await this.session.connection.open(recall().name || "Guest");
        return true;
      } catch (error) {
        if (!(error instanceof Refusal && error.code === "forbidden")) throw error;
      }
      const password = await askUser({
        title: "This server is private",
        text: asked ? "That is not its password. Try again." : "Ask its host for the password.",
        field: "Password",
        action: "Enter",
      });
      if (password === null) return false;
      remember({ password });
    }
  }

  /** Enter a room. False if the player gives up. @param {Request} request */
  async enter(request) {
    if (request.t !== "watch" && !recall().name) {
      const name = await askUser({
        title: "Who is playing?",
        text: "Other players will see this name.",
        field: "Your name",
        action: "Play",
      });
      if (!name?.trim()) return false;
      remember({ name: name.trim() });
    }
    if (!(await this.connect())) return false;
    try {
      await this.session.enter(request);
    } catch (error) {
      if (error instanceof Refusal && DEAD_LINK.includes(error.code)) this.#giveUpOn(request);
      throw error;
    }
    notify("");
    const { code, challenge } = currentRoute();
    const path = `r/${this.session.room?.code}${this.session.watching ? "#watch" : ""}`;
    setRoute(path, { replace: Boolean(code || challenge) });
    return true;
  }

  /** Start a solo game at once. @param {{variant: string, seed?: string | null}} deal */
  async practise(deal) {
    if (await this.enter({ ...PRACTICE, ...deal })) await this.session.ask({ t: "start" });
  }

  /** Stop offering a seat or an invitation that leads nowhere. @param {Request} request */
  #giveUpOn(request) {
    if (recall().seat?.code === request.code) remember({ seat: undefined });
    showIf({ return: recall().seat });
    const { code, challenge } = currentRoute();
    if (code || challenge) this.go("", { replace: true });
  }

  /** After a refresh, wait out a server that is still on its way back. @param {Request} request */
  async #reenter(request) {
    while (currentRoute().code === request.code) {
      try {
        await this.enter(request);
        return;
      } catch (error) {
        if (!(error instanceof Refusal && (error.passing || error.code === "offline"))) throw error;
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
    }
  }

  #wanted() {
    const { room, result, replaced, run } = this.session;
    const { view } = currentRoute();
    if (replaced) return "replaced";
    if (!room && this.#loading) return "loading";
    if (!room) return view === "daily" || view === "record" ? view : "home";
    if (room.phase === "lobby") return "lobby";
    if (!result) {
      this.#lapEndsAt = 0;
      return room.phase === "finished" && this.#current !== "race" ? "loading" : "race";
    }
    const cleared = run?.board.foundations.every((height) => height === 13);
    if (cleared && !this.#lapEndsAt && this.#current === "race" && motionAllowed()) {
      this.#lapEndsAt = Date.now() + VICTORY_LAP_MS;
      setTimeout(() => this.#draw(), VICTORY_LAP_MS + 20);
    }
    return Date.now() < this.#lapEndsAt ? "race" : "result";
  }

  #draw() {
    const wanted = this.#wanted();
    const { room, interrupted, connection } = this.session;
    if (wanted !== this.#current) {
      this.#current = wanted;
      for (const id of Object.keys(this.screens)) byId(id).hidden = id !== wanted;
      // A question about the last screen is moot, and no dialog may cover the start of a race.
      for (const dialog of document.querySelectorAll("dialog")) dialog.close();
      byId(wanted).focus({ preventScroll: true });
      scrollTo(0, 0);
      this.screens[wanted].open?.();
    }
    const news = room?.kind === "race" && PHASE_TITLES[room.phase];
    document.title = news ? `${news} · Milligan` : TITLE;
    showIf({ reconnecting: interrupted && room, dealing: connection.awaitsDeal });
    if (room) this.screens[wanted].draw?.(room);
  }
}
