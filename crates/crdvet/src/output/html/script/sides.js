// The old and the new side of a change, next to each other.

const SIDE_NAMES = data.sides ?? (data.command === "drift" ? ["committed", "generated"] : ["", ""]);

function sidesElement(finding) {
  const sides = JSON.parse(finding.sides);
  const pane = (title, at) => {
    const [side, other] = [sides[at], sides[1 - at]];
    const heading = element("p", {}, element("b", {}, title), SIDE_NAMES[at] && ` ${SIDE_NAMES[at]}`);
    if (!side) return element("section", {}, heading, element("p", { className: "hint" }, "Absent."));
    const where = element("p", { className: "hint", title: side.place }, side.onlySurrounds ? "Absent from " : "", side.place.split("/").at(-1));
    return element("section", {}, heading, sideLines(side, other), where);
  };
  return element("div", { className: "sides" }, ...["Old", "New"].map(pane));
}

// A line that the other side lacks is marked.
function sideLines({ above, lines, onlySurrounds }, other) {
  const content = ([, text]) => text.replace(/^[ -]*/, "");
  const shared = new Set(other?.onlySurrounds ? [] : other?.lines.map(content));
  const all = [...above, ...lines];
  const indent = Math.min(...all.filter(content).map(([, text]) => text.search(/[^ ]/)));
  const row = (line, at) => {
    const isChanged = !onlySurrounds && at >= above.length && !shared.has(content(line));
    return [element("span", { className: "gutter" }, `${line[0]}`), element(isChanged ? "mark" : "span", {}, line[1].slice(indent))];
  };
  return element("pre", { tabIndex: 0 }, ...all.flatMap(row));
}
