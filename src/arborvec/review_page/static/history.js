// The tree's history, the latest change first.
import { undo } from "./edits.js";
import { button, emptyState, fill, h, number } from "./elements.js";
import { read, state } from "./server.js";

const COUNTS = ["added", "removed", "moved", "renamed"];
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export class HistoryPane {
  label = "History";
  element = h("section.history", { ariaLabel: "History", tabIndex: -1 });

  async open() {
    await this.refresh();
    this.focus();
  }

  focus() {
    this.element.focus();
  }

  async refresh() {
    const { latest } = state;
    const entries = await read("history");
    const hadFocus = this.element.contains(document.activeElement);
    const rows = entries.map((entry, at) => {
      const counts = COUNTS.filter((kind) => entry[kind]).map((kind) => `${number(entry[kind])} ${kind}`);
      const canUndo = at === 0 && latest?.undoable && latest.number === entry.number && latest.summary === entry.summary;
      return h("tr",
        h("td.faint", `${entry.number}`),
        h("td", h("strong", entry.action), " ", entry.summary),
        h("td.faint.wide", counts.join(", ")),
        h("td.faint.wide", when.format(new Date(entry.time))),
        h("td", canUndo && button("Undo", "", () => undo(latest))));
    });
    const head = h("tr", h("th", "No."), h("th", "Change"), h("th.wide", "Nodes"), h("th.wide", "Time"), h("th", { ariaLabel: "Undo" }));
    const note = h("p.faint", "Changes from this page and from the command line. They are undone one by one, from the latest.");
    const none = emptyState("No change yet", "Whatever you accept, move or rename is listed here, and can be undone.");
    fill(this.element, rows.length ? h("div.card", note, h("table", h("thead", head), h("tbody", rows))) : none);
    if (hadFocus) this.focus();
  }

  commandFor() {
    return null;
  }
}
