// The view is a function of the address, so a link, a reload and Back all give the same one.

const FILTERS = ["class", "level", "rule", "project", "subject"];
const NO_FILTERS = Object.fromEntries(["search", "crd-search", "finding", ...FILTERS].map((name) => [name, ""]));
const VIEW = [...FILTERS, "search", "sort", "crd-sort", "crd-search", "all-crds", "all-rules", "all-owners", "finding"];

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
  const startsAtCrds = (view.project || view["crd-search"]) && !view.subject && !byId("opened").hidden;
  moveTo(...(startsAtCrds ? [byId("opened-title"), byId("opened")] : [byId("list-title"), byId("list")]));
}

// The box's id is its part of the view. A search is one step of history, not one for each key.
function setUpSearchBox(part, alongside = {}) {
  const box = byId(part);
  let isTyping = false;
  box.onblur = () => (isTyping = false);
  addEventListener("popstate", box.onblur);
  box.oninput = () => {
    go({ ...alongside, [part]: box.value }, { replace: isTyping });
    isTyping = true;
  };
  watch([part], () => (box.value = view[part]));
}

// What is above an element may grow or shrink. The element stays where the eye is.
function keepingInPlace(anchor, change) {
  const before = anchor.getBoundingClientRect().top;
  change();
  scrollBy(0, anchor.getBoundingClientRect().top - before);
}
