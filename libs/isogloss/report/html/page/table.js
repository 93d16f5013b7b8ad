// The filters and the table. Only the rows in view are ever made.
const PAGE = 25;
const DESCENDING_FIRST = ["score", "target_count", "reference_count"];
const form = byId("filters").elements;
const view = { column: "place", direction: 1, rows: [], start: 0 };
const isName = (row) => data.kind[row] === "name";
// The sides take turns. Names are listed apart, after the wording, and a core stands before its phrases.
const byPlace = (a, b) =>
  isName(a) - isName(b) || data.place[a] - data.place[b] || data.is_target[b] - data.is_target[a] || data.core[a] - data.core[b];
const orders = new Map([["place", all.toSorted(byPlace)]]);
let isSearching = false;

function sortedBy(column) {
  const values = data[column];
  const compare = (a, b) => (a === b ? 0 : a < b ? -1 : 1);
  if (!orders.has(column)) orders.set(column, all.toSorted((a, b) => compare(values[a], values[b])));
  return orders.get(column);
}

const searched = () => form.search.value.trim().toLowerCase().replaceAll("’", "'");

function matcher() {
  const search = searched();
  const shownKinds = new Set(kinds.filter((kind) => form[kind].checked));
  const [side, topical, significant] = [form.side.value, form.topical.checked, form.significant.checked];
  const passes = (row) =>
    shownKinds.has(data.kind[row]) &&
    (!side || data.side[row] === side) &&
    (topical || !data.topic[row]) &&
    (!significant || isBacked(row)) &&
    data.expression[row].includes(search);
  // A folded phrase shows when its core does not, or when it is just what was asked for.
  const standsAlone = (row) => data.core[row] < 0 || !passes(data.core[row]) || data.expression[row] === search;
  return form.fold.checked ? (row) => passes(row) && standsAlone(row) : passes;
}

function lineOf(row) {
  const under = folded.has(row) && form.fold.checked ? element("small", "", ` +${folded.get(row).length}`) : "";
  const line = element(
    "tr",
    row === chosen ? "chosen" : "",
    element("td", "number", placeText(row)),
    element("td", "", element("button", `link ${data.side[row]}`, data.expression[row]), under),
    isBacked(row) ? element("td", "", names[data.side[row]]) : element("td", "hint", "unclear"),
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
  const shown = view.start + byId("rows").children.length;
  byId("rows").append(...view.rows.slice(shown, shown + count).map(lineOf));
  byId("more").hidden = shown + count >= view.rows.length;
}

function showFrom(start) {
  view.start = start;
  byId("earlier").hidden = !start;
  byId("rows").replaceChildren();
  showMore(PAGE);
}

function markChosen() {
  for (const line of byId("rows").children) line.classList.toggle("chosen", line.row === chosen);
}

function bringUp(row) {
  const lineOfRow = () => [...byId("rows").children].find((line) => line.row === row);
  if (!lineOfRow() && view.rows.includes(row)) showFrom(view.rows.indexOf(row));
  lineOfRow()?.scrollIntoView({ block: "nearest" });
}

function fillTable() {
  // The reference's strongest scores are the lowest.
  const direction = view.column === "score" && form.side.value === "reference" ? -view.direction : view.direction;
  view.rows = sortedBy(view.column).filter(matcher());
  if (direction < 0) view.rows.reverse();
  const exact = view.rows.indexOf(rowOf.get(searched()));
  if (view.column === "place" && exact > 0) view.rows.unshift(...view.rows.splice(exact, 1));
  // Those with none go last, either way.
  if (view.column === "counterpart") view.rows.sort((a, b) => !data.counterpart[a] - !data.counterpart[b]);
  showFrom(0);
  byId("count").textContent = `${whole(view.rows.length)} of ${whole(all.length)} expressions`;
  for (const head of document.querySelectorAll("[data-sort]")) {
    head.ariaSort = head.dataset.sort !== view.column ? null : direction > 0 ? "ascending" : "descending";
  }
}

// The panel keeps its expression while the filters let it through.
function refresh(wanted = null) {
  fillTable();
  drawPlot(view.rows);
  const isKept = view.rows.includes(chosen) && data.expression[view.rows[0]] !== searched();
  const shown = showDetail(wanted ?? (isKept ? chosen : (view.rows[0] ?? null)));
  ringPoint(chosen);
  markChosen();
  return shown;
}

for (const head of document.querySelectorAll("[data-sort]")) {
  head.onclick = () => {
    const column = head.dataset.sort;
    view.direction = column === view.column ? -view.direction : DESCENDING_FIRST.includes(column) ? -1 : 1;
    view.column = column;
    fillTable();
    remember();
  };
}
byId("filters").oninput = ({ target }) => {
  refresh();
  // One step back undoes a whole search, and not each letter.
  remember(target === form.search && isSearching);
  isSearching = target === form.search;
};
byId("filters").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => showMore(4 * PAGE);
byId("earlier").onclick = () => showFrom(Math.max(0, view.start - PAGE));
