// Removing from the tree. It asks first, unless one node in sight goes and nothing else does.
import { dropParent } from "./concept.js";
import { ask } from "./dialogs.js";
import { remove } from "./edits.js";
import { counted, h, named, number, path, quoted } from "./elements.js";
import { complain } from "./notices.js";

const NODES_LISTED = 200;

function consequences(nodes) {
  const sum = (count) => nodes.reduce((total, node) => total + count(node), 0);
  const [children, linked, mapped] = [sum((node) => node.children), sum((node) => node.linked), sum((node) => node.mapped)];
  const others = [...new Set(nodes.flatMap((node) => node.also_under.map((parent) => quoted(parent.name))))];
  return [
    children > 0 && `The children stay in the tree, one level higher (${number(children)} in all).`,
    linked > 0 && `It is a further parent of ${counted(linked, "child", "children")}, and those links to it are dropped.`,
    others.length > 0 && `${nodes.length === 1 ? "It goes" : "They go"} from every parent, so also from ${others.slice(0, 10).join(", ")}${others.length > 10 ? " and more" : ""}.`,
    mapped > 0 && `That drops ${counted(mapped, "link")} to related concepts or other vocabularies.`,
  ].filter(Boolean);
}

async function takeOut(node) {
  const first = node.path.length ? `under ${quoted(node.path.at(-1).name)}` : "at the top level";
  const note = h("p", `It stays ${first}. To remove the concept itself, press Del there.`);
  const isSure = await ask(`Take ${quoted(node.name)} out from under ${quoted(node.through.name)}?`, note, { action: "Take out" });
  return isSure && dropParent(node, node.through);
}

// `nodes` are the server's selection. `isInSight` if that is only the cursor's row, and it is on screen.
export async function removeSelected(nodes, isInSight) {
  if (nodes.length === 1 && nodes[0].through) return takeOut(nodes[0]);
  if (nodes.some((node) => node.through)) return complain("Some of these rows only show a further parent's link. Take those out one by one.");
  const distinct = [...new Map(nodes.map((node) => [node.key, node])).values()];
  const notes = consequences(distinct).map((text) => h("p", text));
  const more = distinct.length - NODES_LISTED;
  const list = h("ul.listed", distinct.slice(0, NODES_LISTED).map((node) => h("li", path(node))), more > 0 && h("li", `and ${number(more)} more`));
  const isSure = (isInSight && !notes.length) || (await ask(`Remove ${named(distinct)}?`, [list, notes], { action: "Remove" }));
  return isSure && remove(distinct);
}
