// The panel that describes the selected node.
import { dropParent, unpin, unreject } from "./concept.js";
import { otherKind, switchKind } from "./edits.js";
import { above, address, button, counted, h, joined, link, number } from "./elements.js";
import { language, languageName } from "./language.js";
import { notify } from "./notices.js";
import { state } from "./server.js";

const NAMES_LISTED = 30;
const EDGES = {
  computed: "Its parent was computed, and a rebuild may change it.",
  known: "Its parent was imported or given as known.",
  pinned: "Its parent was pinned by hand.",
};

const section = (title, content) => content.length > 0 && [h("h3", title), content];
const action = (label, about, run) => Object.assign(button(label, "", run, ".link"), { ariaLabel: `${label}: ${about.name}` });
const placedLine = (node, act) => h("div.placed", h("p", link(node), h("span.beside.faint", { title: node.path.map((up) => up.name).join(" › ") }, above(node))), act);
const term = (label, text, lang = "") => h("p", h("span.faint", `${label} `), h("span", { lang }, text));
const inWords = (name) => name[0].toUpperCase() + name.slice(1).replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
// A file may hold any IRI, and only a web address may become a link.
const outside = (iri) => (/^https?:\/\//i.test(iri) ? h("a", { href: iri, target: "_blank", rel: "noreferrer" }, iri) : iri);

async function copyLink(node) {
  await navigator.clipboard.writeText(new URL(address("tree", node.key), location).href);
  notify("Copied the link. It holds the page's secret.");
}

function labels(node) {
  const all = { ...(node.own && { [state.language]: node.own }), ...node.labels };
  const tags = new Set([...Object.keys(all), ...Object.keys(node.other_labels)]);
  return [...tags].flatMap((tag) => {
    const others = (node.other_labels[tag] ?? []).filter((text) => !node.aliases.includes(text));
    const texts = [all[tag], others.length && `${all[tag] ? "(also " : "("}${others.join(", ")})`].filter(Boolean);
    return texts.length ? term(languageName(tag), texts.join(" "), tag) : [];
  });
}

function noteLine({ kind, language: tag, text }) {
  return term(`${inWords(kind)}${tag && tag !== state.language ? `, ${languageName(tag)}` : ""}:`, text, tag);
}

export function details(node, buttons) {
  const more = node.children - node.some.length;
  const kind = `${node.new ? "A new" : node.category ? "A" : "An"} ${node.category ? "category" : "item"}`;
  const hypernyms = node.hypernyms.map(({ name, score, model }) => h("p", name, h("span.faint", ` ${score?.toFixed(2) ?? ""}, by ${model}`)));
  const browser = { href: `api/browser?${new URLSearchParams({ key: node.key })}`, target: "_blank", rel: "noreferrer" };
  const defining = language && node.notes.find((note) => note.kind === "definition" && note.language === language);
  const notes = defining ? [node.definition && { kind: "definition", language: "", text: node.definition }, ...node.notes] : node.notes;
  const first = node.path.length ? [{ ...node.path.at(-1), path: node.path.slice(0, -1) }] : [];
  const parents = node.also_under.length ? [...first, ...node.also_under] : [];
  const definition = defining?.text ?? node.definition;
  return [
    h("p.faint", node.path.length ? above(node, link) : "Top level"),
    h("h2", node.name),
    buttons,
    definition && h("p.definition", definition),
    h("p.faint", `${kind}. `, button(`Make it ${otherKind(node)}`, "", () => switchKind(node), ".link")),
    h("p.faint", `${EDGES[node.edge]} `, node.edge === "pinned" && button("Release the pin", "", () => unpin(node), ".link")),
    section("Parents", parents.map((parent) => placedLine(parent, action("Take out", parent, () => dropParent(node, parent))))),
    section("Also called", node.aliases.join("; ")),
    section("Other labels", labels(node)),
    section("Notation", node.notations.join(", ")),
    section("Notes", notes.filter((note) => note && note !== defining).map(noteLine)),
    section(counted(node.children, "child", "children"), node.children ? [h("p", joined(node.some.map(link), ", "), more > 0 && ` and ${number(more)} more`)] : []),
    section("Related", node.related.map((other) => placedLine(other))),
    section("Matches", node.matches.map((match) => term(`${inWords(match.kind)}:`, outside(match.iri)))),
    section("Other columns", Object.entries(node.columns).map(([heading, text]) => term(`${heading}:`, text))),
    section("Rejected parents", node.rejected.map((parent) => placedLine(parent, action("Take back", parent, () => unreject(node, parent))))),
    section("Predicted hypernyms", hypernyms),
    section("IRI", node.iri ? [h("p", outside(node.iri))] : []),
    h("div.links",
      h("a", { href: address("history", node.key) }, "Its history"),
      button("Copy link", "", () => copyLink(node), ".link"),
      h("a", browser, "Open in Neo4j Browser")),
  ];
}

export function severalDetails(nodes, buttons) {
  const more = nodes.length - NAMES_LISTED;
  return [
    h("p.faint", "Esc clears the selection."),
    h("h2", `${counted(nodes.length, "node")} selected`),
    buttons,
    h("p", nodes.slice(0, NAMES_LISTED).map((node) => node.name).join(", "), more > 0 && ` and ${number(more)} more`),
  ];
}
