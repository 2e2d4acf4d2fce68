// Entities come in preorder, so a subtree is the run [i, i + sizes[i]). A row's key is its i.
const byId = (id) => document.getElementById(id);
const { names, depths, sizes, lengths, confirmed, categories, edges, aliases } = JSON.parse(byId("data").textContent);
const EDGE_KINDS = ["computed", "known", "pinned"];
const longest = lengths.reduce((most, length) => Math.max(most, length), 1e-9);
const unfolded = new Uint8Array(names.length);
const parents = new Int32Array(names.length);
const positions = new Int32Array(names.length);
const childCounts = new Int32Array(names.length + 1); // The root's comes first.
const latestAt = [-1];
depths.forEach((depth, i) => {
  parents[i] = latestAt[depth - 1];
  positions[i] = childCounts[parents[i] + 1]++;
  latestAt[depth] = i;
});
let shown = [];
let labels = null;
let matches = [];
let matchNumber = 0;
let beforeSearch = null;

function layOut() {
  shown = [];
  for (let i = 0; i < names.length; i += unfolded[i] ? 1 : sizes[i]) shown.push(i);
}

const rowOf = (i) => ({
  key: i,
  parent: parents[i],
  name: names[i],
  level: depths[i],
  position: positions[i],
  siblings: childCounts[parents[i] + 1],
  children: childCounts[i + 1],
  below: sizes[i] - 1,
  unfolded: Boolean(unfolded[i]) && sizes[i] > 1,
  category: Boolean(categories[i]),
  edge: EDGE_KINDS[edges[i]],
});

const source = {
  rows(first, count, key) {
    const at = shown.indexOf(key);
    return { total: shown.length, rows: shown.slice(first, first + count).map(rowOf), at: at < 0 ? null : at };
  },
  unfold(i, open) {
    unfolded[i] = open;
    layOut();
  },
  reveal(i) {
    for (let up = i; up >= 0; up = parents[up]) unfolded[up] = 1;
    layOut();
  },
};

function decorate(element, { key }) {
  if (confirmed[key]) {
    element.classList.add("confirmed");
    element.querySelector(".name").after(span("tick", "✓"));
  }
  if (lengths[key] === null) return;
  element.append(span("length faint", lengths[key].toFixed(3)), span("bar"));
  element.style.setProperty("--share", `${(100 * lengths[key]) / longest}%`);
}

function showPath() {
  const path = [];
  for (let i = view.cursor.key; i >= 0 && path.length < 40; i = parents[i]) path.push(names[i]);
  byId("path").textContent = path.join("  →  ");
}

const view = new TreeView(byId("view"), source, { decorate, onSelect: showPath });

function setUnfolded(change) {
  change();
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
  beforeSearch ??= unfolded.slice();
  setUnfolded(() => unfolded.set(beforeSearch));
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
byId("fold").onclick = () => setUnfolded(() => unfolded.fill(0));
byId("unfold").onclick = () => setUnfolded(() => unfolded.fill(1));
const kinds = EDGE_KINDS.filter((_, kind) => edges.includes(kind));
byId("key").prepend(...legend(categories.includes(1) ? ["category", ...kinds] : kinds));
setUnfolded(() => {});
