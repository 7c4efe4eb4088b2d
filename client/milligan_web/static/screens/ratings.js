/** The table of ratings. */

import { byId, setText, showIf, tableRow } from "../dom.js";
import { onPress } from "../widgets/dialogs.js";
import { saveSheet } from "../widgets/files.js";
import { nameCell, PAGE, pager, ratingNote } from "../widgets/rankings.js";
import { ordinal } from "../words.js";
import { clubFilter } from "./clubs/filter.js";

/** @import {App} from "../app.js" */

/** @param {App} app */
export default function ratingsScreen(app) {
  const { session } = app;
  const format = byId("ratings-format", HTMLSelectElement);
  const showPage = pager("ratings", load);
  const club = clubFilter(app, "ratings-club", open);

  async function load(offset = 0) {
    if (!(await app.connect())) return app.go("");
    if (!offset) await club.load();
    const page = { format: format.value, club: club.chosen(), offset, limit: PAGE };
    const { entries, me, total } = await session.ask({ t: "ratings", ...page });
    byId("ratings-rows").replaceChildren(
      ...entries.map(({ id, place, label, rating, races }) =>
        tableRow([ordinal(place ?? 0), nameCell(label), `${rating}`, `${races}`], {
          mine: id === me.id,
        }),
      ),
    );
    setText("ratings-mine", ratingNote(me));
    showIf({ "ratings-table": total, "ratings-empty": !total });
    showPage(offset, total);
  }

  function open() {
    app.load(() => load());
  }

  format.onchange = open;
  onPress("ratings-csv", () =>
    saveSheet(session, { table: "ratings", format: format.value, club: club.chosen() }),
  );
  onPress("ratings-back", () => app.go(""));
  return { open };
}
