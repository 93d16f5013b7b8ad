// The unpacked columns, and small helpers. Text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);
const { names, kinds, block, significance } = JSON.parse(byId("constants").textContent);

async function unpacked(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const data = await unpacked("expressions");
const all = data.expression.map((_, row) => row);
let latestRank = 0;
data.rank = data.rank_step.map((step) => (latestRank += step));
data.score_low = data.below.map((gap, row) => (gap === null ? null : (data.score[row] - gap) / 100));
data.score_high = data.above.map((gap, row) => (gap === null ? null : (data.score[row] + gap) / 100));
data.score = data.score.map((hundredths) => hundredths / 100);
data.kind = data.kind.map((number) => kinds[number]);
data.side = data.is_target.map((isTarget) => (isTarget ? "target" : "reference"));
const folded = new Map();
for (const row of all) {
  const core = data.core[row];
  if (core >= 0) (folded.get(core) ?? folded.set(core, []).get(core)).push(row);
}
// From 1 on each side, with names apart. A folded phrase stands where its core does, or last if that is on the other side.
data.place = [];
const counted = new Map();
const bestFirst = [...all.filter((row) => data.is_target[row]), ...all.filter((row) => !data.is_target[row]).reverse()];
for (const row of bestFirst.filter((row) => data.core[row] < 0)) {
  const list = `${data.side[row]} ${data.kind[row] === "name"}`;
  data.place[row] = counted.set(list, (counted.get(list) ?? 0) + 1).get(list);
  for (const phrase of folded.get(row) ?? []) data.place[phrase] = data.side[phrase] === data.side[row] ? data.place[row] : Infinity;
}
const rowOf = new Map(all.map((row) => [data.expression[row], row]));
const isBacked = (row) => data.q_value[row] < significance;
const largestScore = data.score.reduce((most, score) => Math.max(most, Math.abs(score)), 0.01);
const colours = Object.fromEntries(
  Object.keys(names).map((side) => [side, getComputedStyle(document.body).getPropertyValue(`--${side}`)]),
);

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const placeText = (row) => (data.place[row] === Infinity ? "–" : whole(data.place[row]));
const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);
const qText = (q) => (q < 0.001 ? "<0.001" : String(q));

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}
