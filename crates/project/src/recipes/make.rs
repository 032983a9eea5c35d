//! Reads a Makefile's rules, with their variables expanded (GNU make manual, "How to Use Variables").
//!
//! Both branches of a conditional are read. What `$(shell …)` prints is a hole, unless it is a path.

use crdvet_gosource::files::{folder_of, join};
use foldhash::HashMap;

use super::shell::Shell;
use super::word::{hole, named};
use super::{Budget, RecipeFiles};
use crate::evidence::Line;

pub(super) struct Rule {
    pub targets: Vec<String>,
    pub prerequisites: Vec<String>,
    /// Each line runs in a shell of its own.
    pub recipe: Vec<(Line, String)>,
}

pub(super) fn rules(files: &RecipeFiles<'_>, budget: &Budget, path: &str) -> Vec<Rule> {
    let folder = folder_of(path);
    let mut makefile = Makefile { files, budget, folder, variables: HashMap::default() };
    makefile.variables.extend(["CURDIR", "PWD"].map(|name| (name.into(), folder.into())));
    makefile.variables.insert("MAKE".into(), "make".into());
    let mut rules = Vec::new();
    makefile.read(path, 0, &mut rules);
    // A recipe is expanded when it runs, so it sees the variables that are defined below it.
    for Rule { targets, prerequisites, recipe } in &mut rules {
        let first = |names: &[String]| names.first().cloned().unwrap_or_default();
        let automatic = [("@".into(), first(targets)), ("<".into(), first(prerequisites))];
        for (_, text) in recipe {
            let expanded = makefile.expand(text, &automatic, 0);
            let lines =
                expanded.lines().map(|line| line.trim_start_matches(['@', '-', '+', ' ', '\t']));
            *text = lines.collect::<Vec<_>>().join("\n");
        }
    }
    rules
}

struct Makefile<'a> {
    files: &'a RecipeFiles<'a>,
    budget: &'a Budget,
    /// Where make runs, which is also where included files are looked up.
    folder: &'a str,
    /// As written, unless `:=` has expanded them.
    variables: HashMap<String, String>,
}

/// The automatic variables, and those of `call` and `foreach`.
type Locals = [(String, String)];

impl Makefile<'_> {
    fn read(&mut self, path: &str, depth: usize, rules: &mut Vec<Rule>) {
        let Some((file, text)) = self.files.read(path) else { return };
        if depth > Budget::MOST_NESTING || !self.budget.spend(text.len()) {
            return;
        }
        *self.variables.entry("MAKEFILE_LIST".into()).or_default() += &format!(" {path}");
        let (mut lines, mut is_in_rule) = (logical_lines(&text).into_iter(), false);
        while let Some((number, line)) = lines.next() {
            let place = Line { file, number };
            if let Some(rule) = rules.last_mut().filter(|_| is_in_rule && line.starts_with('\t')) {
                rule.recipe.push((place, line));
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let line = ["export ", "override "]
                .iter()
                .fold(line, |line, word| line.strip_prefix(word).unwrap_or(line));
            match line.split_once([' ', '\t']).unwrap_or((line, "")) {
                ("" | "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" | "endif", _) => continue,
                ("include" | "-include" | "sinclude", paths) => {
                    for pattern in self.expand(paths, &[], 0).split_whitespace() {
                        for included in self.files.matching(&join(self.folder, pattern)) {
                            self.read(&included, depth + 1, rules);
                        }
                    }
                    is_in_rule = false;
                }
                ("define", name) => {
                    let body = lines.by_ref().map(|(_, line)| line);
                    let body: Vec<_> = body.take_while(|line| line.trim() != "endef").collect();
                    self.variables
                        .insert(name.trim_end_matches(['=', ' ']).into(), body.join("\n"));
                    is_in_rule = false;
                }
                _ => {
                    let rule = self.assignment_or_rule(line, place);
                    is_in_rule = rule.is_some();
                    rules.extend(rule);
                }
            }
        }
    }

    fn assignment_or_rule(&mut self, line: &str, place: Line) -> Option<Rule> {
        let at = find_outside_references(line, |c| c == ':' || c == '=')?;
        let (before, after) = line.split_at(at);
        if let Some(value) = after.trim_start_matches(':').strip_prefix('=') {
            let name = before.trim_end_matches(['?', '+', '!']).trim().to_owned();
            let known = self.variables.get(&name);
            let value = match (before.chars().last(), known) {
                (Some('?'), Some(_)) => return None,
                (Some('+'), Some(known)) => format!("{known} {}", value.trim()),
                (Some('!'), _) => hole(&name),
                _ if after.starts_with(':') => self.expand(value.trim(), &[], 0).replace('$', "$$"),
                _ => value.trim().to_owned(),
            };
            self.variables.insert(name, value);
            return None;
        }
        let after = after.trim_start_matches(':');
        let (prerequisites, command) = after.split_once(';').unwrap_or((after, ""));
        // A variable of one target is taken for a variable of all.
        if find_outside_references(prerequisites, |c| c == '=').is_some() {
            let assignment = after.trim().trim_start_matches("export ");
            let is_nested = assignment.split('=').next()?.trim_end_matches(':').contains(':');
            return (!is_nested).then(|| self.assignment_or_rule(assignment, place))?;
        }
        let names =
            |text| self.expand(text, &[], 0).split_whitespace().map(str::to_owned).collect();
        Some(Rule {
            targets: names(before),
            prerequisites: names(prerequisites),
            recipe: Vec::from_iter((!command.is_empty()).then(|| (place, command.to_owned()))),
        })
    }

    fn expand(&self, mut text: &str, locals: &Locals, depth: usize) -> String {
        if depth > 4 * Budget::MOST_NESTING || !self.budget.spend(text.len() + 16) {
            return hole("");
        }
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$') {
            expanded += before;
            let (reference, length) = match after.chars().next() {
                Some('(' | '{') => {
                    let end = find_outside_references(&after[1..], |c| c == ')' || c == '}');
                    end.map_or((&after[1..], after.len()), |end| (&after[1..=end], end + 2))
                }
                next => {
                    let length = next.map_or(0, char::len_utf8);
                    (&after[..length], length)
                }
            };
            expanded += &match reference.split_once([' ', '\t']) {
                _ if reference == "$" => "$".into(),
                Some((function, arguments)) => {
                    self.function(function, arguments, locals, depth + 1)
                }
                None => {
                    self.variable(&self.expand(reference, locals, depth + 1), locals, depth + 1)
                }
            };
            text = &after[length..];
        }
        expanded + text
    }

    fn variable(&self, name: &str, locals: &Locals, depth: usize) -> String {
        match (locals.iter().rfind(|(local, _)| local == name), self.variables.get(name)) {
            (Some((_, value)), _) if self.budget.spend(value.len()) => value.clone(),
            (None, Some(value)) => named(name, self.expand(value, locals, depth)),
            _ => hole(name),
        }
    }

    fn function(&self, name: &str, mut arguments: &str, locals: &Locals, depth: usize) -> String {
        let expand = |text: &str| self.expand(text, locals, depth).trim().to_owned();
        if name == "shell" {
            let shell = Shell::new(self.files, self.budget, self.folder.into());
            return shell.output_of(&expand(arguments)).unwrap_or_else(|| hole(""));
        }
        let mut parts = Vec::new();
        while let Some(comma) = find_outside_references(arguments, |c| c == ',') {
            parts.push(&arguments[..comma]);
            arguments = &arguments[comma + 1..];
        }
        parts.push(arguments);
        let each = |list: &str, change: &dyn Fn(&str) -> String| {
            let (list, is_affordable) =
                (expand(list), |word: &String| self.budget.spend(word.len()));
            list.split_whitespace()
                .map(change)
                .take_while(is_affordable)
                .collect::<Vec<_>>()
                .join(" ")
        };
        match (name, &parts[..]) {
            ("strip" | "wildcard" | "sort", [list]) => expand(list),
            ("abspath" | "realpath", [list]) => each(list, &|path| join(self.folder, path)),
            ("dir", [list]) => each(list, &|path| format!("{}/", folder_of(path))),
            ("firstword", [list]) => expand(list).split_whitespace().take(1).collect(),
            ("lastword", [list]) => expand(list).split_whitespace().rev().take(1).collect(),
            ("addprefix", [prefix, list]) => each(list, &|word| expand(prefix) + word),
            ("addsuffix", [suffix, list]) => each(list, &|word| word.to_owned() + &expand(suffix)),
            ("foreach", [variable, list, body]) => each(list, &|word| {
                self.expand(body, &[locals, &[(expand(variable), word.into())]].concat(), depth)
            }),
            ("call", [variable, values @ ..]) => {
                let numbered =
                    (1..).zip(values).map(|(n, value): (u32, _)| (n.to_string(), expand(value)));
                let locals: Vec<_> = locals.iter().cloned().chain(numbered).collect();
                self.variable(&expand(variable), &locals, depth)
            }
            _ => hole(""),
        }
    }
}

/// With the number of each one's first line. A backslash at the end joins a line to the next.
fn logical_lines(text: &str) -> Vec<(u32, String)> {
    let (mut lines, mut is_continued) = (Vec::<(u32, String)>::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let content = line.strip_suffix('\\').unwrap_or(line);
        match lines.last_mut().filter(|_| is_continued) {
            Some((_, start)) => *start += &format!(" {}", content.trim_start()),
            None => lines.push((number, content.to_owned())),
        }
        is_continued = content.len() < line.len();
    }
    lines
}

fn find_outside_references(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
    let mut depth = 0_usize;
    text.find(|c| {
        let is_found = depth == 0 && is_wanted(c);
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_found
    })
}
