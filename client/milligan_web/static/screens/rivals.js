/** Everyone's progress, as bars, and the turns of a race that are worth a word. */

import { attempt } from "../dialogs.js";
import { byId, setText, syncList } from "../dom.js";
import { byRank, plural, statusName } from "../words.js";

/** @import {Player, Room} from "../net/protocol.js" */
/** @import {Session} from "../net/session.js" */

const narrow = matchMedia("(max-aspect-ratio: 1/1), (max-width: 640px)");

/** @param {Room} room */
function racers({ players, phase }) {
  return players.filter(({ status }) => phase !== "racing" || status !== "waiting").sort(byRank);
}

/** @param {Session} session @param {Room} room @param {{roomy: boolean}} options */
export function drawRivals(session, room, { roomy }) {
  const { me } = session;
  const ranked = racers(room);
  const mayLook = me && room.spectate && room.phase === "racing" && !session.racing;
  const shown = ranked.slice(0, roomy || mayLook ? undefined : narrow.matches ? 4 : 8);
  if (me && ranked.includes(me) && !shown.includes(me)) shown.splice(-1, 1, me);
  // Counts stay low and close for most of a race, so the bars grow a suit at a time.
  const scale = Math.min(104, 13 * Math.ceil(((ranked[0]?.score ?? 0) + 4) / 13));

  syncList(byId("rivals"), shown, "rival-row", (part, player, row) => {
    const ahead = ranked.filter((other) => byRank(other, player) < 0);
    const looking = session.rival?.player === player.id;
    row.classList.toggle("mine", player === me);
    row.classList.toggle("out", player.ended && player.status !== "won");
    row.classList.toggle("looking", looking);
    setText(part("place"), player.score ? `${ahead.length + 1}` : "–");
    setText(part("name"), player.label);
    setText(part("count"), `${player.foundation}`);
    setText(part("state"), describe(player));
    part("fill").style.width = `${(100 * player.foundation) / scale}%`;
    part("look").hidden = !mayLook || player === me || player.kind === "ghost";
    part("look").ariaLabel = looking ? "Stop watching" : `Watch ${player.label}`;
    part("look").onclick = () => attempt(() => session.spectate(looking ? undefined : player.id));
  });
  const unseen = ranked.length - shown.length;
  setText("more-rivals", unseen ? `and ${unseen} more` : "");
}

/** @param {Player} player */
function describe({ kind, label, status, ended, online, rows_left }) {
  const notes = kind === "human" || label.includes(` ${kind}`) ? [] : [kind];
  // A recording that has run out is reported as resigned, however its race ended.
  if (kind === "ghost" && status === "resigned") notes.push("done");
  else if (ended || status === "stuck") notes.push(statusName(status));
  else if (kind === "human" && !online) notes.push("offline");
  else notes.push(rows_left ? `${plural(rows_left, "row")} left` : "all dealt");
  return notes.join(" · ");
}

/** Returns a function that is shown each state of the room, and speaks up about what is new.
 * @param {Session} session @param {(text: string) => void} say */
export function commentator(session, say) {
  let race = "";
  let before = new Set();
  return (/** @type {Room} */ room) => {
    const ranked = racers(room);
    const news = new Set();
    if (ranked.length > 1 && ranked[0].score > ranked[1].score) {
      news.add(ranked[0] === session.me ? "You lead." : `${ranked[0].label} leads.`);
    }
    for (const { id, label, rows_left, status } of ranked) {
      if (id === session.playerId) continue;
      if (!rows_left) news.add(`${label} has dealt the last row.`);
      if (status === "won") news.add(`${label} has cleared the table.`);
    }
    if (room.ends_at && room.ends_at - session.connection.now() <= 120_000) {
      news.add("Under two minutes left.");
    }
    const latest = [...news].findLast((item) => !before.has(item));
    if (latest && race === room.race) say(latest);
    [race, before] = [room.race, news];
  };
}
