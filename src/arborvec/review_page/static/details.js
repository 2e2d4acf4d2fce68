// The panel that describes the selected node.
import { otherKind, switchKind } from "./edits.js";
import { above, address, button, counted, h, joined, link, number, path, withCode } from "./elements.js";
import { notify } from "./notices.js";

const NAMES_LISTED = 30;
const EDGES = {
  computed: "Its parent was computed, and a rebuild may change it.",
  known: "Its parent is decided: it was imported or given as known.",
  pinned: "Its parent is decided: it was pinned by hand.",
};

const section = (title, content) => content?.length > 0 && [h("h3", title), content];
const paths = (nodes) => nodes.map((node) => h("p", path(node, link)));

async function copyLink(node) {
  await navigator.clipboard.writeText(new URL(address("tree", node.key), location).href);
  notify("Copied the link. It holds the page's secret.");
}

export function details(node, buttons) {
  const more = node.children - node.some.length;
  const kind = `${node.new ? "A new" : node.category ? "A" : "An"} ${node.category ? "category" : "item"}`;
  const hypernyms = node.hypernyms.map(({ name, score, model }) => h("p", name, h("span.faint", ` ${score?.toFixed(2) ?? ""}, by ${model}`)));
  const browser = { href: `api/browser?${new URLSearchParams({ key: node.key })}`, target: "_blank", rel: "noreferrer" };
  return [
    h("p.faint", node.path.length ? above(node, link) : "Top level"),
    h("h2", node.name),
    node.definition && h("p.definition", node.definition),
    h("p.faint", `${kind}. ${EDGES[node.edge]} `, button(`Make it ${otherKind(node)}`, "", () => switchKind(node), ".link")),
    buttons,
    section("Also called", node.aliases.join(", ")),
    section(counted(node.children, "child", "children"), node.children ? [h("p", joined(node.some.map(link), ", "), more > 0 && ` and ${number(more)} more`)] : []),
    section("Also under", paths(node.also_under)),
    section("Rejected parents", paths(node.rejected)),
    section("Predicted hypernyms", hypernyms.length || node.category ? hypernyms : [h("p.faint", withCode("None yet. `arborvec predict` adds them."))]),
    h("div.links", button("Copy link", "", () => copyLink(node), ".link"), h("a", browser, "Open in Neo4j Browser")),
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
