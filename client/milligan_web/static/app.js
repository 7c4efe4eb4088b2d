/** Which screen shows, and following the address bar into a room. */

import {
  currentRoute,
  dailyPath,
  onNavigation,
  readInvitation,
  readProof,
  readSecret,
  readView,
  setRoute,
  takeSecret,
} from "./address.js";
import { byId, motionAllowed, setText, showIf } from "./dom.js";
import { askForProof, NOT_A_PROOF } from "./identity/barriers.js";
import { Greeter } from "./identity/greeter.js";
import { dropSeat, offers, recall, remember, seatIn } from "./memory.js";
import { pause, Refusal } from "./net/connection.js";
import { Session } from "./net/session.js";
import { Transcript } from "./net/transcript.js";
import { loadPart } from "./parts.js";
import { QuickMatch } from "./quick-match.js";
import { attempt, closeDialogs, haveName, notify } from "./widgets/dialogs.js";
import { hostNote } from "./words.js";

/** @import {Room} from "#messages" */
/** @import {Create} from "#requests" */
/** @import {Entrance} from "./net/connection.js" */
/** @typedef {{open?: (problem: string) => unknown, draw?: (room: Room, focused?: Element | null) => void}} Part */

/** Time for the last cards of a win to fly home before the result covers them. */
const WIN_ANIMATION_MS = 1600;
const PRACTICE = { kind: "practice", countdown: 0, time_limit: 7200 };
const DEAD_LINK = ["no_such_room", "no_such_race", "forbidden"];
const BROKEN_LINK = "That link names no room or challenge. It may have been cut short.";
const TRY_THE_CODE = "If you have the room’s code, type it here.";
const UNREADABLE =
  "Type a room’s code, as in K7M-Q4X, or a device’s link code, or paste a whole link.";
const RETRY_MS = 1500;
/** The screens that the address bar names, as in `#daily`. */
const VIEWS = ["daily", "record", "ratings", "rooms", "devices"];
/** And those that the screen for clubs draws, as in `#contest/ID`. */
const CLUB_VIEWS = ["clubs", "club", "contest", "event", "challenge", "night"];
const TITLE = document.title;
/** The tab's title, for a player who is looking at another tab. @type {Record<string, string>} */
const PHASE_TITLES = { lobby: "In the lobby", countdown: "Get ready!", racing: "Race on!" };

export class App {
  session = new Session();
  greeter = new Greeter(this.session.connection);
  transcript = new Transcript(this.session);
  quickMatch = new QuickMatch(this);
  /** The screens and widgets that have loaded, by path. @type {Record<string, Part>} */
  parts = {};

  /** By path, from when each is first asked for. @type {Record<string, ReturnType<typeof loadPart>>} */
  #loads = {};
  #current = "";
  #loading = false;
  /** Counts screens and loads, so that only the latest load is tried again. */
  #latestLoad = 0;
  #resultShowsAt = 0;

  constructor() {
    this.session.onChange = () => this.#draw();
    this.session.onExit = (why) => {
      notify(why);
      this.go("");
      this.quickMatch.exited(why);
    };
    this.session.onRollback = () =>
      notify("The server lost the last few moments. Play on from here.");
    this.session.onNewHost = () => notify(hostNote(this.session));
    // A refused reconnect starts over, which asks for a new password or says what is wrong.
    this.session.connection.onRejected = () => this.follow();
    onNavigation(closeDialogs, () => {
      this.quickMatch.withdraw();
      this.follow();
    });
  }

  /** Go where the address bar says, and back to my seat if it names a room that I am in. */
  async follow({ takeSeat = false } = {}) {
    const { invite, link, token } = takeSecret();
    const proof = link ?? token;
    if (invite) remember({ invite });
    const { code, challenge, isLink, view } = currentRoute();
    const t = view === "watch" ? "watch" : "join";
    this.session.detach();
    this.#current = "";
    closeDialogs();
    const returning = code !== "" && (t === "watch" || seatIn(code) !== undefined);
    this.#loading = returning && proof === undefined;
    if (isLink && !code && !challenge) return this.#leaveDeadLink(`${BROKEN_LINK} ${TRY_THE_CODE}`);
    this.#draw();
    if (proof !== undefined) return attempt(() => this.present(proof));
    if (challenge && view === "replay") return attempt(() => this.openReplay(challenge));
    if (!this.#loading) return;
    await this.load(() => this.enter(t === "join" ? { t, code, resume: !takeSeat } : { t, code }));
    this.#loading = false;
    this.#draw();
  }

  /** @param {string} path */
  go(path, { replace = false, problem = "" } = {}) {
    setRoute(path, { replace });
    this.#current = "";
    this.#draw(problem);
  }

  /** Greet the server. False if the player gives up. */
  connect() {
    return this.greeter.open();
  }

  /** Act on a link code, a recovery link or an invitation. @param {string} typed */
  async present(typed) {
    const proof = readProof(typed) ?? (await askForProof(NOT_A_PROOF));
    if (proof && (await this.greeter.present(proof))) this.go("");
  }

  /** Act on any code or link of ours. @param {string} text @param {"join" | "watch"} [t] */
  async openPasted(text, t = "join") {
    const { code, challenge } = readInvitation(text);
    const { invite, link, token } = readSecret(text);
    const { view, id, clubInvite, ...daily } = readView(text);
    const proof = link ?? token;
    if (proof !== undefined) return this.present(proof);
    if (invite) remember({ invite });
    if (clubInvite) return this.go(`#club=${clubInvite}`);
    if (CLUB_VIEWS.includes(view)) return this.go(id ? `#${view}/${id}` : "#clubs");
    if (challenge && view === "replay") return this.openReplay(challenge);
    if (challenge) return this.go(`c/${challenge}`);
    if (code) return this.enter({ t: view === "watch" ? view : t, code });
    if (VIEWS.includes(view)) return this.go(daily.variant ? dailyPath(daily) : `#${view}`);
    return invite || readProof(text) ? this.present(text) : notify(UNREADABLE);
  }

  /** A screen or a widget, if it has loaded. If `needed`, it loads and is then drawn.
   * @param {string} path @param {unknown} [needed] @returns {Part | undefined} */
  part(path, needed) {
    if (needed && !this.parts[path] && !this.#loads[path]) {
      attempt(async () => {
        this.parts[path] = await this.#loadOnce(path);
        this.#draw();
      });
    }
    return this.parts[path];
  }

  /** Teach a game. @param {string} variant */
  async openLesson(variant) {
    const open = await this.#loadOnce("screens/lesson/lesson");
    if (!this.inPlay) open(variant);
  }

  /** @param {string} race @param {{player?: string, slip?: boolean}} [start] */
  async openReplay(race, start = {}) {
    if (!this.session.room && !(await this.connect())) return;
    const fetchRace = await this.#loadOnce("screens/replay/replay");
    const open = await fetchRace(race);
    if (!this.inPlay) open(start);
  }

  /** Whether the race is on show. The lesson and replays do not open over it. */
  get inPlay() {
    return this.#current === "race";
  }

  /** @param {string} path */
  #loadOnce(path) {
    this.#loads[path] ??= loadPart(path, this);
    return this.#loads[path];
  }

  /** Fill a screen from the server. While that is away, say so and keep trying.
   * @param {() => Promise<unknown>} fill */
  async load(fill) {
    const thisLoad = ++this.#latestLoad;
    while (thisLoad === this.#latestLoad) {
      try {
        await fill();
        return setText("load-failed", "");
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (thisLoad !== this.#latestLoad) return;
        if (!error.temporary && error.code !== "offline") return notify(error.message);
        setText("load-failed", `${error.message} Trying again…`);
        await pause(RETRY_MS);
      }
    }
  }

  /** Enter a room. False if the player gives up. @param {Entrance} request */
  async enter(request) {
    if (request.t !== "watch" && !(await haveName())) return false;
    if (!(await this.connect())) return false;
    // Load the table before taking the seat, as the race may start at once.
    this.parts["screens/race"] = await this.#loadOnce("screens/race");
    notify("");
    try {
      await this.session.enter(request);
    } catch (error) {
      if (this.session.replaced && "code" in request) {
        setRoute(`r/${request.code}`); // Where "Play here instead" will look.
        return false;
      }
      if (!(error instanceof Refusal && DEAD_LINK.includes(error.code))) throw error;
      const hadSeat = "code" in request && seatIn(request.code);
      if (hadSeat) dropSeat(request.code);
      else if (!currentRoute().isLink) throw error;
      const mistyped = error.code !== "forbidden" && !hadSeat;
      this.#leaveDeadLink(mistyped ? `${error.message} ${TRY_THE_CODE}` : error.message);
      return false;
    }
    const path = `r/${this.session.room?.code}${this.session.watching ? "#watch" : ""}`;
    setRoute(path, { replace: currentRoute().isLink });
    return true;
  }

  /** Start a solo game at once. @param {Omit<Create, "t">} deal */
  async practise(deal) {
    if (await this.enter({ t: "create", ...PRACTICE, coach: recall().coach, ...deal }))
      await this.session.ask({ t: "start" });
  }

  /** @param {string} problem */
  #leaveDeadLink(problem) {
    this.#loading = false;
    this.go("", { replace: true, problem });
  }

  #wanted() {
    const { room, result, replaced, run } = this.session;
    const { view } = currentRoute();
    if (replaced) return "replaced";
    if (!room && this.#loading) return "loading";
    if (!room && CLUB_VIEWS.includes(view)) return "clubs";
    if (!room) return VIEWS.includes(view) ? view : "home";
    if (room.phase === "lobby") return "lobby";
    if (!result) {
      this.#resultShowsAt = 0;
      return room.phase === "finished" && this.#current !== "race" ? "loading" : "race";
    }
    const cleared = run?.board.foundations.every((height) => height === 13);
    if (cleared && !this.#resultShowsAt && this.#current === "race" && motionAllowed()) {
      this.#resultShowsAt = Date.now() + WIN_ANIMATION_MS;
      setTimeout(() => this.#draw(), WIN_ANIMATION_MS + 20);
    }
    return Date.now() < this.#resultShowsAt ? "race" : "result";
  }

  /** @param {string} [problem] for a screen that opens to show */
  #draw(problem = "") {
    const { room, me, interrupted, connection } = this.session;
    const focused = document.activeElement;
    const next = this.#wanted();
    const wanted = this.part(`screens/${next}`, true) ? next : "loading";
    if (wanted !== this.#current) {
      this.#current = wanted;
      this.#latestLoad++;
      setText("load-failed", "");
      setText("loading-text", this.#loading ? "Finding your seat…" : "Loading…");
      for (const main of document.querySelectorAll("main")) main.hidden = main.id !== wanted;
      // A question about the last screen is moot, and no dialog may cover the start of a race.
      closeDialogs(wanted === "race" ? "dialog" : "dialog:not(.stage)");
      byId(wanted).focus({ preventScroll: true });
      scrollTo(0, 0);
      this.parts[`screens/${wanted}`].open?.(problem);
    }
    const shared = room?.kind === "race" || room?.kind === "quick";
    const isDue = room?.next_at && (room.phase === "lobby" || room.phase === "finished");
    const sitsOut = room?.phase !== "lobby" && me?.status === "waiting";
    const news = shared && (isDue ? "Starting soon" : !sitsOut && PHASE_TITLES[room.phase]);
    document.title = news ? `${news} · Milligan` : TITLE;
    showIf({ reconnecting: interrupted && room && !this.inPlay, dealing: connection.awaitsDeal });
    if (!room) return;
    const hasSeats = room.kind === "race" || (room.kind === "quick" && room.phase === "lobby");
    document.body.classList.toggle("may-sit", this.session.watching && hasSeats);
    // Fetched during the race, so that it is there at the finish.
    const result = this.part("screens/result", room.phase !== "lobby");
    this.part("widgets/night", result && room.night)?.draw?.(room);
    this.part("screens/clubs/outcome", result && (room.challenge || room.contest))?.draw?.(room);
    this.part("widgets/people", result && room.kind === "race")?.draw?.(room);
    this.part("widgets/talk", shared && offers("talk"))?.draw?.(room, focused);
    this.parts[`screens/${wanted}`].draw?.(room);
  }
}
