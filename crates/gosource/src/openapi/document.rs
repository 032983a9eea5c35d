//! Converts the literals of a generated file into the nodes of a Swagger 2 document.

use std::ops::Range;

use crdvet_document::{Fault, Kind, Transcriber, limits};
use crdvet_schema::{UNREADABLE, dotted_name};

use super::file::Declarations;
use super::model_names::ModelNames;
use super::naming::Naming;
use super::tokens::Tokens;
use super::{FUNCTION, Generated, GoName, Model, Need};

pub(super) fn convert<'c>(
    nodes: &'c mut Transcriber<'_>,
    file: &'c Declarations<'c>,
    naming: Naming,
    names: ModelNames<'c>,
) -> Result<Generated, Fault> {
    let generated = Generated { naming, ..Generated::default() };
    let result = file.results.get(FUNCTION).filter(|map| map.word(0) == "map");
    let Some((&map, (head, _))) = result.and_then(|map| Some((map, map.ending_in("}")?))) else {
        return Ok(generated);
    };
    let mut converter = Converter { nodes, file, names, generated, needs: Vec::new(), work: 0 };
    converter.map(map, |this| {
        this.key("swagger", head);
        this.text("2.0", head);
        this.key("definitions", head);
        this.map(map, |this| map.fields().try_for_each(|(key, value)| this.model(key, value)))
    })?;
    let package_groups = converter.names.groups;
    let groups = package_groups.values().flatten().cloned().collect();
    Ok(Generated { groups, package_groups, ..converter.generated })
}

struct Converter<'c, 's> {
    nodes: &'c mut Transcriber<'s>,
    file: &'c Declarations<'c>,
    names: ModelNames<'c>,
    generated: Generated,
    needs: Vec<Need>,
    /// Bytes of source converted so far. Many keys may name one function.
    work: usize,
}

type Transcribed = Result<(), Fault>;

impl<'c> Converter<'c, '_> {
    fn model(&mut self, key: Tokens<'c>, value: Tokens<'c>) -> Transcribed {
        let name = self.model_name(key);
        let node = self.nodes.key(&self.generated.naming.era.published_name(&name), key.span());
        let definition = self.definition(value);
        self.work += definition.span().len();
        if self.work > limits::FILE_BYTES {
            let megabytes = limits::FILE_BYTES >> 20;
            return Err(Fault::limit(
                key.span().start,
                "the size of all definitions",
                megabytes,
                "MiB",
            ));
        }
        self.schema(definition.field("Schema").unwrap_or(definition))?;
        let dependencies = definition.field("Dependencies").and_then(|list| list.ending_in("}"));
        for dependency in dependencies.into_iter().flat_map(|(_, inside)| inside.elements()) {
            self.need(dependency);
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
            needs,
        });
        Ok(())
    }

    /// The literal that a map value refers to, if it is in this file.
    fn definition(&self, value: Tokens<'c>) -> Tokens<'c> {
        let function =
            value.ending_in(")").and_then(|(name, _)| self.file.results.get(name.text()));
        let result = function.copied().unwrap_or(value);
        let v2 = result
            .ending_in(")")
            .filter(|(name, _)| name.last_word() == "EmbedOpenAPIDefinitionIntoV2Extension")
            .and_then(|(_, versions)| versions.elements().nth(1));
        v2.unwrap_or(result)
    }

    /// If the source of an `OpenAPIModelName` method is not available, uses the type's dotted name.
    /// That is right for Kubernetes' packages, and for others it still makes keys and references
    /// agree.
    fn model_name(&mut self, expression: Tokens<'_>) -> String {
        let method = method_call(expression).filter(|call| call.method == "OpenAPIModelName");
        let Some(MethodCall { alias, go_type, .. }) = method else {
            let words = (0..expression.len()).map(|index| expression.word(index));
            return expression.string().unwrap_or_else(|| words.collect());
        };
        let package = self.file.imports.get(alias).map_or(alias, String::as_str);
        let package_path = if package.is_empty() { "local" } else { package };
        self.names
            .get(package, go_type)
            .unwrap_or_else(|| dotted_name(&format!("{package_path}/{go_type}")))
    }

    /// The type that a model's name is written for: by its method, or by its import path.
    fn go_type(&self, expression: Tokens<'_>) -> Option<GoName> {
        match method_call(expression) {
            Some(MethodCall { alias: "", go_type, .. }) => {
                Some(GoName::new(&self.names.generated_import_path(), go_type))
            }
            Some(MethodCall { alias, go_type, .. }) => {
                Some(GoName::new(self.file.imports.get(alias)?, go_type))
            }
            None => {
                let name = expression.string().filter(|name| name.contains('/'))?;
                name.rsplit_once('.').map(|(package, go_type)| GoName::new(package, go_type))
            }
        }
    }

    fn need(&mut self, name: Tokens<'_>) -> String {
        let key = self.model_name(name);
        let reference = self.generated.naming.era.reference(&key);
        self.needs.push(Need { key, go_type: self.go_type(name), span: name.span() });
        reference
    }

    fn schema(&mut self, literal: Tokens<'c>) -> Transcribed {
        if literal.ending_in("}").is_none() {
            return self.unreadable(literal);
        }
        self.map(literal, |this| {
            for (group, members) in literal.fields() {
                match (group.text(), members.field("Extensions")) {
                    (_, Some(extensions)) => this.entries(extensions, Self::value)?,
                    ("ExtraProps", _) => this.entries(members, Self::value)?,
                    _ => {
                        members.fields().try_for_each(|(name, value)| this.keyword(name, value))?
                    }
                }
            }
            Ok(())
        })
    }

    fn keyword(&mut self, name: Tokens<'c>, value: Tokens<'c>) -> Transcribed {
        let keyword = name.text();
        // `omitempty` leaves these values out of the document.
        if keyword != "Default" && matches!(value.text(), "\"\"" | "nil" | "false") {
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
        let listed = value.ending_in("}").map(|(_, inside)| inside);
        match (keyword, value.ending_in(")")) {
            ("Ref", Some((callee, target))) if callee.len() == 1 => {
                let reference = self.need(target);
                self.text(&reference, target);
                Ok(())
            }
            ("Ref", Some((_, literal))) => self.value(literal),
            ("Type", None) => self.value(
                listed
                    .filter(|list| list.elements().count() == 1)
                    .and_then(|list| list.elements().next())
                    .unwrap_or(value),
            ),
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
    fn computed(&mut self, name: Tokens<'_>, value: Tokens<'_>, call: &MethodCall<'_>) {
        let known =
            self.file.imports.get(call.alias).is_some_and(|path| path.starts_with("k8s.io/"));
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

    fn value(&mut self, expression: Tokens<'c>) -> Transcribed {
        let mut literal = expression;
        // `ptr.To[int64](1)` and conversions such as `float64(1)`.
        while let Some((callee, inside)) = literal.ending_in(")")
            && (callee.word(0) == "ptr"
                || callee.text().ends_with("64")
                || callee.text().ends_with("Pointer"))
        {
            literal = inside;
        }
        if let Some(text) = literal.string() {
            self.text(&text, literal);
        } else if let Some((kind, _)) = literal.ending_in("}") {
            if kind.word(0) == "[" || kind.last_word().ends_with("OrArray") {
                return self.list(literal, Self::value);
            }
            return self.map(literal, |this| this.entries(literal, Self::value));
        } else {
            match literal.text() {
                "nil" | "interface {}(nil)" | "interface{}(nil)" => self.nodes.null(literal.span()),
                word @ ("true" | "false") => self.nodes.boolean(word == "true", literal.span()),
                _ if self.nodes.number(literal.span()) => {}
                _ => return self.unreadable(expression),
            }
        }
        Ok(())
    }

    /// Keeps the expression, so that a comparison still sees it change.
    fn unreadable(&mut self, expression: Tokens<'c>) -> Transcribed {
        self.map(expression, |this| {
            this.mark_unreadable(expression);
            this.key("x-crdvet-go", expression);
            // An import's alias is the generator's choice, and changes when other packages come and go.
            let text = expression.text();
            let qualified = text.split_once('.').and_then(|(alias, name)| {
                Some(format!("{}.{name}", this.file.imports.get(alias)?))
            });
            this.text(qualified.as_deref().unwrap_or(text), expression);
            Ok(())
        })
    }

    fn mark_unreadable(&mut self, place: Tokens<'_>) {
        self.key(UNREADABLE, place);
        self.nodes.boolean(true, place.span());
    }

    fn entries(
        &mut self,
        map: Tokens<'c>,
        add: fn(&mut Self, Tokens<'c>) -> Transcribed,
    ) -> Transcribed {
        map.fields().try_for_each(|(key, value)| {
            self.key(key.string().as_deref().unwrap_or(key.text()), key);
            add(self, value)
        })
    }

    fn list(
        &mut self,
        list: Tokens<'c>,
        add: fn(&mut Self, Tokens<'c>) -> Transcribed,
    ) -> Transcribed {
        let mut items = list.ending_in("}").into_iter().flat_map(|(_, inside)| inside.elements());
        self.collection(Kind::List, list.span(), |this| items.try_for_each(|item| add(this, item)))
    }

    fn map(
        &mut self,
        place: Tokens<'_>,
        fill: impl FnOnce(&mut Self) -> Transcribed,
    ) -> Transcribed {
        self.collection(Kind::Map, place.span(), fill)
    }

    fn collection(
        &mut self,
        kind: Kind,
        span: Range<usize>,
        fill: impl FnOnce(&mut Self) -> Transcribed,
    ) -> Transcribed {
        self.nodes.open(kind, span.start)?;
        fill(self)?;
        self.nodes.close(span.end);
        Ok(())
    }

    fn key(&mut self, name: &str, place: Tokens<'_>) {
        self.nodes.key(name, place.span());
    }

    fn text(&mut self, text: &str, place: Tokens<'_>) {
        self.nodes.string(text, place.span());
    }
}

/// `alias.Type{}.Method()`, where the alias is empty for a type of the file's own package.
struct MethodCall<'s> {
    alias: &'s str,
    go_type: &'s str,
    method: &'s str,
}

fn method_call(expression: Tokens<'_>) -> Option<MethodCall<'_>> {
    let (callee, _) = expression.ending_in(")")?;
    let (go_type, _) = callee.part(0..callee.len().checked_sub(2)?).ending_in("}")?;
    let alias = if go_type.len() == 3 { go_type.word(0) } else { "" };
    Some(MethodCall { alias, go_type: go_type.last_word(), method: callee.last_word() })
}
