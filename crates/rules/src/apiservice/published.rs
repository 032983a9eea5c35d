//! The groups and versions that an OpenAPI document says are served.

use crdvet_deploy::rbac::is_built_in;
use crdvet_deploy::written::Spot;
use std::collections::BTreeSet;

use crdvet_gosource::openapi::Generated;
use crdvet_schema::{OpenApi, dotted_name};

use crate::openapi::{is_library, suggests_group};

pub(crate) struct PublishedApi {
    /// `None` for generated Go whose package is not at hand.
    pub group: Option<String>,
    pub version: String,
    /// For generated Go, the dotted name of the package.
    package: String,
    /// It has a whole object, and not only parts that another version uses.
    pub has_kind: bool,
    pub spot: Spot,
}

impl PublishedApi {
    pub fn all_in(document: &OpenApi<'_>) -> Vec<Self> {
        let mut apis = match Generated::of(document.node().tree()) {
            Some(generated) => Self::of_models(document, generated),
            None => Self::of_paths(document),
        };
        apis.retain(|api| !api.group.as_deref().is_some_and(is_built_in));
        apis.sort_by_key(|api| !api.has_kind);
        let mut seen = BTreeSet::new();
        apis.retain(|api| {
            seen.insert((api.group.clone(), api.version.clone(), api.package.clone()))
        });
        apis
    }

    pub fn is_in(&self, group: &str) -> bool {
        match &self.group {
            Some(declared) => declared == group,
            None => suggests_group(&self.package, group),
        }
    }

    fn of_paths(document: &OpenApi<'_>) -> Vec<Self> {
        let paths = document.node().get("paths").into_iter().flat_map(|paths| paths.entries());
        let read = |path: crdvet_document::Entry<'_>| {
            let mut steps = path.name.strip_prefix("/apis/")?.split('/');
            let (group, version) =
                (steps.next()?, steps.next().filter(|version| !version.is_empty())?);
            Some(Self {
                group: Some(group.into()),
                version: version.into(),
                package: String::new(),
                has_kind: true,
                spot: Spot::of(path.value),
            })
        };
        paths.filter_map(read).collect()
    }

    fn of_models(document: &OpenApi<'_>, generated: &Generated) -> Vec<Self> {
        let read = |model: &crdvet_gosource::openapi::Model| {
            let name = dotted_name(&model.key);
            let package = name.rsplit_once('.')?.0;
            let version = package.rsplit('.').next().filter(|name| is_version(name))?;
            let groups = model
                .go_type
                .as_ref()
                .and_then(|go_type| generated.package_groups.get(&go_type.import_path));
            let key = document.node().tree().node(model.node);
            Some(Self {
                group: groups
                    .filter(|groups| groups.len() == 1)
                    .and_then(|groups| groups.first().cloned()),
                version: version.to_owned(),
                package: package.to_owned(),
                has_kind: key
                    .name()
                    .and_then(|name| document.definition(name))
                    .is_some_and(|definition| definition.is_resource()),
                spot: Spot::of(key),
            })
        };
        generated.models.iter().filter(|model| !is_library(&model.key)).filter_map(read).collect()
    }
}

fn is_version(name: &str) -> bool {
    name.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
