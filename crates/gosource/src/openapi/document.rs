//! Converts the literals of a generated file into the nodes of a Swagger 2 document.

use std::collections::BTreeSet;

use crdvet_document::{Fault, Kind, Transcriber, limits};
use crdvet_schema::{PUBLISHED_DOTTED, UNREADABLE, dotted_name};
use foldhash::HashMap;
use serde_json::{Value, json};

use super::model_names::ModelNames;
use super::naming::Naming;
use super::{FUNCTION, Generated, GoName, Model, Need};
use crate::syntax::{Expr, ExprKind, Function, GoFile, Node, Span, TypeExpr};

/// Beside [`UNREADABLE`], it holds the Go expression.
const EXPRESSION: &str = "x-crdvet-go";

/// What stands in the document for the value of a named constant.
pub fn constant_value(name: &GoName) -> Value {
    json!({ UNREADABLE: true, EXPRESSION: name.to_string() })
}

/// The reverse of [`constant_value`].
pub fn constant_name(value: &Value) -> Option<&str> {
    value.get(EXPRESSION)?.as_str()
}

pub(super) fn convert<'c>(
    nodes: &'c mut Transcriber<'_>,
    file: &'c GoFile,
    naming: Naming,
    names: ModelNames<'c>,
) -> Result<Generated, Fault> {
    file.fault.clone().map_or(Ok(()), Err)?;
    let generated = Generated { naming, ..Generated::default() };
    let functions = file.functions.iter().filter(|function| function.receiver.is_none());
    let functions = functions.map(|function| (function.name.as_str(), function)).collect();
    let imports = file.import_paths();
    let mut converter =
        Converter { nodes, file, imports, functions, names, generated, needs: Vec::new(), work: 0 };
    let result = converter.result_of(FUNCTION)?;
    let literal = result.as_ref().and_then(|map| Some((map, map.composite()?.0?)));
    let Some((map, head)) = literal.filter(|(_, head)| matches!(head.kind, ExprKind::Type(_)))
    else {
        return Ok(converter.generated);
    };
    converter.map(map, |this| {
        this.key("swagger", head);
        this.text("2.0", head);
        if naming.predates_model_names {
            this.key(PUBLISHED_DOTTED, head);
            this.nodes.boolean(true, head.span.clone());
        }
        this.key("definitions", head);
        this.map(map, |this| map.entries().try_for_each(|(key, value)| this.model(key, value)))
    })?;
    let package_groups = converter.names.groups;
    let groups = package_groups.values().flatten().cloned().collect();
    Ok(Generated { groups, package_groups, ..converter.generated })
}

struct Converter<'c, 's> {
    nodes: &'c mut Transcriber<'s>,
    file: &'c GoFile,
    imports: HashMap<&'c str, &'c str>,
    functions: HashMap<&'c str, &'c Function>,
    names: ModelNames<'c>,
    generated: Generated,
    needs: Vec<Need>,
    /// Bytes of source parsed so far. Many keys may name one function.
    work: usize,
}

type Transcribed = Result<(), Fault>;

impl<'c> Converter<'c, '_> {
    fn model(&mut self, key: &Expr<'c>, value: &Expr<'c>) -> Transcribed {
        let name = self.model_name(key);
        let node =
            self.nodes.key(&self.generated.naming.era.published_name(&name), key.span.clone());
        let called = value.call().and_then(|(function, _)| function.name());
        let result = called.map(|function| self.result_of(function)).transpose()?.flatten();
        let whole = result.as_ref().unwrap_or(value);
        let definition = v2_definition(whole);
        self.schema(definition.field("Schema").unwrap_or(definition))?;
        for dependency in definition.field("Dependencies").into_iter().flat_map(items) {
            self.need(dependency, true);
        }
        let go_type = name.rsplit_once('.').filter(|(package, _)| package.contains('/'));
        let asked_as = go_type.and_then(|(package, go_type)| self.names.get(package, go_type));
        let asked_as = asked_as.filter(|asked| *asked != name);
        let needs = std::mem::take(&mut self.needs);
        self.generated.models.push(Model {
            key: name,
            go_type: self.go_type(key),
            node,
            asked_as,
            is_named_by_method: method_call(key).is_some(),
            schema_methods: schema_methods(whole),
            needs,
        });
        Ok(())
    }

    /// What a function of this file returns.
    fn result_of(&mut self, name: &str) -> Result<Option<Expr<'c>>, Fault> {
        let Some(function) = self.functions.get(name) else { return Ok(None) };
        self.work += function.span.len();
        if self.work > limits::FILE_BYTES {
            let (what, megabytes) = ("the size of all definitions", limits::FILE_BYTES >> 20);
            return Err(Fault::limit(function.span.start, what, megabytes, "MiB"));
        }
        Ok(self.file.body(function)?.into_result())
    }

    fn source(&self, expression: &Expr<'_>) -> &'c str {
        &self.file.text[expression.span.clone()]
    }

    /// If the source of an `OpenAPIModelName` method is not available, uses the type's dotted name.
    /// That is right for Kubernetes' packages, and for others it still makes keys and references
    /// agree.
    fn model_name(&mut self, expression: &Expr<'_>) -> String {
        let method = method_call(expression).filter(|call| call.method == "OpenAPIModelName");
        let Some(MethodCall { alias, go_type, .. }) = method else {
            let written = || self.source(expression).split_whitespace().collect();
            return expression.string().unwrap_or_else(written);
        };
        let package = self.imports.get(alias).copied().unwrap_or(alias);
        let package_path = if package.is_empty() { "local" } else { package };
        self.names
            .get(package, go_type)
            .unwrap_or_else(|| dotted_name(&format!("{package_path}/{go_type}")))
    }

    /// The type that a model's name is written for: by its method, or by its import path.
    fn go_type(&self, expression: &Expr<'_>) -> Option<GoName> {
        match method_call(expression) {
            Some(MethodCall { alias: "", go_type, .. }) => {
                Some(GoName::new(&self.names.generated_import_path(), go_type))
            }
            Some(MethodCall { alias, go_type, .. }) => {
                Some(GoName::new(self.imports.get(alias)?, go_type))
            }
            None => {
                let name = expression.string().filter(|name| name.contains('/'))?;
                name.rsplit_once('.').map(|(package, go_type)| GoName::new(package, go_type))
            }
        }
    }

    fn need(&mut self, name: &Expr<'_>, is_dependency: bool) -> String {
        let key = self.model_name(name);
        let reference = self.generated.naming.era.reference(&key);
        let (go_type, span) = (self.go_type(name), name.span.clone());
        self.needs.push(Need { key, go_type, span, is_dependency });
        reference
    }

    fn schema(&mut self, literal: &Expr<'c>) -> Transcribed {
        if literal.composite().is_none() {
            return self.unreadable(literal);
        }
        self.map(literal, |this| {
            for (group, members) in literal.entries() {
                match (this.source(group), members.field("Extensions")) {
                    (_, Some(extensions)) => this.entries(extensions, Self::value)?,
                    ("ExtraProps", _) => this.entries(members, Self::value)?,
                    _ => {
                        members.entries().try_for_each(|(name, value)| this.keyword(name, value))?
                    }
                }
            }
            Ok(())
        })
    }

    fn keyword(&mut self, name: &Expr<'c>, value: &Expr<'c>) -> Transcribed {
        let keyword = self.source(name);
        // `omitempty` leaves these values out of the document.
        if keyword != "Default" && matches!(self.source(value), "\"\"" | "nil" | "false") {
            return Ok(());
        }
        if let Some(call) = method_call(value) {
            self.computed(name, value, &call);
            return Ok(());
        }
        let mut letters = keyword.chars();
        let lowered: String =
            letters.next().map(|c| c.to_ascii_lowercase()).into_iter().chain(letters).collect();
        self.key(if keyword == "Ref" { "$ref" } else { &lowered }, name);
        match (keyword, value.call()) {
            ("Ref", Some((callee, [target]))) if callee.name().is_some() => {
                let reference = self.need(target, false);
                self.text(&reference, target);
                Ok(())
            }
            ("Ref", Some((_, [literal]))) => self.value(literal),
            ("Type", None) => match value.composite() {
                Some((_, [only])) => self.value(&only.value),
                _ => self.value(value),
            },
            ("Properties" | "PatternProperties", None) => {
                self.map(value, |this| this.entries(value, Self::schema))
            }
            ("AllOf" | "AnyOf" | "OneOf", None) => self.list(value, Self::schema),
            ("Not", _) => self.schema(value),
            ("Items" | "AdditionalProperties", None) => {
                match (value.field("Schema"), value.field("Schemas")) {
                    (Some(schema), _) => self.schema(schema),
                    (_, Some(schemas)) => self.list(schemas, Self::schema),
                    _ => self.value(value.field("Allows").unwrap_or(value)),
                }
            }
            _ => self.value(value),
        }
    }

    /// A type or format that a method gives. Those of Kubernetes' own types are known.
    fn computed(&mut self, name: &Expr<'_>, value: &Expr<'_>, call: &MethodCall<'_>) {
        let known = self.imports.get(call.alias).is_some_and(|path| path.starts_with("k8s.io/"));
        let (keyword, text) = match (call.method, call.go_type) {
            (
                "OpenAPISchemaType",
                "Time" | "MicroTime" | "Duration" | "Quantity" | "IntOrString",
            ) if known => ("type", "string"),
            ("OpenAPISchemaType", json) if known && json.starts_with("JSON") => return,
            ("OpenAPISchemaFormat", "Time" | "MicroTime") if known => ("format", "date-time"),
            ("OpenAPISchemaFormat", "IntOrString") if known => ("format", "int-or-string"),
            ("OpenAPISchemaFormat", _) => return,
            _ => return self.mark_unreadable(value),
        };
        self.key(keyword, name);
        self.text(text, value);
    }

    fn value(&mut self, expression: &Expr<'c>) -> Transcribed {
        let mut literal = expression;
        // `ptr.To[int64](1)` and conversions such as `float64(1)`.
        while let Some((callee, [argument])) = literal.call()
            && let callee = self.source(callee)
            && (callee.starts_with("ptr.") || callee.ends_with("64") || callee.ends_with("Pointer"))
        {
            literal = argument;
        }
        if let Some(text) = literal.string() {
            self.text(&text, literal);
        } else if let Some((of_type, _)) = literal.composite() {
            if of_type.is_some_and(is_list_type) {
                return self.list(literal, Self::value);
            }
            return self.map(literal, |this| this.entries(literal, Self::value));
        } else {
            match self.source(literal) {
                "nil" | "interface {}(nil)" | "interface{}(nil)" => {
                    self.nodes.null(literal.span.clone())
                }
                word @ ("true" | "false") => {
                    self.nodes.boolean(word == "true", literal.span.clone())
                }
                _ if self.nodes.number(literal.span.clone()) => {}
                _ => return self.unreadable(expression),
            }
        }
        Ok(())
    }

    /// Keeps the expression, so that a comparison still sees it change.
    fn unreadable(&mut self, expression: &Expr<'c>) -> Transcribed {
        self.map(expression, |this| {
            this.mark_unreadable(expression);
            this.key(EXPRESSION, expression);
            // An import's alias is the generator's choice, and changes when other packages come and go.
            let text = this.source(expression);
            let qualified = match expression.name() {
                Some(name) => Some(format!("{}.{name}", this.names.generated_import_path())),
                None => (text.split_once('.'))
                    .and_then(|(alias, name)| Some(format!("{}.{name}", this.imports.get(alias)?))),
            };
            this.text(qualified.as_deref().unwrap_or(text), expression);
            Ok(())
        })
    }

    fn mark_unreadable(&mut self, place: &Expr<'_>) {
        self.key(UNREADABLE, place);
        self.nodes.boolean(true, place.span.clone());
    }

    fn entries(
        &mut self,
        map: &Expr<'c>,
        add: fn(&mut Self, &Expr<'c>) -> Transcribed,
    ) -> Transcribed {
        map.entries().try_for_each(|(key, value)| {
            self.key(key.string().as_deref().unwrap_or(self.source(key)), key);
            add(self, value)
        })
    }

    fn list(
        &mut self,
        list: &Expr<'c>,
        add: fn(&mut Self, &Expr<'c>) -> Transcribed,
    ) -> Transcribed {
        self.collection(Kind::List, list.span.clone(), |this| {
            items(list).try_for_each(|item| add(this, item))
        })
    }

    fn map(
        &mut self,
        place: &Expr<'_>,
        fill: impl FnOnce(&mut Self) -> Transcribed,
    ) -> Transcribed {
        self.collection(Kind::Map, place.span.clone(), fill)
    }

    fn collection(
        &mut self,
        kind: Kind,
        span: Span,
        fill: impl FnOnce(&mut Self) -> Transcribed,
    ) -> Transcribed {
        self.nodes.open(kind, span.start)?;
        fill(self)?;
        self.nodes.close(span.end);
        Ok(())
    }

    fn key(&mut self, name: &str, place: &Expr<'_>) {
        self.nodes.key(name, place.span.clone());
    }

    fn text(&mut self, text: &str, place: &Expr<'_>) {
        self.nodes.string(text, place.span.clone());
    }
}

/// `alias.Type{}.Method()`, where the alias is empty for a type of the file's own package.
struct MethodCall<'s> {
    alias: &'s str,
    go_type: &'s str,
    method: &'s str,
}

fn method_call<'t>(expression: &Expr<'t>) -> Option<MethodCall<'t>> {
    let ExprKind::Selector { operand, name: method } = &expression.call()?.0.kind else {
        return None;
    };
    let (alias, go_type) = operand.composite()?.0?.qualified_name()?;
    Some(MethodCall { alias: alias.unwrap_or_default(), go_type, method })
}

fn schema_methods(definition: &Expr<'_>) -> BTreeSet<String> {
    let mut methods = BTreeSet::new();
    definition.walk(&mut |node| {
        if let Node::Expr(expression) = node
            && let Some(call) =
                method_call(expression).filter(|call| call.method != "OpenAPIModelName")
        {
            methods.insert(call.method.to_owned());
        }
    });
    methods
}

/// A type that has both a v3 and a v2 definition passes them to one function, in that order.
fn v2_definition<'e, 't>(definition: &'e Expr<'t>) -> &'e Expr<'t> {
    const EMBED: Option<&str> = Some("EmbedOpenAPIDefinitionIntoV2Extension");
    match definition.call() {
        Some((function, [_, v2])) if function.last_name() == EMBED => v2,
        _ => definition,
    }
}

fn items<'e, 't>(list: &'e Expr<'t>) -> impl Iterator<Item = &'e Expr<'t>> {
    list.composite().into_iter().flat_map(|(_, elements)| elements).map(|element| &element.value)
}

/// `spec.StringOrArray` is a slice too.
fn is_list_type(of_type: &Expr<'_>) -> bool {
    match &of_type.kind {
        ExprKind::Type(written) => matches!(**written, TypeExpr::Slice(_) | TypeExpr::Array(_)),
        _ => of_type.last_name().is_some_and(|name| name.ends_with("OrArray")),
    }
}
