/** The front page, which is also where an invitation or a challenge is accepted. */

import { currentRoute, displayCode, readChallenge, readCode, shareLink } from "../address.js";
import { notify, onPress } from "../dialogs.js";
import { byId, setText, showIf } from "../dom.js";
import { recall, remember } from "../memory.js";
import { makeCard } from "../table/cards.js";
import { VARIANTS } from "../words.js";

/** @import {App} from "../app.js" */

/** @param {App} app */
export function homeScreen(app) {
  const name = byId("name", HTMLInputElement);
  const code = byId("code", HTMLInputElement);
  const variant = byId("home-variant", HTMLSelectElement);
  byId("fan").append(...["AS", "KH", "QC", "JD", "TS"].map(makeCard));
  variant.value = recall().variant ?? variant.value;

  const describeVariant = () => setText("home-gist", VARIANTS[variant.value]?.gist ?? "");
  variant.addEventListener("change", () => {
    remember({ variant: variant.value });
    describeVariant();
  });
  name.addEventListener("input", () => remember({ name: name.value.trim() }));

  /** @param {() => Promise<unknown>} action */
  const named = (action) => () => {
    name.value = name.value.trim();
    remember({ name: name.value });
    return name.reportValidity() && action();
  };

  /** @param {string} t */
  async function enterByCode(t) {
    const challenge = readChallenge(code.value);
    if (challenge) return app.go(`c/${challenge}`);
    if (code.value.trim()) return app.enter({ t, code: readCode(code.value) });
    notify("Type the room’s code, or paste its link.");
    code.focus();
  }

  async function accept() {
    const { code, challenge } = currentRoute();
    await app.enter(challenge ? { t: "create", challenge } : { t: "join", code });
  }

  const actions = {
    accept: named(accept),
    host: named(() => app.enter({ t: "create", variant: variant.value })),
    practise: named(() => app.practise({ variant: variant.value })),
    join: named(() => enterByCode("join")),
    return: named(() => app.enter({ t: "join", code: recall().seat?.code })),
    watch: () => enterByCode("watch"),
    "watch-invited": () => app.enter({ t: "watch", code: currentRoute().code }),
    decline: () => app.go(""),
    "open-daily": () => app.go("#daily"),
    "open-record": () => app.go("#record"),
  };
  for (const [id, action] of Object.entries(actions)) onPress(id, action);
  name.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && !byId("invitation").hidden) byId("accept").click();
  });

  return {
    open() {
      const { code, challenge } = currentRoute();
      const { seat } = recall();
      const invited = code || challenge;
      name.value = recall().name ?? "";
      showIf({ invitation: invited, invited, menu: !invited, "watch-invited": code, return: seat });
      setText("invited-title", code ? "You are invited to a race" : "You have been challenged");
      setText(
        "invited-text",
        code
          ? `Room ${displayCode(code)}`
          : "Play the deal they played, against their recorded runs.",
      );
      setText("accept", code ? "Join the race" : "Take the challenge");
      setText("return", `Return to room ${displayCode(seat?.code ?? "")}`);
      setText(
        "terminal-command",
        invited
          ? `milligan join ${shareLink(code ? `r/${code}` : `c/${challenge}`)}`
          : `milligan --server ${shareLink("")}`,
      );
      describeVariant();
      if (!name.value) name.focus();
    },
  };
}
