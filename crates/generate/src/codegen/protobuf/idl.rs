//! Reads generated.proto, in the part of proto2 that go-to-protobuf writes, and compares it.

use crdvet_gosource::UnknownType;
use crdvet_gosource::syntax::{Lexer, Span, TokenKind};

use super::ProtoFault;
use super::comparison::{Comparison, Named};
use super::messages::ProtoType;
use crate::Gap;
use crate::codegen::gengo_types::group_and_version;

struct Idl {
    /// The paths of the imported files, each with its quotes.
    imports: Vec<String>,
    package: Span,
    messages: Vec<Named<Vec<Named<IdlField>>>>,
}

struct IdlField {
    number: u32,
    /// Its messages and scalars are all [`ProtoType::Message`]s, named as written.
    of_type: ProtoType,
}

/// Where the file stops making sense.
struct Unreadable(usize);

/// `None` if the file cannot be read, or is empty.
pub(super) fn message_names(text: &str) -> Option<Vec<String>> {
    let idl = Parser::new(text).file().ok().filter(|idl| !idl.package.is_empty())?;
    Some(idl.messages.into_iter().map(|message| message.name).collect())
}

pub(super) fn compare(text: &str, comparison: &mut Comparison<'_>) {
    let idl = match Parser::new(text).file() {
        Ok(idl) => idl,
        Err(Unreadable(offset)) => {
            let word = text[offset..].split_whitespace().next();
            let message =
                word.map_or("it ends too soon".to_owned(), |word| format!("unexpected `{word}`"));
            return comparison.add_for_file(ProtoFault::Unreadable(message), Some(offset));
        }
    };
    for (message, committed) in comparison.pair_messages(&idl.messages, &idl.package) {
        let own_package = &message.declared.package.import_path;
        for (field, found) in comparison.pair_fields(message, committed, |field| Some(field.number))
        {
            if comparison.is_lost(&found.content.of_type.item().to_string()) {
                continue;
            }
            let mut types = TypeComparison { idl: &idl, own_package, gaps: Vec::new() };
            if types.agree(&field.of_type, &found.content.of_type) {
                comparison.drift.gaps.extend(types.gaps);
                continue;
            }
            let (committed, mut expected) =
                (found.content.of_type.to_string(), field.of_type.to_string());
            if let ProtoType::Message { import_path: Some(import_path), .. }
            | ProtoType::Unknown(UnknownType { import_path, .. }) = field.of_type.item()
                && import_path != own_package
            {
                expected += &format!(" of {import_path}");
            }
            comparison.add_for_field(
                message,
                field,
                ProtoFault::Retyped { committed, expected },
                &found.span,
            );
        }
    }
}

struct TypeComparison<'a> {
    idl: &'a Idl,
    own_package: &'a str,
    gaps: Vec<Gap>,
}

impl TypeComparison<'_> {
    fn agree(&mut self, expected: &ProtoType, committed: &ProtoType) -> bool {
        match (expected, committed) {
            (ProtoType::Repeated(expected), ProtoType::Repeated(committed)) => {
                self.agree(expected, committed)
            }
            (ProtoType::Map(key, value), ProtoType::Map(committed_key, committed_value)) => {
                self.agree(key, committed_key) && self.agree(value, committed_value)
            }
            (ProtoType::Scalar(scalar), ProtoType::Message { name, .. }) => scalar == name,
            (
                ProtoType::Message { import_path, name },
                ProtoType::Message { name: written, .. },
            ) => self.is_message(written, import_path.as_deref(), name),
            (ProtoType::Unknown(unknown), ProtoType::Message { name, .. })
                if last_name(name) == unknown.name =>
            {
                true
            }
            // A name for a scalar, a slice or a map leaves no trace. One for another message must be an alias.
            (ProtoType::Unknown(unknown), committed) => {
                let is_other_message = matches!(committed, ProtoType::Message { name, .. } if last_name(name).starts_with(char::is_uppercase));
                self.gaps.push(Gap::Unknown(unknown.clone()));
                !is_other_message || !unknown.import_path.starts_with("k8s.io/")
            }
            _ => false,
        }
    }

    /// `--packages` can give a protobuf package any name, so the file's imports count too.
    fn is_message(&self, written: &str, import_path: Option<&str>, name: &str) -> bool {
        let package = written.rsplit_once('.').map(|(package, _)| package);
        let is_in_package = match (import_path, package) {
            (Some(path), Some(package)) => {
                let (folder, file) = (
                    group_and_version(path),
                    format!("{}/generated.proto\"", group_and_version(path)),
                );
                let is_imported = self.idl.imports.iter().any(|import| import.ends_with(&file));
                path != self.own_package
                    && (is_imported
                        || package.ends_with(&folder.replace('/', ".").replace('-', "_")))
            }
            // The generator gives no package to a type from outside its inputs.
            _ => true,
        };
        last_name(written) == last_name(name) && is_in_package
    }
}

fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// Protobuf's tokens and comments are close enough to Go's to share its lexer.
struct Parser<'t> {
    text: &'t str,
    /// In reverse.
    tokens: Vec<Span>,
    /// Where the lexer stopped.
    end: Result<(), usize>,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Self {
        let (mut lexer, mut tokens) = (Lexer::new(text), Vec::new());
        let end = loop {
            match lexer.next_token() {
                Err(fault) => break Err(fault.offset),
                Ok(token) if token.kind == TokenKind::End => break Ok(()),
                // The lexer ends lines with semicolons that are not written.
                Ok(token)
                    if token.kind == TokenKind::Comment || text[token.span()].trim().is_empty() => {
                }
                Ok(token) => tokens.push(token.span()),
            }
        };
        tokens.reverse();
        Self { text, tokens, end }
    }

    fn file(mut self) -> Result<Idl, Unreadable> {
        self.end.map_err(Unreadable)?;
        let mut idl = Idl { imports: Vec::new(), package: 0..0, messages: Vec::new() };
        while let Some(span) = self.tokens.pop() {
            match &self.text[span.clone()] {
                "message" => idl.messages.push(self.message()?),
                "import" => idl.imports.push(self.peek().to_owned()),
                "package" => idl.package = span.clone(),
                "syntax" | "option" => {}
                _ => return Err(Unreadable(span.start)),
            }
            if &self.text[span] != "message" {
                self.skip_statement()?;
            }
        }
        Ok(idl)
    }

    fn message(&mut self) -> Result<Named<Vec<Named<IdlField>>>, Unreadable> {
        let (name, span) = self.name()?;
        self.expect("{")?;
        let mut fields = Vec::new();
        while !self.eat("}") {
            if !self.eat("option") && !self.eat("reserved") {
                fields.push(self.field()?);
            }
            self.skip_statement()?;
        }
        Ok(Named { name: name.to_owned(), span, content: fields })
    }

    /// Up to its number.
    fn field(&mut self) -> Result<Named<IdlField>, Unreadable> {
        let of_type = if self.eat("map") {
            self.expect("<")?;
            let key = self.type_name()?;
            self.expect(",")?;
            let value = self.type_name()?;
            self.expect(">")?;
            ProtoType::Map(Box::new(key), Box::new(value))
        } else if self.eat("repeated") {
            ProtoType::Repeated(Box::new(self.type_name()?))
        } else {
            let _ = self.eat("optional") || self.eat("required");
            self.type_name()?
        };
        let (name, span) = self.name()?;
        self.expect("=")?;
        let number = self.peek().parse().map_err(|_| self.unreadable())?;
        Ok(Named { name: name.to_owned(), span, content: IdlField { number, of_type } })
    }

    fn type_name(&mut self) -> Result<ProtoType, Unreadable> {
        self.eat(".");
        Ok(ProtoType::Message { import_path: None, name: self.name()?.0.to_owned() })
    }

    /// The tokens that follow each other with no space, so that dots and hyphens are a part of it.
    fn name(&mut self) -> Result<(&'t str, Span), Unreadable> {
        let is_part = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
        let text = self.text;
        let mut name = self
            .tokens
            .pop_if(|span| is_part(&text[span.clone()]))
            .ok_or_else(|| self.unreadable())?;
        while let Some(next) =
            self.tokens.pop_if(|span| span.start == name.end && is_part(&text[span.clone()]))
        {
            name.end = next.end;
        }
        Ok((&text[name.clone()], name))
    }

    fn skip_statement(&mut self) -> Result<(), Unreadable> {
        while !self.eat(";") {
            self.tokens.pop().ok_or(Unreadable(self.text.len()))?;
        }
        Ok(())
    }

    fn peek(&self) -> &'t str {
        self.tokens.last().map_or("", |span| &self.text[span.clone()])
    }

    fn eat(&mut self, word: &str) -> bool {
        self.peek() == word && self.tokens.pop().is_some()
    }

    fn expect(&mut self, word: &str) -> Result<(), Unreadable> {
        if self.eat(word) { Ok(()) } else { Err(self.unreadable()) }
    }

    fn unreadable(&self) -> Unreadable {
        Unreadable(self.tokens.last().map_or(self.text.len(), |span| span.start))
    }
}
