//! conversion-gen (cmd/conversion-gen/generators/conversion.go), which converts between a package's
//! structs and those of the same names in its peers.
//!
//! [peers] pairs the types, [manual] finds the functions that are written by hand, and the [planner]
//! decides how each field is converted, unless its [memory] can simply be cast. A [committed] file is read
//! back into steps, to [compare] it.

mod committed;
mod compare;
mod faults;
mod manual;
mod memory;
mod peers;
mod planner;

use std::sync::Arc;

use crdvet_gosource::syntax::{GoFile, SyntaxFault};
use crdvet_gosource::{GoPackage, Site, UnknownType};

use self::manual::ManualConversions;
use self::memory::Layout;
use self::peers::Peers;
use self::planner::Planner;
use super::types::{GoType, types_of};
use super::written::Written;
use super::{Plan, Request, declares, first_word};
use crate::codegen::tags::Comments;
use crate::{Difference, Gap};

pub(super) const TAG: &str = "k8s:conversion-gen";
const EXTERNAL_TYPES_TAG: &str = "k8s:conversion-gen-external-types";
const EXPLICIT_FROM_TAG: &str = "k8s:conversion-gen:explicit-from";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConversionFault {
    /// The type has no generated function of this name.
    Missing(String),
    TypeGone,
    /// The type is no longer converted to or from that peer.
    Unwanted,
    /// The function is also written by hand.
    Redeclared,
    /// The function was written by hand, and is gone.
    FunctionGone,
    Unregistered,
    /// Both types have the field, and the function passes over it.
    Dropped,
    /// The peer has no such field or none that fits, and the file does not warn of that.
    NeedsManual,
    /// The file warns of a field that is gone, or that has opted out.
    StaleWarning,
    FieldGone,
    /// The generator would leave the field out.
    NoLongerConverted,
    /// It is converted as the type that it had before.
    Retyped,
    /// The function of this name should be called for it.
    Bypasses(String),
    /// It is cast with `unsafe.Pointer`, though the two types of this name differ.
    WrongCast(String),
    /// The query parameter of this name is not read into it.
    ParameterIgnored(String),
    /// No generator writes such code.
    Edited,
}

/// One package's file.
struct Conversions {
    import_path: String,
    functions: Vec<Conversion>,
    /// The package's functions that are written by hand, which the file registers.
    manual: Vec<(String, Site)>,
    /// Those that only have the name of one. A type with no source may be why they do not seem to count.
    manual_names: Vec<String>,
    /// The types' own package and its peers, where their source is at hand.
    packages: Vec<Arc<GoPackage>>,
    /// The types have no source, so any generated function may be right.
    is_open: bool,
    /// The names of those that are defined as a type with no source, which may be a struct.
    undecided: Vec<String>,
    is_needed: bool,
    gaps: Vec<Gap>,
}

/// `autoConvert_A_To_B`, with `Convert_A_To_B` around it.
struct Conversion {
    /// Without `auto`.
    name: String,
    from: GoType,
    to: GoType,
    /// Of the type that asks for it.
    type_name: String,
    site: Option<Site>,
    is_manual: bool,
    fields: Fields,
    /// Whether the whole struct may be cast, as it is from 0.37 on.
    layout: Layout,
}

enum Fields {
    /// Those of the type that is read.
    Known(Vec<FieldPlan>),
    /// The type that is read has no source. These are the fields that may be written, if that is known.
    Unknown(Option<Vec<String>>),
}

struct FieldPlan {
    name: String,
    /// From `url.Values`, the parameter that is read.
    parameter: Option<String>,
    site: Option<Site>,
    /// With `--skip-unsafe`. It means the same as a cast, so either is accepted.
    step: Expected,
    /// For a pointer, a slice or a map: the type to cast to, and whether that is sound.
    cast: Option<(GoType, Layout)>,
}

/// How one value should be converted.
enum Expected {
    /// It has opted out, or its function says `drop`.
    Nothing,
    /// Only a comment says that it "requires manual conversion".
    Warning,
    Assign {
        to: GoType,
        is_identical: bool,
    },
    Call(String),
    /// A new pointee, slice or map.
    Each {
        made: GoType,
        element: Box<Expected>,
    },
    /// `compileErrorOnMissingConversion()`.
    NoConversion,
    /// It depends on a type with no source. Whatever is written must still name the right types.
    Unknown {
        from: GoType,
        to: GoType,
    },
    /// The peer has no source. Only a function that says `drop` leaves no trace of a field.
    Anything {
        may_be_dropped: bool,
    },
}

/// `GetTargets`, `Filter` and `GenerateType`.
pub(super) fn plan(request: &Request<'_>) -> Option<Box<dyn Plan>> {
    let (package, tagged) = (request.package, request.package_tags(TAG));
    if tagged.is_empty() {
        return None;
    }
    let external = request.package_tags(EXTERNAL_TYPES_TAG).first().copied();
    let types_path = external.unwrap_or(&package.import_path);
    let types_package = request.source_of(types_path);
    let clues = Written { file: request.clues, import_path: &package.import_path };
    let peers = Peers::new(request, &tagged, types_path, clues);
    let manual = ManualConversions::gather(request, peers.paths().chain([types_path]), clues);

    let mut planner = Planner::new(request.universe, &manual, types_path, &package.import_path);
    let (mut functions, mut undecided) = (Vec::new(), Vec::new());
    for local in types_package.iter().flat_map(types_of) {
        if let unknown @ GoType::Named(_) = request.universe.underlying(&local) {
            planner.gaps.extend(unknown.gap());
            undecided.push(local.name().to_owned());
        }
        if let Some(peer) = peers.of(&local).filter(|peer| planner.is_paired(&local, peer)) {
            functions.extend([
                planner.between(&local, &peer, &local),
                planner.between(&peer, &local, &local),
            ]);
        }
        if is_made_from_query(&local) {
            functions.push(planner.out_of_query(&local));
        }
    }
    let mut gaps = planner.gaps;
    let unread = peers.tagged_without_source().chain(types_package.is_none().then_some(types_path));
    gaps.extend(
        unread.map(|path| Gap::Unknown(UnknownType { import_path: path.into(), name: "*".into() })),
    );
    Some(Box::new(Conversions {
        import_path: package.import_path.clone(),
        is_needed: !functions.is_empty() && !declares(package, "RegisterConversions"),
        functions,
        manual: manual.local,
        manual_names: manual.own_names,
        is_open: types_package.is_none(),
        undecided,
        packages: peers.into_sources().chain(types_package).collect(),
        gaps,
    }))
}

fn is_made_from_query(local: &GoType) -> bool {
    local.declared().is_some_and(|declared| {
        let mut tags = Comments::of_type(declared).named(EXPLICIT_FROM_TAG);
        tags.any(|tag| first_word(tag.value) == "net/url.Values")
    })
}

fn function_name(from: &GoType, to: &GoType) -> String {
    format!("Convert_{}_To_{}", from.in_function_name(true), to.in_function_name(true))
}

impl Conversions {
    /// Whether a function that is not planned may be right all the same.
    fn may_convert(&self, type_name: &str) -> bool {
        self.is_open || self.undecided.iter().any(|name| name == type_name)
    }
}

impl Plan for Conversions {
    fn is_needed(&self) -> bool {
        self.is_needed
    }

    fn compare(&self, file: &GoFile) -> Result<Vec<Difference>, SyntaxFault> {
        let committed = committed::read(Written { file, import_path: &self.import_path })?;
        Ok(compare::differences(self, &committed))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}
