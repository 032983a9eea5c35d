// The keys, the theme, and the start.

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Letters belong to a box or a drop-down that has the focus.
  if (event.target.matches("input, select")) {
    if (event.key !== "Escape") return;
    // The browser would empty the box.
    event.preventDefault();
    event.target.closest(".card").querySelector("h2").focus();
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
  // The `/` would be typed into the box that it moves to.
  event.preventDefault();
  actions[event.key]();
}

const THEME_KEY = "crdvet-theme";

function setTheme(theme) {
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `${capital(other)} theme`;
  byId("theme").onclick = () => {
    setTheme(other);
    withStorage((storage) => storage.setItem(THEME_KEY, other));
  };
}

// A sandboxed page, as some CI servers show one, has no storage. The theme then lasts until a reload.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function showHeader() {
  const command = data.sides ? `${data.command} ${data.sides.join(" → ")}` : data.command;
  document.title = `crdvet ${command}`;
  byId("command").append(command);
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

setTheme(withStorage((storage) => storage.getItem(THEME_KEY)) ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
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
