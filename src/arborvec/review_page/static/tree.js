// The tree with its search box, and the selected node beside it.
import { addParent, editWording, moveLink } from "./concept.js";
import { details, severalDetails } from "./details.js";
import { pickNode } from "./dialogs.js";
import { allowDragging } from "./dragging.js";
import * as edits from "./edits.js";
import { address, button, counted, fill, h, named } from "./elements.js";
import { finder } from "./finder.js";
import { Pause, withoutKeys } from "./gestures.js";
import { clearNotices, complain, notify } from "./notices.js";
import { removeSelected } from "./removal.js";
import { read } from "./server.js";
import { legend, span, TreeView } from "./tree_view.js";

// A node has a row under each of its parents, and a row's key and parent are those of the row.
const nodeOf = (row) => ({ ...row, ...row.node });

function decorate(element, row) {
  element.classList.toggle("untranslated", Boolean(row.untranslated));
  if (row.parents < 2) return;
  const text = row.further ? "also here" : counted(row.parents, "parent");
  element.querySelector(".name").after(span("badge several", text));
  element.ariaDescription += `, ${text}`;
}

// The rows' nodes with their paths and links, but with the names and parents that the user saw.
async function selected(rows) {
  const seen = new Map(rows.map((row) => [row.key, nodeOf(row)]));
  const found = await withoutKeys(read("selection", {}, { keys: [...seen.keys()] }));
  if (found.length < seen.size) return complain("A selected node has been moved or removed meanwhile, so nothing was done. Select again.");
  return found.map((node) => {
    const { name, own, parent } = seen.get(node.row);
    return { ...node, name, own, parent };
  });
}

// What lies under another selected row moves inside that. Gives nothing if these cannot move together.
async function outermost(rows) {
  const nodes = (await selected(rows))?.filter((node) => !node.inside);
  if (nodes?.length > 1 && nodes.some((node) => node.through)) return complain("A row marked “also here” is a further parent's link. Move it by itself.");
  return nodes;
}

export class TreePane {
  label = "Tree";
  #unfolded = new Set();
  #cut = [];
  #describing = false;
  #outdated = false;
  #described = null;
  #removing = new Pause();

  constructor() {
    const source = {
      rows: (first, count, key = "") => read("rows", {}, { keys: [...this.#unfolded], first, count, key }),
      unfold: (key, open) => this.#unfolded[open ? "add" : "delete"](key),
      reveal: async (key) => (await read("ancestors", { key })).forEach((above) => this.#unfolded.add(above)),
    };
    this.view = new TreeView(h("div", { id: "tree", ariaLabel: "Tree" }), source, { multiple: true, decorate, onSelect: () => this.#selected() });
    this.search = finder({ label: "Search labels, notes and meanings ( / )", harmless: true, onPick: (node) => this.#found(node) });
    this.search.input.addEventListener("keydown", (event) => event.key === "Escape" && this.#found(null));
    this.panel = h("aside.details", { ariaLabel: "Selected node" });
    const topLevel = h("div.top-level", "Drop here for the top level");
    const foldAll = () => (this.#unfolded.clear(), this.view.start(), this.focus());
    const bar = h("div.bar", this.search.element, button("Fold all", "", foldAll), topLevel);
    const key = h("div.legends", legend(["category", "computed", "known", "pinned", "new"]));
    this.element = h("section.tree-pane", { ariaLabel: "Tree view" }, h("div.outline", bar, this.view.element, key), this.panel);
    allowDragging(this.view, topLevel, (rows, parent) => this.#moveAndFollow(rows, nodeOf(parent)));
  }

  async open(key) {
    this.focus();
    if (key) {
      this.view.marked.clear();
      await this.view.reveal(key);
      if (this.view.cursor?.key === key) return;
      complain("The node of that link is not in the tree. It may have been merged or removed: search for its name.");
    }
    await (this.view.cursor && !key ? this.view.refresh() : this.view.start());
  }

  refresh() {
    return this.view.cursor ? this.view.refresh() : this.view.start();
  }

  focus() {
    if (!document.querySelector("dialog[open]")) this.view.element.focus();
  }

  #found(node) {
    this.search.clear();
    this.focus();
    if (node) this.view.reveal(node.key);
  }

  // While the cursor runs down the rows, only the one that it stops on is read.
  async #selected() {
    if (!this.element.hidden && this.view.cursor) history.replaceState(null, "", address("tree", this.view.cursor.node.key));
    this.#outdated = true;
    if (this.#describing) return;
    this.#describing = true;
    while (this.#outdated) {
      this.#outdated = false;
      await this.#describe().catch((error) => error.shown || reportError(error));
    }
    this.#describing = false;
  }

  async #describe() {
    const nodes = this.view.selection;
    const { node } = nodes.length === 1 ? await read("node", { key: nodes[0].node.key }) : {};
    const content = JSON.stringify(node ?? nodes);
    if (content === this.#described) return;
    this.#described = content;
    const commands = this.#commands().filter(({ label, single }) => label && (nodes.length === 1 || !single));
    const buttons = h("div.buttons", commands.map(({ label, keys }) => button(label, keys[0] === "Delete" ? "Del" : keys[0].toUpperCase(), this.commandFor(keys[0]))));
    const hadFocus = this.panel.contains(document.activeElement);
    fill(this.panel, node ? details(node, buttons) : nodes.length > 1 && severalDetails(nodes, buttons));
    if (hadFocus) this.focus();
  }

  // One that is for a `single` node gets that node, and the others get the selected rows.
  #commands() {
    return [
      { label: "Edit…", keys: ["e"], single: true, run: editWording },
      { label: "Rename…", keys: ["r", "F2"], single: true, run: edits.rename },
      { label: "Move…", keys: ["m"], run: (rows) => this.#move(rows) },
      { label: "Also under…", keys: ["a"], single: true, run: addParent },
      { label: "Merge…", keys: ["g"], single: true, run: (node) => this.#merge(node) },
      { label: "New category…", keys: ["n"], run: (rows) => this.#newCategory(rows) },
      { label: "Remove", keys: ["Delete"], run: (rows) => this.#removing.isOn || this.#remove(rows) },
      { keys: ["Ctrl+x"], run: (rows) => this.#cutOut(rows) },
      { keys: ["Ctrl+v"], run: () => this.#cut.length && this.#moveAndFollow(this.#cut.splice(0), nodeOf(this.view.cursor)) },
    ];
  }

  commandFor(key, isRepeat) {
    if (key === "/") return () => this.search.input.focus();
    if (key === "Escape") return () => (this.view.unmark(), (this.#cut = []), clearNotices());
    const command = this.#commands().find(({ keys }) => keys.includes(key));
    if (!command || isRepeat) return null;
    return async () => {
      await this.view.inTurn(() => {});
      const rows = this.view.selection;
      this.focus();
      if (!rows.length) return;
      if (!command.single) await command.run(rows);
      else if (rows.length === 1) await command.run(nodeOf(rows[0]));
      else notify("That is done to one node at a time. Esc clears the selection.");
    };
  }

  async #move(rows) {
    const nodes = rows.map(nodeOf);
    const parent = await edits.pickParent(`Move ${named(nodes)} under…`, nodes, nodes[0].parent, { further: rows.length === 1 && rows[0].further });
    if (parent?.label) await this.#group(rows, parent.name);
    else if (parent && (await this.#moveUnder(rows, parent))) this.view.unmark();
  }

  async #moveUnder(rows, parent) {
    const nodes = await outermost(rows);
    if (!nodes) return null;
    const [{ through }] = nodes;
    if (!through) return edits.move(nodes, parent);
    return parent.key && parent.key !== through.key ? moveLink(nodes[0], through, parent) : notify("That changed nothing. Del takes this link out.");
  }

  #moveAndFollow(rows, parent) {
    return rows[0].further ? this.#moveUnder(rows, parent) : this.#follow(this.#moveUnder(rows, parent), rows[0].node.key);
  }

  async #follow(saving, key) {
    const answer = await saving;
    if (!answer) return;
    this.view.marked.clear();
    if (!key) this.#unfolded.add(answer.result.key);
    await this.view.reveal(key ?? answer.result.key);
  }

  async #merge(node) {
    const barred = (other) => (other.key === node.key ? "it is the node itself" : !other.key && "it is no concept");
    const note = "Its name lives on as an alias. Its children, labels, notes and links move over.";
    const into = await pickNode(`Merge ${named([node])} into…`, { barred, asking: [["near", node.parent]] }, note);
    if (into) await this.#follow(edits.merge(node, into), into.key);
  }

  // Marked nodes and items go into the new category. A category or a parent gets it as a child.
  async #newCategory(rows) {
    const [first] = rows;
    if (this.view.marked.size || !(first.category || first.children)) return this.#group(rows);
    await this.#follow(edits.newCategory(await edits.nodeAt(first.node.key)));
  }

  async #group(rows, name) {
    const nodes = await outermost(rows);
    if (nodes?.[0].through) complain("A row marked “also here” is a further parent's link. Make the category first, then move the link.");
    else if (nodes) await this.#follow(edits.newCategory(await edits.nodeAt(nodes[0].parent), nodes, name));
  }

  // Until the next node has been on screen for a moment, a second Del or click is not meant for it.
  async #remove(rows) {
    const isInSight = !this.view.marked.size && Boolean(this.view.element.querySelector(".cursor"));
    const removing = selected(rows).then((nodes) => nodes && removeSelected(nodes, isInSight));
    if (await this.#removing.through(removing)) this.view.unmark();
    else this.#removing.end();
  }

  #cutOut(nodes) {
    this.#cut = nodes;
    this.view.unmark();
    notify(`Go to the new parent of ${named(nodes)}, and press Ctrl-V. Esc cancels.`);
  }
}
