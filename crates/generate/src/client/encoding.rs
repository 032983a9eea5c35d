//! How encoding/json reads and writes a Go type. It differs from controller-gen's view: it knows
//! generics and fields without tags, and does not know `inline`.

use std::cmp::Ordering;
use std::rc::Rc;

use crdvet_gosource::built_in::KnownType;
use crdvet_gosource::syntax::{FieldDecl, JsonTag, Site, TypeExpr};
use crdvet_gosource::{Basic, Owner, Program, ResolvedType, TypeRef};
use foldhash::HashMap;
use serde_json::{Map, Value, json};

/// Bounds the work on one type expression, struct or zero value, so that recursive types end.
const FUEL: usize = 256;

#[derive(Clone)]
pub(super) enum JsonEncoding {
    /// With the declared type, if it has one.
    Basic(Basic, Option<TypeRef>),
    Pointer(Rc<JsonEncoding>),
    Slice(Rc<JsonEncoding>),
    Map(Rc<JsonEncoding>),
    Struct(StructType),
    Known(KnownType),
    /// An interface, an array, a type with its own JSON methods, or a type whose source is not
    /// available.
    Opaque,
}

#[derive(Clone)]
pub(super) struct StructType {
    /// The struct itself or, for an anonymous struct, the declaration that contains it.
    pub scope: TypeRef,
    anonymous: Option<Rc<[FieldDecl]>>,
    arguments: Rc<[JsonEncoding]>,
}

#[derive(Default)]
pub(super) struct JsonFields {
    pub fields: Vec<JsonField>,
    /// It embeds a type whose source is not available, so it may have more fields.
    pub is_open: bool,
}

pub(super) struct JsonField {
    pub name: String,
    pub encoding: JsonEncoding,
    pub tag: JsonTag,
    /// The place and the written type of a field of the project.
    pub declared: Option<(Site, String)>,
    /// It is promoted through a pointer, and left out while that is nil.
    pub is_behind_pointer: bool,
    depth: usize,
}

pub(super) struct Encoder<'p> {
    program: &'p Program<'p>,
    structs: HashMap<TypeRef, Rc<JsonFields>>,
}

impl<'p> Encoder<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self { program, structs: HashMap::default() }
    }

    pub fn of_type(&self, declared: &TypeRef) -> JsonEncoding {
        self.declared(declared, Rc::default(), &mut { FUEL })
    }

    fn declared(
        &self,
        declared: &TypeRef,
        arguments: Rc<[JsonEncoding]>,
        fuel: &mut usize,
    ) -> JsonEncoding {
        let methods = ["MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText"];
        let owner = methods.iter().find_map(|method| self.program.method_owner(declared, method));
        if let Some(known) = KnownType::of(owner.as_ref().unwrap_or(declared)) {
            return JsonEncoding::Known(known);
        }
        let declaration = declared.declaration();
        match &declaration.definition {
            _ if owner.is_some() => JsonEncoding::Opaque,
            TypeExpr::Struct(_) => JsonEncoding::Struct(StructType {
                scope: declared.clone(),
                anonymous: None,
                arguments,
            }),
            definition => match self.expression(definition, declared, &arguments, fuel) {
                encoding if declaration.is_alias => encoding,
                JsonEncoding::Basic(basic, _) => JsonEncoding::Basic(basic, Some(declared.clone())),
                // `type A B` does not have the methods of `B`.
                JsonEncoding::Known(_) => JsonEncoding::Opaque,
                encoding => encoding,
            },
        }
    }

    fn expression(
        &self,
        expression: &TypeExpr,
        scope: &TypeRef,
        arguments: &Rc<[JsonEncoding]>,
        fuel: &mut usize,
    ) -> JsonEncoding {
        let Some(left) = fuel.checked_sub(1) else { return JsonEncoding::Opaque };
        *fuel = left;
        let mut inner = |inner| self.expression(inner, scope, arguments, fuel);
        match expression {
            TypeExpr::Pointer(target) => JsonEncoding::Pointer(inner(target).into()),
            TypeExpr::Slice(item) => JsonEncoding::Slice(inner(item).into()),
            TypeExpr::Map(_, value) => JsonEncoding::Map(inner(value).into()),
            TypeExpr::Struct(fields) => {
                let anonymous = Some(fields.as_slice().into());
                JsonEncoding::Struct(StructType {
                    scope: scope.clone(),
                    anonymous,
                    arguments: Rc::clone(arguments),
                })
            }
            TypeExpr::Named(name) => {
                let parameter =
                    scope.declaration().parameters.iter().position(|known| *known == name.name);
                if let Some(index) = parameter.filter(|_| name.qualifier.is_none()) {
                    return arguments.get(index).cloned().unwrap_or(JsonEncoding::Opaque);
                }
                let given = name.arguments.iter().map(inner).collect();
                match self.program.resolve(scope, name) {
                    ResolvedType::Basic(basic) => JsonEncoding::Basic(basic, None),
                    ResolvedType::Declared(declared) => self.declared(&declared, given, fuel),
                    ResolvedType::Interface | ResolvedType::Unknown(_) => JsonEncoding::Opaque,
                }
            }
            TypeExpr::Array(_) | TypeExpr::Interface | TypeExpr::Other => JsonEncoding::Opaque,
        }
    }

    /// `typeFields`: of the fields of one name, the shallowest wins, then the tagged one, or none.
    pub fn fields(&mut self, outer: &StructType) -> Rc<JsonFields> {
        let is_plain = outer.anonymous.is_none() && outer.arguments.is_empty();
        if let Some(known) = self.structs.get(&outer.scope).filter(|_| is_plain) {
            return Rc::clone(known);
        }
        let mut collected = JsonFields::default();
        self.collect(outer, 0, false, &mut collected, &mut { FUEL });
        let rank = |field: &JsonField| (field.depth, field.tag.name.is_empty());
        // For each name, its lowest rank and how many fields have that.
        let mut best = HashMap::<_, (_, usize)>::default();
        for field in &collected.fields {
            let (lowest, count) = best.entry(field.name.clone()).or_insert((rank(field), 0));
            match rank(field).cmp(lowest) {
                Ordering::Less => (*lowest, *count) = (rank(field), 1),
                Ordering::Equal => *count += 1,
                Ordering::Greater => {}
            }
        }
        collected.fields.retain(|field| best[&field.name] == (rank(field), 1));
        let collected = Rc::new(collected);
        if is_plain {
            self.structs.insert(outer.scope.clone(), Rc::clone(&collected));
        }
        collected
    }

    fn collect(
        &self,
        outer: &StructType,
        depth: usize,
        is_behind_pointer: bool,
        collected: &mut JsonFields,
        fuel: &mut usize,
    ) {
        let scope = &outer.scope;
        for field in outer.anonymous.as_deref().unwrap_or(scope.declaration().fields()) {
            let tag = field.json.clone().unwrap_or_default();
            if tag.is_skipped || field.name.is_some() && !field.is_exported() {
                continue;
            }
            let encoding =
                self.expression(&field.definition, scope, &outer.arguments, &mut { FUEL });
            if field.name.is_none() && tag.name.is_empty() {
                let is_pointer = matches!(encoding, JsonEncoding::Pointer(_));
                match encoding.pointee() {
                    JsonEncoding::Struct(inner) if *fuel > 0 => {
                        *fuel -= 1;
                        self.collect(
                            inner,
                            depth + 1,
                            is_behind_pointer || is_pointer,
                            collected,
                            fuel,
                        );
                        continue;
                    }
                    JsonEncoding::Struct(_) | JsonEncoding::Known(_) | JsonEncoding::Opaque => {
                        collected.is_open = true;
                        continue;
                    }
                    _ => {}
                }
            }
            let declared = (scope.package.owner == Owner::Project)
                .then(|| (scope.field_site(field), field.definition.to_string()));
            let name = if tag.name.is_empty() { field.go_name() } else { &tag.name }.to_owned();
            collected.fields.push(JsonField {
                name,
                encoding,
                tag,
                declared,
                is_behind_pointer,
                depth,
            });
        }
    }

    /// What Go writes for the zero value; `None` if that is not known in full.
    pub fn zero(&mut self, encoding: &JsonEncoding) -> Option<Value> {
        self.zero_within(encoding, &mut { FUEL })
    }

    fn zero_within(&mut self, encoding: &JsonEncoding, fuel: &mut usize) -> Option<Value> {
        Some(match encoding {
            JsonEncoding::Basic(Basic::Bool, _) => false.into(),
            JsonEncoding::Basic(Basic::String, _) => "".into(),
            JsonEncoding::Basic(..) | JsonEncoding::Known(KnownType::IntOrString) => 0.into(),
            JsonEncoding::Pointer(_) | JsonEncoding::Slice(_) | JsonEncoding::Map(_) => Value::Null,
            JsonEncoding::Known(KnownType::Time | KnownType::RawExtension | KnownType::Json) => {
                Value::Null
            }
            JsonEncoding::Known(KnownType::Duration) => "0s".into(),
            JsonEncoding::Known(KnownType::Quantity) => "0".into(),
            JsonEncoding::Known(KnownType::ObjectMeta) => json!({}),
            JsonEncoding::Known(KnownType::Unstructured) | JsonEncoding::Opaque => return None,
            JsonEncoding::Struct(outer) => {
                *fuel = fuel.checked_sub(1)?;
                let members = Some(self.fields(outer)).filter(|members| !members.is_open)?;
                let written = members.fields.iter().filter(|field| field.writes_zero());
                let entries = written.map(|field| {
                    Some((
                        field.name.clone(),
                        self.zero_within(&field.encoding, fuel).filter(|_| !field.tag.is_quoted)?,
                    ))
                });
                entries.collect::<Option<Map<_, _>>>()?.into()
            }
        })
    }
}

impl JsonEncoding {
    pub fn pointee(&self) -> &Self {
        match self {
            Self::Pointer(target) => target.pointee(),
            _ => self,
        }
    }
}

impl JsonField {
    /// `omitempty` leaves out everything but a struct.
    pub fn writes_zero(&self) -> bool {
        let is_struct = matches!(
            self.encoding,
            JsonEncoding::Struct(_) | JsonEncoding::Known(_) | JsonEncoding::Opaque
        );
        !self.is_behind_pointer && !self.tag.omits_zero && (is_struct || !self.tag.omits_empty)
    }
}
