//! Compares OpenAPI documents, or generated Go, model by model.

mod operations;
mod side;

use std::collections::{BTreeSet, VecDeque};

use crdvet_document::{Node, NodeId};
use crdvet_schema::{Definition, Flavor, Keyword, OpenApi, Schema, dotted_name};
use foldhash::{HashMap, HashSet};
use side::{OpenApiSide, unescape};

use crate::change::{Change, ChangeClass, Hurts, Topic};
use crate::log::Log;
use crate::pair::Pair;
use crate::schema::{Enforcer, Reference, SchemaPair, Walk};
use crate::unclaimed;

pub(crate) const KIND_EXTENSION: &str = "x-kubernetes-group-version-kind";

/// Two cycles of unrelated models can pair every model with every other. Past these bounds, a changed
/// reference is still reported, but not followed.
const MOST_FOLLOWED: usize = 20_000;
const LONGEST_FIELD: usize = 1024;

/// Compares all documents of one side with all of the other. Models and paths are matched by name
/// across documents, and each model is reported once, however many fields refer to it.
pub fn compare_openapi<'a>(old: &[&'a OpenApi<'a>], new: &[&'a OpenApi<'a>]) -> Vec<Change<'a>> {
    let documents = Pair { old, new };
    let sides = documents.map(OpenApiSide::new);
    let mut comparison = ModelComparison {
        sides,
        log: Log::default(),
        renames: HashMap::default(),
        taken: HashSet::default(),
        pending: VecDeque::new(),
        followed: HashSet::default(),
    };
    comparison.match_by_name();
    comparison.drain();
    comparison.unmatched();
    let ModelComparison { mut log, renames, .. } = comparison;
    operations::compare(&mut log, documents, &renames);
    log.changes
}

/// Compares what a `$ref` leads to in another file: a schema, a path, or any other part of a document.
/// The caller follows the `$ref`s in it.
pub fn compare_referenced<'a>(name: &'a str, old: Schema<'a>, new: Schema<'a>) -> Vec<Change<'a>> {
    let (schemas, mut log) = (Pair { old, new }, Log { subject: name, ..Log::default() });
    let has = |keys: &[&str]| keys.iter().any(|key| old.node().get(key).is_some());
    if has(&operations::METHODS) {
        operations::path_item(&mut log, schemas.nodes(), true);
    } else if has(&["in", "content", "schema", "responses"]) {
        unclaimed::value(&mut log, schemas.nodes());
    } else {
        let mut walk = Walk::new(&mut log, Enforcer::Aggregated);
        walk.compare(schemas);
        for Reference { schemas, field, .. } in walk.references {
            log.field = field;
            let change = schemas.map(|schema| schema.keyword(Keyword::Ref)).describe();
            let summary = format!("the `$ref` of {} {change}", log.here());
            log.risky(Topic::ModelRenamed, schemas.places(Keyword::Ref), summary);
        }
    }
    log.changes
}

struct ModelComparison<'a> {
    sides: Pair<OpenApiSide<'a>>,
    log: Log<'a>,
    /// New names by old ones, and the set of those new names.
    renames: HashMap<&'a str, &'a str>,
    taken: HashSet<&'a str>,
    /// A queue, not recursion, since a chain of `$ref`s has no bound on its length.
    pending: VecDeque<PendingPair<'a>>,
    followed: HashSet<[(usize, NodeId); 2]>,
}

enum PendingPair<'a> {
    Models(Pair<Definition<'a>>),
    /// What two unrelated references lead to, as a part of the model that holds them.
    Targets(&'a str, Reference<'a>),
}

impl<'a> ModelComparison<'a> {
    fn match_by_name(&mut self) {
        let mut gained = HashMap::default();
        for &new in &self.sides.new.models {
            match self.sides.old.model(new.name) {
                Some(old) => self.pending.push_back(PendingPair::Models(Pair { old, new })),
                None => gained.extend(identities(new).map(|identity| (identity, new))),
            }
        }
        let is_lost = |old: &Definition<'a>| self.sides.new.model(old.name).is_none();
        let lost: Vec<_> = self.sides.old.models.iter().copied().filter(is_lost).collect();
        for old in lost {
            if let Some(&new) = identities(old).find_map(|identity| gained.get(&identity)) {
                self.rename(Pair { old, new });
            }
        }
    }

    /// Records two models as a rename, if neither is matched yet.
    fn rename(&mut self, models: Pair<Definition<'a>>) {
        let Pair { old, new } = models.map(|model| model.name);
        let free = self.sides.new.model(old).is_none() && self.sides.old.model(new).is_none();
        if free && !self.renames.contains_key(old) && self.taken.insert(new) {
            self.renames.insert(old, new);
            self.pending.push_back(PendingPair::Models(models));
        }
    }

    fn drain(&mut self) {
        while let Some(task) = self.pending.pop_front() {
            let (subject, references) = match task {
                PendingPair::Models(models) => (models.new.name, self.models(models)),
                PendingPair::Targets(subject, Reference { schemas, field, in_status }) => {
                    (self.log.subject, self.log.field) = (subject, field);
                    let mut walk = Walk::new(&mut self.log, Enforcer::Aggregated);
                    walk.in_status = in_status;
                    walk.structure(schemas);
                    (subject, walk.references)
                }
            };
            references.into_iter().for_each(|reference| self.follow(subject, reference));
            self.log.field.clear();
        }
    }

    fn models(&mut self, models: Pair<Definition<'a>>) -> Vec<Reference<'a>> {
        let schemas = models.map(|model| model.schema);
        self.log.subject = models.new.name;
        let names = models.map(Definition::published_name);
        if models.old.name != models.new.name && names.old != names.new {
            let summary = format!("the model `{}` is renamed to `{}`", names.old, names.new);
            self.log.risky(Topic::ModelRenamed, schemas.nodes(), summary);
        }
        // Generated Go has no kind extension to compare: the server adds it.
        if self.sides.old.flavor != Flavor::Go && self.sides.new.flavor != Flavor::Go {
            self.kinds(models);
        }
        let mut walk = Walk::new(&mut self.log, Enforcer::Aggregated);
        walk.in_status = self.sides.new.is_status_only(models.new.name);
        walk.compare(schemas);
        walk.references
    }

    fn kinds(&mut self, models: Pair<Definition<'a>>) {
        let kinds = models.map(|model| model.kinds().collect::<BTreeSet<_>>());
        let nodes = models.map(|model| model.schema.node());
        let places = nodes.get(KIND_EXTENSION).or(nodes);
        for kind in kinds.new.difference(&kinds.old) {
            let summary = format!("the model now describes {kind}");
            self.log.within(&format!("[{kind}]"), |log| {
                log.compatible(Topic::ApiAdded, places, summary)
            });
        }
        for kind in kinds.old.difference(&kinds.new) {
            // A shared model, such as `DeleteOptions`, follows the groups that are served.
            let class =
                if models.old.is_resource() { ChangeClass::Breaking } else { ChangeClass::Risky };
            let summary = format!("the model no longer describes {kind}");
            self.log.within(&format!("[{kind}]"), |log| {
                log.add(class, Topic::ApiRemoved, places, summary).hurts = Hurts::CLIENTS
            });
        }
    }

    fn follow(&mut self, subject: &'a str, reference: Reference<'a>) {
        let schemas = reference.schemas;
        let targets = Pair {
            old: self.sides.old.target(schemas.old),
            new: self.sides.new.target(schemas.new),
        };
        if let Some(targets) = targets.both() {
            self.rename(targets);
            let Pair { old, new } = targets.map(|target| target.name);
            if old == new || self.renames.get(old) == Some(&new) {
                return;
            }
        }
        let names = schemas.map(|schema| schema.reference().map(side::last_segment));
        let resolved = schemas.map(Schema::resolved).both();
        if resolved.is_none()
            && !names.map(|name| name.map(|name| dotted_name(&unescape(name)))).differs()
        {
            return;
        }
        let Pair { old, new } =
            names.map(|name| name.map_or("a schema of its own".into(), |name| format!("`{name}`")));
        self.log.field.clone_from(&reference.field);
        let summary = format!("{} changes from {old} to {new}", self.log.here());
        self.log.risky(Topic::ModelRenamed, schemas.places(Keyword::Ref), summary);
        let is_within_bounds =
            self.followed.len() < MOST_FOLLOWED && reference.field.len() < LONGEST_FIELD;
        if let Some(schemas) =
            resolved.filter(|&pair| is_within_bounds && self.followed.insert(identify(pair)))
        {
            self.pending
                .push_back(PendingPair::Targets(subject, Reference { schemas, ..reference }));
        }
    }

    fn unmatched(&mut self) {
        let Self { sides, log, renames, taken, .. } = self;
        let maps = Pair { old: sides.old.place, new: sides.new.place };
        for new in
            sides.new.models.iter().filter(|model| {
                sides.old.model(model.name).is_none() && !taken.contains(model.name)
            })
        {
            log.subject = new.name;
            let places = Pair { new: Some(new.schema.node()), ..maps };
            log.add_one_sided(
                ChangeClass::Compatible,
                Topic::ApiAdded,
                places,
                format!("the model `{}` is added", new.name),
            );
        }
        for old in sides.old.models.iter().filter(|model| {
            sides.new.model(model.name).is_none() && !renames.contains_key(model.name)
        }) {
            log.subject = old.name;
            // Removing a nested model is only risky: the field that used it is reported separately.
            let class = if old.is_resource() { ChangeClass::Breaking } else { ChangeClass::Risky };
            let places = Pair { old: Some(old.schema.node()), ..maps };
            let summary = format!("the model `{}` is removed", old.name);
            let change = log.add_one_sided(class, Topic::ApiRemoved, places, summary);
            change.hurts.stored_objects = class == ChangeClass::Breaking;
        }
    }
}

/// What marks a model as the same under another name: its dotted form, or a kind that it claims.
fn identities(model: Definition<'_>) -> impl Iterator<Item = String> {
    [dotted_name(&unescape(model.name))]
        .into_iter()
        .chain(model.kinds().map(|kind| kind.to_string()))
}

fn identify(schemas: SchemaPair<'_>) -> [(usize, NodeId); 2] {
    [schemas.old, schemas.new]
        .map(Schema::node)
        .map(|node: Node<'_>| (std::ptr::from_ref(node.tree()).addr(), node.id()))
}
