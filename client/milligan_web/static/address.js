/** Where the server is, and what the address bar asks for. Works under any sub-path. */

/** Where a link's `/r/`, `/c/` or `/i/` begins. */
const LINK_START = /\/+[rci]\//gi;
/** The last link in a text, up to its query. */
const LINK = /^.*\/(r|c|tv)\/+(?=[^/?#&]*[a-z\d])([^/?#&]*)/is;
const CODE = /^[^a-z\d]*([a-z\d](?:[\s\p{Pd}\u2212\u30fc]*[a-z\d]){5})(?![a-z\d])/iu;
const CODE_IN_A_SENTENCE = /\b[A-Z\d]{3}\p{Pd}?[A-Z\d]{3}\b/gu;
const LINK_CODE_IN_A_SENTENCE = /(?<![\w\p{Pd}])[A-Z\d]{4}\p{Pd}[A-Z\d]{4}(?![\w\p{Pd}])/u;
const RACE = /(?<![a-z\d])[a-f\d]{34}(?![a-z\d])/i;
const SECRET = /(?:#|%23)(invite|link|token)=([\w-]*)/i;
const MEMBERSHIP = /\/i\/+([a-z\d-]{16,})/i;
const CLUB_INVITATION = /(?:#|%23)club(?:=|%3D)(\w+)|^\W*([a-f\d]{36})\W*$/i;
const LINK_CODE_LENGTH = 8;
const INVITATION_LENGTH = 16;
export const TOKEN = /^[\da-f]{64}$/;

export const basePath = await findBasePath(location.pathname);
export const socketUrl = location.origin.replace(/^http/, "ws") + basePath;

/** `/c/games/` may be a mangled link or a sub-path. It is a link if `/` serves our icon.
 * @param {string} path */
async function findBasePath(path) {
  for (const { 0: start, index } of path.matchAll(LINK_START)) {
    const above = `${path.slice(0, index)}/`;
    if (/^[^/]+$/.test(path.slice(index + start.length))) return above;
    const icon = await fetch(`${location.origin}${above}static/icon.svg`).catch(() => null);
    if (icon?.headers.get("Content-Type") === "image/svg+xml") return above;
  }
  return path.replace(/[^/]*$/, "");
}

/** The room or the challenge in a link or a code, whatever a chat or a person put around it.
 * @param {string} pasted */
export function readInvitation(pasted) {
  // A query string's parser, since `decodeURIComponent` throws on a stray percent sign.
  const decoded = new URLSearchParams(`=${pasted.replaceAll("&", "%26")}`).get("") ?? "";
  const text = decoded.normalize("NFKC").replace(/\p{DI}/gu, "");
  const [, kind, name = text] = LINK.exec(text) ?? [];
  const challenge = RACE.exec(name)?.[0].toLowerCase() ?? "";
  if (challenge || kind?.toLowerCase() === "c") return { code: "", challenge };
  const isBare = kind || alphanumerics(name).length === 6;
  const found = isBare ? CODE.exec(name)?.[1] : name.match(CODE_IN_A_SENTENCE)?.at(-1);
  return { code: alphanumerics(found ?? "").toUpperCase(), challenge };
}

/** The invitation, link code or token in a link.
 * @param {string} link @returns {import("./net/connection.js").Proof} */
export function readSecret(link) {
  const [, kind = "invite", secret = MEMBERSHIP.exec(link)?.[1]] = SECRET.exec(link) ?? [];
  return secret === undefined ? {} : { [kind.toLowerCase()]: secret };
}

/** An invitation, a link code or a token, bare or in its link; null if the text has none.
 * @param {string} typed @returns {import("./net/connection.js").Proof | null} */
export function readProof(typed) {
  const text = typed.normalize("NFKC").replace(/\p{DI}/gu, "");
  const found = Object.values(readSecret(text))[0] ?? LINK_CODE_IN_A_SENTENCE.exec(text)?.[0];
  const secret = alphanumerics(found ?? text);
  if (TOKEN.test(secret.toLowerCase())) return { token: secret.toLowerCase() };
  if (secret.length === LINK_CODE_LENGTH) return { link: secret };
  return secret.length === INVITATION_LENGTH ? { invite: secret } : null;
}

/** Read the address bar's secret, and leave none there or in the history. */
export function takeSecret() {
  const link = location.pathname.slice(basePath.length - 1);
  const secret = readSecret(link + location.hash);
  const path = MEMBERSHIP.test(link) ? "" : link.slice(1).replace(SECRET, "");
  if (Object.keys(secret).length) setRoute(path, { replace: true });
  return secret;
}

/** @param {string} text */
const alphanumerics = (text) => text.replace(/[^a-z\d]/gi, "");

/** @param {string} code */
export const displayCode = (code) => `${code.slice(0, 3)}-${code.slice(3)}`;

/** What a link's fragment asks for, as in `#daily/millie/sprint` or `#contest/ID`.
 * @param {string} link */
export function readView(link) {
  const [, view = "", variant = "", format = ""] = /#(\w*)\/?([a-z-]*)\/?([a-z]*)/.exec(link) ?? [];
  const [, id = ""] = /#\w+\/([\w:-]*\w)/.exec(link) ?? [];
  const [, linked, bare = ""] = CLUB_INVITATION.exec(link.replace(/\p{DI}/gu, "")) ?? [];
  const clubInvite = linked ?? bare;
  return { view: clubInvite ? "" : view, variant, format, id, clubInvite };
}

export function currentRoute() {
  const link = location.pathname.slice(basePath.length - 1);
  const isLink = link.search(LINK_START) === 0;
  return { ...readInvitation(link), ...readView(location.hash), isLink };
}

/** @param {{variant: string, format?: string}} daily */
export const dailyPath = ({ variant, format }) =>
  `#daily/${variant}${format === "sprint" ? "/sprint" : ""}`;

/** The address of the history's top entry, while that is a copy made for Back to use up. */
let spareEntry = "";

/** Name the current screen in the address bar, so that a refresh returns to it.
 * @param {string} path */
export function setRoute(path, { replace = false } = {}) {
  if (location.pathname + location.hash === basePath + path) return;
  history[replace || spareEntry ? "replaceState" : "pushState"](null, "", basePath + path);
  spareEntry = "";
}

/** Make the next Back stay at this address, so that it can close a dialog. */
export function addSpareEntry() {
  if (!spareEntry) history.pushState(null, "");
  spareEntry = location.href;
}

/** @param {() => boolean} close returns whether anything was open @param {() => void} follow */
export function onNavigation(close, follow) {
  addEventListener("popstate", () => {
    const stayed = spareEntry === location.href;
    spareEntry = "";
    if (!stayed) follow();
    else if (!close()) history.back();
  });
}

/** Whether a link leads anywhere only on this computer. @param {string} link */
export const isLoopback = (link) =>
  /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(link).hostname);

/** @param {string} path @param {string} [publicUrl] */
export function shareLink(path, publicUrl) {
  return `${(publicUrl ?? location.origin + basePath).replace(/\/$/, "")}/${path}`;
}
