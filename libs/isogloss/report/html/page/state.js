// The filters, the order and the chosen expression live in the address, so that a link, a reload and Back keep them.
const fields = [...form].filter((field) => field.name);
const sortable = [...document.querySelectorAll("[data-sort]")].map((head) => head.dataset.sort);

function remember(replaces = false) {
  const state = new URLSearchParams();
  for (const field of fields) {
    if (field.type !== "checkbox") field.value && state.set(field.name, field.value);
    else if (field.checked !== field.defaultChecked) state.set(field.name, +field.checked);
  }
  if (view.column !== "place" || view.direction < 0) state.set("sort", (view.direction < 0 ? "-" : "") + view.column);
  if (chosen !== null) state.set("expression", data.expression[chosen]);
  if (`#${state}` !== location.hash) history[replaces ? "replaceState" : "pushState"](null, "", `#${state}`);
}

async function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) {
    if (field.type !== "checkbox") field.value = state.get(field.name) ?? "";
    else field.checked = state.has(field.name) ? state.get(field.name) === "1" : field.defaultChecked;
  }
  const column = state.get("sort")?.replace(/^-/, "");
  view.column = sortable.includes(column) ? column : "place";
  view.direction = state.get("sort") === `-${view.column}` ? -1 : 1;
  [chosen, isSearching] = [null, false];
  await refresh(rowOf.get(state.get("expression")));
  return state.has("expression");
}

for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  };
}
addEventListener("popstate", restore);
byId("explorer").hidden = false;
if (await restore()) {
  byId("all").scrollIntoView();
  byId("detail").classList.add("open");
}
new ResizeObserver(() => {
  if (canvas.clientWidth === plot.width) return;
  drawPlot(plot.rows);
  ringPoint(chosen);
}).observe(canvas);
