/** A player's clubs, and one club: its contests, its link and its members. */

import { isLoopback, shareLink } from "../../address.js";
import { make } from "../../dom.js";
import { recall, remember } from "../../memory.js";
import { askUser, haveName, notify } from "../../widgets/dialogs.js";
import { isolate, localTime, MODES, plural } from "../../words.js";
import { agendaList } from "./agenda.js";
import { askForContest } from "./new-contest.js";
import {
  button,
  carefulButton,
  csvButton,
  fold,
  item,
  link,
  links,
  list,
  panel,
  row,
  sendable,
} from "./pieces.js";

/** @import {App} from "../../app.js" */
/** @import {Club, ClubMember, ContestSummary, NightSummary} from "#messages" */
/** @import {EditClub} from "#requests" */
/** @import {View, Visit} from "./pieces.js" */

/** Somebody who hosts a night for a club wants rounds; the lobby can change how many. */
const NIGHT_ROUNDS = 5;

/** @type {View} */
export async function listView(visit) {
  const { app } = visit;
  const { clubs } = await app.session.ask({ t: "clubs" });
  const name = Object.assign(make("input"), { required: true, dir: "auto" });

  async function found() {
    if (!name.reportValidity() || !(await haveName()) || !(await app.connect())) return;
    const { id } = await app.session.ask({ t: "new_club", name: name.value });
    app.go(`#club/${id}`);
  }

  const items = clubs.map(({ id, name, members, organiser }) =>
    item(
      link(app, isolate(name), `#club/${id}`),
      plural(members, "member") + (organiser ? " · you organise it" : ""),
    ),
  );
  return {
    title: "Clubs",
    panels: [
      panel("Yours", list(items)),
      panel(
        "A new club",
        make("p", "muted", "Leagues and cups for friends, who each play in their own time."),
        make(
          "form",
          "stack",
          make("label", "", "The club’s name", name),
          button("Make the club", found, clubs.length ? "" : "primary"),
        ),
        make("small", "", "To join somebody else’s, open the link that they send you."),
      ),
      clubs.length ? await calendarFold(visit) : "",
    ],
  };
}

/** @type {View} */
export async function clubView(visit) {
  const { app, id } = visit;
  const { session } = app;
  const [club, agenda, calendar] = await Promise.all([
    session.ask({ t: "club", id }),
    session.ask({ t: "agenda" }),
    calendarFold(visit),
  ]);
  const awaiting = agenda.items.filter(({ contest }) =>
    club.contests.some((c) => c.id === contest),
  );
  const invitation = invitationPanel(app, club);
  const lesson = make("button", "learn first-visit", "New to this? Learn by playing first");
  const isAlone = club.members.length === 1;

  /** @param {string} path */
  function openForClub(path) {
    remember({ club: id });
    app.go(path);
  }

  function hostNight() {
    const { variant, mode = "standard" } = recall();
    const game = { variant, ...MODES[mode]?.settings };
    return app.enter({ t: "create", ...game, rounds: NIGHT_ROUNDS, club: id });
  }

  const quiet = club.contests.every(({ over }) => over);
  return {
    title: club.name,
    about: `A club of ${club.members.length}`,
    up: ["Your clubs", "#clubs"],
    changesAt: awaiting.map(({ at }) => at ?? 0),
    panels: [
      panel("For you", agendaList(app, awaiting), awaiting.length > 0 && lesson),
      isAlone ? invitation : "",
      panel(
        "Leagues and cups",
        list(club.contests.map((contest) => contestItem(app, contest))),
        quiet &&
          !club.organiser &&
          make("p", "muted", "None is running. An organiser starts them."),
        club.organiser &&
          row(
            button(
              "Start a league",
              () => askForContest(app, id, "league"),
              quiet ? "primary" : "",
            ),
            button("Start a cup", () => askForContest(app, id, "cup")),
          ),
      ),
      isAlone ? "" : invitation,
      panel(
        "Other games",
        list(club.nights.map((night) => nightItem(app, night))),
        button("Host a night", hostNight),
        row(
          button("Club’s daily", () => openForClub("#daily")),
          button("Club’s ratings", () => openForClub("#ratings")),
        ),
      ),
      membersFold(visit, club),
      calendar,
    ],
  };
}

/** @param {App} app @param {Club} club */
export function invitationPanel({ session }, { invite }) {
  if (!invite) return "";
  const address = shareLink(`#club=${invite}`, session.publicUrl);
  const local = "It works only on this computer, until the server is given a --public-url.";
  return panel(
    "Invite your friends",
    sendable("Whoever has this link can join", address),
    isLoopback(address) && make("small", "", local),
  );
}

/** @param {App} app @param {ContestSummary} contest */
function contestItem(app, { id, name, kind, season, over, winners }) {
  const state = over ? wonBy(winners.map(({ label }) => label)) : "running";
  return item(link(app, isolate(name), `#contest/${id}`), `Season ${season} · ${kind} · ${state}`);
}

/** @param {App} app @param {NightSummary} night */
function nightItem(app, { id, at, players, over, winners }) {
  const state = over ? wonBy(winners.map(isolate)) : "unfinished";
  const title = link(app, `Night of ${localTime(at)}`, `#night/${id}`);
  return item(title, `${plural(players, "player")} · ${state}`);
}

/** @param {string[]} labels */
const wonBy = (labels) =>
  labels.length ? `won by ${new Intl.ListFormat("en").format(labels)}` : "over";

/** @param {Visit} visit @param {Club} club */
function membersFold({ app, id, change }, club) {
  /** @param {Omit<EditClub, "t" | "club">} changes */
  const edit = (changes) => change({ t: "edit_club", club: id, ...changes });

  /** @param {ClubMember} member */
  function memberItem({ id, label, organiser }) {
    const isMe = id === app.session.playerId;
    const role = organiser
      ? carefulButton("Make member", `Is ${label} to stop organising?`, "", () =>
          edit({ dismiss: id }),
        )
      : carefulButton(
          "Make organiser",
          `Let ${label} organise?`,
          "They can do all that you can.",
          () => edit({ appoint: id }),
        );
    const barred =
      "They cannot return until you replace the club’s link and send them the new one.";
    const remove = carefulButton("Remove", `Remove ${label}?`, barred, () => edit({ remove: id }));
    return item(
      make("bdi", "name", label),
      [isMe && "you", organiser && "organiser"].filter(Boolean).join(" · "),
      club.organiser && links(role, !isMe && remove),
    );
  }

  async function rename() {
    const question = { title: "Rename the club", text: "", action: "Rename", value: club.name };
    const name = await askUser({ ...question, field: "The club’s name" });
    if (name) await edit({ name });
  }

  async function replaceLink() {
    await edit({ new_invite: true });
    notify("The club has a new link.");
  }

  async function leave() {
    await app.session.ask({ t: "leave_club", club: id });
    app.go("#clubs", { replace: true });
  }

  const loss =
    club.members.length > 1
      ? "You will need its link to return."
      : "You are its last member, so the club and its tables go for good.";
  const oldLink = "The old one stops working. Members stay.";
  return fold(
    "members",
    `Members (${club.members.length}) and settings`,
    list(club.members.map(memberItem)),
    links(
      club.organiser && button("Rename the club", rename, "link"),
      club.organiser &&
        carefulButton("Replace the link", "Replace the link?", oldLink, replaceLink),
      csvButton(app, "club", id),
      carefulButton("Leave the club", `Leave ${isolate(club.name)}?`, loss, leave),
    ),
  );
}

/** @param {Visit} visit */
async function calendarFold({ app, change }) {
  const { path } = await app.session.ask({ t: "calendar" });
  const address = shareLink(path, app.session.publicUrl);
  const href = address.replace(/^https?/, "webcal");
  const warning = "Calendars that have the old link stop getting your deadlines.";
  return fold(
    "calendar",
    "Deadlines in your calendar",
    sendable("Your own secret link, for all your clubs", address),
    links(
      Object.assign(make("a", "", "Subscribe on this device"), { href }),
      carefulButton("Get a new link", "End this calendar link?", warning, () =>
        change({ t: "calendar", renew: true }),
      ),
    ),
  );
}
