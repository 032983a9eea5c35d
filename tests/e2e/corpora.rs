//! Runs each rule's cases, as docs/adding-a-rule.md describes them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crdvet_rules::{Rule, rules};
use crdvet_testkit::files_below;
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Scratch, crdvet, findings, findings_of, report, repository, snapshot, text};

/// Rules that no small file in a checkout can trigger. Each has a separate test.
const TESTED_ELSEWHERE: &[&str] = &[
    "helm/release-size",
    "input/internal-error",
    "input/unreadable",
    "olm/bundle-too-large",
    "render/failed",
];

#[test]
fn each_rule_finds_its_faults_and_nothing_else() {
    let has_cases = |rule: &&Rule| !TESTED_ELSEWHERE.contains(&rule.id) && rule.group() != "drift";
    let rules: Vec<_> = rules().filter(has_cases).collect();
    let check = |rule: &&'static Rule| {
        Cases::of(rule).check().err().map(|cause| format!("{}: {cause}", rule.id))
    };
    let failures: Vec<_> = rules.par_iter().filter_map(check).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

struct Cases {
    rule: &'static Rule,
    folder: PathBuf,
    command: String,
}

impl Cases {
    fn of(rule: &'static Rule) -> Self {
        let folder = repository().join("corpora/rules").join(rule.id);
        let command =
            fs::read_to_string(folder.join("command")).unwrap_or("audit --pedantic {}".to_owned());
        Self { rule, folder, command }
    }

    fn check(&self) -> Result<(), String> {
        let mut rendered = String::new();
        for case in self.named("bad")? {
            let found: BTreeSet<_> =
                findings_of(&self.report(&case), self.rule.id).into_iter().map(mark).collect();
            let marked = self.marks(&case);
            if found.is_empty() || (!marked.is_empty() && found != marked) {
                return Err(format!("{case} is marked {marked:?}, but gives {found:?}"));
            }
            rendered += &self.rendering(&case);
        }
        for case in self.named("good")? {
            let is_wrong =
                |finding: &&Value| finding["rule"] == self.rule.id || finding["level"] != "note";
            if let Some(finding) = findings(&self.report(&case)).iter().find(is_wrong) {
                return Err(format!("{case} gives {finding}"));
            }
        }
        for case in self.named("near-miss").unwrap_or_default() {
            if let Some(finding) = findings_of(&self.report(&case), self.rule.id).first() {
                return Err(format!("{case} gives {finding}"));
            }
        }
        self.check_example()?;
        snapshot(self.folder.join("expected.txt"), &rendered)
    }

    fn named(&self, prefix: &str) -> Result<Vec<String>, String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let names: BTreeSet<_> = names.filter(|name| name.starts_with(prefix)).collect();
        if names.is_empty() {
            Err(format!("no {prefix} case"))
        } else {
            Ok(names.into_iter().collect())
        }
    }

    fn with_arguments<T>(&self, case: &str, run: impl Fn(&Path, &[&str]) -> T) -> T {
        let scratch = Scratch::with(&[]);
        let fill = |word: &str| {
            word.replace("{scratch}", &scratch.path().to_string_lossy()).replace("{}", case)
        };
        let arguments: Vec<_> = self.command.split_whitespace().map(fill).collect();
        run(&self.folder, &arguments.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn report(&self, case: &str) -> Value {
        self.with_arguments(case, report)
    }

    /// The text output of this rule's findings alone, so that a new rule changes no other's snapshot.
    fn rendering(&self, case: &str) -> String {
        let output = self.with_arguments(case, crdvet).stdout;
        let heading = format!("[{}]:", self.rule.id);
        let is_of_this_rule =
            |block: &&str| block.lines().next().is_some_and(|line| line.contains(&heading));
        output.split_inclusive("\n\n").filter(is_of_this_rule).collect()
    }

    /// The name and the text of each file of a case.
    fn files(&self, case: &str) -> Vec<(String, String)> {
        let path = self.folder.join(case);
        let read = |file: PathBuf| {
            let name = file
                .strip_prefix(&self.folder)
                .expect("a file below")
                .to_string_lossy()
                .into_owned();
            (name, fs::read_to_string(&file).unwrap_or_default())
        };
        if path.is_dir() { files_below(&path) } else { vec![path] }.into_iter().map(read).collect()
    }

    fn marks(&self, case: &str) -> BTreeSet<String> {
        let mut marks = BTreeSet::new();
        for (name, content) in self.files(case) {
            let marked = (1..)
                .zip(content.lines())
                .filter_map(|(number, line)| Some((number, split_mark(line)?.1)));
            marks.extend(marked.map(|(number, level)| format!("{name}:{number} {level}")));
        }
        marks
    }

    fn check_example(&self) -> Result<(), String> {
        let example =
            self.rule.page.split("```diff\n").nth(1).and_then(|rest| rest.split("```").next());
        let lines_of = |prefix| -> Result<BTreeSet<String>, String> {
            let files: Vec<_> =
                self.named(prefix)?.iter().flat_map(|case| self.files(case)).collect();
            let lines = files.iter().flat_map(|(_, content)| content.lines());
            Ok(lines
                .map(|line| split_mark(line).map_or(line, |(code, _)| code).trim().to_owned())
                .collect())
        };
        let (bad, good) = (lines_of("bad")?, lines_of("good")?);
        for line in example.ok_or("the page has no `diff` example")?.lines() {
            let holds = match (line.get(..1), line.get(1..).unwrap_or_default().trim()) {
                (_, "" | "...") => true,
                (Some("-"), code) => bad.contains(code),
                (Some("+"), code) => good.contains(code),
                (_, code) => bad.contains(code) && good.contains(code),
            };
            if !holds {
                return Err(format!("the cases lack this line of the page's example: {line}"));
            }
        }
        Ok(())
    }
}

fn split_mark(line: &str) -> Option<(&str, &str)> {
    line.split_once("# expect: ").or_else(|| line.split_once("// expect: "))
}

fn mark(finding: &Value) -> String {
    format!("{}:{} {}", text(&finding["file"]), finding["line"], text(&finding["level"]))
}
