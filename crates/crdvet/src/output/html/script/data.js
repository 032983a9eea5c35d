"use strict";
// The report, and the helpers that all parts of the page use.
// Text from the audited files enters the page only through `append`, which never parses it.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Worst first.
const LEVELS = ["error", "warning", "note"];
const CLASSES = ["breaking", "risky", "compatible", "docs"];

const findings = data.findings.map((row) => Object.fromEntries(data.columns.map((name, at) => [name, data.texts[row[at]]])));

// A finding can count for several projects, and for CRDs beside its subject.
const linesOf = (text) => text.split("\n").filter(Boolean);
function valuesIn(finding, column) {
  if (column === "project") return linesOf(finding.project);
  return column === "subject" ? [...new Set([finding.subject, ...linesOf(finding.crds)])] : [finding[column]];
}

// A comparison is graded by class of change and divided by CRD; anything else by level and by project.
const isComparison = data.compared !== null;
const GRADE = isComparison ? "class" : "level";
const GRADES = isComparison ? CLASSES : LEVELS;
const OWNER = isComparison ? "subject" : "project";

// A finding of a comparison that is no change, such as a file that cannot be read, counts by its level.
const rank = (finding) => (finding[GRADE] ? GRADES.indexOf(finding[GRADE]) : LEVELS.indexOf(finding.level));
findings.sort((a, b) => rank(a) - rank(b));

const number = (n) => n.toLocaleString("en-US");
const sum = (counts) => counts.reduce((a, b) => a + b, 0);
const noCounts = () => GRADES.map(() => 0);
const worseFirst = (a, b) => a.map((count, at) => b[at] - count).find(Boolean) ?? 0;

// For each value of a column, how many findings it has of each grade.
function countsBy(column, among = findings) {
  const counts = new Map();
  for (const finding of among) {
    for (const value of valuesIn(finding, column)) {
      if (!counts.has(value)) counts.set(value, noCounts());
      counts.get(value)[rank(finding)] += 1;
    }
  }
  return counts;
}

const searchable = (text) => text.toLowerCase().replaceAll("`", "");
const wordsOf = (search) => searchable(search).split(/\s+/).filter(Boolean);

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

function moveTo(target, top = target) {
  target.focus({ preventScroll: true });
  top.scrollIntoView({ block: "start" });
}
