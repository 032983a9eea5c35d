//! The manual tells the truth: its commands run, its links lead somewhere, and what is generated is fresh.

use std::fs;
use std::path::{Path, PathBuf};

use crdvet_rules::rules;
use crdvet_testkit::files_below;

use crate::support::{Scratch, crdvet, repository, snapshot};

#[test]
fn the_rule_reference_is_fresh() {
    let mut rules: Vec<_> = rules().collect();
    rules.sort_by_key(|rule| rule.id);
    let mut page = "# Rules\n\n`cargo xtask docs` writes this page from the rules' own. `crdvet explain RULE` prints one of them.\n\n\
                    | Rule | Level | Finds |\n|---|---|---|\n"
        .to_owned();
    for rule in &rules {
        page += &format!(
            "| [{}](#{}) | {} | {} |\n",
            rule.id,
            rule.id.replace('/', ""),
            rule.level,
            rule.title()
        );
    }
    for rule in &rules {
        page += &format!("\n#{}", crdvet::explain(Some(rule.id)).unwrap());
    }
    snapshot("docs/rules.md", &page).unwrap();
}

fn pages() -> Vec<(PathBuf, String)> {
    let files = files_below(&repository().join("docs"))
        .into_iter()
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| repository().join(name)));
    let pages = files.filter(|file| file.extension().is_some_and(|extension| extension == "md"));
    pages
        .map(|file| (file.clone(), fs::read_to_string(file).unwrap().replace("\r\n", "\n")))
        .collect()
}

fn blocks<'p>(page: &'p str, language: &'p str) -> impl Iterator<Item = &'p str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// A `console` block runs beside a copy of the corpora. The lines under a command must be in its output, in order.
#[test]
fn each_console_block_runs() {
    let scratch = Scratch::with(&[]);
    for file in files_below(&repository().join("corpora")) {
        scratch.write(
            file.strip_prefix(repository()).unwrap().to_str().unwrap(),
            fs::read(&file).unwrap(),
        );
    }
    let mut commands = 0;
    let pages = pages();
    let consoles = pages
        .iter()
        .flat_map(|(file, page)| blocks(page, "console").map(move |block| (file, block)));
    for (file, block) in consoles {
        // A block may start in another folder.
        let folder =
            block.strip_prefix("$ cd ").and_then(|rest| rest.lines().next()).unwrap_or(".");
        for example in block.split("$ crdvet ").skip(1) {
            let (command, shown) = example.split_once('\n').unwrap();
            let arguments: Vec<_> = command.split_whitespace().collect();
            let outcome = crdvet(&scratch.path().join(folder), &arguments);
            let printed = outcome.stdout + &outcome.stderr;
            assert!(
                outcome.code < 2 || shown.starts_with("error:"),
                "{}: {command}: {printed}",
                file.display()
            );
            let mut rest = printed.as_str();
            for part in shown.lines().flat_map(|line| line.split("...")).map(str::trim) {
                let found = rest.split_once(part);
                rest = found
                    .unwrap_or_else(|| {
                        panic!(
                            "{}: `{command}` does not print `{part}`:\n{printed}",
                            file.display()
                        )
                    })
                    .1;
            }
            commands += 1;
        }
    }
    assert!(commands > 10);
}

/// Any other command needs a cluster or the reader's own files, so only its flags are tried.
#[test]
fn each_other_command_has_real_flags() {
    for (file, page) in pages() {
        let lines = blocks(&page, "sh").chain(blocks(&page, "yaml")).flat_map(str::lines);
        for command in lines
            .filter(|line| !line.contains("cargo "))
            .filter_map(|line| line.split_once("crdvet "))
        {
            let words = command
                .1
                .split_whitespace()
                .take_while(|word| !["--", "|", ">", ">>", "#", "||", "&&", "\\"].contains(word));
            let arguments: Vec<_> = words.chain(["--help"]).collect();
            if matches!(command.0.trim_end().chars().last(), None | Some('|' | ':' | '-' | '&')) {
                let outcome = crdvet(repository(), &arguments);
                assert_eq!(
                    outcome.code,
                    0,
                    "{}: {arguments:?}: {}",
                    file.display(),
                    outcome.stderr
                );
            }
        }
    }
}

#[test]
fn each_link_leads_to_a_file_and_its_heading() {
    let pages = pages();
    let has_heading = |file: &Path, anchor: &str| {
        let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
        let slug = |heading: &str| {
            String::from_iter(heading.trim().chars().filter(is_kept))
                .to_lowercase()
                .replace(' ', "-")
        };
        let text = fs::read_to_string(file).unwrap();
        text.lines()
            .filter(|line| line.starts_with('#'))
            .any(|line| slug(line.trim_start_matches('#')) == anchor)
    };
    for (file, page) in &pages {
        let prose: String =
            page.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2)).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (name, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if name.is_empty() { file.clone() } else { file.with_file_name(name) };
            let leads_somewhere =
                target.exists() && (anchor.is_empty() || has_heading(&target, anchor));
            assert!(leads_somewhere, "{}: {link}", file.display());
        }
    }
}
