// A queue: its list on the left, and the card of the item in hand.
import { CARDS, scoreText } from "./cards.js";
import { address, button, emptyState, fill, h, number } from "./elements.js";
import { acceptInBulk, addTerms } from "./batches.js";
import { drop, Pause } from "./gestures.js";
import { notify } from "./notices.js";
import { isSaving, poll, readSettled, saved, state } from "./server.js";

const ITEMS_A_REQUEST = 100;
const NOTHING = -1;
const EMPTY = {
  newcomers: ["No newcomer is waiting", "Paste new terms here, or run `arborvec add FILE --confidence 0.8`. Each gets five suggested parents."],
  duplicates: ["No likely duplicate is left", "To merge two nodes yourself, select one in the tree and press G."],
  misplaced: ["Nothing looks misplaced", "To move a node yourself, drag it in the tree, or select it and press M."],
  names: ["No doubtful name is left", "To rename a node yourself, select it in the tree and press R."],
};
const opensDialog = (command) => command.label?.endsWith("…");
const ENTER_DOES = { duplicates: "merge", names: "rename" };

export class Queue {
  #answer = null;
  #limit = ITEMS_A_REQUEST;
  #id = null;
  #shownId = null;
  #offered = [];
  #highlight = 0;
  #card = null;
  #drawn = null;
  #loads = 0;
  // Runs whenever the card or its choices change, unless the user went to another card.
  #pause = new Pause();
  #skipped;
  // An item keeps its place in the list, whatever becomes of its score.
  #order = new Map();
  // The items and choices that were decided, and that the server's last answer still has.
  #hidden = new Set();
  #unsaved = new Set();

  constructor(kind, label) {
    Object.assign(this, { kind, label, list: h("ol.items"), card: h("div.card-area") });
    this.element = h("section.queue", { ariaLabel: label }, h("nav", { ariaLabel: `${label} to review` }, this.list), this.card);
    this.#skipped = new Set(JSON.parse(sessionStorage.getItem(`skipped ${kind}`)));
    this.card.addEventListener("click", (event) => this.#pause.isOn && event.target.closest("button:not(.repeatable, .opens)") && drop(event), true);
  }

  get #items() {
    return (this.#answer?.items ?? []).filter((item) => !this.#hidden.has(item.id));
  }

  get #item() {
    const item = this.#items.find((each) => each.id === this.#id);
    const choices = item?.choices.filter((choice) => !this.#hidden.has(`${item.id}\0${choice.key}`));
    return item && { ...item, choices, isSaving: !choices.length && item.choices.length > 0 };
  }

  get choice() {
    return this.#item?.choices[Math.max(0, this.#highlight)];
  }

  async open(id) {
    this.#id = id || this.#id;
    if (this.#item) this.#draw("user");
    // What is being saved from another view may settle an item that this queue still lists.
    if (isSaving()) await this.#pause.through(saved());
    await this.refresh("user");
    this.focus();
  }

  async refresh(cause, more = {}) {
    const load = ++this.#loads;
    const answer = await readSettled(`queue/${this.kind}`, { limit: this.#limit, with: this.#id ?? "", ...more });
    if (!answer || load !== this.#loads) return;
    const before = new Set(this.#items.map((item) => item.id));
    for (const { id } of answer.items) if (!this.#order.has(id)) this.#order.set(id, this.#order.size);
    answer.items.sort((a, b) => this.#order.get(a.id) - this.#order.get(b.id));
    this.#answer = answer;
    this.#hidden = new Set(this.#unsaved);
    if (cause === "undo") this.#id = answer.items.find((item) => !before.has(item.id))?.id ?? this.#id;
    if (!this.#item) this.#id = this.#following();
    this.#draw(cause);
    if (answer.looking) poll();
  }

  #following() {
    const place = this.#order.get(this.#id) ?? -1;
    return (this.#items.find((item) => this.#order.get(item.id) > place) ?? this.#items[0])?.id ?? null;
  }

  async #hideWhile(marks, saving, id) {
    for (const mark of marks) for (const set of [this.#hidden, this.#unsaved]) set.add(mark);
    if (!this.#item) this.#id = this.#following();
    this.#draw();
    const isSaved = await saving;
    for (const mark of marks) this.#unsaved.delete(mark);
    if (isSaved) return;
    for (const mark of marks) this.#hidden.delete(mark);
    if (this.#items.some((item) => item.id === id)) this.#id = id;
    this.#draw();
  }

  settle(saving, item) {
    return this.#hideWhile([item.id], saving, item.id);
  }

  drop(choices, saving) {
    return this.#hideWhile(choices.map((choice) => `${this.#id}\0${choice.key}`), saving, this.#id);
  }

  async #step(by) {
    const at = () => this.#items.findIndex((item) => item.id === this.#id) + by;
    if (at() === this.#items.length && this.#answer.total > this.#answer.items.length) await this.#loadMore();
    if (at() === this.#items.length) notify("That was the last one. These are the ones that you skipped.");
    if (by > 0) sessionStorage.setItem(`skipped ${this.kind}`, JSON.stringify([...this.#skipped.add(this.#id)]));
    this.#id = this.#items.at(at() % this.#items.length).id;
    this.#pause.end();
    this.#draw("user");
  }

  #acceptInBulk() {
    return acceptInBulk(this.#skipped);
  }

  // The key that ended a dialog may come twice.
  async #run(command) {
    if (await command.run() && opensDialog(command)) this.#pause.start();
  }

  #loadMore() {
    this.#limit += ITEMS_A_REQUEST;
    return this.refresh();
  }

  focus() {
    if (this.element.hidden || document.querySelector("dialog[open]")) return;
    (this.card.querySelector("[aria-current=true]") ?? this.card.querySelector("article, button"))?.focus();
  }

  #setHighlight(index) {
    const rows = [...this.card.querySelectorAll(".choice")];
    this.#highlight = Math.min(index, rows.length - 1);
    rows.forEach((row, at) => Object.assign(row, { ariaCurrent: at === this.#highlight, tabIndex: at === this.#highlight ? 0 : -1 }));
  }

  #draw(cause) {
    const [item, items] = [this.#item, this.#items];
    const total = this.#answer.total - (this.#answer.items.length - items.length);
    const hadFocus = this.element.contains(document.activeElement) || document.activeElement === document.body;
    if (!this.element.hidden) history.replaceState(null, "", address(this.kind, this.#id));
    this.#drawList(items, total);
    const place = item && `${number(items.findIndex(({ id }) => id === item.id) + 1)} of ${number(total)}`;
    const content = JSON.stringify([item, place, this.#answer.looking, this.#answer.error, state.ranking]);
    if (content !== this.#drawn) {
      const offered = item?.choices.map((choice) => choice.key) ?? [];
      const isNew = this.#shownId !== this.#id || `${offered}` !== `${this.#offered.filter((key) => offered.includes(key))}`;
      const stays = !isNew && this.#card?.warning === item?.twin?.key && this.#offered.length > 0;
      if (isNew && this.#shownId !== null && cause !== "user") this.#pause.start();
      this.#card = item && CARDS[this.kind](item, this);
      fill(this.card, item ? this.#cardFor(item, place) : this.#emptyState(total));
      this.#setHighlight(stays ? this.#highlight : this.#card?.warning ? NOTHING : 0);
      [this.#drawn, this.#shownId, this.#offered] = [content, this.#id, offered];
    }
    if (hadFocus && !this.card.contains(document.activeElement)) this.focus();
  }

  #drawList(items, total) {
    const entries = items.map(({ id, node, twin, choices: [best] }) => {
      const score = this.kind !== "duplicates" && typeof best?.score === "number" && scoreText(best.score);
      const properties = { href: address(this.kind, id), ariaCurrent: id === this.#id, tabIndex: -1 };
      return h("li", h("a", properties, h("span", node.name, this.kind === "duplicates" && h("span.faint", ` / ${twin.name}`)), h("span.faint", score)));
    });
    const more = total > items.length && h("li", button(`Show more of the ${number(total)}`, "", () => this.#loadMore()));
    fill(this.list, entries, more).parentElement.hidden = !items.length;
    if (this.#shownId !== this.#id) this.list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  #cardFor(item, place) {
    const { top, question, choices, below, commands } = this.#card;
    const rows = choices.map((choice, at) => {
      const act = (verb, run, style) => Object.assign(button(verb, "", run, style), { ariaLabel: `${verb}: ${choice.name}`, tabIndex: -1 });
      const buttons = h("div.buttons", act(choice.verb, choice.accept, ".accept"), choice.reject && act("Reject", choice.reject, ".quiet"));
      const content = [h("kbd", { ariaHidden: true }, `${at + 1}`), h("div.lines", choice.lines), choice.score, buttons];
      return h("li.choice", { onfocus: () => this.#setHighlight(at) }, content);
    });
    const labelled = commands
      .filter((command) => command?.label)
      .map((command) => button(command.label, command.keys[0].toUpperCase(), () => this.#run(command), opensDialog(command) ? ".opens" : ""));
    const hints = [choices.length > 1 && ["↑↓", "choose"], choices.length > 0 && ["Enter", ENTER_DOES[this.kind] ?? "accept"], choices[0]?.reject && ["R", "reject"], ["←", "back"]];
    return h("article.card", { ariaLabel: item.node.name, tabIndex: -1 },
      h("div.bar", h("span.faint", place, this.kind === "newcomers" && state.ranking && ". Seeing whether a new category fits…"), this.kind === "newcomers" && button("Accept all above…", "B", () => this.#acceptInBulk(), ".opens")),
      h("div.subject", { ariaLive: "polite" }, top),
      h("h3", question),
      h("ol.choices", { ariaLabel: "Choices" }, rows),
      below,
      h("div.bar.commands",
        h("div.buttons", button("Skip", "S", () => this.#step(1), ".repeatable"), labelled),
        h("p.hints.faint", hints.filter(Boolean).map(([key, what]) => h("span", h("kbd", key), ` ${what}`)))));
  }

  #emptyState(total) {
    if (total) return emptyState("Loading…", "");
    if (this.#answer.looking) return emptyState("Looking through the tree…", "A large tree takes a minute. The other views work meanwhile.");
    const again = () => this.refresh("again", { again: 1 });
    const first = this.kind === "newcomers" ? button("Add terms…", "P", addTerms, ".primary") : this.kind !== "names" && button("Look again", "", again);
    const words = this.#answer.error ? ["This queue could not be made", this.#answer.error] : EMPTY[this.kind];
    return emptyState(...words, first, button("Go to the tree", "T", () => (location.hash = "#tree")));
  }

  // What `key` does now, if anything. Holding a key down decides only one item.
  commandFor(key, isRepeat) {
    if (!this.#item) return null;
    const highlight = (by) => (this.#setHighlight(Math.max(0, this.#highlight + by)), this.focus());
    const moving = {
      ArrowDown: () => highlight(1),
      ArrowUp: () => highlight(-1),
      ArrowRight: () => this.#step(1),
      ArrowLeft: () => this.#step(-1),
      s: () => this.#step(1),
      b: this.kind === "newcomers" && state.counts.newcomers && (() => this.#acceptInBulk()),
    }[key];
    const { choices, commands, unchosen } = this.#card;
    const command = commands.find((each) => each?.keys.includes(key));
    const { accept, reject } = choices[this.#highlight] ?? { accept: unchosen };
    const deciding = command ? () => this.#run(command) : ({ Enter: accept, a: accept, r: reject }[key] ?? choices[key - 1]?.accept);
    const isTooSoon = isRepeat || (this.#pause.isOn && !(command && opensDialog(command)));
    return moving || (deciding && (isTooSoon ? () => {} : deciding));
  }
}
