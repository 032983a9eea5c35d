//! Which macros, functions and costs each program offers.
//!
//! Upstream: k8s.io/apiserver's `cel/environment/base.go`; fluxcd/pkg's
//! `runtime/cel/expression.go`.

use crate::check::{self, CheckedExpression, ObjectTypes, Type};
use crate::eval::{self, CelProgram};
use crate::library::{self, Library};
use crate::{Ast, EvalError, Issues, syntax};

/// The macros, functions and cost model that one program offers to its expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Environment(Host);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Host {
    /// `server` decides which cel-go is built in, `features` which libraries are switched on.
    Kubernetes {
        server: u32,
        features: u32,
        has_patch_types: bool,
    },
    Flux,
}

/// The versions of cel-go whose built-in functions differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CelGo {
    Until0_26,
    From0_29,
}

/// A server compiles a new rule with the previous release's libraries, so that it can be rolled back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleAge {
    New,
    Stored,
}

impl Environment {
    /// What kube-apiserver 1.`minor` offers to CRDs and policies. Modelled for 1.30 to 1.38.
    pub const fn kubernetes(minor: u32, age: RuleAge) -> Self {
        let features = match age {
            RuleAge::New => minor.saturating_sub(1),
            RuleAge::Stored => minor,
        };
        Self(Host::Kubernetes { server: minor, features, has_patch_types: false })
    }

    /// For a mutation of an admission policy, which can also build an `Object` or a `JSONPatch`.
    pub const fn with_patch_types(self) -> Self {
        match self.0 {
            Host::Kubernetes { server, features, .. } => {
                Self(Host::Kubernetes { server, features, has_patch_types: true })
            }
            Host::Flux => self,
        }
    }

    /// What Flux offers to `healthCheckExprs`.
    pub const fn flux() -> Self {
        Self(Host::Flux)
    }

    pub fn parse(self, text: &str) -> Result<Ast, Issues> {
        syntax::parse(self, text)
    }

    /// Gives every part of the expression a type, then checks its literals.
    pub fn check(
        self,
        ast: Ast,
        variables: &[(&str, Type)],
        objects: &dyn ObjectTypes,
    ) -> Result<CheckedExpression, Issues> {
        check::check(self, ast, variables, objects)
    }

    /// Parses and checks.
    pub fn compile(
        self,
        text: &str,
        variables: &[(&str, Type)],
        objects: &dyn ObjectTypes,
    ) -> Result<CheckedExpression, Issues> {
        self.check(self.parse(text)?, variables, objects)
    }

    /// A program that finds its functions and variables only as it runs, as Flux's do.
    pub fn unchecked_program(self, ast: &Ast) -> Result<CelProgram, EvalError> {
        eval::plan(self, ast, None)
    }

    /// Whether a function of this name exists, such as `size` or `sets.contains`.
    pub fn has_function(self, name: &str) -> bool {
        library::overloads(self, name).next().is_some()
    }

    /// Whether the name stands for a type, such as `string` or `google.protobuf.Duration`.
    pub fn has_type(self, name: &str) -> bool {
        Type::named(self, name).is_some()
    }

    pub(crate) fn offers(self, library: Library) -> bool {
        let Host::Kubernetes { server, features, has_patch_types } = self.0 else {
            return matches!(
                library,
                Library::Core | Library::OptionalLists | Library::Encoders | Library::LatestStrings
            );
        };
        match library {
            Library::Core | Library::Kubernetes => true,
            Library::Network => features >= 30,
            Library::Formats => features >= 31,
            Library::TwoVariables => features >= 32,
            Library::Semver => features >= 33,
            Library::Lists => features >= 34,
            Library::Includes => features >= 37,
            // These came with cel-go 0.23, outside the server's own versioning.
            Library::OptionalLists => server >= 33,
            Library::Patches => has_patch_types,
            Library::Encoders | Library::LatestStrings => false,
        }
    }

    /// Whether this behaves as a server of that release or later. Flux is built on a current cel-go.
    pub(crate) fn is_at_least(self, minor: u32) -> bool {
        match self.0 {
            Host::Kubernetes { server, .. } => server >= minor,
            Host::Flux => true,
        }
    }

    /// Kubernetes 1.37 went from cel-go 0.26 to 0.29. Flux is modelled on the older.
    pub(crate) fn cel_go(self) -> CelGo {
        match self.0 {
            Host::Kubernetes { server: 37.., .. } => CelGo::From0_29,
            _ => CelGo::Until0_26,
        }
    }

    /// Whether `self.namespace` may stand for `self.__namespace__`.
    pub(crate) fn allows_reserved_fields(self) -> bool {
        matches!(self.0, Host::Kubernetes { features, .. } if features >= 31)
    }
}
