//! The CEL rules of `x-kubernetes-validations`.

use std::collections::VecDeque;
use std::hash::Hash;

use crdvet_document::Node;
use crdvet_schema::Keyword;
use foldhash::HashMap;

use super::{ALREADY_MET, SchemaPair, Walk};
use crate::cel::{RuleAst, is_transition_rule};
use crate::change::{ChangeClass, Probe, Topic};
use crate::pair::Pair;
use crate::unclaimed;
use crate::wording::{contrast, quote};

/// A new rule is compared with at most this many old ones, which keeps the time linear.
const MOST_COMPARED: usize = 32;

impl<'a> Walk<'_, 'a> {
    pub(super) fn rules(&mut self, schemas: SchemaPair<'a>) {
        if schemas.keyword(Keyword::Validations).same_value() {
            return;
        }
        let (here, lists) = (self.log.here(), schemas.places(Keyword::Validations));
        let mut left = schemas.map(|schema| schema.list(Keyword::Validations).collect::<Vec<_>>());
        let identity =
            |rule: Node<'a>| (without_layout(text_of(rule)), has_optional_old_self(rule));
        for kept in take_pairs(&mut left, |rule| Some(identity(rule))) {
            self.wording(kept, &here);
        }
        let mut edited = take_pairs(&mut left, |rule| rule.get("message")?.as_str());
        if left.old.len() == 1 && left.new.len() == 1 {
            edited.extend(take_pairs(&mut left, |_| Some(())));
        }
        for rules in edited {
            let summary = format!("a rule of {here} {}", contrast(rules.map(text_of)));
            if implies(rules.old, rules.new) {
                self.log.compatible(
                    Topic::Loosened,
                    rules.map(place_of),
                    summary + ", which refuses nothing more",
                );
            } else {
                self.new_rule(schemas, rules.new, rules.map(place_of), summary);
            }
        }
        for new in left.new {
            let summary = format!("{here} gains the rule {}", quote(text_of(new)));
            self.new_rule(schemas, new, Pair { new: place_of(new), ..lists }, summary);
        }
        for old in left.old {
            let summary = format!("{here} loses the rule {}", quote(text_of(old)));
            self.log.compatible(Topic::Loosened, Pair { old: place_of(old), ..lists }, summary);
        }
    }

    fn new_rule(
        &mut self,
        schemas: SchemaPair<'a>,
        rule: Node<'a>,
        places: Pair<Node<'a>>,
        summary: String,
    ) {
        if schemas.old.list(Keyword::Validations).take(MOST_COMPARED).any(|old| implies(old, rule))
        {
            return self.log.compatible(Topic::Loosened, places, summary + ALREADY_MET);
        }
        let change = self.refusal(
            ChangeClass::Risky,
            Topic::RuleChanged,
            places,
            summary,
            schemas.probe(Probe::Rule(rule)),
        );
        // Ratcheting does not apply to a rule that compares old and new.
        change.updates = change.updates.take().filter(|_| !is_transition_rule(text_of(rule)));
    }

    /// The parts of a rule that shape its error and not its verdict.
    fn wording(&mut self, rules: Pair<Node<'a>>, here: &str) {
        for name in
            unclaimed::names(rules).filter(|name| !matches!(*name, "rule" | "optionalOldSelf"))
        {
            let values = rules.get(name);
            if unclaimed::same_text(values) {
                continue;
            }
            let summary = format!("the `{name}` of a rule of {here} {}", values.describe());
            match name {
                "message" | "messageExpression" => self.log.docs(values.or(rules), summary),
                "reason" | "fieldPath" => {
                    self.log.compatible(Topic::RuleChanged, values.or(rules), summary)
                }
                _ => _ = self.log.risky(Topic::Other, values.or(rules), summary),
            }
        }
    }
}

fn text_of(rule: Node<'_>) -> &str {
    rule.get("rule").and_then(Node::as_str).unwrap_or_default()
}

fn has_optional_old_self(rule: Node<'_>) -> bool {
    rule.get("optionalOldSelf").and_then(Node::as_bool) == Some(true)
}

fn implies(old: Node<'_>, new: Node<'_>) -> bool {
    let rules = Pair { old, new };
    !rules.map(has_optional_old_self).differs()
        && rules
            .map(|rule| RuleAst::parse(text_of(rule)))
            .both()
            .is_some_and(|rules| rules.old.implies(&rules.new))
}

fn place_of(rule: Node<'_>) -> Node<'_> {
    rule.get("rule").unwrap_or(rule)
}

/// Takes the rules that have the same key on both sides out of `left`.
fn take_pairs<'a, K: Hash + Eq>(
    left: &mut Pair<Vec<Node<'a>>>,
    key: impl Fn(Node<'a>) -> Option<K>,
) -> Vec<Pair<Node<'a>>> {
    let mut waiting = HashMap::<K, VecDeque<_>>::default();
    for &old in &left.old {
        if let Some(key) = key(old) {
            waiting.entry(key).or_default().push_back(old);
        }
    }
    let mut pairs = Vec::new();
    left.new.retain(|&new| {
        let old = key(new).and_then(|key| waiting.get_mut(&key)?.pop_front());
        pairs.extend(old.map(|old| Pair { old, new }));
        old.is_none()
    });
    let taken: foldhash::HashSet<_> = pairs.iter().map(|pair| pair.old.id()).collect();
    left.old.retain(|old| !taken.contains(&old.id()));
    pairs
}

/// A rule less the white space that means nothing. One with a comment or a raw or triple-quoted
/// string stays as it is, since there it takes a parser to tell.
fn without_layout(rule: &str) -> String {
    let (mut text, mut quote, mut spaced) = (String::new(), None, false);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut characters = rule.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match (quote, character) {
            (None, '/') if rest.starts_with('/') => return rule.trim().to_owned(),
            (None, '\'' | '"')
                if rest.chars().take(2).eq([character; 2])
                    || (!spaced && text.ends_with(['r', 'R'])) =>
            {
                return rule.trim().to_owned();
            }
            (None, _) if character.is_whitespace() => {
                spaced = true;
                continue;
            }
            (None, '\'' | '"') => quote = Some(character),
            (None, _) if spaced && is_word(character) && text.ends_with(is_word) => text.push(' '),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        text.push(character);
        if quote.is_some() && character == '\\' {
            text.extend(characters.next());
        }
        spaced = false;
    }
    text
}
