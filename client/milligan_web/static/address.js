/** Where the server is, and what the address bar asks for. Works under any sub-path. */

const LINK = /\/(?:r\/([^/]+)|c\/([0-9a-f]{34}))$/i;

export const basePath = location.pathname.replace(LINK, "/").replace(/[^/]*$/, "");
export const socketUrl = location.origin.replace(/^http/, "ws") + basePath;

/** A room code in its normal form, from a code or a whole link. @param {string} text */
export function readCode(text) {
  const last = text.replace(/[?#].*/, "").replace(/.*\/r\//, "");
  return last.replace(/%20|[\s/\p{Pd}]/gu, "").toUpperCase();
}

/** The race that a challenge link names, if it is one. @param {string} text */
export const readChallenge = (text) => LINK.exec(text.trim())?.[2]?.toLowerCase();

/** @param {string} code */
export const displayCode = (code) => `${code.slice(0, 3)}-${code.slice(3)}`;

export function currentRoute() {
  const [, code = "", challenge = ""] = LINK.exec(location.pathname) ?? [];
  return {
    code: readCode(code),
    challenge: challenge.toLowerCase(),
    view: location.hash.slice(1),
  };
}

/** Name the current screen in the address bar, so that a refresh returns to it.
 * @param {string} path */
export function setRoute(path, { replace = false } = {}) {
  if (location.pathname + location.hash === basePath + path) return;
  history[replace ? "replaceState" : "pushState"](null, "", basePath + path);
}

/** Whether a link leads anywhere only on this computer. @param {string} link */
export const isLoopback = (link) =>
  /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(link).hostname);

/** @param {string} path @param {string} [publicUrl] */
export function shareLink(path, publicUrl) {
  return `${(publicUrl ?? location.origin + basePath).replace(/\/$/, "")}/${path}`;
}
