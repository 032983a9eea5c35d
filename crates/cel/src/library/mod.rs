//! Every function of every environment: its signature, its cost and what it does.
//!
//! Upstream: k8s.io/apiserver's `cel/environment/base.go` (`baseOpts`).

mod authorizer;
mod conversions;
mod decimal;
pub(crate) mod encoders;
mod formats;
pub(crate) mod interpolate;
mod list_extension;
mod lists;
mod messages;
mod network;
mod operators;
mod optionals;
mod quantity;
pub(crate) mod regex;
mod semver;
mod strings;
mod time;
mod url;

use std::sync::LazyLock;

pub(crate) use authorizer::Authorization;
pub use authorizer::{AccessCheck, Authorizer};
use foldhash::HashMap;
pub(crate) use formats::NamedFormat;
pub(crate) use messages::Message;
pub(crate) use network::Cidr;
pub(crate) use quantity::Quantity;
pub(crate) use semver::Semver;

use crate::cost::{Charge, ServerCharge};
use crate::environment::CelGo;
use crate::value::fail;
use crate::{Environment, EvalError, EvalResult, Type, Value};

/// A group of functions that an environment has all or none of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Library {
    /// Standard CEL, optionals, sets, and version 2 of the strings extension.
    Core,
    /// `first`, `last` and `optional.unwrap`.
    OptionalLists,
    /// `reverse` on strings, and `format` without a locale.
    LatestStrings,
    Encoders,
    TwoVariables,
    /// cel-go's lists extension.
    Lists,
    /// Kubernetes's own lists, regex, URL and quantity libraries.
    Kubernetes,
    Network,
    Formats,
    Semver,
    /// `includes`.
    Includes,
    /// The types of a mutating admission policy, and `jsonpatch.escapeKey`.
    Patches,
}

type Implementation = for<'a> fn(&[Value<'a>]) -> EvalResult<'a>;

type Precondition = fn(&[Value<'_>]) -> Result<(), EvalError>;

#[derive(Debug)]
pub(crate) struct Overload {
    pub name: &'static str,
    pub is_method: bool,
    /// A method's target comes first.
    pub parameters: Vec<Type>,
    pub result: Type,
    pub is_generic: bool,
    pub charge: Charge,
    /// One implementation serves all the overloads of the name, and looks at the types itself.
    pub is_shared: bool,
    library: Library,
    /// `None` if every cel-go has it in this form.
    cel_go: Option<CelGo>,
    /// What this overload refuses before it runs.
    precondition: Option<Precondition>,
    run: Implementation,
}

/// The type variables of signatures.
const A: Type = Type::Variable(0);
const B: Type = Type::Variable(1);
pub(crate) const TYPE_VARIABLES: u32 = 2;

/// The types that `<` takes on both sides.
const ORDERED: [Type; 8] = [
    Type::Int,
    Type::Uint,
    Type::Double,
    Type::Bool,
    Type::Duration,
    Type::Timestamp,
    Type::String,
    Type::Bytes,
];

/// Our limit on a string or a list that a single call makes, in bytes.
const MAX_RESULT: usize = 1 << 26;

static FUNCTIONS: LazyLock<HashMap<&'static str, Vec<Overload>>> = LazyLock::new(|| {
    let mut registry = Registry { functions: HashMap::default(), library: Library::Core };
    let modules = [
        operators::declare,
        conversions::declare,
        time::declare,
        optionals::declare,
        strings::declare,
        interpolate::declare,
        regex::declare,
        encoders::declare,
        lists::declare,
        list_extension::declare,
        url::declare,
        quantity::declare,
        network::declare,
        formats::declare,
        semver::declare,
        authorizer::declare,
        messages::declare,
    ];
    for declare in modules {
        declare(registry.library(Library::Core));
    }
    registry.functions
});

pub(crate) fn overloads(
    environment: Environment,
    name: &str,
) -> impl Iterator<Item = &'static Overload> + use<> {
    FUNCTIONS
        .get(name)
        .into_iter()
        .flatten()
        .filter(move |overload| environment.offers(overload.library))
        .filter(move |overload| {
            overload.cel_go.is_none_or(|version| version == environment.cel_go())
        })
}

/// Whether some overload of the function differs between versions of cel-go.
pub(crate) fn depends_on_cel_go(name: &str) -> bool {
    FUNCTIONS.get(name).into_iter().flatten().any(Overload::depends_on_cel_go)
}

/// Runs the first of these overloads of one function that takes the arguments.
pub(crate) fn dispatch<'a>(overloads: &[&Overload], args: &[Value<'a>]) -> EvalResult<'a> {
    if let Some(overload) = overloads.iter().find(|overload| overload.takes(args)) {
        overload.precondition.map_or(Ok(()), |check| check(args))?;
        return (overload.run)(args);
    }
    let types: Vec<_> = args.iter().map(Value::type_name).collect();
    fail!("no such overload: {}({})", overloads[0].name, types.join(", "))
}

impl Overload {
    pub fn run<'a>(&self, args: &[Value<'a>]) -> EvalResult<'a> {
        dispatch(&[self], args)
    }

    pub fn depends_on_cel_go(&self) -> bool {
        self.cel_go.is_some()
    }

    /// Whether a release after 1.35 added it, or lowered its estimated cost.
    pub fn is_recent(&self) -> bool {
        self.library == Library::Includes
            || matches!(self.charge, Charge::Kubernetes(ServerCharge::UrlPart { .. }))
    }

    fn takes(&self, args: &[Value<'_>]) -> bool {
        args.len() == self.parameters.len()
            && (self.is_shared || args.iter().zip(&self.parameters).all(|(arg, of)| arg.is_a(of)))
    }

    fn costs(&mut self, charge: Charge) -> &mut Self {
        self.charge = charge;
        self
    }

    fn server_costs(&mut self, charge: ServerCharge) -> &mut Self {
        self.costs(Charge::Kubernetes(charge))
    }

    fn only_in(&mut self, cel_go: CelGo) -> &mut Self {
        self.cel_go = Some(cel_go);
        self
    }

    fn shared(&mut self) -> &mut Self {
        self.is_shared = true;
        self
    }
}

struct Registry {
    functions: HashMap<&'static str, Vec<Overload>>,
    library: Library,
}

impl Registry {
    /// What is declared from here on belongs to this library.
    fn library(&mut self, library: Library) -> &mut Self {
        self.library = library;
        self
    }

    fn function(
        &mut self,
        name: &'static str,
        parameters: &[Type],
        result: Type,
        run: Implementation,
    ) -> &mut Overload {
        let overloads = self.functions.entry(name).or_default();
        let position = overloads.len();
        overloads.push(Overload {
            name,
            is_method: false,
            parameters: parameters.to_vec(),
            is_generic: result.is_generic() || parameters.iter().any(Type::is_generic),
            result,
            charge: Charge::Unit,
            is_shared: false,
            library: self.library,
            cel_go: None,
            precondition: None,
            run,
        });
        &mut overloads[position]
    }

    fn method(
        &mut self,
        name: &'static str,
        parameters: &[Type],
        result: Type,
        run: Implementation,
    ) -> &mut Overload {
        let overload = self.function(name, parameters, result, run);
        overload.is_method = true;
        overload
    }
}

/// The error of a shared implementation whose first operand has no such operation.
fn unsupported<'a>(function: &str, operand: &Value<'_>) -> EvalResult<'a> {
    match operand {
        // For these types, cel-go's error omits the function's name.
        Value::String(_) | Value::Duration(_) | Value::Timestamp(_) => {
            Err(EvalError::no_overload())
        }
        _ => fail!("no such overload: {function}"),
    }
}

fn within_limit(bytes: usize) -> Result<(), EvalError> {
    if bytes > MAX_RESULT { Err(EvalError::too_large()) } else { Ok(()) }
}
