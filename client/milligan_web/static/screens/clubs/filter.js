/** The menu that narrows the daily's table, or the ratings, to one of the player's clubs. */

import { byId } from "../../dom.js";
import { recall, remember } from "../../memory.js";

/** @param {import("../../app.js").App} app @param {string} id @param {() => unknown} onChange */
export function clubFilter({ session }, id, onChange) {
  const menu = byId(id, HTMLSelectElement);
  menu.onchange = () => {
    remember({ club: menu.value });
    onChange();
  };
  return {
    chosen: () => menu.value || undefined,
    async load() {
      const { clubs } = await session.ask({ t: "clubs" });
      const options = clubs.map(
        ({ id, name }) => new Option(name, id, false, id === recall().club),
      );
      menu.replaceChildren(new Option("Everybody", ""), ...options);
      menu.hidden = !clubs.length;
    },
  };
}
