//! Which of k8s.io/apiserver's stock options a project's server applies (`pkg/server/options` there).

use std::collections::BTreeSet;

use memchr::memmem;

use crate::module::Module;
use crate::syntax::{
    Assignment, Expr, ExprKind, GoFile, LiteralKind, Node, Operator, StatementKind, TokenKind,
};

const LIBRARY: &str = "k8s.io/apiserver";

/// The fields of `RecommendedOptions`. Each can be applied without the others.
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "Etcd", "SecureServing", "Authentication", "Authorization", "Audit", "Features", "CoreAPI", "Admission",
    "EgressSelector", "Traces", "ServerRunOptions", "GenericServerRunOptions",
];

/// What a file that sets a server up does.
#[derive(Default)]
pub struct ServerCode {
    /// The last names of the functions that it calls.
    calls: BTreeSet<String>,
    /// What it calls `ApplyTo` on.
    applied: BTreeSet<Applied>,
    /// The fields that it assigns to.
    assigned: BTreeSet<(String, AssignedValue)>,
    identifiers: BTreeSet<String>,
    /// With their quotes. Import paths are among them.
    strings: BTreeSet<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Applied {
    Part(&'static str),
    /// Anything else may be the whole of the options.
    Whole,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AssignedValue {
    Nil,
    /// `&T{…}`
    Address,
    /// `append(x.Field, …)`, of the same field.
    Extended,
    Other,
}

#[derive(Debug)]
pub struct ServerOptions {
    /// The minor version of k8s.io/apiserver.
    pub library: u32,
    /// The stock admission plugins are on, but for those that the code [names](Self::names).
    pub has_admission: bool,
    pub has_priority_and_fairness: bool,
    /// The identifiers and strings in the code.
    words: BTreeSet<String>,
}

impl ServerCode {
    /// Whether a file is worth parsing for [`Self::of`].
    pub fn may_be_in(bytes: &[u8]) -> bool {
        memmem::find(bytes, b"k8s.io/apiserver/pkg/").is_some()
    }

    /// `None` unless the file imports the server packages of k8s.io/apiserver, and parses.
    pub fn of(file: &GoFile) -> Option<Self> {
        let mut packages =
            file.imports.iter().filter_map(|import| import.path.strip_prefix(LIBRARY));
        packages
            .find(|path| path.starts_with("/pkg/server") || path.starts_with("/pkg/features"))?;
        let words = |kind| file.words(kind).map(str::to_owned).collect();
        let mut code = Self {
            identifiers: words(TokenKind::Identifier),
            strings: words(TokenKind::Literal(LiteralKind::String)),
            ..Self::default()
        };
        file.walk(|node| code.add(node)).ok()?;
        Some(code)
    }

    fn add(&mut self, node: Node<'_, '_>) {
        match node {
            Node::Expr(expression) if let Some((function, _)) = expression.call() => {
                self.calls.extend(function.last_name().map(str::to_owned));
                if let ExprKind::Selector { operand, name: "ApplyTo" } = &function.kind {
                    let part = PARTS.iter().find(|&&part| operand.last_name() == Some(part));
                    self.applied.insert(part.map_or(Applied::Whole, |part| Applied::Part(part)));
                }
            }
            Node::Statement(statement)
                if let StatementKind::Assign { targets, assignment: Assignment::Plain, values } =
                    &statement.kind =>
            {
                for (index, target) in targets.iter().enumerate() {
                    if let ExprKind::Selector { name, .. } = target.kind {
                        let value = AssignedValue::of(name, values.get(index));
                        self.assigned.insert((name.to_owned(), value));
                    }
                }
            }
            _ => {}
        }
    }

    pub fn makes_options(&self) -> bool {
        ["NewRecommendedOptions", "NewAdmissionOptions", "NewFeatureOptions"]
            .iter()
            .any(|&name| self.calls.contains(name))
    }
}

impl AssignedValue {
    fn of(field: &str, value: Option<&Expr<'_>>) -> Self {
        match value.map(|value| &value.kind) {
            Some(ExprKind::Name("nil")) => Self::Nil,
            Some(ExprKind::Unary { operator: Operator::Ampersand, .. }) => Self::Address,
            Some(ExprKind::Call { function, arguments, .. })
                if function.name() == Some("append")
                    && arguments.first().and_then(Expr::last_name) == Some(field) =>
            {
                Self::Extended
            }
            _ => Self::Other,
        }
    }
}

impl ServerOptions {
    /// Takes all the server code of a module. A feature that any file may switch off counts as off.
    pub fn of<'c>(module: &Module, files: impl Iterator<Item = &'c ServerCode>) -> Option<Self> {
        let replaced = module.replacement(LIBRARY).filter(|new| new.path == LIBRARY);
        let version = replaced.and_then(|new| new.version);
        let version = version.as_deref().or(module.required(LIBRARY))?;
        let library = version.strip_prefix("v0.")?.split('.').next()?.parse().ok()?;
        let files: Vec<_> = files.collect();
        let any = |holds: &dyn Fn(&ServerCode) -> bool| files.iter().any(|file| holds(file));
        let assigns = |field: &str, is_wanted: fn(AssignedValue) -> bool| {
            any(&|file| {
                file.assigned.iter().any(|(name, value)| name == field && is_wanted(*value))
            })
        };
        let clears = |field| assigns(field, |value| value == AssignedValue::Nil);
        let mentions = |name: &str| any(&|file| file.identifiers.contains(name));
        let applies_all = any(&|file| file.calls.contains("NewRecommendedOptions"))
            && any(&|file| file.applied.contains(&Applied::Whole));
        let applies = |part| {
            (applies_all || any(&|file| file.applied.contains(&Applied::Part(part))))
                && !clears(part)
                && !clears("CoreAPI")
        };
        let is_plugin = |string: &String| {
            ["AdmissionPolicy\"", "AdmissionWebhook\"", "Lifecycle\""]
                .iter()
                .any(|end| string.ends_with(end))
        };
        // A list of disabled plugins that is built elsewhere may name any plugin.
        let disables_unseen = (mentions("DisablePlugins") || mentions("DefaultOffPlugins"))
            && !mentions("PluginName")
            && !any(&|file| file.strings.iter().any(is_plugin));
        let words = files.iter().flat_map(|file| file.identifiers.iter().chain(&file.strings));
        let words: BTreeSet<_> = words.cloned().collect();
        Some(Self {
            library,
            has_admission: applies("Admission")
                && !assigns("RecommendedPluginOrder", |value| value != AssignedValue::Extended)
                && !assigns("Admission", |value| value == AssignedValue::Address)
                && !disables_unseen,
            has_priority_and_fairness: applies("Features")
                && !words.iter().any(|word| word.contains("PriorityAndFairness"))
                && !assigns("FlowControl", |_| true),
            words,
        })
    }

    /// Whether the code has this in a name, a string or an import. There is little reason to name a
    /// stock plugin but to switch it off.
    pub fn names(&self, part: &str) -> bool {
        self.words.iter().any(|word| word.contains(part))
    }
}
