/** The lobby's seats and link, for a race or a night that has left the lobby behind. */

import { displayCode, shareLink } from "../address.js";
import { byId, setText, showIf } from "../dom.js";
import { copies, onPress, openDialog } from "./dialogs.js";
import { drawSeats } from "./seats.js";

/** @import {App} from "../app.js" */
/** @import {Room} from "#messages" */

/** @param {App} app */
export default function people({ session }) {
  const dialog = byId("people", HTMLDialogElement);
  copies("copy-people-link", "people-link");
  for (const id of ["race-people", "result-people"]) {
    onPress(id, () => {
      openDialog(dialog);
      session.onChange();
    });
  }

  return {
    /** @param {Room} room */
    draw(room) {
      showIf({ "race-people": room.kind === "race", "result-people": room.kind === "race" });
      if (!dialog.open) return;
      setText("people-title", `Room ${displayCode(room.code)}`);
      byId("people-link", HTMLInputElement).value = shareLink(`r/${room.code}`, session.publicUrl);
      drawSeats(byId("people-seats"), session, room);
    },
  };
}
