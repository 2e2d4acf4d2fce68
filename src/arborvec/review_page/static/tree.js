// The tree with its search box, and the selected node beside it.
import { details, severalDetails } from "./details.js";
import { ask, finder, pickNode } from "./dialogs.js";
import { allowDragging } from "./dragging.js";
import * as edits from "./edits.js";
import { address, button, fill, h, named } from "./elements.js";
import { clearNotices, complain, notify } from "./notices.js";
import { read } from "./server.js";
import { legend, TreeView } from "./tree_view.js";

export class TreePane {
  label = "Tree";
  #unfolded = new Set();
  #cut = [];
  #describing = false;
  #outdated = false;
  #described = null;

  constructor() {
    const source = {
      rows: (first, count, key = "") => read("rows", {}, { keys: [...this.#unfolded], first, count, key }),
      unfold: (key, open) => this.#unfolded[open ? "add" : "delete"](key),
      reveal: async (key) => (await read("ancestors", { key })).forEach((above) => this.#unfolded.add(above)),
    };
    this.view = new TreeView(h("div", { id: "tree", ariaLabel: "Tree" }), source, { multiple: true, onSelect: () => this.#selected() });
    this.search = finder({ label: "Search names and aliases ( / )", onPick: (node) => this.#found(node) });
    this.search.input.addEventListener("keydown", (event) => event.key === "Escape" && this.#found(null));
    this.panel = h("aside.details", { ariaLabel: "Selected node" });
    const topLevel = h("div.top-level", "Drop here for the top level");
    const foldAll = () => (this.#unfolded.clear(), this.view.start(), this.focus());
    const bar = h("div.bar", this.search.element, button("Fold all", "", foldAll), topLevel);
    const key = h("div.legends", legend(["category", "computed", "known", "pinned", "new"]));
    this.element = h("section.tree-pane", { ariaLabel: "Tree view" }, h("div.outline", bar, this.view.element, key), this.panel);
    allowDragging(this.view, topLevel, (nodes, parent) => this.#moveAndFollow(nodes, parent));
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
    if (!document.querySelector("dialog")) this.view.element.focus();
  }

  #found(node) {
    this.search.clear();
    this.focus();
    if (node) this.view.reveal(node.key);
  }

  // While the cursor runs down the rows, only the one that it stops on is read.
  async #selected() {
    if (!this.element.hidden && this.view.cursor) history.replaceState(null, "", address("tree", this.view.cursor.key));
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
    const { node } = nodes.length === 1 ? await read("node", { key: nodes[0].key }) : {};
    const content = JSON.stringify(node ?? nodes);
    if (content === this.#described) return;
    this.#described = content;
    const commands = this.#commands().filter(({ label, single }) => label && (nodes.length === 1 || !single));
    const buttons = h("div.buttons", commands.map(({ label, keys }) => button(label, keys[0] === "Delete" ? "Del" : keys[0].toUpperCase(), this.commandFor(keys[0]))));
    const hadFocus = this.panel.contains(document.activeElement);
    fill(this.panel, node ? details(node, buttons) : nodes.length > 1 && severalDetails(nodes, buttons));
    if (hadFocus) this.focus();
  }

  #commands() {
    return [
      { label: "Move…", keys: ["m"], run: (nodes) => this.#move(nodes) },
      { label: "Rename…", keys: ["r", "F2"], single: true, run: ([node]) => edits.rename(node) },
      { label: "Merge…", keys: ["g"], single: true, run: (nodes) => this.#merge(nodes) },
      { label: "New category…", keys: ["n"], run: (nodes) => this.#newCategory(nodes) },
      { label: "Remove", keys: ["Delete", "Backspace"], run: (nodes) => this.#remove(nodes) },
      { keys: ["Ctrl+x"], run: (nodes) => this.#cutOut(nodes) },
      { keys: ["Ctrl+v"], run: () => this.#cut.length && this.#moveAndFollow(this.#cut.splice(0), this.view.cursor) },
    ];
  }

  commandFor(key, isRepeat) {
    if (key === "/") return () => this.search.input.focus();
    if (key === "Escape") return () => (this.view.unmark(), (this.#cut = []), clearNotices());
    const command = this.#commands().find(({ keys }) => keys.includes(key));
    if (!command || isRepeat) return null;
    return async () => {
      await this.view.inTurn(() => {});
      const nodes = this.view.selection;
      this.focus();
      if (nodes.length === 1 || (nodes.length && !command.single)) await command.run(nodes);
    };
  }

  async #unmarkAfter(saving) {
    if (await saving) this.view.unmark();
  }

  async #move(nodes) {
    const parent = await edits.pickParent(`Move ${named(nodes)} under…`, nodes, nodes[0].parent);
    if (parent?.label) await this.#follow(edits.newCategory(await edits.nodeAt(nodes[0].parent), outermost(nodes), parent.name));
    else if (parent) await this.#unmarkAfter(edits.move(outermost(nodes), parent));
  }

  #moveAndFollow(nodes, parent) {
    return this.#follow(edits.move(outermost(nodes), parent), nodes[0].key);
  }

  async #follow(saving, key) {
    const answer = await saving;
    if (!answer) return;
    this.view.marked.clear();
    if (!key) this.#unfolded.add(answer.result.key);
    await this.view.reveal(key ?? answer.result.key);
  }

  async #merge([node]) {
    const allowed = (other) => other.key && other.key !== node.key;
    const note = "Its name lives on as an alias, and its children move over.";
    const into = await pickNode(`Merge ${named([node])} into…`, { allowed, asking: [["near", node.parent]] }, note);
    if (into) await this.#follow(edits.merge(node, into), into.key);
  }

  // Marked nodes and items go into the new category. A category or a parent gets it as a child.
  async #newCategory(nodes) {
    const [first] = nodes;
    const isParent = !this.view.marked.size && (first.category || first.children);
    const parent = await edits.nodeAt(isParent ? first.key : first.parent);
    await this.#follow(edits.newCategory(parent, isParent ? [] : outermost(nodes)));
  }

  async #remove(nodes) {
    const note = h("p", "The children stay in the tree, one level higher.");
    const isSure = !nodes.some((node) => node.children) || (await ask(`Remove ${named(nodes)}?`, note, { action: "Remove" }));
    if (isSure) await this.#unmarkAfter(edits.remove(nodes));
  }

  #cutOut(nodes) {
    this.#cut = nodes;
    this.view.unmark();
    notify(`Go to the new parent of ${named(nodes)}, and press Ctrl-V. Esc cancels.`);
  }
}

// A child that is marked with its parent moves inside that parent.
function outermost(nodes) {
  const keys = new Set(nodes.map((node) => node.key));
  return nodes.filter((node) => !keys.has(node.parent));
}
