//! Parses each entry once for all rules, and finds its CRD.

use std::sync::Arc;

use crdvet_cel::{Ast, Environment, Expr, IssueKind};
use crdvet_document::NodeId;
use crdvet_health::{HealthCheck, Stage};
use crdvet_schema::{Crd, Manifest, Version};
use foldhash::{HashMap, HashSet};

use super::entry::{KindMatch, ParsedEntry, Unusable, parts};
use super::groups::{GroupCache, GroupNames};
use crate::Crds;
use crate::probe::{FieldSlots, FieldUsage, Variables};

/// Of several CRDs of one kind, this many of the last are tried.
const MOST_RELEASES: usize = 8;

/// Takes the entries of one file in order, and asks for each CRD once.
pub(crate) struct EntryParser<'a> {
    crds: &'a dyn Crds,
    /// By group and kind.
    kinds: HashMap<(&'a str, &'a str), Vec<Crd<'a>>>,
    groups: &'a GroupCache,
    /// The group in which the last unknown kind was looked for.
    last_group: Option<Arc<GroupNames>>,
    /// The list, the group and the kind of each entry so far.
    seen: HashSet<(Option<NodeId>, &'a str, &'a str)>,
}

impl<'a> EntryParser<'a> {
    pub fn new(crds: &'a dyn Crds, groups: &'a GroupCache) -> Self {
        Self { crds, kinds: HashMap::default(), groups, last_group: None, seen: HashSet::default() }
    }

    pub fn parse(&mut self, entry: HealthCheck<'a>) -> ParsedEntry<'_> {
        let list = entry.0.parent().map(|list| list.id());
        let is_repeat = !self.seen.insert((list, entry.group(), entry.kind()));
        let (mut asts, mut unusable) = (Vec::new(), Vec::new());
        for stage in Stage::ALL.into_iter().filter(|&stage| !entry.text(stage).is_empty()) {
            match compile(entry.text(stage)) {
                Ok(ast) => asts.push((stage, ast)),
                Err(cause) => unusable.push((stage, cause)),
            }
        }
        let (kind, versions) = self.look_up(entry);
        // Of several releases of one CRD, the expressions need to suit only one.
        let each = versions.into_iter().map(|version| (Some(version), read(&asts, Some(version))));
        let best = each.min_by_key(|(_, (slots, _))| slots.undeclared_count());
        let (version, (slots, usages)) = best.unwrap_or_else(|| (None, read(&asts, None)));
        ParsedEntry { entry, is_repeat, kind, version, slots, usages, unusable }
    }

    /// Also gives the versions to read the expressions against, newest first.
    fn look_up(&mut self, entry: HealthCheck<'a>) -> (KindMatch<'_>, Vec<Version<'_>>) {
        let (group, kind, all) = (entry.group(), entry.kind(), self.crds);
        if kind.is_empty() {
            return (KindMatch::Unknown, Vec::new());
        }
        let crds = &*self.kinds.entry((group, kind)).or_insert_with(|| all.of_kind(group, kind));
        let Some(newest) = crds.last() else {
            let names = self.last_group.insert(self.groups.names(group, all));
            return (names.match_for(kind), Vec::new());
        };
        let name = Manifest::new(entry.0).version();
        let versions = crds.iter().rev().filter_map(|crd| crd.version(name));
        let served: Vec<_> =
            versions.filter(|version| version.is_served()).take(MOST_RELEASES).collect();
        match served.is_empty() {
            true => (KindMatch::OtherVersion(newest), Vec::from_iter(newest.storage_version())),
            false => (KindMatch::Served, served),
        }
    }
}

fn read<'a>(
    asts: &[(Stage, Ast)],
    version: Option<Version<'a>>,
) -> (FieldSlots<'a>, Vec<(Stage, FieldUsage)>) {
    let schema = version.filter(|version| version.crd().prunes()).and_then(Version::schema);
    let mut slots = FieldSlots::new(schema);
    let usage = |(stage, ast): &(Stage, Ast)| {
        (*stage, FieldUsage::of(ast.clone(), Variables::TopLevel, &mut slots))
    };
    let usages = asts.iter().map(usage).collect();
    (slots, usages)
}

fn compile(text: &str) -> Result<Ast, Unusable> {
    let flux = Environment::flux();
    let (offset, message, kind) = match flux.parse(text) {
        Ok(ast) => match (first_unknown_function(&ast), flux.unchecked_program(&ast)) {
            (Some((offset, name)), program) => {
                return Err(Unusable::UnknownFunction { offset, name, stalls: program.is_err() });
            }
            (None, Ok(_)) => return Ok(ast),
            (None, Err(error)) => (0, error.to_string(), IssueKind::Other),
        },
        Err(issues) => (
            issues.first_offset().unwrap_or(0),
            issues.all()[0].message.clone(),
            issues.all()[0].kind.clone(),
        ),
    };
    if text.contains("${") || text.contains("{{") {
        return Err(Unusable::Templated);
    }
    Err(Unusable::Uncompiled {
        offset,
        misuses_has: kind == IssueKind::InvalidHasArgument,
        message,
    })
}

/// Its offset and its name.
fn first_unknown_function(ast: &Ast) -> Option<(usize, String)> {
    let flux = Environment::flux();
    let unknown = parts(ast).filter(|(id, _)| ast.written(*id).is_none()).filter_map(|(id, _)| {
        let Expr::Call(call) = &ast[id] else { return None };
        let name =
            ast.dotted_function(call).unwrap_or(call.function.trim_start_matches('.').to_owned());
        let is_known = flux.has_function(&name) || flux.has_function(&call.function);
        (!is_known && call.function != crdvet_cel::operator::OPTIONAL_SELECT)
            .then_some((ast.offset(id), name))
    });
    unknown.min()
}
