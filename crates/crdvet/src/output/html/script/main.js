// The keys, the theme, and the start.

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === byId("search")) {
    if (event.key !== "Escape") return;
    // The browser would empty the box.
    event.preventDefault();
    byId("list-title").focus();
    return;
  }
  const current = event.target.closest(".finding");
  const actions = {
    "/": () => byId("search").focus(),
    j: () => (current ? (current.nextSibling ?? showMore()) : byId("findings").firstChild)?.firstChild.focus(),
    k: () => (current && (current.previousSibling ?? showEarlier()))?.firstChild.focus(),
    t: backToTable,
  };
  if (!Object.hasOwn(actions, event.key)) return;
  // A list of choices would jump to the one that starts with this letter.
  event.preventDefault();
  actions[event.key]();
}

function setTheme(theme) {
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `${capital(other)} theme`;
  byId("theme").onclick = () => setTheme(other);
}

function showHeader() {
  document.title = `crdvet ${data.command}`;
  byId("command").append(data.command);
  byId("verdict").append(element("b", { className: data.passed ? "passed" : "error" }, data.passed ? "passed" : "failed"));
  byId("version").append(data.version);
  byId("summary").append(data.summary.join(" · "));
  for (const notice of data.notices) byId("notices").append(element("li", {}, notice));
}

// Gives whether the address names a finding to move to.
function followAddress() {
  readAddress();
  const open = byId("findings").querySelector(".finding[open]");
  if (open) moveTo(open.firstChild);
  return Boolean(open);
}

setTheme(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
showHeader();
showTotals();
byId("by-owner-title").append(isComparison ? "By CRD" : "By project");
setUpChart(byId("by-rule"), "rule", "all-rules");
setUpChart(byId("by-owner"), OWNER, "all-owners");
if (isComparison) setUpCompared();
else setUpProjects();
setUpList();

byId("back").onclick = backToTable;
byId("skip").onclick = () => moveTo(byId("list-title"), byId("list"));
document.body.addEventListener("keydown", onKey);
addEventListener("popstate", followAddress);
if (!followAddress() && Object.keys(NO_FILTERS).some((part) => view[part])) showResults();
