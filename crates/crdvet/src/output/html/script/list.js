// The filters and the list of findings. The page holds only a stretch of the list, which keeps it quick.

const PAGE_SIZE = 100;

let matching = [];
// The stretch of `matching` that is shown.
let first = 0;
let end = 0;

const searchable = (text) => text.toLowerCase().replaceAll("`", "");

function searchedText(finding) {
  const { lead, marked, tail, file, line, id, searched, ...rest } = finding;
  return (finding.searched ??= searchable([place(finding), lead + marked + tail, ...Object.values(rest)].join("\n")));
}

function applyFilters() {
  const words = searchable(view.search).split(/\s+/).filter(Boolean);
  const filters = FILTERS.filter((filter) => view[filter]);
  const passes = (finding) => filters.every((filter) => finding[filter] === view[filter]);
  matching = findings.filter((finding) => passes(finding) && words.every((word) => searchedText(finding).includes(word)));
  showPageOf(0);
}

function showPageOf(position) {
  first = end = position - (position % PAGE_SIZE);
  byId("findings").replaceChildren();
  showMore();
}

// These two give the new finding that is next to the old ones, if there is one.
function showMore() {
  const added = matching.slice(end, end + PAGE_SIZE).map(findingElement);
  end += added.length;
  byId("findings").append(...added);
  showCount();
  return added[0];
}

function showEarlier() {
  const added = matching.slice(Math.max(0, first - PAGE_SIZE), first).map(findingElement);
  first -= added.length;
  byId("findings").prepend(...added);
  showCount();
  return added.at(-1);
}

function showCount() {
  byId("earlier").hidden = first === 0;
  byId("more").hidden = end === matching.length;
  byId("count").textContent = `${number(matching.length)} of ${number(findings.length)} findings match; ${number(end - first)} shown`;
}

function openFinding() {
  const position = view.finding ? matching.findIndex(({ id }) => id === view.finding) : -1;
  byId("absent").hidden = !view.finding || position >= 0;
  if (position >= 0 && (position < first || position >= end)) showPageOf(position);
  for (const shown of byId("findings").children) {
    shown.open = shown.finding.id === view.finding;
    if (shown.open && shown.children.length === 1) shown.append(findingBody(shown.finding));
  }
}

// A choice that only the address has, as from a link into an older report, is offered too, so that it shows.
function offer(filter, label, choices) {
  const all = new Set(["", ...choices, view[filter]]);
  byId(filter).replaceChildren();
  for (const choice of all) byId(filter).append(new Option(choice || `Every ${label}`, choice));
  byId(filter).value = view[filter];
  byId(filter).hidden = all.size === 1;
}

const valuesOf = (column, among = findings) => [...new Set(among.map((finding) => finding[column]))].sort();

function setUpList() {
  const hasChanges = findings.some((finding) => finding.class);
  const ofProject = () => findings.filter(({ project }) => project === view.project);
  watch(["class"], () => offer("class", "class", hasChanges ? CLASSES : []));
  watch(["level"], () => offer("level", "level", LEVELS));
  watch(["rule"], () => offer("rule", "rule", valuesOf("rule")));
  watch(["project"], () => offer("project", "project", data.projects.map(({ name }) => name)));
  watch(["project", "subject"], () => offer("subject", "CRD", valuesOf("subject", isComparison ? findings : ofProject())));
  watch(["search"], () => (byId("search").value = view.search));
  watch(["search", ...FILTERS], applyFilters);
  watch(["search", ...FILTERS, "finding"], openFinding);

  for (const filter of FILTERS) {
    const dependent = filter === "project" ? { subject: "" } : {};
    byId(filter).onchange = () => go({ ...dependent, [filter]: byId(filter).value, finding: "" });
  }
  // One step of history for a search, not one for each key.
  let isTyping = false;
  byId("search").onblur = () => (isTyping = false);
  addEventListener("popstate", byId("search").onblur);
  byId("search").oninput = () => {
    go({ search: byId("search").value, finding: "" }, { replace: isTyping });
    isTyping = true;
  };
  byId("clear").onclick = () => go(NO_FILTERS);
  byId("more").onclick = () => showMore().firstChild.focus();
  byId("earlier").onclick = () => showEarlier().firstChild.focus();
}
