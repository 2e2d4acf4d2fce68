// The tree's history, the latest change first.
import { redo, undo } from "./edits.js";
import { button, emptyState, fill, h, link, number } from "./elements.js";
import { read, state } from "./server.js";

const COUNTS = ["added", "removed", "moved", "renamed"];
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// Of a list, only what came and went is told.
function changeLine({ field, before, after }) {
  const only = (list, others) => (list ?? []).filter((each) => !others?.includes(each)).join("; ");
  const text = (value) => (value === true ? "yes" : value || (field === "pinned" ? "no" : "nothing"));
  const [gained, lost] = Array.isArray(before ?? after) ? [only(after, before), only(before, after)] : [];
  const told = gained || lost ? [gained && `added ${gained}`, lost && `dropped ${lost}`].filter(Boolean).join(", and ") : `${text(before)} → ${text(after)}`;
  return h("div.faint", `${field.replaceAll("_", " ")}: ${told}`);
}

export class HistoryPane {
  label = "History";
  element = h("section.history", { ariaLabel: "History", tabIndex: -1 });

  // With a key, only that node's changes are listed.
  async open(key) {
    this.key = key;
    await this.refresh();
    this.focus();
  }

  focus() {
    this.element.focus();
  }

  async refresh() {
    const [{ latest, undone }, key] = [state, this.key];
    const { node } = key ? await read("node", { key }) : {};
    const entries = await read("history", node ? { key } : {});
    if (key !== this.key) return;
    const hadFocus = this.element.contains(document.activeElement);
    const rows = entries.map((entry, at) => {
      const counts = COUNTS.filter((kind) => entry[kind]).map((kind) => `${number(entry[kind])} ${kind}`);
      const canUndo = at === 0 && latest?.undoable && latest.number === entry.number && latest.summary === entry.summary;
      return h("tr",
        h("td.faint", `${entry.number}`),
        h("td", h("strong", entry.action), " ", entry.summary, entry.changes?.map(changeLine)),
        !node && h("td.faint.wide", counts.join(", ")),
        h("td.faint.wide", when.format(new Date(entry.time))),
        h("td", canUndo && button("Undo", "", () => undo(latest))));
    });
    const head = h("tr", h("th", "No."), h("th", "Change"), !node && h("th.wide", "Nodes"), h("th.wide", "Time"), h("th", { ariaLabel: "Undo" }));
    const note = node
      ? [h("h2", "History of ", link(node)), h("p.faint", "The changes that touched it. ", h("a", { href: "#history" }, "Show the whole tree's"))]
      : h("p.faint", "Changes from this page and from the command line. They are undone one by one, from the latest.");
    const again = undone && !node && h("div.warning", h("span", "Undone: ", h("strong", undone.action), " ", undone.summary), button("Redo", "", redo));
    const table = rows.length ? h("table", h("thead", head), h("tbody", rows)) : h("p", "There is no change yet.");
    const none = emptyState("No change yet", "Whatever you accept, move or rename is listed here, and can be undone.");
    fill(this.element, rows.length || node || again ? h("div.card", note, again, table) : none);
    if (hadFocus) this.focus();
  }

  commandFor() {
    return null;
  }
}
