// The view is a function of the address, so a link, a reload and Back all give the same one.

const FILTERS = ["class", "level", "rule", "project", "subject"];
const NO_FILTERS = Object.fromEntries(["search", "finding", ...FILTERS].map((name) => [name, ""]));
const VIEW = [...FILTERS, "search", "sort", "crd-sort", "all-rules", "all-owners", "finding"];

let view = {};
const watchers = [];

// `show` runs whenever one of these parts of the view has changed, so the rest of the page keeps its focus.
function watch(parts, show) {
  watchers.push({ parts, show });
}

function setView(next) {
  const before = view;
  view = next;
  for (const { parts, show } of watchers) {
    if (parts.some((part) => before[part] !== view[part])) show();
  }
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  setView(Object.fromEntries(VIEW.map((part) => [part, given.get(part) ?? ""])));
}

function addressOf(parts) {
  return `#${new URLSearchParams(VIEW.filter((part) => parts[part]).map((part) => [part, parts[part]]))}`;
}

function go(changes, { replace = false } = {}) {
  const next = { ...view, ...changes };
  if (addressOf(next) === addressOf(view)) return;
  setView(next);
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(next));
}

// From a chart or a table: these filters alone, with the focus where their results start.
function choose(filters) {
  go({ ...NO_FILTERS, ...filters });
  showResults();
}

function showResults() {
  moveTo(...(view.subject || byId("opened").hidden ? [byId("list-title"), byId("list")] : [byId("opened-title"), byId("opened")]));
}
