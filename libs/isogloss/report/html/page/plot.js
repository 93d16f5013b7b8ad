// Score against frequency, on a canvas, since a study may have a hundred thousand points.
const canvas = byId("plot");
const MARGIN = { left: 36, right: 14, top: 12, bottom: 36 };
const LABELS_TRIED = 40;
// In pixels.
const [REACH, ON_A_POINT, CROWDED] = [14, 4.5, 2];
const MOST_AT_A_POINT = 200;
const logUses = all.map((row) => Math.log10(Math.max(1, data.target_count[row] + data.reference_count[row])));
const fewest = logUses.reduce((a, b) => Math.min(a, b)) - 0.05;
const most = logUses.reduce((a, b) => Math.max(a, b)) + 0.05;
const plot = { rows: [], labels: [], picture: null, width: 0, height: 0 };

const xAt = (uses) => MARGIN.left + ((uses - fewest) / (most - fewest)) * (plot.width - MARGIN.left - MARGIN.right);
const yAt = (score) => MARGIN.top + (0.5 - score / largestScore / 2.1) * (plot.height - MARGIN.top - MARGIN.bottom);
const pointOf = (row) => [xAt(logUses[row]), yAt(data.score[row])];

function drawAxes(pen) {
  const right = plot.width - MARGIN.right;
  const bottom = plot.height - MARGIN.bottom;
  const power = 10 ** Math.floor(Math.log10(largestScore / 2));
  const step = [1, 2, 5, 10].map((n) => n * power).find((size) => largestScore / size < 5);
  pen.textAlign = "right";
  for (let n = -Math.floor(largestScore / step); n * step <= largestScore; n++) {
    pen.fillStyle = n ? "#eef0f4" : "#aab2c0";
    pen.fillRect(MARGIN.left, yAt(n * step), right - MARGIN.left, 1);
    pen.fillStyle = "#5b6475";
    pen.fillText(+(n * step).toPrecision(2), MARGIN.left - 6, yAt(n * step));
  }
  pen.textAlign = "center";
  for (let exponent = 0; exponent <= most; exponent++) {
    for (const uses of (most - fewest < 2.5 ? [1, 3] : [1]).map((n) => n * 10 ** exponent)) {
      const x = xAt(Math.log10(uses));
      if (x >= MARGIN.left && x <= right - 16) pen.fillText(whole(uses), x, bottom + 10);
    }
  }
  pen.fillText("Uses in the corpus", (MARGIN.left + right) / 2, bottom + 27);
  pen.textAlign = "right";
  pen.fillStyle = colours.target;
  pen.fillText(`score for ${names.target} ↑`, right, MARGIN.top + 4);
  pen.fillStyle = colours.reference;
  pen.fillText(`score for ${names.reference} ↓`, right, bottom - 8);
}

function drawPoints(pen) {
  const radius = plot.rows.length < 500 ? 3.5 : 2;
  for (const isSignificant of [false, true]) {
    pen.globalAlpha = isSignificant ? 0.65 : 0.16;
    // A point that would cover an earlier one is left out.
    const covered = new Set();
    for (const row of plot.rows) {
      if (isBacked(row) !== isSignificant) continue;
      const [x, y] = pointOf(row);
      const cell = (x >> 1) * 4096 + (y >> 1);
      if (covered.has(cell)) continue;
      covered.add(cell);
      pen.fillStyle = colours[data.side[row]];
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  pen.globalAlpha = 1;
}

function drawLabels(pen) {
  // Each side's best in turn, whatever order the table is in.
  const best = plot.rows.filter((row) => data.place[row] <= LABELS_TRIED).sort(byPlace);
  const tried = (best.length ? best : plot.rows).slice(0, 2 * LABELS_TRIED);
  Object.assign(pen, { textAlign: "left", strokeStyle: "#fff", lineWidth: 3, lineJoin: "round", fillStyle: "#1c2330" });
  plot.labels = [];
  for (const row of tried) {
    const [x, y] = pointOf(row);
    const width = pen.measureText(data.expression[row]).width;
    const left = x + 5 + width < plot.width ? x + 5 : x - 5 - width;
    const touches = (other) => Math.abs(other.y - y) < 14 && left - 8 < other.right && other.left - 8 < left + width;
    if (left < MARGIN.left || plot.labels.some(touches)) continue;
    plot.labels.push({ row, left, right: left + width, y });
    pen.strokeText(data.expression[row], left, y);
    pen.fillText(data.expression[row], left, y);
  }
}

function drawPlot(rows) {
  Object.assign(plot, { rows, width: canvas.clientWidth, height: canvas.clientHeight });
  const size = { width: Math.max(1, plot.width * devicePixelRatio), height: Math.max(1, plot.height * devicePixelRatio) };
  Object.assign(canvas, size);
  plot.picture = Object.assign(document.createElement("canvas"), size);
  const pen = plot.picture.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
  drawAxes(pen);
  drawPoints(pen);
  drawLabels(pen);
}

function ringPoint(row) {
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.drawImage(plot.picture, 0, 0);
  if (!plot.rows.includes(row)) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { strokeStyle: "#1c2330", lineWidth: 2 });
  pen.arc(...pointOf(row), 6, 0, 2 * Math.PI);
  pen.stroke();
}

// The rows of a spot, the nearest first. A point wins over a label, and a label over a point that is only near.
function rowsAt({ clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  const [x, y] = [clientX - box.left, clientY - box.top];
  const distance = (row) => Math.hypot(xAt(logUses[row]) - x, yAt(data.score[row]) - y);
  const near = plot.rows.filter((row) => distance(row) < REACH).sort((a, b) => distance(a) - distance(b));
  const label = plot.labels.find((own) => x >= own.left && x <= own.right && Math.abs(y - own.y) < 7);
  if (label && !(distance(near[0]) <= ON_A_POINT)) return [label.row];
  return near.filter((row) => distance(row) <= distance(near[0]) + CROWDED).slice(0, MOST_AT_A_POINT);
}

canvas.addEventListener("pointermove", (event) => {
  const row = (event.pointerType === "mouse" ? rowsAt(event)[0] : null) ?? null;
  canvas.style.cursor = row === null ? "" : "pointer";
  Object.assign(byId("tip"), { hidden: row === null, textContent: data.expression[row] });
  styled(byId("tip"), { left: `${Math.min(event.offsetX + 12, plot.width - 120)}px`, top: `${event.offsetY - 28}px` });
});
canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
canvas.addEventListener("click", (event) => {
  const [row, ...beside] = rowsAt(event);
  if (row !== undefined) choose(row, beside);
});
// For scripts that drive the page: where an expression is drawn.
canvas.pointOf = (expression) => pointOf(rowOf.get(expression));
