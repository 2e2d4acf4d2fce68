// What is done to many nodes at once: adding terms, accepting above a score, and downloading.
import { scoreText } from "./cards.js";
import { ask, field, textArea } from "./dialogs.js";
import { attempt, report, save } from "./edits.js";
import { button, counted, fill, h, number, path, quoted } from "./elements.js";
import { withoutKeys } from "./gestures.js";
import { notify } from "./notices.js";
import { changeAside, read, request, saved, state } from "./server.js";

const ROWS_PREVIEWED = 200;
const FORMATS = {
  csv: "Table, which can be edited and imported again",
  xlsx: "Excel workbook, which can be edited and imported again",
  parquet: "Parquet table",
  json: "The table, as JSON",
  nested: "Nested JSON",
  graphml: "GraphML, for Gephi and NetworkX",
  dot: "Graphviz",
  skos: "SKOS, in Turtle",
  synonyms: "Synonym rules for a search engine",
  paths: "One path a line",
  svg: "Vector picture",
  png: "Picture",
  html: "One offline page",
};

export async function addTerms() {
  const text = textArea({ rows: 9, required: true, spellcheck: false, placeholder: "Cat hammocks\nOat milk\nE-bike chargers" });
  const note = state.takes_terms
    ? "Each waits in the queue with its suggested parents. A path such as Food > Tea > Oolong is filed at once. Cells from a spreadsheet work too: name, definition and parent."
    : "This tree was built from your own vectors, so a term needs its parent. Paste cells with the headings name and parent, or run arborvec add with vectors.";
  const submit = async () => {
    const answer = await changeAside("add", { text: text.value });
    const { waiting, added, skipped, notes } = answer.result;
    const parts = [
      waiting && `${counted(waiting, "term waits", "terms wait")} for review.`,
      added && `${counted(added, "term was", "terms were")} filed.`,
      skipped && `${counted(skipped, "term is", "terms are")} in the tree already.`,
    ];
    const message = parts.filter(Boolean).join(" ") || "No term was added.";
    report(answer, message);
    if (waiting) location.hash = "#newcomers";
    return { message, notes };
  };
  const busy = state.warm ? "Finding parents…" : "Loading the models, which is done only once…";
  const done = await ask("Add terms", [field("Terms, one a line", text), h("p.faint", note)], { action: "Add", submit, busy });
  if (done?.notes.length) await ask(done.message, h("ul.listed", done.notes.map((line) => h("li", line))));
}

// The newcomers whose keys were `skipped` start with no tick.
export async function acceptInBulk(skipped) {
  const best = await withoutKeys(saved().then(() => attempt(read("best-parents"))));
  if (!best) return;
  const parents = new Map(best.parents.map((parent) => [parent.key, parent]));
  const leftOut = new Set(best.newcomers.filter((row) => row.twin || skipped.has(row.key)));
  const range = { min: 0, max: 100, value: 80 };
  const slider = h("input", { type: "range", ariaLabel: "Lowest score, as a slider", ...range });
  const input = h("input", { type: "number", ariaLabel: "Lowest score", required: true, ...range });
  const [count, list] = [h("p", { role: "status" }), h("ul.preview", { ariaLabel: "What will be filed" })];
  // By the score as it is shown, so that one which says 80% passes at 80.
  const above = () => best.newcomers.filter((row) => input.value !== "" && Math.min(99, Math.round(100 * row.score)) >= input.value).reverse();
  const ticked = () => above().filter((row) => !leftOut.has(row));
  const submit = () => {
    const message = ({ added, left }) => `Filed ${counted(added, "newcomer")}.${left ? ` ${number(left)} had been changed elsewhere, and stayed as that left them.` : ""}`;
    return save("accept", { parents: Object.fromEntries(ticked().map((row) => [row.key, row.parent])) }, [], message);
  };
  const content = [h("div.threshold", "Lowest score", input, state.calibrated ? "%" : "hundredths", slider), count, list];
  const asked = ask("Accept all above a score", content, { action: "Accept", submit });

  function showCount() {
    const [sure, unticked] = [ticked().length, above().length - ticked().length];
    fill(count,
      h("strong", `${number(sure)} of ${counted(state.counts.newcomers, "newcomer")}`), " will go under the best parent. ",
      unticked > 0 && `${number(unticked)} with no tick ${unticked === 1 ? "is" : "are"} left out. `,
      sure > 1 && h("span.faint", "The least sure are listed first."));
    Object.assign(asked.confirm, { textContent: `Accept ${number(sure)}`, disabled: !sure });
  }

  function line(row) {
    const tick = h("input", { type: "checkbox", checked: !leftOut.has(row), ariaLabel: row.name });
    tick.onchange = () => (leftOut[tick.checked ? "delete" : "add"](row), showCount());
    const why = row.twin ? "likely duplicate" : skipped.has(row.key) && "skipped";
    return h("li", h("label", tick, h("span", row.name, " ", why && h("span.badge", why)), path(parents.get(row.parent)), h("span", scoreText(row.score))));
  }

  function showRows(most = ROWS_PREVIEWED) {
    const more = above().length - most;
    fill(list, above().slice(0, most).map(line), more > 0 && h("li", button(`Show more of the other ${number(more)}`, "", () => showRows(most + ROWS_PREVIEWED))));
    showCount();
  }

  slider.oninput = () => ((input.value = slider.value), showRows());
  input.oninput = () => ((slider.value = input.value), showRows());
  showRows();
  input.select();
}

function fileName(response) {
  const header = response.headers.get("Content-Disposition");
  const encoded = header.match(/filename\*=UTF-8''([^;]+)/);
  return encoded ? decodeURIComponent(encoded[1]) : header.match(/filename="?([^";]+)/)[1];
}

// `row` is the one selected in the tree, whose subtree can be downloaded alone.
export function download(row) {
  const options = state.formats.map(([format, suffix], at) => {
    const input = h("input", { type: "radio", name: "format", value: format, checked: at === 0 });
    return h("label", input, h("strong", format), h("span.faint", FORMATS[format] ?? suffix));
  });
  const formats = h("div.formats", { role: "radiogroup", ariaLabel: "Format" }, options);
  const part = h("input", { type: "checkbox" });
  const submit = async () => {
    await saved();
    const format = formats.querySelector(":checked").value;
    const response = await request("export", part.checked ? { format, under: row.node.key } : { format });
    const [file, name] = [await response.blob(), fileName(response)];
    const anchor = h("a", { href: URL.createObjectURL(file), download: name });
    anchor.click();
    setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
    notify(`Downloaded ${name}.`);
  };
  const waiting = state.counts.newcomers;
  const content = [
    formats,
    row?.children > 0 && h("p", h("label", part, ` Only ${quoted(row.name)} and what lies under it`)),
    waiting > 0 && h("p.faint", `${counted(waiting, "newcomer still waits, and is", "newcomers still wait, and are")} left out.`),
  ];
  return ask("Download the tree", content, { action: "Download", submit, busy: "Writing the file…" });
}
