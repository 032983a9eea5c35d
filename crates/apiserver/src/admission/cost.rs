//! The estimated cost of a CEL expression, and the bounds on sizes that would make it fit.
//!
//! Upstream: apiextensions-apiserver's `apiserver/schema/cel/compilation.go` (`sizeEstimator`),
//! `apis/apiextensions/validation/cel_validation.go`; k8s.io/apiserver's `cel/common/schemas.go`.

use std::cell::RefCell;

use crdvet_cel::{CheckedExpression, CostStep, Sizes, Type as CelType};
use crdvet_document::Node;
use crdvet_schema::{Keyword, Release, Schema};

use crate::cel::{Declared, RuleExpression, SchemaOutline, TypeForm, size_keyword};

pub(super) const RULE_LIMIT: u64 = 10_000_000;
pub(super) const SCHEMA_LIMIT: u64 = 100_000_000;
const REQUEST_BYTES: u64 = 3 << 20;
/// The size of a request, minus the brackets or quotes around its value.
const CONTENT_BYTES: u64 = REQUEST_BYTES - 2;
/// How many fields are tried one at a time in the search for bounds that fit.
const MAX_TRIED: usize = 16;

#[derive(Clone)]
pub struct Cost<'a> {
    pub estimate: u64,
    /// If only the schema's total is too high, this expression's share of the total limit.
    pub limit: u64,
    /// Bounds that together bring the estimate within the limit. Empty if none can.
    pub bounds: Vec<SizeBound<'a>>,
}

#[derive(Clone, Copy)]
pub struct SizeBound<'a> {
    pub schema: Schema<'a>,
    /// `maxItems`, `maxProperties` or `maxLength`.
    pub keyword: Keyword,
    /// `None` for a field that is unbounded.
    pub written: Option<u64>,
    /// The largest value that fits.
    pub fits: u64,
}

/// A checked expression, with the schema that it is attached to.
pub(super) struct CostedExpression<'a> {
    pub checked: CheckedExpression,
    pub expression: RuleExpression,
    /// The type of `self`.
    pub root: Declared<Schema<'a>>,
    pub schema: Schema<'a>,
    pub release: Release,
}

impl<'a> CostedExpression<'a> {
    pub fn estimate(&self) -> u64 {
        Estimation { costed: self, assumed: &[], consulted: None }.cost()
    }

    /// Whether an older release may refuse the expression, or estimate more for it.
    pub fn is_release_specific(&self) -> bool {
        // From 1.37, the estimate knows how long a resource's name can be.
        let reads_metadata = self.checked.ast().source().contains("metadata");
        reads_metadata || self.checked.compiles_differently_by_release()
    }

    /// Suggests one size for all unbounded fields that affect the cost. Failing that, it lowers one
    /// existing bound.
    pub fn bounds_within(&self, limit: u64) -> Vec<SizeBound<'a>> {
        let consulted = RefCell::default();
        Estimation { costed: self, assumed: &[], consulted: Some(&consulted) }.cost();
        let (mut unbounded, bounded): (Vec<_>, Vec<SizeBound<'a>>) =
            consulted.into_inner().into_iter().partition(|field| field.written.is_none());
        // Leave out the fields whose size the estimate reads, but hardly depends on.
        for position in (0..unbounded.len().min(MAX_TRIED)).rev() {
            let mut others = unbounded.clone();
            others.remove(position);
            if self.cost_at(&others, 2) <= self.cost_at(&unbounded, 2).saturating_mul(2) {
                unbounded = others;
            }
        }
        let kept_share = |bounds: &Vec<SizeBound<'a>>| {
            bounds[0].fits as f64 / bounds[0].written.unwrap_or(1) as f64
        };
        let mildest_cut = || {
            let cuts = bounded
                .iter()
                .take(MAX_TRIED)
                .filter_map(|field| self.largest_bounds(&[*field], limit));
            cuts.max_by(|a, b| kept_share(a).total_cmp(&kept_share(b)))
        };
        self.largest_bounds(&unbounded, limit).or_else(mildest_cut).unwrap_or_default()
    }

    /// The estimate if each of these fields had this size.
    fn cost_at(&self, fields: &[SizeBound<'a>], size: u64) -> u64 {
        Estimation { costed: self, assumed: &all_sized(fields, size), consulted: None }.cost()
    }

    /// Bisects for the largest size that, given to all these fields, keeps within the limit.
    fn largest_bounds(&self, fields: &[SizeBound<'a>], limit: u64) -> Option<Vec<SizeBound<'a>>> {
        let (mut fitting, mut too_large) = (0, fields.first()?.written.unwrap_or(REQUEST_BYTES));
        while too_large > fitting + 1 {
            let middle = fitting + (too_large - fitting) / 2;
            if self.cost_at(fields, middle) <= limit {
                fitting = middle;
            } else {
                too_large = middle;
            }
        }
        (fitting > 0).then(|| all_sized(fields, fitting))
    }
}

fn all_sized<'a>(fields: &[SizeBound<'a>], fits: u64) -> Vec<SizeBound<'a>> {
    fields.iter().map(|field| SizeBound { fits, ..*field }).collect()
}

/// The cost under some assumed bounds.
struct Estimation<'t, 'a> {
    costed: &'t CostedExpression<'a>,
    assumed: &'t [SizeBound<'a>],
    /// Collects each size that the estimate reads, whether or not the schema bounds it.
    consulted: Option<&'t RefCell<Vec<SizeBound<'a>>>>,
}

impl<'a> Estimation<'_, 'a> {
    fn cost(&self) -> u64 {
        let once = self.costed.checked.max_cost(self);
        if self.costed.expression == RuleExpression::Message {
            return once;
        }
        let mut occurrences = Some(1u64);
        for parent in self.costed.schema.ancestors().skip(1) {
            if let Some(keyword) = size_keyword(parent) {
                occurrences =
                    occurrences.zip(self.bound(parent, keyword)).map(|(a, b)| a.saturating_mul(b));
            }
        }
        once.saturating_mul(
            occurrences.unwrap_or_else(|| REQUEST_BYTES / (least_bytes(self.costed.root) + 1)),
        )
    }

    fn bound(&self, schema: Schema<'a>, keyword: Keyword) -> Option<u64> {
        let is_for_schema = |bound: &SizeBound<'a>| bound.schema.index() == schema.index();
        let written =
            schema.keyword(keyword).and_then(Node::as_i64).map(|bound| bound.max(0).unsigned_abs());
        if let Some(mut consulted) =
            self.consulted.map(RefCell::borrow_mut).filter(|all| !all.iter().any(is_for_schema))
        {
            consulted.push(SizeBound { schema, keyword, written, fits: 0 });
        }
        self.assumed
            .iter()
            .find(|bound| is_for_schema(bound))
            .map(|assumed| assumed.fits)
            .or(written)
    }

    fn size(&self, declared: Declared<Schema<'a>>) -> Option<u64> {
        let bound =
            || declared.bounded_by().and_then(|(schema, keyword)| self.bound(schema, keyword));
        let in_bytes = |characters: u64| characters.wrapping_mul(4);
        let schema = declared.schema();
        Some(match declared.form()? {
            TypeForm::List(items) => {
                bound().unwrap_or_else(|| CONTENT_BYTES / (least_bytes(items) + 1))
            }
            TypeForm::Map(values) => {
                bound().unwrap_or_else(|| CONTENT_BYTES / (least_bytes(values) + 6))
            }
            TypeForm::Scalar(CelType::Bytes) => bound().unwrap_or(CONTENT_BYTES),
            TypeForm::Scalar(CelType::Dyn) if self.costed.release < Release::V1_34 => CONTENT_BYTES,
            TypeForm::Scalar(CelType::Dyn) => bound().map_or(CONTENT_BYTES, in_bytes),
            TypeForm::Scalar(CelType::String) => {
                let choices = schema
                    .filter(|string| !string.has(Keyword::MaxLength))
                    .into_iter()
                    .flat_map(|string| string.list(Keyword::Enum));
                let longest =
                    choices.map(|choice| choice.as_str().map_or(0, str::len) as u64).max();
                longest.or_else(|| bound().map(in_bytes)).unwrap_or(CONTENT_BYTES)
            }
            TypeForm::Scalar(CelType::Timestamp) if schema?.format() == "date" => 12,
            TypeForm::Scalar(CelType::Timestamp | CelType::Duration) => 32,
            TypeForm::Scalar(_) | TypeForm::Object => 0,
        })
    }
}

impl Sizes for Estimation<'_, '_> {
    fn max_size(&self, path: &[CostStep]) -> Option<u64> {
        let mut declared = self.costed.root;
        for (position, step) in path.iter().enumerate() {
            if let CostStep::Field(name) = step
                && self.costed.release >= Release::V1_37
                && position + 1 == path.len()
                && let Some((schema, limit)) = declared.name_limit(name)
            {
                let written =
                    schema.and_then(|name_schema| self.bound(name_schema, Keyword::MaxLength));
                return Some(4 * written.map_or(limit, |written| written.min(limit)));
            }
            declared = match step {
                CostStep::Field(name) => declared.escaped_field(name)?,
                CostStep::Items | CostStep::Values => declared.element()?,
                CostStep::Keys => {
                    return (matches!(declared.form()?, TypeForm::Map(_))
                        && position + 1 == path.len())
                    .then_some(0);
                }
            };
        }
        self.size(declared)
    }
}

/// The server's minimum size of a value of this type, as JSON.
fn least_bytes(declared: Declared<Schema<'_>>) -> u64 {
    let schema = declared.schema();
    match declared.form() {
        Some(TypeForm::Scalar(CelType::Int | CelType::Double | CelType::Dyn)) => 1,
        Some(TypeForm::Scalar(CelType::Bool)) => 4,
        Some(TypeForm::Scalar(CelType::Duration)) => 3,
        Some(TypeForm::Scalar(CelType::Timestamp))
            if schema.is_some_and(|schema| schema.format() == "date") =>
        {
            12
        }
        Some(TypeForm::Scalar(CelType::Timestamp)) => 21,
        Some(TypeForm::Object) => {
            let mut names: Vec<_> = schema.into_iter().flat_map(Schema::required).collect();
            names.sort_unstable();
            names.dedup();
            let member = |name: &str| {
                let field = declared.field(name).filter(|field| {
                    field.schema().is_none_or(|schema| !schema.has(Keyword::Default))
                })?;
                Some(name.len() as u64 + least_bytes(field) + 4)
            };
            2 + names.into_iter().filter_map(member).sum::<u64>()
        }
        _ => 2,
    }
}

/// The server's sentence for a cost that is over its limit.
pub(super) fn excess(name: &str, estimate: u64, limit: u64) -> String {
    let factor = match estimate as f64 / limit as f64 {
        factor if factor > 100.0 => "more than 100".to_owned(),
        factor if factor < 1.5 => format!("{factor:.6}"),
        factor => format!("{factor:.1}"),
    };
    format!(
        "{name} exceeds budget by factor of {factor}x (try simplifying the rule, or adding \
         maxItems, maxProperties, and maxLength where arrays, maps, and strings are declared)"
    )
}
