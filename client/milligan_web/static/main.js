/** Wires the screens together and starts the page. */

import { App } from "./app.js";
import { fillMenus } from "./parts.js";
import { homeScreen } from "./screens/home.js";
import { lobbyScreen } from "./screens/lobby.js";
import { attempt, onPress } from "./widgets/dialogs.js";
import { offerHelp } from "./widgets/help.js";

fillMenus(document);

const app = new App();
app.parts = {
  "screens/loading": {},
  "screens/replaced": {},
  "screens/home": homeScreen(app),
  "screens/lobby": lobbyScreen(app),
};

offerHelp(app);
onPress("take-back", () => app.follow({ takeSeat: true }));
addEventListener("click", ({ target }) => {
  const code = app.session.room?.code;
  if (code && target instanceof HTMLElement && target.matches(".take-seat")) {
    attempt(() => app.enter({ t: "join", code }), target);
  }
});

app.follow();
