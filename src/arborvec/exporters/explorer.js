// An entity is its index, and siblings come in the order of those. The root is -1.
// A row's key is its entity, or under a further parent the way there, as in "4/17/20".
const byId = (id) => document.getElementById(id);
const { names, parents, further, sizes, lengths, confirmed, categories, edges, aliases } = JSON.parse(byId("data").textContent);
const EDGE_KINDS = ["computed", "known", "pinned"];
const longest = lengths.reduce((most, length) => Math.max(most, length), 1e-9);
const children = Map.groupBy(names.keys(), (i) => parents[i]);
const childrenOf = (i) => children.get(i) ?? [];
const furtherParents = Map.groupBy(further, ([child]) => child);
for (const [parent, links] of Map.groupBy(further, ([, parent]) => parent)) {
  children.set(parent, [...childrenOf(parent), ...links.map(([child]) => child)].sort((a, b) => a - b));
}
const counted = new Map();
let unfolded = new Set();
let shown = [];
let labels = null;
let matches = [];
let matchNumber = 0;
let beforeSearch = null;

function layOut() {
  shown = [];
  for (const waiting = [{ key: -1, i: -1, level: 0 }]; waiting.length; ) {
    const above = waiting.pop();
    if (above.level) shown.push(above);
    const below = !above.level || unfolded.has(above.key) ? childrenOf(above.i) : [];
    for (let position = below.length - 1; position >= 0; position--) {
      const i = below[position];
      const key = above.key === parents[i] ? i : `${above.key}/${i}`;
      waiting.push({ key, i, above, position, level: above.level + 1 });
    }
  }
}

// An entity that lies under it in several ways counts once.
function countBelow(i) {
  if (!further.length) return sizes[i] - 1;
  if (!counted.has(i)) {
    const found = new Set([i]);
    for (const each of found) for (const child of childrenOf(each)) found.add(child);
    counted.set(i, found.size - 1);
  }
  return counted.get(i);
}

function rowOf({ key, i, above, position, level }) {
  const isFurther = above.i !== parents[i];
  return {
    key,
    i,
    level,
    position,
    parent: above.key,
    name: names[i],
    siblings: childrenOf(above.i).length,
    children: childrenOf(i).length,
    below: countBelow(i),
    unfolded: unfolded.has(key) && children.has(i),
    category: Boolean(categories[i]),
    edge: isFurther ? "known" : EDGE_KINDS[edges[i]],
    further: isFurther,
  };
}

const source = {
  rows(first, count, key) {
    const at = shown.findIndex((row) => row.key === key);
    return { total: shown.length, rows: shown.slice(first, first + count).map(rowOf), at: at < 0 ? null : at };
  },
  unfold(key, open) {
    unfolded[open ? "add" : "delete"](key);
    layOut();
  },
  reveal(i) {
    for (let up = i; up >= 0; up = parents[up]) unfolded.add(up);
    layOut();
  },
};

function decorate(element, { i, further }) {
  if (furtherParents.has(i)) {
    const all = [parents[i], ...furtherParents.get(i).map(([, parent]) => parent)];
    const mark = span("parents", further ? "also here" : `${all.length} parents`);
    mark.title = `Under ${all.map((parent) => names[parent] ?? "the root").join(", ")}`;
    element.ariaDescription += `, ${mark.textContent}`;
    element.querySelector(".name").after(mark);
  }
  if (further) return;
  if (confirmed[i]) {
    element.classList.add("confirmed");
    element.querySelector(".name").after(span("tick", "✓"));
  }
  if (lengths[i] === null) return;
  element.append(span("length faint", lengths[i].toFixed(3)), span("bar"));
  element.style.setProperty("--share", `${(100 * lengths[i]) / longest}%`);
}

function showPath() {
  const path = [];
  let row = shown.find(({ key }) => key === view.cursor.key);
  for (; row?.level && path.length < 40; row = row.above) path.push(names[row.i]);
  byId("path").textContent = path.join("  →  ");
}

const view = new TreeView(byId("view"), source, { decorate, onSelect: showPath });

function setUnfolded(keys) {
  unfolded = new Set(keys);
  layOut();
  view.refresh();
}

function plain(text) {
  const letters = { ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ß: "ss", ς: "σ", "’": "'", _: " ", "-": " " };
  const bare = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[øłđıæœßς’_-]/g, (letter) => letters[letter]).trim();
}

function showMatch() {
  const none = byId("search").value ? "No match" : "";
  const [i, label] = matches[matchNumber] ?? [];
  const alias = label === names[i] ? "" : `, as “${label}”`;
  byId("matches").textContent = matches.length ? `${matchNumber + 1} of ${matches.length}${alias}` : none;
  if (matches.length) view.reveal(i);
}

byId("search").oninput = (event) => {
  // What was unfolded for half a word folds again.
  beforeSearch ??= [...unfolded];
  setUnfolded(beforeSearch);
  labels ??= [...names.entries(), ...aliases].map(([i, label]) => [i, label, plain(label)]);
  const wanted = plain(event.target.value);
  const [whole, starting, inside, seen] = [[], [], [], new Set()];
  for (const label of wanted ? labels : []) {
    const at = label[2].indexOf(wanted);
    if (at >= 0) (label[2] === wanted ? whole : at === 0 ? starting : inside).push(label);
  }
  [matches, matchNumber] = [whole.concat(starting, inside).filter(([i]) => !seen.has(i) && seen.add(i)), 0];
  showMatch();
};
byId("search").onblur = () => (beforeSearch = null);
byId("search").onkeydown = (event) => {
  if (event.key !== "Enter" || !matches.length) return;
  matchNumber = (matchNumber + (event.shiftKey ? matches.length - 1 : 1)) % matches.length;
  showMatch();
};
byId("fold").onclick = () => setUnfolded([]);
byId("unfold").onclick = () => setUnfolded(children.keys());
const kinds = EDGE_KINDS.filter((_, kind) => edges.includes(kind));
byId("key").prepend(...legend(categories.includes(1) ? ["category", ...kinds] : kinds));
setUnfolded([]);
