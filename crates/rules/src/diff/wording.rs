//! Turns the facts of a change into a finding.

use crdvet_diff::{ChangeClass, Loss, Topic, Updates, Witness};
use crdvet_document::{Kind, Node, to_yaml};
use foldhash::HashSet;

use super::DiffOptions;
use super::matching::ComparedDocument;
use crate::hooks::Check;
use crate::sink::collect_plain;
use crate::words::squeezed;
use crate::{
    ChangeVerdict, ComparedSide, Excerpt, FaultDigest, FileId, Finding, Findings, Level, Passage,
    Place, Subject, locate, text_diff,
};

pub(super) struct Wording<'c, 'a> {
    pub old: &'c [ComparedDocument<'a>],
    pub new: &'c [ComparedDocument<'a>],
    pub options: DiffOptions,
    pub compared: Compared,
    /// The old CRD has none but alpha versions.
    pub is_all_alpha: bool,
}

/// What the two sides hold, which says what the subject of a change is.
#[derive(Clone, Copy)]
pub(super) enum Compared {
    Crds,
    JsonSchemas,
    OpenApi,
    /// The targets of a `$ref`.
    Models,
}

/// A change, with where it is shown and how bad this run takes it to be.
pub(crate) struct LocatedChange<'a> {
    change: &'a crdvet_diff::Change<'a>,
    level: Level,
    place: Place,
    side: ComparedSide,
    /// The old side's file and place, where `place` is on the new side.
    before: Option<(FileId, Place)>,
}

impl LocatedChange<'_> {
    pub(super) fn report(&self, findings: &mut Findings<'_>, help: &'static str) {
        let change = self.change;
        let mut finding = findings
            .add_at(self.place, &change.summary)
            .level(self.level)
            .field(&change.field)
            .digests(digests(change))
            .help(if change.class > ChangeClass::Compatible { help } else { "nothing to do" })
            .change(ChangeVerdict {
                class: change.class,
                hurts: change.hurts,
                updates: change.updates.clone(),
                witness: change.witness.as_ref().map(|witness| Witness {
                    object: (&witness.object).into(),
                    before: witness.before.as_ref().map(Into::into),
                    outcome: witness.outcome.clone(),
                }),
                side: self.side,
            });
        if let Some(effect) = effect(change) {
            finding = finding.because(effect);
        }
        if let Some((file, place)) = self.before {
            finding = finding.related(Some(file), place, "before");
        }
        if let Some(witness) = &change.witness {
            finding.detail(witness_yaml(witness));
        } else if let Some([old, new]) = change.texts {
            finding.detail(text_diff::differing_words(old, new));
        }
    }
}

impl Wording<'_, '_> {
    /// A finding points at the new side, with the old as a related place. For a removal it points at the
    /// old. Every rule runs, since a change's level depends on its class and not on its rule.
    pub fn findings(&self, change: &crdvet_diff::Change<'_>) -> Vec<(FileId, Finding)> {
        if self.options.omits_notes && change.class <= ChangeClass::Compatible {
            return Vec::new();
        }
        let old = change.old.and_then(|node| Some((file_of(self.old, node)?, node)));
        let new = change.new.and_then(|node| Some((file_of(self.new, node)?, node)));
        let (shown, before) = (new.or(old), new.and(old));
        let file = shown.map_or_else(|| self.any_file(), |(file, _)| file);
        let located = LocatedChange {
            change,
            level: self.level(change),
            place: shown.map_or(Place::File, |(_, node)| place_of(node)),
            side: if new.is_some() { ComparedSide::New } else { ComparedSide::Old },
            before: before.map(|(file, node)| (file, place_of(node))),
        };
        let findings = collect_plain(|collector| {
            let mut collector = collector.about(self.subject(change.subject), change.version);
            for &rule in super::RULES {
                if let Check::Change(topic, check) = rule.check
                    && topic == change.topic
                {
                    check(&mut collector.for_rule(rule), &located);
                }
            }
        });
        let old_tree = before.map(|(file, node)| (file, node.tree()));
        let tree = shown.map(|(_, node)| node.tree());
        let mut findings = locate::in_trees(findings, tree, old_tree.as_slice());
        for finding in &mut findings {
            let related = finding.related.first_mut().map(|related| &mut related.place);
            for (excerpt, (_, node)) in
                [Some(&mut finding.place).zip(shown), related.zip(before)].into_iter().flatten()
            {
                let other = [change.old, change.new]
                    .into_iter()
                    .flatten()
                    .find(|other| !is_same(*other, node));
                keep_to_its_item(excerpt, node);
                excerpt.whole =
                    self.options.keeps_passages.then(|| Box::new(Passage::of(node, other)));
            }
        }
        findings.into_iter().map(|finding| (file, finding)).collect()
    }

    fn subject(&self, name: &str) -> Subject {
        let mut roots = self.old.iter().chain(self.new).map(|document| document.node);
        let is_path = |root: Node<'_>| root.at(&["paths", name]).is_some();
        let is_title =
            |root: Node<'_>| root.at(&["info", "title"]).and_then(Node::as_str) == Some(name);
        match self.compared {
            Compared::Crds => Subject::crd(name),
            Compared::JsonSchemas => Subject::Document(name.to_owned()),
            Compared::OpenApi if roots.clone().any(is_path) => Subject::ApiPath(name.to_owned()),
            Compared::OpenApi if roots.any(is_title) => Subject::Document(name.to_owned()),
            Compared::OpenApi | Compared::Models => Subject::model(name),
        }
    }

    fn any_file(&self) -> FileId {
        self.new.first().unwrap_or_else(|| &self.old[0]).file.id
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
            ChangeClass::Docs | ChangeClass::Compatible => Level::Note,
            ChangeClass::Breaking if !(self.options.allow_alpha && is_alpha) => Level::Error,
            ChangeClass::Risky | ChangeClass::Breaking => Level::Warning,
        }
    }
}

/// An item of a list, such as a version, is known by its name and not by whichever key comes first.
fn place_of(node: Node<'_>) -> Place {
    let name = node.get("name").filter(|name| is_item(node) && name.as_str().is_some());
    Place::of(name.unwrap_or(node))
}

/// Drops the lines above that belong to the item before, such as another version or another rule.
fn keep_to_its_item(excerpt: &mut Excerpt, node: Node<'_>) {
    let mut upward = std::iter::successors(Some(node), |node| node.parent());
    let Some(item) = upward.find(|node| is_item(*node) && node.kind() == Kind::Map) else { return };
    let is_first = item
        .parent()
        .and_then(|list| list.items().next())
        .is_some_and(|first| first.id() == item.id());
    if !is_first {
        let own_lines = excerpt.line.saturating_sub(item.tree().position(item.span().start).line);
        excerpt.before.drain(..excerpt.before.len().saturating_sub(own_lines as usize));
    }
}

fn is_same(a: Node<'_>, b: Node<'_>) -> bool {
    std::ptr::eq(a.tree(), b.tree()) && a.id() == b.id()
}

fn is_item(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.kind() == Kind::List)
}

fn file_of(side: &[ComparedDocument<'_>], node: Node<'_>) -> Option<FileId> {
    let document = side.iter().find(|document| std::ptr::eq(document.file.tree, node.tree()))?;
    Some(document.file.id)
}

/// What tells this change from another of its topic at the same field: each value that an enum loses,
/// or else the keyword and what it becomes.
fn digests(change: &crdvet_diff::Change<'_>) -> Vec<FaultDigest> {
    let json = |node: Node<'_>| node.to_value().to_string();
    if change.topic == Topic::EnumNarrowed
        && let [Some(old), Some(new)] = [change.old, change.new].map(|node| enum_around(node?))
    {
        let kept: HashSet<_> = new.items().map(json).collect();
        let lost = old.items().map(json).filter(|value| !kept.contains(value));
        return lost.map(|value| FaultDigest::of([&*value])).collect();
    }
    // A map is only the parent of the changed value. Its other entries must not affect the digest.
    let is_value = |node: &Node<'_>| {
        node.kind() != Kind::Map || node.key().and_then(Node::name) == Some("default")
    };
    let value = [change.new, change.old].into_iter().flatten().find_map(|node| {
        Some(node.get("rule").filter(|_| change.topic == Topic::RuleChanged).unwrap_or(node))
            .filter(is_value)
    });
    let is_named_by_its_field = matches!(
        change.topic,
        Topic::Docs | Topic::FieldAdded | Topic::FieldRemoved | Topic::NewlyRequired
    );
    let is_about_a_list = |node: &Node<'_>| {
        node.kind() == Kind::List
            && matches!(change.topic, Topic::ApiAdded | Topic::ApiRemoved | Topic::RuleChanged)
    };
    let digest = |node: Node<'_>| {
        FaultDigest::of([node.key().and_then(Node::name).unwrap_or_default(), &json(node)])
    };
    let value = value.filter(|node| !is_named_by_its_field && !is_about_a_list(node));
    value.map(digest).into_iter().collect()
}

/// The `enum` that a node is, or is a value of.
fn enum_around(node: Node<'_>) -> Option<Node<'_>> {
    let is_enum = |node: &Node<'_>| node.key().and_then(Node::name) == Some("enum");
    [Some(node), node.parent()].into_iter().flatten().find(is_enum)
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
    let is_sure = change.class == ChangeClass::Breaking;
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
    let mut clauses = vec![format!("{verb} {whom}")];
    clauses.extend(consequence(change).map(str::to_owned));
    clauses.extend(refusal);
    Some(clauses.join("; "))
}

fn consequence(change: &crdvet_diff::Change<'_>) -> Option<&'static str> {
    let is_update = change.witness.as_ref().is_some_and(|witness| witness.before.is_some());
    Some(match (change.topic, change.class) {
        _ if is_update => {
            "creates pass, but an update that the old CRD took is refused, and ratcheting does not apply"
        }
        (Topic::LostInStorage, _) => {
            "stored values are lost at the next write, and new ones are never stored"
        }
        _ if change.loss == Some(Loss::Nulls) => {
            "a stored null is no longer returned, and is lost at the next write"
        }
        _ if change.loss == Some(Loss::Values) => {
            "stored values are no longer returned and are lost at the next write, and kubectl refuses a manifest with an unknown field"
        }
        (Topic::MergeChanged, ChangeClass::Breaking) => {
            "an object with duplicates can no longer be created or applied, though a stored one can still be updated; and server-side apply merges and owns the list differently"
        }
        (Topic::FieldRemoved, _) => "generated clients lose the field",
        (Topic::TypeChanged, ChangeClass::Breaking) => {
            "a typed client cannot decode stored objects, and one of them fails a whole list"
        }
        (Topic::TypeChanged, _) => "a typed client cannot decode a value of the new kind",
        (Topic::DefaultChanged, ChangeClass::Risky) => {
            "objects that leave the field out mean something else, and stored ones that lack it change as they are read"
        }
        (Topic::MergeChanged, _) => "server-side apply merges and owns the value differently",
        (Topic::StatusEnumWidened, _) => {
            "a client that knows only the old values may meet a new one"
        }
        (Topic::ModelRenamed, _) => {
            "the wire format stays, but generated clients get another type name"
        }
        (Topic::NewlyRequired, ChangeClass::Risky) => {
            "a writer that leaves it out, such as an older controller, is refused"
        }
        _ => return None,
    })
}

/// The witness as YAML that kubectl reads, with the new CRD's answer in comments.
fn witness_yaml(witness: &Witness) -> String {
    let outcome = squeezed(&witness.outcome);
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
