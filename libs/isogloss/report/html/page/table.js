// The filters, the table and its export. Only the rows in view are ever made.
const PAGE = 25;
const EXPORTED = [
  "rank", "expression", "side", "score", "score_low", "score_high", "q_value", "target_count", "reference_count",
  "target_authors", "reference_authors", "kind", "topic", "core", "counterpart",
];
const DESCENDING_FIRST = ["score", "target_count", "reference_count"];
const form = byId("filters").elements;
const view = { column: "rank", direction: 1, rows: [] };
const orders = new Map([["rank", all]]);

function sortedBy(column) {
  const values = data[column];
  const compare = (a, b) => (a === b ? 0 : a < b ? -1 : 1);
  if (!orders.has(column)) orders.set(column, all.toSorted((a, b) => compare(values[a], values[b])));
  return orders.get(column);
}

function matcher() {
  const search = form.search.value.trim().toLowerCase().replaceAll("’", "'");
  const shownKinds = new Set(kinds.filter((kind) => form[kind].checked));
  const [side, topical, significant] = [form.side.value, form.topical.checked, form.significant.checked];
  const passes = (row) =>
    shownKinds.has(data.kind[row]) &&
    (!side || data.side[row] === side) &&
    (topical || !data.topic[row]) &&
    (!significant || data.q_value[row] < significance) &&
    data.expression[row].includes(search);
  // A folded phrase shows when its core does not.
  return form.fold.checked ? (row) => passes(row) && (data.core[row] < 0 || !passes(data.core[row])) : passes;
}

function lineOf(row) {
  const under = folded.has(row) && form.fold.checked ? element("small", "", ` +${folded.get(row).length}`) : "";
  const line = element(
    "tr",
    row === chosen ? "chosen" : "",
    element("td", "number", whole(data.rank[row])),
    element("td", "", element("button", `link ${data.side[row]}`, data.expression[row]), under),
    element("td", "", names[data.side[row]]),
    element("td", "number", signed(data.score[row])),
    element("td", "number wide", whole(data.target_count[row])),
    element("td", "number wide", whole(data.reference_count[row])),
    element("td", "number wide", qText(data.q_value[row])),
    element("td", "wide", data.kind[row] + (data.topic[row] ? ", topical" : "")),
    element("td", "wide", data.counterpart[row]),
  );
  return Object.assign(line, { row, onclick: () => choose(row) });
}

function showMore(count) {
  const shown = byId("rows").children.length;
  byId("rows").append(...view.rows.slice(shown, shown + count).map(lineOf));
  byId("more").hidden = shown + count >= view.rows.length;
}

function fillTable() {
  view.rows = sortedBy(view.column).filter(matcher());
  if (view.direction < 0) view.rows.reverse();
  // Names are listed apart, after the wording.
  if (view.column === "rank") view.rows.sort((a, b) => (data.kind[a] === "name") - (data.kind[b] === "name"));
  // Those with none go last, either way.
  if (view.column === "counterpart") view.rows.sort((a, b) => !data.counterpart[a] - !data.counterpart[b]);
  byId("rows").replaceChildren();
  showMore(PAGE);
  byId("count").textContent = `${whole(view.rows.length)} of ${whole(all.length)} expressions`;
  for (const head of document.querySelectorAll("[data-sort]")) {
    head.ariaSort = head.dataset.sort !== view.column ? null : view.direction > 0 ? "ascending" : "descending";
  }
}

function refresh() {
  fillTable();
  drawPlot(view.rows);
  ringPoint(chosen);
}

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run it as a formula.
  const inert = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

function exportCsv() {
  const valueOf = (row, name) => (name === "core" ? data.expression[data.core[row] < 0 ? row : data.core[row]] : data[name][row]);
  const header = [...EXPORTED, ...data.countries.map((country) => `uses in ${country.name}`)];
  const cells = (row) => [...EXPORTED.map((name) => valueOf(row, name)), ...data.countries.map(({ counts }) => counts[row])];
  const lines = [header, ...view.rows.map(cells)].map((line) => line.map(csvCell).join(","));
  // The byte order mark tells Excel that this is UTF-8.
  const file = new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" });
  Object.assign(element("a"), { href: URL.createObjectURL(file), download: "expressions.csv" }).click();
}

for (const head of document.querySelectorAll("[data-sort]")) {
  head.onclick = () => {
    const column = head.dataset.sort;
    view.direction = column === view.column ? -view.direction : DESCENDING_FIRST.includes(column) ? -1 : 1;
    view.column = column;
    fillTable();
  };
}
byId("filters").oninput = ({ target }) => {
  // The reference's most typical expressions have the last ranks.
  if (target === form.side && view.column === "rank") view.direction = target.value === "reference" ? -1 : 1;
  refresh();
};
byId("filters").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => showMore(4 * PAGE);
byId("export").onclick = exportCsv;

byId("explorer").hidden = false;
await showDetail(all.find(matcher()) ?? 0);
refresh();
new ResizeObserver(() => {
  if (canvas.clientWidth === plot.width) return;
  drawPlot(plot.rows);
  ringPoint(chosen);
}).observe(canvas);
