// Score against frequency, on a canvas, since a study may have a hundred thousand points.
const canvas = byId("plot");
const MARGIN = { left: 36, right: 14, top: 12, bottom: 36 };
const LABELS_TRIED = 150;
const REACH = 14;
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
      if (data.q_value[row] < significance !== isSignificant) continue;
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
  // Far from the axis and frequent: these are on the cloud's edge, where there is room.
  const standing = (row) => Math.abs(data.score[row]) * (1 + logUses[row] - fewest);
  const sorted = Float64Array.from(plot.rows, standing).sort();
  const least = sorted[Math.max(0, sorted.length - LABELS_TRIED)];
  const tried = plot.rows.filter((row) => standing(row) >= least).slice(0, 2 * LABELS_TRIED);
  Object.assign(pen, { textAlign: "left", strokeStyle: "#fff", lineWidth: 3, lineJoin: "round", fillStyle: "#1c2330" });
  plot.labels = [];
  for (const row of tried.sort((a, b) => standing(b) - standing(a))) {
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
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { strokeStyle: "#1c2330", lineWidth: 2 });
  pen.arc(...pointOf(row), 6, 0, 2 * Math.PI);
  pen.stroke();
}

function rowAt({ offsetX, offsetY }) {
  const label = plot.labels.find(({ left, right, y }) => offsetX >= left && offsetX <= right && Math.abs(offsetY - y) < 7);
  if (label) return label.row;
  let [nearest, least] = [null, REACH ** 2];
  for (const row of plot.rows) {
    const distance = (xAt(logUses[row]) - offsetX) ** 2 + (yAt(data.score[row]) - offsetY) ** 2;
    if (distance < least) [nearest, least] = [row, distance];
  }
  return nearest;
}

canvas.addEventListener("pointermove", (event) => {
  const row = event.pointerType === "mouse" ? rowAt(event) : null;
  canvas.style.cursor = row === null ? "" : "pointer";
  Object.assign(byId("tip"), { hidden: row === null, textContent: data.expression[row] });
  styled(byId("tip"), { left: `${Math.min(event.offsetX + 12, plot.width - 120)}px`, top: `${event.offsetY - 28}px` });
});
canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
canvas.addEventListener("click", (event) => {
  const row = rowAt(event);
  if (row !== null) choose(row);
});
