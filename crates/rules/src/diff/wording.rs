//! Turns the facts of a change into a finding.

use std::sync::Arc;

use crdvet_diff::{Class, Topic, Updates, Witness};
use crdvet_document::{Node, to_yaml};

use super::matching::{Document, Options};
use super::rule_for;
use crate::{Change, Excerpt, Finding, Level, Related};

pub(super) struct Wording<'c, 'a> {
    pub old: &'c [Document<'a>],
    pub new: &'c [Document<'a>],
    pub options: Options,
    /// The old CRD has none but alpha versions.
    pub is_all_alpha: bool,
}

impl Wording<'_, '_> {
    /// The finding is on the new side, and points back at the old; unless only the old has a place.
    pub fn finding(&self, change: crdvet_diff::Change<'_>) -> (Arc<str>, Finding) {
        let (rule, help) = rule_for(change.topic);
        let old = change.old.and_then(|node| locate(self.old, node));
        let ((file, place), old) = match (change.new.and_then(|node| locate(self.new, node)), old) {
            (Some(new), old) => (new, old),
            (None, old) => (old.unwrap_or_else(|| ("".into(), Excerpt::unread())), None),
        };
        let related =
            old.map(|(file, place)| Related { file: Some(file), place, label: "before".into() });
        let finding = Finding {
            level: self.level(&change),
            subject: change.subject.to_owned(),
            api_version: change.version.map(str::to_owned),
            because: effect(&change),
            help: if change.class > Class::Compatible {
                help.to_owned()
            } else {
                "nothing to do".to_owned()
            },
            related: related.into_iter().collect(),
            detail: change.witness.as_ref().map(witness_yaml),
            field: Some(change.field).filter(|field| !field.is_empty()),
            change: Some(Box::new(Change {
                class: change.class,
                hurts: change.hurts,
                updates: change.updates,
                witness: change.witness,
            })),
            ..Finding::new(rule, place, change.summary)
        };
        (file, finding)
    }

    fn level(&self, change: &crdvet_diff::Change<'_>) -> Level {
        let names_alpha = |name: &str| {
            let is_alpha = |part: &str| {
                part.strip_prefix('v').is_some_and(|rest| {
                    rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains("alpha")
                })
            };
            name.split(['.', '/', '~']).any(|part| is_alpha(part.trim_start_matches('1')))
        };
        let is_alpha =
            change.version.map_or(self.is_all_alpha || names_alpha(change.subject), names_alpha);
        match change.class {
            Class::Docs | Class::Compatible => Level::Note,
            Class::Breaking if !(self.options.allow_alpha && is_alpha) => Level::Error,
            Class::Risky | Class::Breaking => Level::Warning,
        }
    }
}

fn locate(side: &[Document<'_>], node: Node<'_>) -> Option<(Arc<str>, Excerpt)> {
    let document = side.iter().find(|document| std::ptr::eq(document.file.tree, node.tree()))?;
    Some((document.file.name.clone(), Excerpt::of(node)))
}

/// Whom it hurts, and how.
fn effect(change: &crdvet_diff::Change<'_>) -> Option<String> {
    let hurt: Vec<_> = change.hurts.names().collect();
    let (last, others) = hurt.split_last()?;
    let whom = if others.is_empty() {
        last.to_string()
    } else {
        format!("{} and {last}", others.join(", "))
    };
    let is_sure = change.class == Class::Breaking;
    let refusal = change.updates.as_ref().map(|updates| {
        let updates = match updates {
            Updates::All => "every update of a stored one fails too".to_owned(),
            Updates::Touching(field) => format!(
                "a stored one can still be updated as long as `{field}` stays as it is (ratcheting)"
            ),
        };
        let condition = if is_sure { "" } else { "if it refuses any object that passed, " };
        format!("{condition}creating such an object fails, and {updates}")
    });
    let verb = if is_sure { "breaks" } else { "may hurt" };
    let details: Vec<_> =
        consequence(change).map(str::to_owned).into_iter().chain(refusal).collect();
    Some([format!("{verb} {whom}")].into_iter().chain(details).collect::<Vec<_>>().join("; "))
}

fn consequence(change: &crdvet_diff::Change<'_>) -> Option<&'static str> {
    let is_update = change.witness.as_ref().is_some_and(|witness| witness.before.is_some());
    Some(match (change.topic, change.class) {
        _ if is_update => {
            "creates pass, but an update that the old CRD took is refused, and ratcheting does not apply"
        }
        (Topic::FieldRemoved | Topic::PruningChanged, Class::Breaking) => {
            "stored values are no longer returned and are lost at the next write, and kubectl refuses a manifest with an unknown field"
        }
        (Topic::FieldRemoved, _) => "generated clients lose the field",
        (Topic::TypeChanged, Class::Breaking) => {
            "a typed client cannot decode stored objects, and one of them fails a whole list"
        }
        (Topic::TypeChanged, _) => "a typed client cannot decode a value of the new kind",
        (Topic::DefaultChanged, Class::Risky) => {
            "objects that leave the field out mean something else, and stored ones that lack it change as they are read"
        }
        (Topic::MergeChanged, _) => "server-side apply merges and owns the value differently",
        (Topic::StatusEnumWidened, _) => {
            "a client that knows only the old values may meet a new one"
        }
        (Topic::ModelRenamed, _) => {
            "the wire format stays, but generated clients get another type name"
        }
        (Topic::NewlyRequired, Class::Risky) => {
            "a writer that leaves it out, such as an older controller, is refused"
        }
        _ => return None,
    })
}

/// The witness as YAML that kubectl reads, with the new CRD's answer in comments.
fn witness_yaml(witness: &Witness) -> String {
    let outcome = witness.outcome.split_whitespace().collect::<Vec<_>>().join(" ");
    let object = to_yaml(&witness.object);
    match &witness.before {
        None => {
            format!("# The old CRD accepts this object. With the new one:\n# {outcome}\n{object}")
        }
        Some(before) => format!(
            "# The old CRD lets the first object become the second. With the new one:\n# {outcome}\n{}---\n{object}",
            to_yaml(before)
        ),
    }
}
