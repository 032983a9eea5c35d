//! Whether a server sets `Config.OpenAPIV3Config`, from which k8s.io/apiserver takes the types for server-side
//! apply (`getOpenAPIModels` in `pkg/server/genericapiserver.go`).

use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem;

use super::naming::version_of;
use super::users::leads_to;
use crate::files::folder_of;
use crate::program::Program;
use crate::syntax::{Expr, ExprKind, Function, GoFile, Node, Site, StatementKind, TypeExpr};

const SERVER_PACKAGE: &str = "k8s.io/apiserver/pkg/server";
const V3_FIELD: &str = "OpenAPIV3Config";
/// Parts of the names of libraries' functions that set both configs: apiserver-runtime's, and the control plane's.
const WRAPPERS: [&str; 2] = ["WithOpenAPI", "BuildGenericConfig"];
const INSTALLERS: [&str; 3] = ["InstallAPIGroup", "InstallAPIGroups", "InstallLegacyAPIGroup"];

/// What one Go file does to a generic server's config.
pub struct ServerSetup {
    file: Arc<GoFile>,
    /// The call of `NewConfig` or `NewRecommendedConfig`.
    creation: Option<Site>,
    /// The `OpenAPIConfig` that it assigns to.
    v2_config: Option<Site>,
    may_set_v3: bool,
    installs_groups: bool,
}

pub struct MissingV3Config {
    pub site: Site,
    /// The site sets the v2 config. Otherwise it creates a config that gets neither.
    pub has_v2: bool,
    /// From 0.27.7 on, the library refuses to install a group. Before, the server runs with no field manager.
    pub stops_server: bool,
}

impl ServerSetup {
    /// Whether a file may be the place of a [`MissingV3Config`].
    pub fn may_start_in(bytes: &[u8]) -> bool {
        memmem::find(bytes, b"k8s.io/apiserver/pkg/server\"").is_some()
    }

    /// Whether a file is worth parsing for [`Self::of`].
    pub fn may_be_in(bytes: &[u8]) -> bool {
        let has = |word: &str| memmem::find(bytes, word.as_bytes()).is_some();
        Self::may_start_in(bytes)
            || has(V3_FIELD)
            || WRAPPERS.into_iter().chain(INSTALLERS).any(has)
    }

    pub fn of(file: Arc<GoFile>) -> Self {
        let (creation, v2_config, may_set_v3) = (None, None, file.fault.is_some());
        let mut setup = Self {
            file: Arc::clone(&file),
            creation,
            v2_config,
            may_set_v3,
            installs_groups: false,
        };
        for function in &file.functions {
            let Ok(body) = file.body(function) else {
                setup.may_set_v3 = true;
                continue;
            };
            let mut configs = setup.config_parameters(function);
            body.walk(&mut |node| setup.add(node, &mut configs));
        }
        setup
    }

    fn is_of_library(&self, qualifier: Option<&str>) -> bool {
        qualifier.and_then(|qualifier| self.file.imported_as(qualifier)) == Some(SERVER_PACKAGE)
    }

    fn config_parameters<'f>(&self, function: &'f Function) -> Vec<&'f str> {
        let is_config = |definition: &TypeExpr| {
            definition.pointee_name().is_some_and(|name| {
                self.is_of_library(name.qualifier.as_deref())
                    && matches!(&*name.name, "Config" | "RecommendedConfig")
            })
        };
        let configs = function
            .signature
            .parameters
            .iter()
            .filter(|parameter| is_config(&parameter.definition));
        configs.filter_map(|parameter| parameter.name.as_deref()).collect()
    }

    fn creates_config(&self, value: &Expr<'_>) -> bool {
        let called = value.call().and_then(|(function, _)| function.qualified_name());
        called.is_some_and(|(qualifier, name)| {
            matches!(name, "NewConfig" | "NewRecommendedConfig") && self.is_of_library(qualifier)
        })
    }

    /// `configs` are the names of the function's variables that hold a generic config.
    fn add<'t>(&mut self, node: Node<'_, 't>, configs: &mut Vec<&'t str>) {
        match node {
            Node::Expr(expression) => {
                if self.creates_config(expression) {
                    self.creation.get_or_insert(Site::new(&self.file, expression.span.clone()));
                }
                let called = expression.call().and_then(|(function, _)| function.last_name());
                self.installs_groups |= called.is_some_and(|name| INSTALLERS.contains(&name));
                self.may_set_v3 |= called
                    .is_some_and(|name| WRAPPERS.iter().any(|part| name.contains(part)))
                    || expression.field(V3_FIELD).is_some();
            }
            Node::Statement(statement) => {
                let StatementKind::Assign { targets, values, .. } = &statement.kind else { return };
                for (index, target) in targets.iter().enumerate() {
                    match (&target.kind, values.get(index)) {
                        (_, Some(value)) if value.name() == Some("nil") => {}
                        (ExprKind::Name(name), Some(value)) if self.creates_config(value) => {
                            configs.push(name)
                        }
                        (ExprKind::Selector { name: V3_FIELD, .. }, _) => self.may_set_v3 = true,
                        (ExprKind::Selector { operand, name: "OpenAPIConfig" }, _)
                            if is_generic_config(operand, configs) =>
                        {
                            self.v2_config
                                .get_or_insert(Site::new(&self.file, target.span.clone()));
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    fn folder(&self) -> &str {
        folder_of(&self.file.path)
    }
}

/// Other libraries have an `OpenAPIConfig` too, and may supply the v3 config themselves.
fn is_generic_config(operand: &Expr<'_>, configs: &[&str]) -> bool {
    match &operand.kind {
        ExprKind::Name(name) => configs.contains(name),
        ExprKind::Selector { operand, name } => {
            *name == "GenericConfig" || is_generic_config(operand, configs)
        }
        _ => false,
    }
}

/// Judges the files of a project together. One module may hold several servers, so a v3 config counts for a
/// package only if one of the two imports the other.
pub fn missing_v3_configs(program: &Program<'_>, files: &[ServerSetup]) -> Vec<MissingV3Config> {
    let folders = |has: fn(&ServerSetup) -> bool| {
        files.iter().filter(|file| has(file)).map(ServerSetup::folder).collect::<BTreeSet<_>>()
    };
    let (setters, installers) =
        (folders(|file| file.may_set_v3), folders(|file| file.installs_groups));
    let has_any_v2 = files.iter().any(|file| file.v2_config.is_some());
    let missing = files.iter().filter_map(|file| {
        let here = BTreeSet::from([file.folder()]);
        let is_linked_with = |others: &BTreeSet<&str>| {
            !here.is_disjoint(others)
                || leads_to(program, &here, others, "")
                || leads_to(program, others, &here, "")
        };
        // A server that installs no API group needs no config.
        let unconfigured = file.creation.as_ref().filter(|_| {
            let is_alone = setters.is_empty() && !has_any_v2;
            is_alone && is_linked_with(&installers)
        });
        let site = file.v2_config.as_ref().or(unconfigured)?.clone();
        let version = version_of(&*program.module(file.folder())?, "k8s.io/apiserver")?;
        let version = semver::Version::parse(version.trim_start_matches('v')).ok()?;
        let version = (version.minor, version.patch);
        let (has_v2, stops_server) = (file.v2_config.is_some(), version >= (27, 7));
        (version >= (27, 0) && !is_linked_with(&setters)).then_some(MissingV3Config {
            site,
            has_v2,
            stops_server,
        })
    });
    missing.collect()
}
