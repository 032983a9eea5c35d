// One finding: its summary, and what it opens to.

const place = (finding) => `${finding.file}:${finding.line}`;
const about = (finding) => [finding.subject, finding.version].filter(Boolean).join(" ");

function findingElement(finding) {
  const grade = finding[GRADE] || finding.level;
  const where = [finding.rule, about(finding), finding.field, place(finding), finding.context].filter(Boolean);
  const summary = element("summary", {}, element("b", { className: grade }, grade));
  summary.append(element("span", {}, ...withCode(finding.headline)), element("small", {}, where.join(" · ")));
  summary.onclick = (event) => {
    event.preventDefault();
    go({ finding: view.finding === finding.id ? "" : finding.id });
    // As much of it as fits, from its top.
    summary.parentNode.scrollIntoView({ block: "nearest" });
    summary.scrollIntoView({ block: "nearest" });
  };
  return Object.assign(element("details", { className: "finding" }, summary), { finding });
}

function findingBody(finding) {
  const note = (label, text) => text && element("p", {}, element("b", {}, `${label}: `), ...withCode(text));
  const link = copyButton("Copy a link to this finding", () => new URL(addressOf(view), location.href).href);
  const parts = [
    // A change that comes from Go shows that line too.
    !finding.sides || finding.file.endsWith(".go") ? sourceLines(finding) : null,
    finding.sides && sidesElement(finding),
    note("Effect", finding.because),
    note("Fix", finding.help),
    finding.detail && (finding.rule === "test/unnoticed-change" ? copyable(finding.detail) : element("pre", {}, finding.detail)),
    ...(finding.witness ? witness(finding) : []),
    rulePage(finding.rule),
    element("p", {}, link),
  ];
  return element("div", {}, ...parts.filter(Boolean));
}

function sourceLines({ lead, marked, tail, line }) {
  if (!(lead + marked + tail).trim()) return null;
  const lines = lead.split("\n");
  const last = lines.length - 1;
  const indents = lines.filter((text, index) => text.trim() || index === last).map((text) => text.search(/[^ ]|$/));
  const gutter = (index) => `${String(line - last + index).padStart(line.length)} | `;
  const numbered = lines.map((text, index) => gutter(index) + text.slice(Math.min(...indents))).join("\n");
  return element("pre", {}, numbered, element("mark", {}, marked), tail);
}

const copyable = (yaml) => element("div", { className: "witness" }, element("pre", {}, yaml), copyButton("Copy", () => yaml));

// Each object has a block of its own, with nothing in it but what kubectl takes.
function witness({ before, witness: object, outcome, steps }) {
  const say = (text) => element("p", {}, ...withCode(text));
  const shown = before
    ? [say("The old CRD accepts this object:"), copyable(before), say("and then this update of it:"), copyable(object)]
    : [say("The old CRD accepts this object:"), copyable(object)];
  return [...shown, steps && say(steps), element("p", {}, "With the new CRD: ", element("code", {}, outcome))];
}

function copyButton(label, text) {
  const button = element("button", { className: "copy", ariaLive: "polite", onblur: () => (button.textContent = label) }, label);
  button.onclick = () => {
    // Unlike `navigator.clipboard`, this also works where the page is served over plain HTTP.
    const fill = (event) => {
      event.preventDefault();
      event.clipboardData.setData("text/plain", text());
    };
    document.addEventListener("copy", fill);
    button.textContent = document.execCommand("copy") ? "Copied" : "The browser refused to copy";
    document.removeEventListener("copy", fill);
  };
  return button;
}

function rulePage(id) {
  const rule = data.rules[id];
  const page = element("details", {}, element("summary", {}, `About ${id}`), element("p", {}, element("b", {}, ...withCode(rule.title))));
  rule.page.split(/^```.*\n?/m).forEach((part, index) => {
    const blocks = index % 2 ? [part] : part.split("\n\n").filter((block) => block.trim());
    const isVerbatim = (block) => index % 2 || block.startsWith("|");
    page.append(...blocks.map((block) => (isVerbatim(block) ? element("pre", {}, block) : element("p", {}, ...withLinks(block)))));
  });
  return page;
}

// Only for the rules' own pages, never for text from the audited files.
function withLinks(markdown) {
  const parts = markdown.split(/\[([^\]]+)\]\((https:[^)\s]+)\)/);
  const link = (at) => element("a", { href: parts[at + 1], rel: "noreferrer" }, ...withCode(parts[at]));
  return parts.flatMap((part, at) => (at % 3 === 0 ? withCode(part) : at % 3 === 1 ? [link(at)] : []));
}
