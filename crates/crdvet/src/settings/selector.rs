//! How settings name rules.

use std::fmt;

use crdvet_rules::{Rule, find_rule, rules, words};

use crate::Error;
use crate::error::Result;

/// One rule, or a group of them as `yaml` or `yaml/*`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Selector {
    Rule(&'static Rule),
    Group(&'static str),
}

impl Selector {
    pub fn parse(text: &str) -> Result<Self> {
        let group = text.strip_suffix("/*").unwrap_or(text);
        let group = || rules().map(Rule::group).find(|known| *known == group).map(Self::Group);
        find_rule(text).map(Self::Rule).or_else(group).ok_or_else(|| {
            let known = rules().map(|rule| rule.id).chain(rules().map(Rule::group));
            Error::new(format!("unknown rule `{text}`")).with_help(
                match words::closest(text, known) {
                    Some(id) => format!("did you mean `{id}`?"),
                    None => "`crdvet explain` lists the rules".to_owned(),
                },
            )
        })
    }

    pub fn group(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.group(),
            Self::Group(group) => group,
        }
    }

    pub fn selects(self, rule: &Rule) -> bool {
        match self {
            Self::Rule(selected) => selected == rule || selected.id == rule.first_id(),
            Self::Group(group) => rule.group() == group,
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(rule) => f.write_str(rule.id),
            Self::Group(group) => f.write_str(group),
        }
    }
}
