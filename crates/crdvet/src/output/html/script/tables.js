// The table of projects and that of the CRDs, of one project or of all; or, for a comparison, the table of CRDs.
//
// A column has a `key` for the address, and a `value` of a row to sort by. Its first click puts what needs a
// look on top, which is the high values unless `lowFirst`.

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const percent = (value) => `${number(value)}%`;
const kibibytes = (bytes) => `${number(Math.ceil(bytes / 1024))} KiB`;
const headroomOf = (share) => 100 * (1 - share);
// A catalog has thousands of CRDs, and few people read past the worst.
const MOST_CRDS = 200;

const nameColumn = (title) => ({ key: "name", title, value: (row) => row.name, lowFirst: true });
const gradeColumns = GRADES.map((grade, at) => {
  const key = isComparison ? grade : `${grade}s`;
  return { key, title: capital(key), value: (row) => row.counts[at], show: number, tone: (count) => count > 0 && grade };
});

// `tightest` gives the CRD of a row that uses most of the limit.
function headroomColumn(key, title, tightest) {
  const value = (row) => (tightest(row, key) ? headroomOf(tightest(row, key)[key]) : null);
  const tone = (left) => (left < 0 ? "error" : left < 20 && "warning");
  const show = (left) => percent(Math.max(-9999, Math.floor(left)));
  return { key, title, value, show, tone, lowFirst: true, tip: (row) => tightest(row, key)?.name };
}

const tightestOfProject = (project, key) => project.crds.reduce((most, crd) => (most?.[key] >= crd[key] ? most : crd), null);
const followedShare = ({ crds }) => (crds.length ? Math.floor((100 * crds.filter((crd) => crd.followed).length) / crds.length) : null);
const PROJECT_COLUMNS = [
  nameColumn("Project"),
  ...gradeColumns,
  { key: "files", title: "Files", value: (project) => project.files, show: number },
  { key: "crds", title: "CRDs", value: (project) => project.crds.length, show: number },
  { key: "kstatus", title: "kstatus follows", value: followedShare, show: percent, lowFirst: true },
  headroomColumn("apply", "Apply headroom", tightestOfProject),
  headroomColumn("etcd", "etcd headroom", tightestOfProject),
  headroomColumn("cost", "CEL cost headroom", tightestOfProject),
];

const itself = (crd) => crd;
const CRD_COLUMNS = [
  nameColumn("CRD"),
  ...gradeColumns,
  { key: "kstatus", title: "kstatus follows", value: (crd) => crd.followed, show: (does) => (does ? "yes" : "no"), lowFirst: true },
  { key: "applied", title: "Applied size", value: (crd) => crd.applyBytes, show: kibibytes },
  headroomColumn("apply", "Apply headroom", itself),
  { key: "stored", title: "Stored size", value: (crd) => crd.etcdBytes, show: kibibytes },
  headroomColumn("etcd", "etcd headroom", itself),
  headroomColumn("cost", "CEL cost headroom", itself),
];

const worstGrade = (row) => row.counts.concat(1).findIndex((count) => count > 0);
const className = (at) => GRADES[at] ?? (data.isHiding ? "nothing new" : "unchanged");
const COMPARED_COLUMNS = [
  nameColumn("CRD"),
  { key: "class", title: "Class", value: worstGrade, show: className, tone: (at) => GRADES[at], lowFirst: true },
  ...gradeColumns,
];

// An order is a column's key, after a `-` for descending. Ties go by findings, then by size.
function sorted(rows, columns, order) {
  const { value } = columns.find(({ key }) => key === order.replace(/^-/, ""));
  const direction = order.startsWith("-") ? -1 : 1;
  const byColumn = ([a, b]) => (a === null || b === null ? (a === null) - (b === null) : direction * ((a > b) - (a < b)));
  return [...rows].sort((a, b) => byColumn([a, b].map(value)) || worseFirst(a.counts, b.counts) || b.applyBytes - a.applyBytes || 0);
}

function tableRow(row, columns, onChoice) {
  const name = element("button", { className: "link", onclick: () => onChoice(row) }, row.name);
  const owner = row.project && !view.project && allCrds[0].project !== allCrds.at(-1).project ? [" ", element("small", {}, row.project)] : [];
  const cell = ({ value, show, tone, tip }) => {
    const content = value(row);
    return content === null ? element("td", {}, "–") : element("td", { className: tone?.(content) || "", title: tip?.(row) ?? "" }, show(content));
  };
  return element("tr", {}, element("th", { scope: "row" }, name, ...owner), ...columns.slice(1).map(cell));
}

// `part` of the view holds the order, which is by the second column unless it says otherwise.
function setUpTable(table, { columns, part, dependsOn = [], rows, onChoice, most = () => Infinity }) {
  const firstOrder = ({ key, lowFirst }) => (lowFirst ? key : `-${key}`);
  const isOf = (column, order) => [column.key, `-${column.key}`].includes(order);
  const order = () => (columns.some((column) => isOf(column, view[part])) ? view[part] : firstOrder(columns[1]));
  const reversed = () => (order().startsWith("-") ? order().slice(1) : `-${order()}`);
  const headings = columns.map((column) => {
    const onclick = () => go({ [part]: isOf(column, order()) ? reversed() : firstOrder(column) });
    return element("th", { scope: "col" }, element("button", { onclick }, column.title));
  });
  table.append(element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}));
  watch([part, ...dependsOn], () => {
    const direction = order().startsWith("-") ? "descending" : "ascending";
    headings.forEach((heading, at) => (heading.ariaSort = isOf(columns[at], order()) ? direction : null));
    table.tBodies[0].replaceChildren();
    for (const row of sorted(rows(), columns, order()).slice(0, most())) table.tBodies[0].append(tableRow(row, columns, onChoice));
  });
  // What needs a look is at the top.
  watch([part, ...dependsOn.filter((other) => other !== "all-crds")], () => (table.parentNode.scrollTop = 0));
  table.addEventListener("focusin", ({ target }) => clearOfPinnedColumns(target.closest("th"), table.parentNode));
}

// A browser takes a cell for visible even where it has slid under the pinned ones.
function clearOfPinnedColumns(cell, scroller) {
  const pinned = [...cell.parentNode.cells].filter((other) => getComputedStyle(other).position === "sticky");
  if (pinned.includes(cell) || !cell.matches(":has(:focus-visible)")) return;
  const { left, right } = cell.getBoundingClientRect();
  const pastTheEnd = right - (scroller.getBoundingClientRect().left + scroller.clientWidth);
  scroller.scrollLeft += Math.min(Math.max(pastTheEnd, 0), left - pinned.at(-1).getBoundingClientRect().right);
}

const withCounts = (rows, counts) => rows.map((row) => ({ ...row, counts: counts.get(row.name) ?? noCounts() }));

function setUpProjects() {
  byId("overview-title").append("Projects");
  byId("overview-hint").append("Choose a project to see its CRDs and findings. Headroom is what its largest CRD leaves of a limit.");
  if (findings.some((finding) => valuesIn(finding, "project").length > 1)) {
    byId("overview-hint").append(" A finding counts where its file is, and also where its CRD is.");
  }
  const projects = withCounts(data.projects, countsBy("project"));
  const onProject = ({ name }) => choose({ project: name });
  setUpTable(byId("owners"), { columns: PROJECT_COLUMNS, part: "sort", rows: () => projects, onChoice: onProject });
  setUpCrds();
}

// Each CRD of each project, with the findings that count for it there.
const allCrds = (() => {
  const byProject = new Map(data.projects.map(({ name }) => [name, []]));
  for (const finding of findings) valuesIn(finding, "project").forEach((project) => byProject.get(project)?.push(finding));
  return data.projects.flatMap(({ name: project, crds }) => {
    return withCounts(crds, countsBy("subject", byProject.get(project))).map((crd) => ({ ...crd, project }));
  });
})();
const crdsOf = (project) => (project ? allCrds.filter((crd) => crd.project === project) : allCrds);
const isNamedBy = (words, { name }) => words.every((word) => name.toLowerCase().includes(word));

function setUpCrds() {
  const rows = () => crdsOf(view.project).filter((crd) => isNamedBy(wordsOf(view["crd-search"]), crd));
  const most = () => (view["all-crds"] ? Infinity : MOST_CRDS);
  const onChoice = ({ name, project }) => choose({ project, subject: name });
  const dependsOn = ["project", "crd-search", "all-crds"];
  setUpTable(byId("crds"), { columns: CRD_COLUMNS, part: "crd-sort", dependsOn, rows, onChoice, most });
  setUpSearchBox("crd-search");
  byId("all-crds").onclick = () => go({ "all-crds": view["all-crds"] ? "" : "1" });
  byId("every-project").onclick = () => showCrds({ project: "" });
  watch(["project"], () => (byId("crds").parentNode.scrollLeft = 0));
  watch(dependsOn, () => {
    const [matches, all] = [rows().length, crdsOf(view.project).length];
    byId("opened").hidden = all === 0;
    byId("opened-title").textContent = view.project ? `The CRDs of ${view.project}` : "All CRDs";
    byId("every-project").hidden = !view.project;
    byId("crd-count").textContent = `${number(Math.min(matches, most()))} of ${number(all)} shown. A column's heading ranks them all.`;
    byId("all-crds").hidden = matches <= MOST_CRDS;
    byId("all-crds").textContent = view["all-crds"] ? "Show fewer" : `Show all ${number(matches)}`;
  });
}

function showCrds(filters) {
  go({ ...NO_FILTERS, ...filters });
  moveTo(byId("opened-title"), byId("opened"));
}

function setUpCompared() {
  byId("overview-title").append("CRDs");
  byId("overview-hint").append("The class of a CRD is that of its worst change. Choose a CRD to see its changes.");
  const counts = countsBy("subject");
  const rows = withCounts([...new Set([...data.compared, ...counts.keys()])].map((name) => ({ name })), counts);
  const onChoice = ({ name }) => choose({ subject: name });
  setUpTable(byId("owners"), { columns: COMPARED_COLUMNS, part: "sort", rows: () => rows, onChoice });
}

// To the row that was chosen, so that the next one is a key away.
function backToTable() {
  const names = [...byId("owners").querySelectorAll("tbody button")];
  const row = names.find((name) => name.textContent === view[OWNER]) ?? names[0];
  row?.scrollIntoView({ block: "nearest" });
  moveTo(row ?? byId("owners").parentNode, byId("overview"));
}
