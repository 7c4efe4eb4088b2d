/** `address.js` finds the server from a room's link as it loads, so it is shown that link. */

const here = location.href;
history.replaceState(null, "", location.pathname.replace(/\/tv(\/[^/]+\/?)$/i, "/r$1"));
const { currentRoute } = await import("../address.js");
const { code } = currentRoute();
history.replaceState(null, "", here);

const { show } = await import("./screen.js");
show(code);

export {};
