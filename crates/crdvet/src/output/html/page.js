"use strict";
// Text from the audited files enters the page only through `append`, which never parses it.
const data = JSON.parse(document.getElementById("data").textContent);
const LEVELS = ["note", "warning", "error"];
const NUMBERS = ["level", "rule", "project", "line"];
const COLUMNS = ["file", "about", "headline", "because", "help", "lead", "marked", "tail", "detail", "field", "context"];
const PAGE_SIZE = 100;
const BARS = 10;

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en-US");
const sum = (counts) => counts.reduce((a, b) => a + b, 0);
const text = (row, column) => data.texts[row[NUMBERS.length + COLUMNS.indexOf(column)]];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function withCode(prose) {
  const parts = prose.split("`");
  if (parts.length % 2 === 0) return [prose];
  return parts.map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

// The counts of notes, warnings and errors for each rule, or each project.
function countsBy(column, size) {
  const counts = Array.from({ length: size }, () => [0, 0, 0]);
  for (const row of data.findings) counts[row[NUMBERS.indexOf(column)]][row[0]] += 1;
  return counts;
}
const ruleCounts = countsBy("rule", data.rules.length);
const projectCounts = countsBy("project", data.projects.length);

function showTotals() {
  const level = (index) => [`${LEVELS[index]}s`, sum(ruleCounts.map((counts) => counts[index])), LEVELS[index]];
  const totals = [level(2), level(1), level(0), ["files", data.files, ""], ["projects", data.projects.length, ""]];
  for (const [label, count, className] of totals) {
    byId("totals").append(element("div", { className: "total" }, element("b", { className }, number(count)), label));
  }
  byId("command").append(data.command);
  byId("version").append(data.version);
  byId("summary").append(data.summary.join(" · "));
  for (const notice of data.notices) byId("notices").append(element("li", {}, notice));
}

function showChart(filter, names, counts) {
  const order = names.map((_, index) => index).filter((index) => sum(counts[index]) > 0);
  order.sort((a, b) => sum(counts[b]) - sum(counts[a]));
  const chart = byId(`by-${filter}`);
  for (const index of order.slice(0, BARS)) {
    const track = element("span", { className: "track" });
    const levels = [2, 1, 0].filter((level) => counts[index][level] > 0);
    for (const level of levels) {
      const part = element("span", { className: LEVELS[level] });
      part.style.width = `${(100 * counts[index][level]) / sum(counts[order[0]])}%`;
      track.append(part);
    }
    const title = levels.map((level) => `${LEVELS[level]}s: ${number(counts[index][level])}`).join(", ");
    const bar = element("button", { className: "bar", title, onclick: () => choose(filter, index) });
    bar.append(element("span", {}, names[index]), track, element("span", {}, number(sum(counts[index]))));
    chart.append(bar);
  }
  if (order.length === 0) chart.append(element("p", { className: "hint" }, "No findings."));
  if (order.length > BARS) chart.append(element("p", { className: "hint" }, `and ${number(order.length - BARS)} more`));
}

const percent = (value) => (value === null ? "–" : `${number(value)}%`);
const headroom = (key) => ({ value: (p) => p[key], show: percent, tone: (v) => (v < 0 ? "error" : v < 20 ? "warning" : "") });
const tally = (level) => ({ value: (p) => projectCounts[p.index][level], show: number, tone: (v) => (v ? LEVELS[level] : "") });
const TABLE = [
  { title: "Project", value: (p) => p.name },
  { title: "Files", value: (p) => p.files, show: number },
  { title: "Kinds", value: (p) => p.kinds, show: number },
  { title: "Errors", ...tally(2) },
  { title: "Warnings", ...tally(1) },
  { title: "Notes", ...tally(0) },
  { title: "kstatus follows", value: (p) => p.followed, show: percent },
  { title: "Apply headroom", ...headroom("apply") },
  { title: "etcd headroom", ...headroom("etcd") },
  { title: "CEL cost headroom", ...headroom("cost") },
];
const projects = data.projects.map((project, index) => ({ ...project, index }));

function projectRow(project) {
  const name = element("button", { onclick: () => choose("project", project.index) }, project.name);
  const cell = ({ value, show, tone }) => {
    const shown = value(project);
    return element("td", { className: tone && shown !== null ? tone(shown) : "" }, show(shown));
  };
  return element("tr", {}, element("td", {}, name), ...TABLE.slice(1).map(cell));
}

function sortProjects(column) {
  const headings = [...byId("projects").tHead.rows[0].cells];
  const before = headings[column].getAttribute("aria-sort");
  // The first click puts what needs a look on top: high counts, and low shares.
  const ascending = before ? before === "descending" : TABLE[column].show !== number;
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
  projects.sort((one, other) => {
    const [a, b] = [one, other].map(TABLE[column].value);
    if (a === null || b === null) return (a === null) - (b === null);
    return (a < b ? -1 : a > b ? 1 : 0) * (ascending ? 1 : -1);
  });
  const body = element("tbody", {});
  for (const project of projects) body.append(projectRow(project));
  byId("projects").tBodies[0].replaceWith(body);
}

function showProjects() {
  const heading = ({ title }, column) => element("th", { scope: "col" }, element("button", { onclick: () => sortProjects(column) }, title));
  byId("projects").tHead.rows[0].append(...TABLE.map(heading));
  sortProjects(4);
  sortProjects(3);
}

function explanation(rule) {
  const page = element("details", {}, element("summary", {}, `About ${rule.id}`), element("p", {}, element("b", {}, ...withCode(rule.title))));
  rule.page.split(/^```.*\n?/m).forEach((part, index) => {
    const blocks = index % 2 ? [part] : part.split("\n\n").filter((block) => block.trim());
    const isVerbatim = (block) => index % 2 || block.startsWith("|");
    page.append(...blocks.map((block) => (isVerbatim(block) ? element("pre", {}, block) : element("p", {}, ...withCode(block)))));
  });
  return page;
}

function source(row) {
  const lines = text(row, "lead").split("\n");
  const last = lines.length - 1;
  const indents = lines.filter((line, index) => line.trim() || index === last).map((line) => line.search(/[^ ]|$/));
  const gutter = (index) => `${String(row[3] - last + index).padStart(String(row[3]).length)} | `;
  const lead = lines.map((line, index) => gutter(index) + line.slice(Math.min(...indents))).join("\n");
  return element("pre", {}, lead, element("mark", {}, text(row, "marked")), text(row, "tail"));
}

function findingBody(row) {
  const note = (label, column) => text(row, column) && element("p", {}, element("b", {}, `${label}: `), ...withCode(text(row, column)));
  const detail = text(row, "detail") && element("pre", {}, text(row, "detail"));
  const parts = [source(row), note("Effect", "because"), note("Fix", "help"), detail, explanation(data.rules[row[1]])];
  return element("div", {}, ...parts.filter(Boolean));
}

function finding(row) {
  const where = [data.rules[row[1]].id, text(row, "about"), text(row, "field"), `${text(row, "file")}:${row[3]}`, text(row, "context")];
  const summary = element("summary", {}, element("b", { className: LEVELS[row[0]] }, LEVELS[row[0]]));
  summary.append(element("span", {}, ...withCode(text(row, "headline"))), element("small", {}, where.filter(Boolean).join(" · ")));
  const details = element("details", { className: "finding" }, summary);
  details.addEventListener("toggle", () => details.append(findingBody(row)), { once: true });
  return details;
}

const worstFirst = [...data.findings].sort((a, b) => b[0] - a[0]);
const FILTERS = ["level", "rule", "project"];
const SEARCHED = ["file", "about", "headline", "because", "detail", "field", "context"].map((column) => NUMBERS.length + COLUMNS.indexOf(column));
let lowered;
let matching = [];

// Each word is looked up once in the distinct texts, not once in each finding.
function holding(word) {
  lowered ??= data.texts.map((each) => each.toLowerCase());
  const inText = lowered.map((each) => each.includes(word));
  const inRule = data.rules.map((rule) => rule.id.includes(word));
  return (row) => inRule[row[1]] || SEARCHED.some((column) => inText[row[column]]);
}

function applyFilters() {
  const tests = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean).map(holding);
  FILTERS.forEach((filter, column) => {
    const wanted = byId(filter).value;
    if (wanted !== "") tests.push((row) => row[column] === Number(wanted));
  });
  matching = worstFirst.filter((row) => tests.every((test) => test(row)));
  byId("findings").replaceChildren();
  showMore();
}

function showMore() {
  const list = byId("findings");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE_SIZE).map(finding));
  byId("more").hidden = list.children.length === matching.length;
  byId("count").textContent = `${number(matching.length)} of ${number(data.findings.length)} findings match; ${number(list.children.length)} shown`;
}

function clearFilters() {
  for (const id of ["search", ...FILTERS]) byId(id).value = "";
}

function choose(filter, index) {
  clearFilters();
  byId(filter).value = index;
  applyFilters();
  byId(filter).focus();
  byId(filter).scrollIntoView({ block: "start" });
}

function setUpFilters() {
  const names = [LEVELS, data.rules.map((rule) => rule.id), data.projects.map((project) => project.name)];
  FILTERS.forEach((filter, column) => {
    byId(filter).append(new Option(`Every ${filter}`, ""));
    names[column].forEach((name, index) => byId(filter).append(new Option(name, index)));
    byId(filter).onchange = applyFilters;
  });
  byId("search").oninput = applyFilters;
  byId("more").onclick = showMore;
  byId("clear").onclick = () => {
    clearFilters();
    applyFilters();
  };
}

function onKey(event) {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const current = event.target.closest(".finding");
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  } else if (event.key === "j") {
    if (current && !current.nextSibling) showMore();
    (current ? current.nextSibling : byId("findings").firstChild)?.firstChild.focus();
  } else if (event.key === "k") {
    current?.previousSibling?.firstChild.focus();
  }
}

function setTheme(theme) {
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Use the ${other} theme`;
  byId("theme").onclick = () => setTheme(other);
}

setTheme(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
showTotals();
showChart("rule", data.rules.map((rule) => rule.id), ruleCounts);
showChart("project", data.projects.map((project) => project.name), projectCounts);
showProjects();
setUpFilters();
applyFilters();
document.body.addEventListener("keydown", onKey);
