/** Being one player on several devices: link codes, the recovery link and signing out. */

import { isLoopback, shareLink } from "../address.js";
import { byId, makeSvg, setText, showIf, whileShown } from "../dom.js";
import { recall } from "../memory.js";
import { confirmed, copies, haveName, notify, onPress } from "../widgets/dialogs.js";
import { saveFile } from "../widgets/files.js";
import { clock } from "../words.js";

/** @import {App} from "../app.js" */

const QR_MARGIN = 4;

/** @param {App} app */
export default function devicesScreen(app) {
  const { session } = app;
  const typed = byId("typed-link", HTMLInputElement);
  const recovery = byId("recovery-link", HTMLInputElement);
  let expiresAt = 0;

  const ready = async () => (await haveName()) && app.connect();

  async function makeLink() {
    if (!(await ready())) return;
    const { code, expires_at } = await session.ask({ t: "link" });
    const link = shareLink(`#link=${code}`, session.publicUrl);
    // An address too long for a QR code leaves the link and the code.
    const qr = await session.ask({ t: "qr", text: new URL(link).href }).catch(() => null);
    byId("link-qr").replaceChildren(...(qr ? [qrCode(qr.rows)] : []));
    setText("link-code", `${code.slice(0, 4)}-${code.slice(4)}`);
    byId("device-link", HTMLInputElement).value = link;
    showIf({ "local-device-link": isLoopback(link) });
    expiresAt = expires_at;
    tick();
  }

  function tick() {
    const left = expiresAt - session.connection.now();
    const ended = expiresAt ? "That code has run out." : "";
    setText("link-life", left > 0 ? `Good once, for another ${clock(left)}.` : ended);
    setText("make-link", expiresAt ? "Get another code" : "Get a link code");
    showIf({ linking: left > 0 });
  }

  async function showRecovery() {
    if (!(await ready())) return;
    recovery.value = shareLink(`#token=${recall().token}`, session.publicUrl);
    showIf({ recovery: true, "show-recovery": false });
    recovery.focus();
  }

  async function signOut() {
    const text =
      "Every other linked device, and each recovery link saved on one, stops being you. " +
      "You can link them again.";
    if (!(await confirmed("Sign out your other devices?", text, "Sign them out"))) return;
    if (!(await app.connect())) return;
    await session.ask({ t: "sign_out" });
    notify("Your other devices are signed out.");
  }

  whileShown("devices", tick);
  onPress("make-link", makeLink);
  onPress("use-link", () => app.openPasted(typed.value));
  onPress("show-recovery", showRecovery);
  onPress("save-recovery", () =>
    saveFile("milligan-recovery-link.txt", `${recovery.value}\n`, "text/plain"),
  );
  onPress("sign-out", signOut);
  onPress("devices-back", () => app.go(""));
  copies("copy-device-link", "device-link");
  copies("copy-recovery", "recovery-link");

  return {
    open() {
      expiresAt = 0;
      typed.value = recovery.value = "";
      showIf({ recovery: false, "show-recovery": true });
      tick();
    },
  };
}

/** @param {string[]} rows of 1 for dark and 0 for light */
function qrCode(rows) {
  const size = rows.length + 2 * QR_MARGIN;
  const squares = rows.flatMap((row, y) =>
    [...row].map((bit, x) => (bit === "1" ? `M${x + QR_MARGIN} ${y + QR_MARGIN}h1v1h-1z` : "")),
  );
  return makeSvg(
    "svg",
    { viewBox: `0 0 ${size} ${size}`, role: "img", "aria-label": "The link as a QR code" },
    makeSvg("path", { d: squares.join("") }),
  );
}
