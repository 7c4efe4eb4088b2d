/** The big screen: follows a room from scene to scene, with no touch. */

import { basePath, displayCode, isLoopback, shareLink } from "../address.js";
import { byId, makeSvg, motionAllowed, setText, showIf } from "../dom.js";
import { racers } from "../racers.js";
import { clock } from "../words.js";
import { Commentary } from "./commentary.js";
import { confetti, showReaction } from "./effects.js";
import { drawPodium, drawRows } from "./rows.js";
import { aftermath, lobby, race } from "./scenes.js";
import { Watcher } from "./watcher.js";

/** @import {Room} from "#messages" */
/** @import {Session} from "../net/session.js" */
/** @import {Scene} from "./scenes.js" */

/** Longer than a row takes to slide, so that one overtake ends before the next begins. */
const ROWS_MS = 500;
const CLOCK_MS = 100;
const HURRY_SECONDS = 15;
const LOCAL_LINK = "This link works only on this computer: give the server a --public-url.";

/** Returns a function that picks the scene, remembering what it has seen of the race.
 * @param {Session} session */
function director(session) {
  const fresh = (id = "") => ({
    id,
    lowest: Number.POSITIVE_INFINITY,
    liveAt: Number.NEGATIVE_INFINITY,
    commentary: new Commentary(confetti),
  });
  let seen = fresh();
  return (/** @type {Room} */ room) => {
    if (room.race !== seen.id) seen = fresh(room.race);
    if (room.phase === "lobby") return lobby(room);
    if (room.phase === "countdown") return race(room, 0);
    const [ranked, now] = [racers(room), performance.now()];
    seen.lowest = Math.min(seen.lowest, ...ranked.map(({ score }) => score));
    if (room.phase === "racing") {
      seen.liveAt = now;
      return { ...race(room, seen.lowest), remark: seen.commentary.follow(ranked, now) };
    }
    // A screen that missed the race counts from when it was opened.
    const age = now - Math.max(seen.liveAt, 0);
    return aftermath(room, session.result, session.nightTable, { lowest: seen.lowest, age });
  };
}

/** @param {Session} session @param {Room} room */
async function drawInvitation(session, { code }) {
  const link = new URL(shareLink(`r/${code}`, session.publicUrl)).href;
  const short = link.replace(/^https?:\/\//, "");
  const box = byId("qr");
  setText("code", displayCode(code));
  setText("link", isLoopback(link) ? `${short}\n${LOCAL_LINK}` : short);
  setText("join", `Join at ${short}`);
  if (box.dataset.link === link) return;
  box.dataset.link = link;
  const answer = await session.ask({ t: "qr", text: link }).catch((refusal) => {
    if (refusal.code !== "bad_message") box.dataset.link = "";
  });
  if (!answer) return;
  const { rows } = answer;
  const squares = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(
      ({ 0: { length }, index }) => `M${index} ${y}h${length}v1H${index}z`,
    ),
  );
  const viewBox = `-4 -4 ${rows.length + 8} ${rows.length + 8}`;
  box.replaceChildren(makeSvg("svg", { viewBox }, makeSvg("path", { d: squares.join("") })));
}

/** @param {Scene} scene */
function drawScene(scene) {
  const entering = document.body.dataset.scene !== scene.name;
  if (entering && /^(result|final)$/.test(scene.name) && scene.title.endsWith("!")) confetti();
  document.body.dataset.scene = scene.name;
  showIf({ invitation: scene.name === "lobby", obstacle: scene.name === "obstacle" });
  setText("eyebrow", scene.eyebrow ?? "Milligan");
  setText("title", scene.title);
  announce("remark", scene.remark ?? "", { translate: ["0 40%", "0 0"], opacity: [0, 1] });
  drawPodium(scene.podium ?? []);
  drawRows(scene);
}

/** @param {Session} session @param {Scene} scene */
function drawClocks({ room, connection }, { name, timer }) {
  const secondsTo = (/** @type {number} */ instant) =>
    Math.ceil((instant - connection.now()) / 1000);
  const toStart = room?.starts_at ? secondsTo(room.starts_at) : -1;
  showIf({ timer, countdown: name === "countdown" || (name === "racing" && toStart === 0) });
  announce("countdown", toStart > 0 ? `${toStart}` : "Go!", { scale: [1.5, 1] });
  if (!timer) return;
  setText("timer-label", timer.label);
  setText("timer-time", clock(1000 * secondsTo(timer.until)));
  byId("timer").classList.toggle(
    "hurry",
    name === "racing" && secondsTo(timer.until) <= HURRY_SECONDS,
  );
}

/** @param {string} id @param {string} text @param {PropertyIndexedKeyframes} entrance */
function announce(id, text, entrance) {
  if (byId(id).textContent === text) return;
  setText(id, text);
  if (motionAllowed()) byId(id).animate(entrance, { duration: 250, easing: "ease-out" });
}

/** Browsers grant this over HTTPS only, and take it back whenever the tab is hidden. */
const stayAwake = () => navigator.wakeLock?.request().catch(() => {});

/** @param {string} code */
export function show(code) {
  const watcher = new Watcher(code);
  const { session } = watcher;
  const direct = director(session);
  /** @type {Scene} */
  let scene = { name: "opening", title: "The big screen", rows: [] };

  setInterval(() => {
    const { obstacle } = watcher;
    if (session.room) {
      scene = direct(session.room);
      if (session.interrupted) scene.remark = "Reconnecting…";
      else drawInvitation(session, session.room);
    } else if (obstacle) {
      scene = { name: "obstacle", title: obstacle.title, rows: [] };
      setText("obstacle-text", obstacle.text);
      showIf({ "obstacle-link": obstacle.wayIn });
    }
    drawScene(scene);
  }, ROWS_MS);
  setInterval(() => drawClocks(session, scene), CLOCK_MS);
  session.connection.listen("reacted", showReaction);

  byId("obstacle-link", HTMLAnchorElement).href = `${basePath}r/${code}`;
  addEventListener("dblclick", () => document.documentElement.requestFullscreen?.());
  document.addEventListener("visibilitychange", stayAwake);
  stayAwake();
}
