// The filters and the list of findings. The page holds only a stretch of the list, which keeps it quick.

const PAGE_SIZE = 100;

let matching = [];
// The stretch of `matching` that is shown.
let first = 0;
let end = 0;

function searchedText(finding) {
  const { lead, marked, tail, file, line, id, searched, sides, ...rest } = finding;
  const compared = () => JSON.parse(sides || "[]").flatMap((side) => (side ? [side.place, ...side.lines.map(([, text]) => text)] : []));
  return (finding.searched ??= searchable([place(finding), lead + marked + tail, ...compared(), ...Object.values(rest)].join("\n")));
}

function applyFilters() {
  const words = wordsOf(view.search);
  const filters = FILTERS.filter((filter) => view[filter]);
  const passes = (finding) => filters.every((filter) => valuesIn(finding, filter).includes(view[filter]));
  matching = findings.filter((finding) => passes(finding) && words.every((word) => searchedText(finding).includes(word)));
  showPageOf(0);
  showMatchingCrds(words);
}

// A CRD with no finding is in no row of the list, and must be found all the same.
function showMatchingCrds(words) {
  const MOST = 5;
  const all = isComparison ? data.compared.map((name) => ({ name })) : crdsOf(view.project);
  const crds = words.length ? all.filter((crd) => isNamedBy(words, crd)) : [];
  const link = ({ name, project }) => {
    const onclick = () => (isComparison ? choose({ subject: name }) : showCrds({ project, "crd-search": name }));
    return [" ", element("button", { className: "link", onclick }, project ? `${name} (${project})` : name)];
  };
  const onclick = () => (isComparison ? backToTable() : showCrds({ project: view.project, "crd-search": view.search }));
  const more = crds.length > MOST ? [" ", element("button", { className: "link", onclick }, `and ${number(crds.length - MOST)} more`)] : [];
  byId("matching-crds").hidden = crds.length === 0;
  byId("matching-crds").replaceChildren("CRDs of that name:", ...crds.slice(0, MOST).flatMap(link), ...more);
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

const valuesOf = (column, among = findings) => [...new Set(among.flatMap((finding) => valuesIn(finding, column)))].sort();

function setUpList() {
  const hasChanges = findings.some((finding) => finding.class);
  const ofProject = () => findings.filter((finding) => valuesIn(finding, "project").includes(view.project));
  watch(["class"], () => offer("class", "class", hasChanges ? CLASSES : []));
  watch(["level"], () => offer("level", "level", LEVELS));
  watch(["rule"], () => offer("rule", "rule", valuesOf("rule")));
  watch(["project"], () => offer("project", "project", data.projects.map(({ name }) => name)));
  watch(["project", "subject"], () => offer("subject", "CRD", valuesOf("subject", isComparison ? findings : ofProject())));
  watch(["search", ...FILTERS], applyFilters);
  watch(["search", ...FILTERS, "finding"], openFinding);

  for (const filter of FILTERS) {
    const dependent = filter === "project" ? { subject: "", "crd-search": "" } : {};
    byId(filter).onchange = () => keepingInPlace(byId("list"), () => go({ ...dependent, [filter]: byId(filter).value, finding: "" }));
  }
  setUpSearchBox("search", { finding: "" });
  byId("clear").onclick = () => keepingInPlace(byId("list"), () => go(NO_FILTERS));
  byId("more").onclick = () => showMore().firstChild.focus();
  byId("earlier").onclick = () => showEarlier().firstChild.focus();
}
