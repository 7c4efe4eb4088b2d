/** `address.js` reads the address as it loads, so `/tv/` is swapped for `/r/` meanwhile. */

const here = location.href;
history.replaceState(null, "", location.pathname.replace(/\/tv(\/[^/]+\/?)$/i, "/r$1"));
const { currentRoute } = await import("../address.js");
const { code } = currentRoute();
history.replaceState(null, "", here);

const { show } = await import("./screen.js");
show(code);

export {};
