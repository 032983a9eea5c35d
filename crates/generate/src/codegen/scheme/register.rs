//! register-gen (cmd/register-gen/generators), which adds a package's kinds to a scheme.

use std::sync::Arc;

use crdvet_gosource::GoPackage;
use crdvet_gosource::files::{folder_of, name_of};
use crdvet_gosource::syntax::{GoFile, Span, SyntaxFault};

use super::types::{GoType, types_of};
use super::{Plan, Request, SchemeFault, clause_of, declares, files_by_hand, written};
use crate::{Difference, Gap};

pub(super) const GROUP_TAG: &str = "groupName";

/// What the generated file declares. A package that has one of these registers itself.
const DECLARED: [&str; 5] =
    ["GroupVersion", "SchemeGroupVersion", "SchemeBuilder", "AddToScheme", "addKnownTypes"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RegistrationFault {
    Missing,
    TypeGone,
    /// The type no longer embeds `TypeMeta`.
    Unwanted,
    OtherGroup {
        written: String,
        expected: String,
    },
    OtherVersion {
        written: String,
        expected: String,
    },
}

struct Registrations {
    package: Arc<GoPackage>,
    group: String,
    version: String,
    kinds: Vec<GoType>,
    /// The types that are defined as one with no source, which may embed `TypeMeta`.
    unknown: Vec<(GoType, GoType)>,
    is_needed: bool,
}

/// `GetTargets`.
pub(super) fn plan(request: &Request<'_>) -> Option<Box<dyn Plan>> {
    let package = request.package;
    let (mut kinds, mut unknown, mut is_external) = (Vec::new(), Vec::new(), false);
    for candidate in types_of(package) {
        match request.universe.underlying(&candidate) {
            GoType::Struct(Some(members)) => {
                let Some(meta) = members.iter().find(|member| member.name == "TypeMeta") else {
                    continue;
                };
                is_external |= meta.json_name.is_some();
                kinds.extend(meta.is_embedded.then_some(candidate));
            }
            definition @ GoType::Named(_) => unknown.push((candidate, definition)),
            _ => {}
        }
    }
    let may_be_external = is_external || kinds.is_empty() && !unknown.is_empty();
    if !may_be_external || files_by_hand(package).any(|file| name_of(&file.path) == "register.go") {
        return None;
    }
    let tagged_group = request.package_tags(GROUP_TAG).first().copied();
    let is_needed = is_external
        && tagged_group.is_some()
        && !DECLARED.iter().any(|name| declares(package, name));
    Some(Box::new(Registrations {
        package: Arc::clone(package),
        group: tagged_group.unwrap_or(name_of(folder_of(&package.import_path))).to_owned(),
        version: name_of(&package.import_path).to_owned(),
        kinds,
        unknown,
        is_needed,
    }))
}

impl Plan for Registrations {
    fn is_needed(&self) -> bool {
        self.is_needed
    }

    fn compare(&self, file: &GoFile) -> Result<Vec<Difference>, SyntaxFault> {
        let mut found = self.compare_group_version(file)?;
        let mut add = |fault, name: &str, span, source| {
            found.push(SchemeFault::Registration(fault).at(name, span, source));
        };
        let registered = registered_types(file)?;
        let place =
            written::function(file, "addKnownTypes").map_or(clause_of(file), written::heading);
        for kind in &self.kinds {
            if !registered.iter().any(|(name, _)| *name == kind.name()) {
                add(RegistrationFault::Missing, kind.name(), place.clone(), kind.site());
            }
        }
        let possible = || self.kinds.iter().chain(self.unknown.iter().map(|(kind, _)| kind));
        for (name, span) in registered {
            match self.package.get(name) {
                _ if possible().any(|kind| kind.name() == name) => {}
                Some(declared) => {
                    add(RegistrationFault::Unwanted, name, span, Some(declared.site()))
                }
                None => add(RegistrationFault::TypeGone, name, span, None),
            }
        }
        Ok(found)
    }

    fn gaps(&self) -> Vec<Gap> {
        self.unknown.iter().filter_map(|(_, definition)| definition.gap()).collect()
    }
}

impl Registrations {
    fn compare_group_version(&self, file: &GoFile) -> Result<Vec<Difference>, SyntaxFault> {
        let mut found = Vec::new();
        let group = file.constants.iter().find(|constant| constant.name == "GroupName");
        if let Some(constant) = group
            && let Some(written) = constant.value.as_ref().and_then(|value| value.as_str())
            && written != self.group
        {
            let (written, expected) = (written.to_owned(), self.group.clone());
            let fault =
                SchemeFault::Registration(RegistrationFault::OtherGroup { written, expected });
            found.push(fault.at("", constant.name_span.clone(), None));
        }
        for variables in &file.variables {
            let values = file.values(variables)?;
            if let Some(version) = values.first().and_then(|value| value.field("Version"))
                && let Some(written) = version.string().filter(|written| *written != self.version)
            {
                let fault =
                    RegistrationFault::OtherVersion { written, expected: self.version.clone() };
                found.push(SchemeFault::Registration(fault).at("", version.span.clone(), None));
                break;
            }
        }
        Ok(found)
    }
}

/// Each `&T{}` that is given to `AddKnownTypes`.
fn registered_types(file: &GoFile) -> Result<Vec<(&str, Span)>, SyntaxFault> {
    let mut registered = Vec::new();
    for function in &file.functions {
        let body = file.body(function)?;
        for (called, arguments) in written::calls(&body) {
            let objects = arguments.iter().filter(|_| called.last_name() == Some("AddKnownTypes"));
            registered.extend(
                objects.filter_map(|object| {
                    Some((object.composite()?.0?.name()?, object.span.clone()))
                }),
            );
        }
    }
    Ok(registered)
}
