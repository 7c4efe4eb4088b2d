/** Wires the screens together and starts the page. */

import { App } from "./app.js";
import { onPress } from "./dialogs.js";
import { byId, make, setText } from "./dom.js";
import { dailyScreen } from "./screens/daily.js";
import { homeScreen } from "./screens/home.js";
import { lobbyScreen } from "./screens/lobby.js";
import { raceScreen } from "./screens/race.js";
import { recordScreen } from "./screens/record.js";
import { resultScreen } from "./screens/result.js";
import { VARIANTS, variantTitle } from "./words.js";

for (const menu of document.querySelectorAll("select.variants")) {
  for (const [variant, { title }] of Object.entries(VARIANTS)) {
    menu.append(new Option(title, variant));
  }
}

const app = new App();
app.screens = {
  loading: {},
  replaced: {},
  home: homeScreen(app),
  lobby: lobbyScreen(app),
  race: raceScreen(app),
  result: resultScreen(app),
  daily: dailyScreen(app),
  record: recordScreen(app),
};

function showHelp() {
  const menu = byId(byId("daily").hidden ? "home-variant" : "daily-variant", HTMLSelectElement);
  const variant = app.session.room?.variant ?? menu.value;
  const rules = VARIANTS[variant]?.rules ?? [];
  setText("help-title", `How to play ${variantTitle(variant)}`);
  byId("help-rules").replaceChildren(...rules.map((rule) => make("li", "", rule)));
  byId("help", HTMLDialogElement).showModal();
}

for (const button of document.querySelectorAll(".help")) button.addEventListener("click", showHelp);
addEventListener("keydown", ({ key, target }) => {
  const typing = target instanceof HTMLInputElement;
  if (key === "?" && !typing && !document.querySelector("dialog[open]")) showHelp();
});
onPress("take-back", () => app.follow());

app.follow();
