//! `crdvet explain`.

use std::fmt::Write;

use crdvet_rules::{Rule, rules};

use crate::Error;
use crate::settings::Selector;

/// The page of one rule, in Markdown. For a group, or for `None`, a list of rules with one on each line.
pub fn explain(rule: Option<&str>) -> Result<String, Error> {
    Ok(match rule.map(Selector::parse).transpose()? {
        Some(Selector::Rule(rule)) => page(rule),
        Some(group) => list(rules().filter(|rule| group.selects(rule)).collect()),
        None => list(rules().collect()),
    })
}

fn page(rule: &Rule) -> String {
    let commands: Vec<_> =
        rule.commands().iter().map(|command| format!("`{}`", command.as_str())).collect();
    let (id, level, commands) = (rule.id, rule.level, commands.join(", "));
    format!(
        "# {id}\n\n{}. Level: {level}. Commands: {commands}.\n\n{}\n",
        rule.title(),
        rule.explanation()
    )
}

fn list(mut rules: Vec<&Rule>) -> String {
    rules.sort_by_key(|rule| rule.id);
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    rules.iter().fold(String::new(), |mut text, rule| {
        let _ = writeln!(text, "{:width$}  {:7}  {}", rule.id, rule.level, rule.title());
        text
    })
}
