//! Turns a document as it is written into what kubectl sends: resolves scalars and tags, and
//! expands aliases and merges within a budget.
//!
//! Upstream: go-yaml v2's `decode.go`.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::parser::{Tag, WrittenForm, WrittenNode};
use crate::builder::{Builder, Scalar};
use crate::fault::{Fault, FaultKind, limits};
use crate::resolve::{ResolvedScalar, float_key, resolve, starts_like_number};
use crate::slot::{Kind, Slot, Style};

pub(super) fn expand(
    builder: &mut Builder<'_>,
    nodes: &[WrittenNode],
    budget: &mut AliasBudget,
) -> Result<(), Fault> {
    let mut expander =
        Expander { builder, nodes, budget, visited: 0, aliased: 0, alias: None, merges: 0 };
    if nodes.is_empty() { Ok(()) } else { expander.node(0, NodeRole::Value) }
}

/// How much the aliases of a file have expanded to so far.
#[derive(Default)]
pub(crate) struct AliasBudget {
    nodes: usize,
    bytes: usize,
}

struct Expander<'e, 's> {
    builder: &'e mut Builder<'s>,
    nodes: &'e [WrittenNode],
    budget: &'e mut AliasBudget,
    visited: usize,
    aliased: usize,
    /// Where the outermost alias that is being expanded is written.
    alias: Option<usize>,
    /// How many merges are under way, one inside another.
    merges: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum NodeRole {
    Value,
    Key,
    /// A map whose entries go into the open one.
    Merged,
}

impl Expander<'_, '_> {
    fn node(&mut self, id: u32, role: NodeRole) -> Result<(), Fault> {
        let written = &self.nodes[id as usize];
        let span = written.span.clone();
        self.count_against_limits(written)?;
        match (written.form, role) {
            (WrittenForm::Alias(target), _) => {
                self.builder.store.has_aliases = true;
                let (outer_alias, was_repeating) = (self.alias, self.builder.repeating);
                self.alias = outer_alias.or(Some(span.start));
                self.builder.repeating = true;
                self.node(target, role)?;
                (self.alias, self.builder.repeating) = (outer_alias, was_repeating);
                Ok(())
            }
            (WrittenForm::Collection(Kind::Map, _), NodeRole::Merged) => self.entries(id, true),
            (_, NodeRole::Merged) => Err(Fault::syntax(
                self.alias.unwrap_or(span.start),
                "map merge requires map or sequence of maps as the value",
            )),
            (WrittenForm::Collection(..), NodeRole::Key) => {
                let key = self.builder.source[span.clone()].lines().next().unwrap_or_default();
                Err(Fault::syntax(span.start, format!("invalid map key: {key:.60}")))
            }
            (WrittenForm::Collection(kind, style), NodeRole::Value) => {
                self.builder.open(kind, style, span.start)?;
                match kind {
                    Kind::Map => self.entries(id, false)?,
                    _ => self.children(id).try_for_each(|item| self.node(item, NodeRole::Value))?,
                }
                self.builder.close(span.end);
                Ok(())
            }
            (WrittenForm::Scalar(style, folded), _) => {
                add_scalar(self.builder, Scalar { span, style, folded }, written.tag, role)
            }
        }
    }

    fn entries(&mut self, map: u32, merged: bool) -> Result<(), Fault> {
        let mut children = self.children(map);
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            if self.is_merge(key) {
                self.merge(value)?;
                continue;
            }
            let id = self.builder.next_id();
            self.node(key, NodeRole::Key)?;
            if merged {
                self.builder.store.slots[id as usize].flags |= Slot::MERGED;
            }
            self.node(value, NodeRole::Value)?;
        }
        Ok(())
    }

    fn is_merge(&self, key: u32) -> bool {
        let WrittenNode { form, tag, span, .. } = &self.nodes[key as usize];
        matches!(form, WrittenForm::Scalar(..))
            && matches!(tag, None | Some(Tag::Merge))
            && &self.builder.source[span.clone()] == "<<"
    }

    fn merge(&mut self, value: u32) -> Result<(), Fault> {
        let written = &self.nodes[value as usize];
        self.merges += 1;
        if self.merges > limits::DEPTH {
            return Err(Fault::too_deep(written.span.start));
        }
        let sources = match written.form {
            WrittenForm::Collection(Kind::List, _) => self.children(value).collect(),
            _ => vec![value],
        };
        // The first of a list wins, so it goes in last.
        sources.into_iter().rev().try_for_each(|source| self.node(source, NodeRole::Merged))?;
        self.merges -= 1;
        Ok(())
    }

    fn count_against_limits(&mut self, written: &WrittenNode) -> Result<(), Fault> {
        self.visited += 1;
        self.builder.check_size(written.span.start)?;
        let Some(alias) = self.alias else { return Ok(()) };
        self.aliased += 1;
        self.budget.nodes += 1;
        if matches!(written.form, WrittenForm::Scalar(..)) {
            self.budget.bytes += written.span.len();
        }
        // go-yaml's limit: aliases may make up 99% of a document, falling to 10% at 4,000,000
        // nodes.
        let growth = (self.visited.clamp(400_000, 4_000_000) - 400_000) as f64 / 3_600_000.0;
        let share = self.aliased as f64 / self.visited as f64;
        if self.visited > 1000 && share > 0.99 - 0.89 * growth {
            let message = format!(
                "document contains excessive aliasing: past kubectl's limit on alias expansion, \
                 {:.0}% of its nodes",
                99.0 - 89.0 * growth
            );
            return Err(Fault { offset: alias, kind: FaultKind::Limit, message });
        }
        if self.budget.nodes > limits::ALIAS_NODES {
            return Err(Fault::limit(alias, "alias expansion", limits::ALIAS_NODES, "nodes"));
        }
        if self.budget.bytes > limits::ALIAS_BYTES {
            return Err(Fault::limit(alias, "alias expansion", limits::ALIAS_BYTES >> 20, "MiB"));
        }
        Ok(())
    }
}

impl<'e> Expander<'e, '_> {
    fn children(&self, id: u32) -> impl Iterator<Item = u32> + use<'e> {
        let nodes = self.nodes;
        let within = move |child: u32| (child < nodes[id as usize].next).then_some(child);
        std::iter::successors(within(id + 1), move |&child| within(nodes[child as usize].next))
    }
}

/// Adds an untagged value.
pub(super) fn add_plain(builder: &mut Builder<'_>, scalar: Scalar) -> Result<(), Fault> {
    add_scalar(builder, scalar, None, NodeRole::Value)
}

/// Adds an untagged key.
pub(super) fn add_key(builder: &mut Builder<'_>, scalar: Scalar) -> Result<(), Fault> {
    add_scalar(builder, scalar, None, NodeRole::Key)
}

fn add_scalar(
    builder: &mut Builder<'_>,
    scalar: Scalar,
    tag: Option<Tag>,
    role: NodeRole,
) -> Result<(), Fault> {
    let spelling = &builder.source[scalar.span.clone()];
    let start = scalar.span.start;
    let refuse = move |message| Fault::syntax(start, message);
    let bare = tag.is_none() && scalar.style == Style::Plain && scalar.folded.is_none();
    let (resolved, mut given) = match tag {
        None if bare => (resolve(spelling), None),
        None | Some(Tag::String | Tag::Merge) => (ResolvedScalar::String, None),
        Some(tag) => apply_tag(tag, &text_of(spelling, &scalar)).map_err(refuse)?,
    };
    if role == NodeRole::Key {
        given = key_name(resolved).map_err(refuse)?.or(given);
    } else if let ResolvedScalar::Float(float) = resolved
        && !float.is_finite()
    {
        let name = if float.is_nan() {
            "NaN"
        } else if float > 0.0 {
            "+Inf"
        } else {
            "-Inf"
        };
        return Err(refuse(format!("json: unsupported value: {name}")));
    }
    let id = match given {
        Some(text) => builder.given(resolved.kind(), scalar, text),
        None => builder.scalar(resolved.kind(), scalar),
    };
    if role == NodeRole::Key {
        builder.mark_key(id);
    }
    let ambiguous = match spelling {
        "" | "true" | "false" => false,
        "=" | "<<" => role == NodeRole::Value,
        _ => resolved != ResolvedScalar::String || starts_like_number(spelling),
    };
    if bare && ambiguous {
        builder.note_ambiguous(id);
    }
    Ok(())
}

fn text_of<'s>(spelling: &'s str, scalar: &Scalar) -> Cow<'s, str> {
    match (scalar.folded, scalar.style) {
        (Some(folded), _) => folded.decode(spelling).into(),
        (None, Style::Quoted) => spelling[1..spelling.len() - 1].into(),
        (None, _) => spelling.into(),
    }
}

/// What a tagged scalar is, and its text if that is not what is written.
fn apply_tag(tag: Tag, text: &str) -> Result<(ResolvedScalar, Option<String>), String> {
    let resolved = resolve(text);
    let found =
        if matches!(resolved, ResolvedScalar::Unsigned(_)) { Kind::Int } else { resolved.kind() };
    let wanted = match tag {
        Tag::Binary => return decode_binary(text).map(|text| (ResolvedScalar::String, Some(text))),
        Tag::Typed(kind) if kind == found => return Ok((resolved, None)),
        Tag::Typed(Kind::Float) if found == Kind::Int => return Ok((resolved, None)),
        Tag::Typed(kind) => tag_name(kind),
        _ if starts_with_date(text) => return Ok((ResolvedScalar::String, None)),
        _ => "timestamp",
    };
    Err(format!("cannot decode !!{} `{text:.60}` as a !!{wanted}", tag_name(found)))
}

fn starts_with_date(text: &str) -> bool {
    let date = text.split(['T', 't', ' ']).next().unwrap_or_default();
    let parts: Vec<_> = date.split('-').map(|part| part.parse::<u16>().ok()).collect();
    date.find('-') == Some(4) && matches!(parts[..], [Some(_), Some(1..=12), Some(1..=31)])
}

fn tag_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Null => "null",
        Kind::Bool => "bool",
        Kind::Int => "int",
        Kind::Float => "float",
        _ => "str",
    }
}

fn decode_binary(text: &str) -> Result<String, String> {
    let config = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    let engine = GeneralPurpose::new(&base64::alphabet::STANDARD, config);
    let bytes = engine.decode(text.replace(['\n', '\r'], ""));
    let bytes = bytes.map_err(|_| "!!binary value contains invalid base64 data")?;
    // Go replaces each byte that is not UTF-8, not each run of them.
    let chunks = bytes.utf8_chunks();
    Ok(chunks.map(|c| c.valid().to_owned() + &"\u{fffd}".repeat(c.invalid().len())).collect())
}

/// How kubectl prints a key that is no string.
fn key_name(key: ResolvedScalar) -> Result<Option<String>, String> {
    match key {
        ResolvedScalar::String => Ok(None),
        ResolvedScalar::Bool(truth) => Ok(Some(truth.to_string())),
        ResolvedScalar::Int(integer) => Ok(Some(integer.to_string())),
        ResolvedScalar::Float(float) => Ok(Some(float_key(float))),
        ResolvedScalar::Unsigned(key) => {
            Err(format!("unsupported map key of type: uint64, key: {key:#x}"))
        }
        ResolvedScalar::Null => {
            Err("unsupported map key of type: %!s(<nil>): the key is null".into())
        }
    }
}
