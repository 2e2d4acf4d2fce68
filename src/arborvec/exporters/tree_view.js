// The tree view of the review page and of the offline export. Only the rows in sight are drawn.
//
// Its `source` knows which nodes are unfolded, and each of these methods may answer later:
//   rows(first, count, key)  gives {total, rows, at}, where `at` is the row of `key` if it is shown
//   unfold(key, open)
//   reveal(key)              unfolds the node's ancestors
// A row has key, parent, name, level, position, siblings, children, below, unfolded, category,
// edge ("computed", "known" or "pinned") and new.

const ROW = 28;
const SPARE_ROWS = 80;
const TALLEST_SHEET = 8e6; // Browsers refuse much taller elements.
const MOST_MARKED_AT_ONCE = 5000;
const EDGES = { computed: "computed", known: "decided", pinned: "decided, pinned" };

export function span(className, textContent = "") {
  return Object.assign(document.createElement("span"), { className, textContent });
}

export class TreeView {
  // The row that the keyboard is on, and the rows that were marked to be changed together.
  cursor = null;
  marked = new Map();
  #at = null;
  #anchor = null;
  #window = { first: 0, total: 0, rows: [] };
  #drawn = new Map();
  #work = Promise.resolve();
  #loading = false;
  #ids = 0;

  constructor(element, source, { multiple = false, decorate = () => {}, onSelect = () => {} }) {
    Object.assign(this, { element, source, multiple, decorate, onSelect });
    Object.assign(element, { role: "tree", tabIndex: 0, ariaMultiSelectable: multiple });
    element.classList.add("tree");
    this.sheet = element.appendChild(Object.assign(document.createElement("div"), { role: "none" }));
    element.addEventListener("scroll", () => this.#scrolled());
    element.addEventListener("click", (event) => this.#clicked(event));
    element.addEventListener("keydown", (event) => this.#pressed(event));
    new ResizeObserver(() => this.#scrolled()).observe(element);
  }

  get selection() {
    return this.marked.size ? [...this.marked.values()] : this.cursor ? [this.cursor] : [];
  }

  // Steps run in turn, so that keys which are pressed faster than rows arrive keep their meaning.
  inTurn(step) {
    this.#work = this.#work.then(step).then(() => this.#draw(), (error) => error.shown || reportError(error));
    return this.#work;
  }

  // If the cursor's node is out of sight now, the cursor keeps its row.
  refresh() {
    return this.inTurn(async () => {
      const before = this.#at;
      await this.#load();
      if (before !== null && this.#at === null) await this.#goTo(before);
      else if (this.cursor) this.onSelect();
    });
  }

  reveal(key) {
    return this.inTurn(async () => {
      await this.source.reveal(key);
      await this.#load(undefined, key);
      if (this.#at === null) return;
      const top = this.#at * ROW - this.#offset();
      if (top < 0 || top > this.element.clientHeight - ROW) this.#scrollTo(this.#at * ROW - this.element.clientHeight / 2);
      await this.#goTo(this.#at);
    });
  }

  start() {
    return this.inTurn(async () => {
      await this.#load(0);
      await this.#goTo(0);
    });
  }

  unfold(key, open) {
    return this.inTurn(() => this.#unfold(key, open));
  }

  unmark() {
    this.marked.clear();
    this.#draw();
    this.onSelect();
  }

  rowAt(element) {
    return element?.closest(".row")?.node;
  }

  async #unfold(key, open) {
    await this.source.unfold(key, open);
    await this.#load();
  }

  // How many pixels of rows one pixel of scrolling stands for.
  #stretch() {
    const sight = this.element.clientHeight;
    return Math.max(1, (this.#window.total * ROW - sight) / (TALLEST_SHEET - sight));
  }

  #offset() {
    return this.element.scrollTop * this.#stretch();
  }

  #scrollTo(offset) {
    this.element.scrollTop = offset / this.#stretch();
  }

  #inSight() {
    const first = Math.floor(this.#offset() / ROW);
    return [first, Math.min(first + Math.ceil(this.element.clientHeight / ROW) + 1, this.#window.total)];
  }

  #row(index) {
    return this.#window.rows[index - this.#window.first];
  }

  async #load(top = this.#inSight()[0], key = this.cursor?.key) {
    const first = Math.max(0, top - SPARE_ROWS);
    const count = Math.ceil(this.element.clientHeight / ROW) + 2 * SPARE_ROWS;
    const { total, rows, at } = await this.source.rows(first, count, key);
    this.#window = { first, total, rows };
    this.#at = at;
    this.cursor = this.#row(at ?? -1) ?? this.cursor;
    for (const row of rows) if (this.marked.has(row.key)) this.marked.set(row.key, row);
    this.sheet.style.height = `${Math.min(total * ROW, TALLEST_SHEET)}px`;
  }

  #scrolled() {
    if (this.element.clientHeight) this.#draw();
  }

  async #goTo(wanted) {
    const index = Math.max(0, Math.min(wanted, this.#window.total - 1));
    const lowest = (index + 1) * ROW - this.element.clientHeight;
    if (index * ROW < this.#offset()) this.#scrollTo(index * ROW);
    else if (lowest > this.#offset()) this.#scrollTo(lowest);
    if (!this.#row(index)) await this.#load(index);
    if (!this.#row(index)) return;
    [this.cursor, this.#at, this.#anchor] = [this.#row(index), index, index];
    this.onSelect();
  }

  async #markUpTo(index) {
    const anchor = this.#anchor ?? index;
    await this.#goTo(index);
    const count = Math.min(Math.abs(this.#at - anchor) + 1, MOST_MARKED_AT_ONCE);
    const { rows } = await this.source.rows(Math.min(anchor, this.#at), count);
    [this.marked, this.#anchor] = [new Map(rows.map((row) => [row.key, row])), anchor];
    this.onSelect();
  }

  #toggleMark(row) {
    if (!this.marked.delete(row.key)) this.marked.set(row.key, row);
    this.onSelect();
  }

  #clicked(event) {
    const element = event.target.closest(".row");
    if (!element) return;
    const { node, index } = element;
    this.inTurn(async () => {
      if (this.multiple && event.shiftKey) return this.#markUpTo(index);
      if (this.multiple && (event.ctrlKey || event.metaKey)) {
        if (!this.marked.size && this.cursor && this.cursor.key !== node.key) this.#toggleMark(this.cursor);
        this.#toggleMark(node);
        return this.#goTo(index);
      }
      const onArrow = event.target.matches(".fold");
      const toggles = onArrow || !node.unfolded || this.cursor?.key === node.key;
      if (!onArrow) this.marked.clear();
      await this.#goTo(index);
      if (node.children && toggles) await this.#unfold(node.key, !node.unfolded);
    });
  }

  #pressed(event) {
    const page = Math.floor(this.element.clientHeight / ROW) - 1;
    const go = (index) => (this.multiple && event.shiftKey ? this.#markUpTo(index) : this.#goTo(index));
    const toggle = (row) => row.children && this.#unfold(row.key, !row.unfolded);
    const step = {
      ArrowDown: () => go(this.#at + 1),
      ArrowUp: () => go(this.#at - 1),
      PageDown: () => go(this.#at + page),
      PageUp: () => go(this.#at - page),
      Home: () => go(0),
      End: () => go(Infinity),
      Enter: toggle,
      " ": (row) => (this.multiple ? this.#toggleMark(row) : toggle(row)),
      ArrowRight: (row) => (row.unfolded ? this.#goTo(this.#at + 1) : toggle(row)),
      ArrowLeft: async (row) => {
        if (row.unfolded) return toggle(row);
        if (row.level > 1) await this.#goTo((await this.source.rows(0, 0, row.parent)).at ?? this.#at);
      },
    }[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.inTurn(() => (this.#at === null ? this.#goTo(0) : step(this.cursor)));
  }

  #draw() {
    const [first, end] = this.#inSight();
    const [shift, drawn] = [this.element.scrollTop - this.#offset(), new Map()];
    this.element.removeAttribute("aria-activedescendant");
    for (let index = first; index < end; index++) {
      const row = this.#row(index);
      if (!row) continue;
      // An element that stays can be clicked, dragged and read out without a break.
      const content = JSON.stringify(row);
      const element = this.#drawn.get(content) ?? this.#elementFor(row);
      const isCursor = row.key === this.cursor?.key;
      const ariaSelected = this.marked.size ? this.marked.has(row.key) : isCursor;
      Object.assign(element, { node: row, index, ariaSelected }).style.top = `${index * ROW + shift}px`;
      element.classList.toggle("selected", ariaSelected);
      element.classList.toggle("cursor", isCursor);
      if (isCursor) this.element.setAttribute("aria-activedescendant", element.id);
      drawn.set(content, element);
    }
    for (const [content, element] of this.#drawn) if (!drawn.has(content)) element.remove();
    let next = this.sheet.firstChild;
    for (const element of drawn.values()) {
      if (element === next) next = next.nextSibling;
      else this.sheet.insertBefore(element, next);
    }
    this.#drawn = drawn;
    if (drawn.size < end - first && !this.#loading) this.#loadMissing();
  }

  async #loadMissing() {
    this.#loading = true;
    let loaded = false;
    await this.inTurn(() => this.#load().then(() => (loaded = true)));
    this.#loading = false;
    if (loaded) this.#draw();
  }

  #elementFor(row) {
    const element = Object.assign(document.createElement("div"), {
      id: `${this.element.id}-row-${this.#ids++}`,
      className: `row ${row.edge}${row.category ? " category" : ""}${row.new ? " new" : ""}`,
      role: "treeitem",
      ariaLabel: row.name,
      ariaDescription: [row.category && "category", EDGES[row.edge], row.new && "new"].filter(Boolean).join(", "),
      ariaLevel: row.level,
      ariaPosInSet: row.position + 1,
      ariaSetSize: row.siblings,
      ariaExpanded: row.children ? row.unfolded : null,
    });
    element.style.setProperty("--level", row.level - 1);
    element.append(span("edge"), span("fold"), span("icon"), span("name", row.name));
    if (row.edge === "pinned") element.append(Object.assign(span("pin"), { title: "Pinned by hand" }));
    if (row.new) element.append(span("badge", "new"));
    if (row.below) element.append(span("count", row.below.toLocaleString("en")));
    this.decorate(element, row);
    return element;
  }
}

// What the marks in the rows mean. `kinds` picks among them.
export function legend(kinds) {
  const entries = {
    category: ["icon", "category"],
    computed: ["edge", "computed"],
    known: ["edge", "decided"],
    pinned: ["pin", "pinned by hand"],
    new: ["edge", "new"],
  };
  return kinds.map((kind) => {
    const entry = span(`legend ${kind}`);
    entry.append(span(entries[kind][0]), entries[kind][1]);
    return entry;
  });
}
