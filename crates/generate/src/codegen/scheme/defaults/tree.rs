//! Finds the defaults in a type (`callTreeForType.build`), and lists them as `WriteMethod` writes them.

use crdvet_gosource::files::folder_of;
use crdvet_gosource::{MAX_INDIRECTIONS, Site};
use foldhash::HashSet;
use serde_json::Value;

use super::super::Request;
use super::super::types::GoType;
use super::manual::{Defaulter, ManualDefaulters};
use super::{Action, DefaultValue, Effect, OBJECT_PREFIX, ObjectDefaulter, Path, Segment, Symbol};
use crate::Gap;
use crate::codegen::CodeGenerator;
use crate::codegen::tags::{Comments, Tag};

/// Types that hold one another in many ways have more paths than can be listed.
const MAX_VISITS: usize = 50_000;
const MAX_DEPTH: usize = 128;

/// `callNode`.
#[derive(Default)]
struct CallNode {
    /// How it is reached from its parent. `None` for what a defined type is defined as.
    segment: Option<Segment>,
    /// It is the value of a map. The generator writes only a default for that, and no call.
    is_in_map: bool,
    calls: Vec<Defaulter>,
    default: Option<(Effect, Option<Site>)>,
    children: Vec<CallNode>,
    /// A type with no source, which may hold defaults.
    unknown: Option<GoType>,
}

pub(super) struct Builder<'b> {
    request: &'b Request<'b>,
    manual: &'b ManualDefaulters,
    types_path: &'b str,
    /// The types that get a function.
    generated: HashSet<GoType>,
    /// The types from the root down to the one at hand.
    building: Vec<GoType>,
    /// Those that are known to hold no default.
    barren: HashSet<GoType>,
    /// How often a type was met inside itself, or a limit was reached.
    cuts: usize,
    visits: usize,
    pub too_large: Vec<GoType>,
    pub gaps: Vec<Gap>,
}

impl<'b> Builder<'b> {
    pub fn new(
        request: &'b Request<'b>,
        manual: &'b ManualDefaulters,
        types_path: &'b str,
    ) -> Self {
        Self {
            request,
            manual,
            types_path,
            generated: HashSet::default(),
            building: Vec::new(),
            barren: HashSet::default(),
            cuts: 0,
            visits: 0,
            too_large: Vec::new(),
            gaps: Vec::new(),
        }
    }

    /// Only a type that holds a default gets a function. Where that depends on what is not at hand,
    /// `is_committed` decides.
    pub fn objects(
        &mut self,
        candidates: Vec<GoType>,
        is_committed: impl Fn(&str) -> bool,
    ) -> Vec<ObjectDefaulter> {
        let own_path = &self.request.package.import_path;
        let mut promoted = Vec::new();
        for candidate in candidates {
            let Some(tree) = self.root(&candidate) else { continue };
            if tree.is_sure(own_path) || is_committed(candidate.name()) {
                promoted.push(candidate);
            } else {
                self.flatten(candidate, &tree);
            }
        }
        self.generated = promoted.iter().cloned().collect();
        let objects = promoted.into_iter().filter_map(|of_type| {
            let tree = self.root(&of_type)?;
            Some(self.flatten(of_type, &tree))
        });
        objects.collect()
    }

    fn root(&mut self, of_type: &GoType) -> Option<CallNode> {
        self.visits = 0;
        let tree = self.build(of_type);
        if self.visits > MAX_VISITS {
            self.too_large.push(of_type.clone());
            self.gaps.push(Gap::TooLarge);
            return None;
        }
        tree
    }

    fn build(&mut self, of_type: &GoType) -> Option<CallNode> {
        self.visits += if self.building.len() > MAX_DEPTH { MAX_VISITS } else { 1 };
        if self.visits > MAX_VISITS {
            self.cuts += 1;
            return None;
        }
        if self.barren.contains(of_type) {
            return None;
        }
        let (calls, covers) = self.calls(of_type);
        let mut node = CallNode { calls, ..CallNode::default() };
        if covers {
            return Some(node);
        }
        if self.building.contains(of_type) {
            self.cuts += 1;
            return None;
        }
        let cuts = self.cuts;
        self.building.push(of_type.clone());
        self.add_children(&mut node, of_type);
        self.building.pop();
        let is_empty = node.calls.is_empty() && node.children.is_empty() && node.unknown.is_none();
        if is_empty && cuts == self.cuts {
            self.barren.insert(of_type.clone());
        }
        (!is_empty).then_some(node)
    }

    /// The functions for a type, and whether they also take care of all that is in it.
    fn calls(&self, of_type: &GoType) -> (Vec<Defaulter>, bool) {
        if !self.building.is_empty() && self.generated.contains(of_type) {
            let import_path = self.request.package.import_path.clone();
            let symbol = Symbol { import_path, name: format!("{OBJECT_PREFIX}{}", of_type.name()) };
            return (vec![Defaulter { symbol, site: None }], true);
        }
        match self.manual.of(of_type) {
            None => (Vec::new(), false),
            Some(defaults) if let Some(object) = &defaults.object => (vec![object.clone()], true),
            Some(defaults) if defaults.base_covers => (Vec::from_iter(defaults.base.clone()), true),
            Some(defaults) => {
                (defaults.base.iter().chain(&defaults.additional).cloned().collect(), false)
            }
        }
    }

    fn add_children(&mut self, node: &mut CallNode, of_type: &GoType) {
        let universe = self.request.universe;
        let below = |segment, child: CallNode| CallNode { segment: Some(segment), ..child };
        match &universe.underlying(of_type) {
            definition if universe.is_alias(of_type) => {
                node.children.extend(self.build(definition))
            }
            GoType::Pointer(pointee) => {
                node.children
                    .extend(self.build(pointee).map(|child| below(Segment::Pointee, child)));
            }
            GoType::Slice(item) | GoType::Array(item) => {
                node.children.extend(self.element(item).map(|child| below(Segment::Each, child)));
            }
            GoType::Map(_, value) => {
                let child = self.element(value).map(|child| CallNode { is_in_map: true, ..child });
                node.children.extend(child.map(|child| below(Segment::Each, child)));
            }
            GoType::Struct(Some(members)) => {
                for member in members.iter() {
                    let tag = default_tag(member.comments());
                    let default = self.default(&member.of_type, tag, member.is_editable);
                    let child = match (self.build(&member.of_type), default) {
                        (None, None) => continue,
                        (child, default) => CallNode { default, ..child.unwrap_or_default() },
                    };
                    node.children.push(below(Segment::Field(member.name.clone()), child));
                }
            }
            GoType::Named(named) if may_hold_defaults(&named.import_path) => {
                node.unknown = Some(GoType::Named(named.clone()));
            }
            _ => {}
        }
    }

    /// An element has the default of its type, unless there are others in it.
    fn element(&mut self, of_type: &GoType) -> Option<CallNode> {
        self.build(of_type).or_else(|| {
            let default = self.default(of_type, self.default_on(of_type), true)?;
            Some(CallNode { default: Some(default), ..CallNode::default() })
        })
    }

    /// gengo has the comments of a type only if its package is an input.
    fn default_on<'t>(&self, of_type: &'t GoType) -> Option<Tag<'t>> {
        let package = &of_type.declared()?.package;
        let mut outputs = self.request.context.outputs_of(CodeGenerator::Defaulter);
        let is_input = package.import_path == self.types_path
            || outputs.any(|path| folder_of(path) == package.folder);
        default_tag(of_type.comments()?).filter(|_| is_input)
    }

    /// `populateDefaultValue`.
    fn default(
        &self,
        of_type: &GoType,
        tag: Option<Tag<'_>>,
        is_editable: bool,
    ) -> Option<(Effect, Option<Site>)> {
        let universe = self.request.universe;
        let pointee = |pointer: &GoType| match universe.underlying(pointer) {
            GoType::Pointer(pointee) => Some(GoType::clone(&pointee)),
            _ => None,
        };
        let chain: Vec<_> =
            std::iter::successors(Some(of_type.clone()), pointee).take(MAX_INDIRECTIONS).collect();
        let (base, is_pointer) = (chain.last()?, chain.len() > 1);
        let nested = || chain.iter().filter(|_| is_pointer).find_map(|link| self.default_on(link));
        let (text, site) = match tag {
            Some(tag) => (tag.value, tag.site()),
            None => nested().map(|tag| (tag.value, tag.site()))?,
        };
        let value = parse_default(text)?;
        if matches!((of_type, &value), (GoType::Builtin(_), DefaultValue::Json(value)) if is_zero(value))
        {
            return None;
        }
        let is_nillable = match universe.underlying(base) {
            _ if is_pointer => Some(true),
            GoType::Named(_) => None,
            definition => Some(!matches!(definition, GoType::Builtin(_))),
        };
        Some((
            Effect::Set { value, is_nillable, of_type: Some(base.clone()) },
            is_editable.then_some(site),
        ))
    }

    fn flatten(&mut self, of_type: GoType, tree: &CallNode) -> ObjectDefaulter {
        let mut object = ObjectDefaulter { of_type, actions: Vec::new(), unknown: Vec::new() };
        self.list(tree, &Path::default(), &mut object);
        object
    }

    fn list(&mut self, node: &CallNode, parent: &Path, object: &mut ObjectDefaulter) {
        let path =
            node.segment.clone().map_or_else(|| parent.clone(), |segment| parent.with(segment));
        let mut add =
            |effect, site| object.actions.push((Action { path: path.clone(), effect }, site));
        if let Some((effect, site)) = &node.default {
            add(effect.clone(), site.clone());
        }
        if node.is_in_map {
            return;
        }
        for Defaulter { symbol, site } in &node.calls {
            add(Effect::Call(symbol.clone()), site.clone());
        }
        if let Some(unknown) = &node.unknown {
            self.gaps.extend(unknown.gap());
            object.unknown.push(path.clone());
        }
        node.children.iter().for_each(|child| self.list(child, &path, object));
    }
}

impl CallNode {
    /// Whether the generator finds something here whatever its other inputs, and their order.
    fn is_sure(&self, own_path: &str) -> bool {
        self.default.is_some()
            || self.calls.iter().any(|call| call.symbol.import_path == own_path)
            || self.children.iter().any(|child| child.is_sure(own_path))
    }
}

/// apimachinery and Go's standard library have none.
fn may_hold_defaults(import_path: &str) -> bool {
    let host = import_path.split('/').next().unwrap_or_default();
    host.contains('.') && !import_path.starts_with("k8s.io/apimachinery/")
}

fn default_tag(comments: Comments<'_>) -> Option<Tag<'_>> {
    comments.named("default").next().filter(|tag| !tag.value.is_empty())
}

/// `parseSymbolReference`, or else JSON. A comment may follow either.
fn parse_default(text: &str) -> Option<DefaultValue> {
    let Some(reference) = text.strip_prefix("ref(") else {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        return Some(DefaultValue::Json(values.next()?.ok()?));
    };
    let (reference, _) = reference.split_once(')')?;
    let (import_path, name) = reference.rsplit_once('.').unwrap_or(("", reference));
    Some(DefaultValue::Constant(Symbol {
        import_path: import_path.to_owned(),
        name: name.to_owned(),
    }))
}

fn is_zero(value: &Value) -> bool {
    value.as_f64() == Some(0.0) || value.as_bool() == Some(false) || value.as_str() == Some("")
}
