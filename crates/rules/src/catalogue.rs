//! Every rule, by group.

use crate::Rule;

const GROUPS: &[&[&Rule]] = &[
    crate::apiserver::RULES,
    crate::apiservice::RULES,
    crate::cel::RULES,
    crate::convention::RULES,
    crate::crd::RULES,
    crate::crossplane::RULES,
    crate::data::RULES,
    crate::diff::RULES,
    crate::drift::RULES,
    crate::drift::scheme::RULES,
    crate::export::RULES,
    crate::flux::RULES,
    crate::go::RULES,
    crate::health::RULES,
    crate::helm::RULES,
    crate::input::RULES,
    crate::install::RULES,
    crate::json_schema::RULES,
    crate::names::RULES,
    crate::object::RULES,
    crate::olm::RULES,
    crate::openapi::RULES,
    crate::path::RULES,
    crate::policy::RULES,
    crate::rbac::RULES,
    crate::release::RULES,
    crate::render::RULES,
    crate::schema::RULES,
    crate::size::RULES,
    crate::status::RULES,
    crate::stored::RULES,
    crate::suite::RULES,
    crate::yaml::RULES,
];

pub fn rules() -> impl Iterator<Item = &'static Rule> + Clone {
    GROUPS.iter().flat_map(|group| group.iter().copied())
}

pub fn find_rule(id: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.id == id)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn ids_are_unique_and_follow_the_pattern() {
        let mut seen = BTreeSet::new();
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        };
        for rule in rules() {
            let (group, name) = rule.id.split_once('/').expect(rule.id);
            assert!(is_word(group) && is_word(name), "{}", rule.id);
            assert!(seen.insert(rule.id), "{} is listed twice", rule.id);
        }
    }

    /// The test of the manual's links sees to it that a page of the manual exists.
    #[test]
    fn each_page_links_to_what_it_rests_on() {
        let is_source = |target: &str| target.starts_with("https://") || target.ends_with(".md");
        let has_link = |rule: &&Rule| {
            let targets = rule.page.split("](").skip(1);
            targets.filter_map(|rest| rest.split([')', '#']).next()).any(is_source)
        };
        let bare: Vec<_> = rules().filter(|rule| !has_link(rule)).collect();
        assert!(bare.is_empty(), "these pages link to no source: {bare:?}");
    }

    #[test]
    fn each_page_starts_with_a_short_title() {
        for rule in rules() {
            assert!(rule.page.starts_with("# "), "{}", rule.id);
            assert!((10..=100).contains(&rule.title().len()), "{}", rule.id);
        }
    }
}
