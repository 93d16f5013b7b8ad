// All that is known of one expression.
const MOST_FOLDED_SHOWN = 30;
let chosen = null;
let opener = null;

function linkTo(row, beside) {
  return Object.assign(element("button", "link", data.expression[row]), { onclick: () => choose(row, beside) });
}

function intervalOf(row) {
  const [score, low, high] = [data.score[row], data.score_low[row], data.score_high[row]];
  const reach = Math.max(largestScore, Math.abs(low), Math.abs(high));
  const at = (value) => 50 + (48 * value) / reach;
  const range = styled(element("b"), { left: `${at(low)}%`, width: `${at(high) - at(low)}%` });
  return [
    element("p", "", signed(score), low === null ? "" : `, 95% interval ${signed(low)} to ${signed(high)}`),
    element("div", `interval ${data.side[row]}`, range, styled(element("i"), { left: `${at(score)}%` })),
  ];
}

function usageOf(row) {
  const rates = data.countries.map((country) => (1e6 * country.counts[row]) / country.words);
  return data.countries.map((country, index) => {
    const bar = styled(element("b"), { width: `${(100 * rates[index]) / (Math.max(...rates) || 1)}%` });
    const rate = rates[index] && rates[index] < 10 ? rates[index].toPrecision(2) : whole(rates[index]);
    const figure = element("span", "", rate, element("small", "", ` (${whole(country.counts[row])})`));
    return element("div", `meter ${country.side}`, element("span", "", country.name), element("i", "", bar), figure);
  });
}

function quoted([before, phrase, after, score]) {
  const strength = 12 + 48 * Math.min(1, Math.abs(score) / largestScore);
  const background = `color-mix(in srgb, ${colours[score > 0 ? "target" : "reference"]} ${strength}%, white)`;
  const mark = styled(element("mark", "", phrase), { background });
  return element("blockquote", "", element("span", "", before, mark, after), " ", element("small", "", signed(score)));
}

function relativesOf(row) {
  const lines = [];
  if (data.counterpart[row]) {
    const own = rowOf.get(data.counterpart[row]) ?? -1;
    lines.push(element("p", "", "The other side may write ", own < 0 ? element("b", "", data.counterpart[row]) : linkTo(own)));
  }
  if (data.topic[row]) lines.push(element("p", "", `Topical: it lives in ${data.topic[row]}`));
  if (data.core[row] >= 0) lines.push(element("p", "", "Folded under ", linkTo(data.core[row])));
  return lines;
}

function sensesOf(row) {
  const own = [...document.querySelectorAll("[data-senses]")].find((node) => node.dataset.senses === data.expression[row]);
  if (!own) return [];
  const lines = [...own.rows].map((line) => {
    const [sense, target, reference] = line.querySelectorAll("td");
    const authors = ` ${target.textContent.trim()} ${names.target}, ${reference.textContent.trim()} ${names.reference} authors`;
    return element("p", "", sense.firstChild.cloneNode(true), element("small", "", authors));
  });
  return [element("h3", "", "Senses"), ...lines];
}

async function showDetail(row, beside = []) {
  chosen = row;
  if (row === null) return byId("detail-body").replaceChildren(element("p", "note", "No expression passes the filters."));
  const examples = (await unpacked(`examples-${Math.floor(row / block)}`))[row];
  if (chosen !== row) return;
  const side = data.side[row];
  const verdict = isBacked(row) ? `leans to ${names[side]}` : "too few authors back a lean";
  const crowd = beside.flatMap((own, at) => [" · ", linkTo(own, beside.with(at, row))]);
  const users = ["target", "reference"].map((own) => `${whole(data[`${own}_authors`][row])} ${names[own]}`);
  const phrases = (folded.get(row) ?? []).slice(0, MOST_FOLDED_SHOWN).flatMap((phrase) => [" · ", linkTo(phrase)]);
  byId("detail-body").replaceChildren(
    element("h2", side, data.expression[row]),
    element("p", "note", `Rank ${placeText(row)} for ${names[side]} · ${data.kind[row]} · ${verdict}`),
    ...(beside.length ? [element("p", "beside", "Also at this point: ", ...crowd.slice(1))] : []),
    ...relativesOf(row),
    ...sensesOf(row),
    element("h3", "", "Score"),
    ...intervalOf(row),
    element("h3", "", "Uses in a million words (and in all)"),
    ...usageOf(row),
    element("p", "note", `By ${users.join(" and ")} authors; q-value ${qText(data.q_value[row])}`),
    element("h3", "", "Examples, with the phrase's score"),
    ...(examples?.map(quoted) ?? [element("p", "note", "None in this file. See: isogloss sql DIR --saved examples")]),
    ...(phrases.length ? [element("h3", "", "Folded under it"), element("p", "", ...phrases.slice(1))] : []),
  );
  byId("detail").scrollTop = 0;
}

// With rows `beside` it, it was chosen in the plot, and its line is brought up.
function choose(row, beside) {
  showDetail(row, beside);
  ringPoint(row);
  if (beside) bringUp(row);
  remember();
  if (!byId("detail").contains(document.activeElement)) opener = document.activeElement;
  byId("detail").classList.add("open");
  byId("detail").focus({ preventScroll: true });
  markChosen();
}

function closeDetail() {
  byId("detail").classList.remove("open");
  opener?.focus({ preventScroll: true });
}

for (const word of document.querySelectorAll("[data-expression]")) {
  const row = rowOf.get(word.dataset.expression);
  if (row === undefined) continue;
  word.replaceChildren(linkTo(row));
  word.onclick = () => byId("detail").scrollIntoView({ block: "nearest" });
}

byId("close").onclick = closeDetail;
byId("detail").onkeydown = ({ key }) => void (key === "Escape" && closeDetail());
