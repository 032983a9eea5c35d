//! Reads a committed file back into [steps](super::steps). It knows the wording of controller-gen and of
//! deepcopy-gen, and that of their older releases.

use std::ops::Range;
use std::sync::Arc;

use crdvet_gosource::syntax::{
    Block, Expr, ExprKind, Function, GoFile, Lexer, Operator, Statement, StatementKind,
    SyntaxFault, TokenKind, TypeExpr,
};
use foldhash::HashMap;

use super::built_in::RUNTIME;
use super::steps::{Allocation, Body, CopyMethod, FieldStep, Place, Step};
use super::types::{Contents, Dialect, Name, Receiver, Root, Type};

pub(super) struct CommittedFile {
    pub package: String,
    /// Each path with its alias.
    pub imports: Vec<(String, Option<String>)>,
    /// In the order of the file.
    pub methods: Vec<CommittedMethod>,
    /// Only in a file of deepcopy-gen's. `DeepCopyObject` is then among these.
    pub interface_methods: Vec<InterfaceMethod>,
    pub is_kept_by_hand: bool,
    by_type: HashMap<String, Vec<usize>>,
}

/// `DeepCopy<Interface>`.
pub(super) struct InterfaceMethod {
    pub type_name: String,
    pub interface: String,
    pub receiver: Receiver,
    pub span: Range<usize>,
}

pub(super) struct CommittedMethod {
    pub type_name: String,
    pub method: CopyMethod,
    pub receiver: Receiver,
    /// From `func` to the end of its name.
    pub span: Range<usize>,
    /// Of a `DeepCopyInto`.
    pub body: Option<Body>,
    /// No generator writes such a method.
    pub is_edited: bool,
}

/// A file that has been parsed, and the package that it is in.
pub(super) struct Reader<'r> {
    pub file: &'r GoFile,
    pub root: Option<&'r Root>,
}

impl CommittedFile {
    pub fn method(&self, type_name: &str, method: CopyMethod) -> Option<&CommittedMethod> {
        let mut methods = self.by_type.get(type_name)?.iter().map(|&index| &self.methods[index]);
        methods.find(|committed| committed.method == method)
    }
}

/// Both generators sort the methods by type. A file in another order only borrows their header, so it is not
/// for markers to say which types it has.
pub(super) fn is_kept_by_hand(file: &GoFile) -> bool {
    let receivers = file.functions.iter().filter_map(|method| method.receiver.as_ref());
    let names: Vec<_> = receivers.map(|receiver| &receiver.type_name).collect();
    // One method that was added at the end is an edit.
    names.windows(2).filter(|pair| pair[0] > pair[1]).count() > 1
}

impl Reader<'_> {
    pub fn read(&self) -> Result<CommittedFile, SyntaxFault> {
        self.file.fault.clone().map_or(Ok(()), Err)?;
        let (mut methods, mut by_type) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        let mut interface_methods = Vec::new();
        for function in &self.file.functions {
            if let Some(method) = self.interface_method(function) {
                interface_methods.push(method);
            } else if let Some(method) = self.method(function)? {
                by_type.entry(method.type_name.clone()).or_default().push(methods.len());
                methods.push(method);
            }
        }
        let imports =
            self.file.imports.iter().map(|import| (import.path.clone(), import.name.clone()));
        let package = self.file.package.clone();
        Ok(CommittedFile {
            package,
            imports: imports.collect(),
            methods,
            interface_methods,
            is_kept_by_hand: is_kept_by_hand(self.file),
            by_type,
        })
    }

    fn interface_method(&self, function: &Function) -> Option<InterfaceMethod> {
        self.root.filter(|root| root.dialect == Dialect::Gengo)?;
        let (interface, receiver) =
            (function.name.strip_prefix("DeepCopy")?, function.receiver.as_ref()?);
        (!matches!(interface, "" | "Into")).then(|| InterfaceMethod {
            type_name: receiver.type_name.clone(),
            interface: interface.to_owned(),
            receiver: if receiver.is_pointer { Receiver::Pointer } else { Receiver::Value },
            span: function.span.start..function.name_span.end,
        })
    }

    fn method(&self, function: &Function) -> Result<Option<CommittedMethod>, SyntaxFault> {
        let method = CopyMethod::ALL.into_iter().find(|method| method.name() == function.name);
        let Some((method, written)) = method.zip(function.receiver.as_ref()) else {
            return Ok(None);
        };
        let (type_name, star) = (&written.type_name, if written.is_pointer { "" } else { "*" });
        let block = self.file.body(function)?;
        let words = || self.words(function.body.clone().unwrap_or_default());
        let mut body = None;
        let is_generated = match method {
            CopyMethod::DeepCopyInto => {
                body = self.body(&block);
                body.is_some()
            }
            CopyMethod::DeepCopy => {
                let copy = format!("out:=new({type_name})in.DeepCopyInto(out)");
                words() == format!("{{ifin==nil{{returnnil}}{copy}return{star}out}}")
            }
            CopyMethod::DeepCopyObject => {
                let result = function.signature.results.first();
                let result = result.and_then(|result| self.written_type(&result.definition));
                let words = words();
                result == Some(Type::Named(Name::new(RUNTIME, "Object")))
                    && (words == "{ifc:=in.DeepCopy()c!=nil{returnc}returnnil}"
                        || words == "{returnin.DeepCopy()}")
            }
        };
        Ok(Some(CommittedMethod {
            type_name: type_name.clone(),
            method,
            receiver: if written.is_pointer { Receiver::Pointer } else { Receiver::Value },
            span: function.span.start..function.name_span.end,
            body,
            is_edited: !is_generated,
        }))
    }

    /// The tokens of a span with nothing between them, and without semicolons and comments.
    fn words(&self, span: Range<usize>) -> String {
        let tokens = Lexer::within(&self.file.text, span).tokens();
        let tokens =
            tokens.filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Semicolon));
        tokens.map(|token| &self.file.text[token.span()]).collect()
    }

    fn are(&self, statements: &[Statement<'_>], expected: &[&str]) -> bool {
        statements.len() == expected.len()
            && (statements.iter().zip(expected))
                .all(|(statement, words)| self.words(statement.span.clone()) == *words)
    }

    /// What follows statements that are as expected.
    fn after<'s, 't>(
        &self,
        statements: &'s [Statement<'t>],
        expected: &[&str],
    ) -> Option<&'s [Statement<'t>]> {
        let (first, rest) = statements.split_at_checked(expected.len())?;
        self.are(first, expected).then_some(rest)
    }

    fn body(&self, block: &Block<'_>) -> Option<Body> {
        let mut statements = without_return(&block.statements);
        if let [Statement { kind: StatementKind::Block(inner), .. }] = statements {
            statements = self.after(without_return(&inner.statements), &["in:=&in"])?;
        }
        if self.are(statements, &["*out=in.DeepCopy()"]) {
            Some(Body::Wrapper(Receiver::Value))
        } else if self.are(statements, &["clone:=in.DeepCopy()", "*out=*clone"]) {
            Some(Body::Wrapper(Receiver::Pointer))
        } else if let Some(fields) = self.after(statements, &["*out=*in"]) {
            fields.iter().map(|field| self.field(field)).collect::<Option<_>>().map(Body::Struct)
        } else {
            Some(Body::Whole(self.allocation(statements, None)?))
        }
    }

    fn field(&self, statement: &Statement<'_>) -> Option<FieldStep> {
        let (name, step, span) = if let Some((condition, block)) = lone_if(statement) {
            let words = self.words(condition.span.clone());
            let name = words.strip_prefix("in.")?.strip_suffix("!=nil")?.to_owned();
            let inner =
                self.after(&block.statements, &[&format!("in,out:=&in.{name},&out.{name}")]);
            let step = match (inner, &block.statements[..]) {
                (Some(inner), _) => self.allocation(inner, None),
                (None, [only]) => self.interface_call(only, &format!("out.{name}=in.{name}"), ""),
                (None, _) => None,
            };
            (name, step.unwrap_or(Step::Invalid), statement.span.start..condition.span.end)
        } else {
            let words = self.words(statement.span.clone());
            let selected = words.strip_prefix("in.").or_else(|| words.strip_prefix("out."))?;
            let name = selected.split(['.', '=']).next()?;
            let spellings = [
                (format!("out.{name}=in.{name}"), Step::Assign),
                (format!("in.{name}.DeepCopyInto(&out.{name})"), Step::CopyInto),
                (format!("out.{name}=in.{name}.DeepCopy()"), Step::Call),
            ];
            let step = spellings.into_iter().find(|(spelling, _)| *spelling == words);
            (name.to_owned(), step.map_or(Step::Invalid, |(_, step)| step), statement.span.clone())
        };
        Some(FieldStep { name, step, span: Some(span) })
    }

    /// A statement that has `.DeepCopy<Interface>()` between these words.
    fn interface_call(&self, statement: &Statement<'_>, before: &str, after: &str) -> Option<Step> {
        let words = self.words(statement.span.clone());
        let call = words.strip_prefix(before)?.strip_suffix(after)?;
        let interface = call.strip_prefix(".DeepCopy")?.strip_suffix("()")?;
        (!interface.is_empty()).then(|| Step::CallInterface(interface.into()))
    }

    /// Statements that fill `*out` from a `*in` that is a pointer, a slice or a map.
    fn allocation(&self, statements: &[Statement<'_>], temporary: Option<Type>) -> Option<Step> {
        let (place, of_type, inner) = if self.are(statements, &["*out=(*in).DeepCopy()"]) {
            (Place::Pointee, None, Step::CallIndirect)
        } else if self.are(statements, &["x:=(*in).DeepCopy()", "*out=&x"]) {
            (Place::Pointee, None, Step::Call)
        } else {
            let [Statement { kind: StatementKind::Assign { targets, values, .. }, .. }, filling] =
                statements
            else {
                return None;
            };
            let (function, arguments) = values.first()?.call()?;
            let (place, inner) = match (function.name()?, arguments) {
                _ if self.words(targets.first()?.span.clone()) != "*out" => return None,
                ("new", [_]) => (Place::Pointee, self.pointee(filling)?),
                ("make", [_, length]) if self.words(length.span.clone()) == "len(*in)" => {
                    self.elements(filling)?
                }
                _ => return None,
            };
            (place, Some(self.type_in_code(&arguments[0])?), inner)
        };
        Some(Step::Allocate(Allocation { place, of_type, temporary, inner }.into()))
    }

    fn pointee(&self, filling: &Statement<'_>) -> Option<Step> {
        if lone_if(filling).is_some() {
            return self.unless_nil(filling, "**in!=nil", "in,out:=*in,*out");
        }
        match &*self.words(filling.span.clone()) {
            "**out=**in" => Some(Step::Assign),
            "(*in).DeepCopyInto(*out)" => Some(Step::CopyInto),
            _ => None,
        }
    }

    fn unless_nil(&self, statement: &Statement<'_>, check: &str, narrowing: &str) -> Option<Step> {
        let (condition, block) = lone_if(statement)?;
        (self.words(condition.span.clone()) == check).then_some(())?;
        self.allocation(self.after(&block.statements, &[narrowing])?, None)
    }

    fn elements(&self, filling: &Statement<'_>) -> Option<(Place, Step)> {
        let StatementKind::Range { over, body, .. } = &filling.kind else {
            let is_copy = self.words(filling.span.clone()) == "copy(*out,*in)";
            return is_copy.then_some((Place::Item, Step::Assign));
        };
        match (&*self.words(filling.span.start..over.span.end), &body.statements[..]) {
            ("fori:=range*in", item) if self.are(item, &["(*in)[i].DeepCopyInto(&(*out)[i])"]) => {
                Some((Place::Item, Step::CopyInto))
            }
            ("fori:=range*in", [item]) => {
                let narrowing = "in,out:=&(*in)[i],&(*out)[i]";
                let step = (self.unless_nil(item, "(*in)[i]!=nil", narrowing)).or_else(|| {
                    self.interface_call(item, "if(*in)[i]!=nil{(*out)[i]=(*in)[i]", "}")
                });
                Some((Place::Item, step?))
            }
            ("forkey,val:=range*in", value) => Some((Place::MapValue, self.map_value(value)?)),
            _ => None,
        }
    }

    fn map_value(&self, statements: &[Statement<'_>]) -> Option<Step> {
        let [declaration, choice, store] = statements else {
            let [only] = statements else { return None };
            return match &*self.words(only.span.clone()) {
                "(*out)[key]=val" => Some(Step::Assign),
                "(*out)[key]=*val.DeepCopy()" => Some(Step::CopyInto),
                "(*out)[key]=val.DeepCopy()" => Some(Step::Call),
                "{x:=val.DeepCopy()(*out)[key]=&x}" => Some(Step::CallIndirect),
                _ => self.interface_call(
                    only,
                    "ifval==nil{(*out)[key]=nil}else{(*out)[key]=val",
                    "}",
                ),
            };
        };
        let (StatementKind::Variables(specs), StatementKind::If { branches, otherwise }) =
            (&declaration.kind, &choice.kind)
        else {
            return None;
        };
        let [branch] = &branches[..] else { return None };
        let is_as_generated = self.words(branch.condition.span.clone()) == "val==nil"
            && self.are(&branch.body.statements, &["(*out)[key]=nil"])
            && self.words(store.span.clone()) == "(*out)[key]=outVal";
        let filling = &otherwise.as_ref().filter(|_| is_as_generated)?.statements;
        let filling = (self.after(filling, &["inVal:=(*in)[key]", "in,out:=&inVal,&outVal"]))
            .or_else(|| self.after(filling, &["in,out:=&val,&outVal"]))?;
        self.allocation(filling, Some(self.written_type(specs.first()?.definition.as_ref()?)?))
    }

    fn type_in_code(&self, expression: &Expr<'_>) -> Option<Type> {
        match &expression.kind {
            ExprKind::Type(written) => self.written_type(written),
            // The generator leaves type arguments out, so projects put them in with a script.
            ExprKind::Index { operand, .. } => self.type_in_code(operand),
            ExprKind::Unary { operator: Operator::Star, operand } => {
                Some(Type::Pointer(self.type_in_code(operand)?.into()))
            }
            _ => expression
                .qualified_name()
                .and_then(|(qualifier, name)| self.named(qualifier, name)),
        }
    }

    fn written_type(&self, written: &TypeExpr) -> Option<Type> {
        let inner = |inner| self.written_type(inner).map(Box::new);
        match written {
            TypeExpr::Named(name) => self.named(name.qualifier.as_deref(), &name.name),
            TypeExpr::Pointer(pointee) => inner(pointee).map(Type::Pointer),
            TypeExpr::Slice(item) => inner(item).map(Type::Slice),
            TypeExpr::Map(key, value) => Some(Type::Map(inner(key)?, inner(value)?)),
            TypeExpr::Struct(_) => Some(Type::Struct(Contents::References)),
            _ => None,
        }
    }

    fn named(&self, qualifier: Option<&str>, name: &str) -> Option<Type> {
        let import_path: Arc<str> = match (qualifier, self.root) {
            (Some(qualifier), _) => self
                .file
                .imports
                .iter()
                .rfind(|import| import.qualifier() == qualifier)?
                .path
                .as_str()
                .into(),
            (None, Some(root)) if root.declared.get(name).is_some() => {
                Arc::clone(&root.import_path)
            }
            // A type that is gone reads as a basic one, which is equal to no declared type.
            (None, _) => return Some(Type::Basic(name.into())),
        };
        Some(Type::Named(Name::new(import_path, name)))
    }
}

/// deepcopy-gen ends its methods with a bare `return`.
fn without_return<'s, 't>(statements: &'s [Statement<'t>]) -> &'s [Statement<'t>] {
    match statements {
        [rest @ .., Statement { kind: StatementKind::Return(_), .. }] => rest,
        _ => statements,
    }
}

fn lone_if<'s, 't>(statement: &'s Statement<'t>) -> Option<(&'s Expr<'t>, &'s Block<'t>)> {
    match &statement.kind {
        StatementKind::If { branches, otherwise: None } => match &branches[..] {
            [branch] if branch.init.is_none() => Some((&branch.condition, &branch.body)),
            _ => None,
        },
        _ => None,
    }
}
