// Files to take away.
const EXPORTED = [
  "rank", "expression", "side", "score", "score_low", "score_high", "q_value", "target_count", "reference_count",
  "target_authors", "reference_authors", "kind", "topic", "core", "counterpart",
];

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
  download("expressions.csv", "text/csv", `\ufeff${lines.join("\r\n")}\r\n`);
}

function download(name, type, text) {
  Object.assign(element("a"), { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

byId("export").onclick = exportCsv;
byId("export-figure").hidden = false;
byId("export-figure").onclick = () => {
  download("figure.svg", "image/svg+xml", new XMLSerializer().serializeToString(byId("figure").content.firstElementChild));
};
