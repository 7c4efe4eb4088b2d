/** Wires the screens together and starts the page. */

import { App } from "./app.js";
import { onPress } from "./dialogs.js";
import { fillMenus } from "./parts.js";
import { offerHelp } from "./screens/help.js";
import { homeScreen } from "./screens/home.js";
import { lobbyScreen } from "./screens/lobby.js";

fillMenus(document);

const app = new App();
app.screens = {
  loading: {},
  replaced: {},
  home: homeScreen(app),
  lobby: lobbyScreen(app),
};

offerHelp(app);
onPress("take-back", () => app.follow());

app.follow();
