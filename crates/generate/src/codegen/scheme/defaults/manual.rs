//! The defaulting functions that are written by hand (`getManualDefaultingFunctions`).

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_gosource::{GoPackage, Owner, Site};
use foldhash::HashMap;

use super::super::types::GoType;
use super::super::universe::Scope;
use super::super::written::Written;
use super::super::{Request, files_by_hand};
use super::{OBJECT_PREFIX, Symbol, tag_values};
use crate::codegen::tags::Comments;

const BASE_PREFIX: &str = "SetDefaults_";

#[derive(Default)]
pub(super) struct ManualDefaulters {
    by_type: HashMap<GoType, Defaults>,
    /// The packages with no source whose functions the committed file calls.
    pub unread_packages: Vec<String>,
}

#[derive(Default)]
pub(super) struct Defaults {
    /// `SetObjectDefaults_T`, which takes care of all that is in the type.
    pub object: Option<Defaulter>,
    /// `SetDefaults_T`.
    pub base: Option<Defaulter>,
    /// That says `+k8s:defaulter-gen=covers`.
    pub base_covers: bool,
    /// `SetDefaults_T_Suffix`.
    pub additional: Vec<Defaulter>,
}

#[derive(Clone)]
pub(super) struct Defaulter {
    pub symbol: Symbol,
    pub site: Option<Site>,
}

impl ManualDefaulters {
    /// The generator also takes those of `--extra-peer-dirs` and of its other inputs. The committed file
    /// shows which packages those are.
    pub fn gather(request: &Request<'_>) -> Self {
        let own_path = request.package.import_path.as_str();
        let clues = Written { file: request.clues, import_path: own_path };
        let called = [BASE_PREFIX, OBJECT_PREFIX].map(|prefix| clues.imported_functions(prefix));
        let paths: BTreeSet<_> =
            called.iter().flatten().map(|(path, _)| *path).chain([own_path]).collect();
        let mut manual = Self::default();
        for path in paths {
            match request.source_of(path) {
                Some(package) => manual.add_package(request, &package),
                None => manual.unread_packages.push(path.to_owned()),
            }
        }
        manual
    }

    fn add_package(&mut self, request: &Request<'_>, package: &Arc<GoPackage>) {
        for file in files_by_hand(package) {
            for function in
                file.functions.iter().filter(|function| function.name.starts_with("Set"))
            {
                let signature = &function.signature;
                let (None, [parameter], []) =
                    (&function.receiver, &signature.parameters[..], &signature.results[..])
                else {
                    continue;
                };
                let GoType::Pointer(of_type) =
                    request.universe.lower(Scope { package, file }, &parameter.definition)
                else {
                    continue;
                };
                let defaulter = Defaulter {
                    symbol: Symbol {
                        import_path: package.import_path.clone(),
                        name: function.name.clone(),
                    },
                    site: (package.owner == Owner::Project)
                        .then(|| Site::new(file, function.name_span.clone())),
                };
                let type_name = of_type.in_function_name(false);
                let suffix_after =
                    |prefix| function.name.strip_prefix(prefix)?.strip_prefix(&type_name);
                let defaults = self.by_type.entry(GoType::clone(&of_type)).or_default();
                match (suffix_after(BASE_PREFIX), suffix_after(OBJECT_PREFIX)) {
                    (Some(""), _) => {
                        defaults.base = Some(defaulter);
                        defaults.base_covers =
                            tag_values(Comments::above(file, function.name_span.start))
                                == ["covers"];
                    }
                    (Some(suffix), _) if suffix.starts_with('_') => {
                        defaults.additional.push(defaulter)
                    }
                    (_, Some("")) => defaults.object = Some(defaulter),
                    _ => {}
                }
            }
        }
    }

    pub fn of(&self, of_type: &GoType) -> Option<&Defaults> {
        self.by_type.get(of_type)
    }

    pub fn has_object_defaulter(&self, of_type: &GoType) -> bool {
        self.of(of_type).is_some_and(|defaults| defaults.object.is_some())
    }
}
