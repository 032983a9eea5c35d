// The totals and the bar charts.

const BARS = 10;

function showTotals() {
  const counts = GRADES.map((grade) => findings.filter((finding) => finding[GRADE] === grade).length);
  const graded = GRADES.map((grade, at) => {
    const label = isComparison ? `${grade} changes` : `${grade}s`;
    const onclick = () => choose({ [GRADE]: grade });
    return element("button", { className: "total", onclick }, element("b", { className: counts[at] ? grade : "" }, number(counts[at])), label);
  });
  const others = isComparison ? [["CRDs", data.compared.length]] : [["files", data.files], ["projects", data.projects.length]];
  const plain = others.map(([label, count]) => element("div", { className: "total" }, element("b", {}, number(count)), label));
  const score = data.score === null ? [] : [element("div", { className: "total" }, element("b", {}, percent(data.score)), "of changes noticed")];
  byId("totals").append(...score, ...graded, ...plain);
}

function bar(column, name, counts, longest) {
  const present = GRADES.map((grade, at) => [grade, counts[at]]).filter(([, count]) => count > 0);
  const track = element("span", { className: "track" });
  for (const [grade, count] of present) {
    track.append(element("span", { className: grade, style: `width: ${(100 * count) / longest}%` }));
  }
  const title = `${name}: ${present.map(([grade, count]) => `${grade} ${number(count)}`).join(", ")}`;
  const onclick = () => choose({ [column]: name });
  return element("button", { className: "bar", title, onclick }, element("span", {}, name), track, element("span", {}, number(sum(counts))));
}

// One error outranks any number of warnings. `part` of the view says whether all bars are shown.
function setUpChart(chart, column, part) {
  const ranked = [...countsBy(column)].sort(([, a], [, b]) => worseFirst(a, b));
  const longest = ranked.reduce((most, [, counts]) => Math.max(most, sum(counts)), 0);
  const bars = element("div", { className: "bars" });
  const toggle = element("button", { className: "link", hidden: ranked.length <= BARS });
  toggle.onclick = () => go({ [part]: view[part] ? "" : "1" });
  chart.append(ranked.length ? bars : element("p", { className: "hint" }, "No findings."), toggle);
  watch([part], () => {
    bars.replaceChildren();
    for (const [name, counts] of view[part] ? ranked : ranked.slice(0, BARS)) bars.append(bar(column, name, counts, longest));
    toggle.textContent = view[part] ? "Show fewer" : `and ${number(ranked.length - BARS)} more`;
    toggle.ariaExpanded = Boolean(view[part]);
  });
}
