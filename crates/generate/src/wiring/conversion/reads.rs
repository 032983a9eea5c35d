//! Follows a conversion's source through a function, and through the project's functions that it calls.
//!
//! Branches and order are ignored. Whatever is stored, returned or given to code that is not at hand counts as
//! handed on whole, so that doubt never makes a finding.

use std::sync::Arc;

use crdvet_gosource::syntax::{Block, Expr, Function, GoFile, StatementKind};
use crdvet_gosource::{GoPackage, Program, TypeRef};
use foldhash::{HashMap, HashSet};

use super::super::scope::{FileScope, hidden_files};
use super::parts::{Handler, PartId, Parts};
use super::statements::Frame;

/// A file, and the position of a function among those that it declares.
pub(super) type FunctionAt = (Arc<GoFile>, usize);

/// How deep calls are followed, and how many for one conversion.
const MAX_CALL_DEPTH: usize = 32;
const MAX_CALLS: usize = 5_000;

#[derive(Clone, Copy)]
pub(super) enum Source {
    Receiver,
    Parameter(usize),
}

pub(super) struct Reads {
    pub parts: Parts,
    /// The other functions that were given a part, by their file and offset.
    pub followed: HashSet<(String, usize)>,
}

pub(super) struct Reader<'p> {
    program: &'p Program<'p>,
    /// conversion-gen's output, by folder.
    generated: HashMap<String, Vec<Arc<GoFile>>>,
}

/// What is known of an expression.
#[derive(Clone, Default)]
pub(super) struct Value {
    /// `None` if it is no part of the source.
    pub part: Option<PartId>,
    /// The named type inside any pointers, slices and maps.
    pub of_type: Option<TypeRef>,
}

/// One conversion.
pub(super) struct Run<'r, 'p> {
    pub reader: &'r mut Reader<'p>,
    pub reads: Reads,
    calls: HashSet<(String, usize, Vec<Option<PartId>>)>,
    depth: usize,
}

pub(super) fn is_generated(file: &GoFile) -> bool {
    file.text[..file.clause].contains("// Code generated ")
}

fn handler_of(scope: &FileScope<'_>, function: &Function) -> Handler {
    let receiver = function.receiver.iter().map(|receiver| format!("{}.", receiver.type_name));
    Handler { site: scope.site_of(function), name: receiver.collect::<String>() + &function.name }
}

impl<'p> Reader<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self { program, generated: HashMap::default() }
    }

    /// `None` if the function only refuses, as a hub's does where the other versions convert.
    pub fn read(
        &mut self,
        scope: &FileScope<'p>,
        function: &Function,
        source: Source,
        from: &TypeRef,
    ) -> Option<Reads> {
        if only_fails(&scope.file.body(function).ok()?) {
            return None;
        }
        let entry = handler_of(scope, function);
        let reads = Reads { parts: Parts::new(entry.clone()), followed: HashSet::default() };
        let mut run = Run { reader: self, reads, calls: HashSet::default(), depth: 0 };
        let mut inputs = vec![Value::default(); function.signature.parameters.len() + 1];
        let position = match source {
            Source::Receiver => 0,
            Source::Parameter(index) => index + 1,
        };
        inputs[position] = Value { part: Some(Parts::ROOT), of_type: Some(from.clone()) };
        run.enter(scope, function, inputs, &entry);
        run.reads.followed.remove(&(scope.file.path.clone(), function.span.start));
        Some(run.reads)
    }

    /// The file of a function of the project's, and its position there.
    pub fn function(&mut self, package: &GoPackage, name: &str) -> Option<FunctionAt> {
        let find = |files: &[Arc<GoFile>]| {
            let is_it = |function: &Function| function.receiver.is_none() && function.name == name;
            files
                .iter()
                .find_map(|file| Some((Arc::clone(file), file.functions.iter().position(is_it)?)))
        };
        find(&package.files).or_else(|| {
            let generated = self.generated.entry(package.folder.clone());
            find(generated.or_insert_with(|| hidden_files(self.program, package, "Convert_")))
        })
    }
}

/// Whether all that a body does is to return an error, or to panic.
fn only_fails(body: &Block<'_>) -> bool {
    match body.statements.last().map(|statement| &statement.kind) {
        _ if body.statements.len() > 1 => false,
        Some(StatementKind::Return(results)) => results
            .last()
            .and_then(Expr::call)
            .is_some_and(|(_, arguments)| has_sentence(arguments)),
        Some(StatementKind::Expression(only)) => {
            only.call().is_some_and(|(function, _)| function.name() == Some("panic"))
        }
        _ => false,
    }
}

/// A call with a sentence among its arguments makes a log line or an error.
pub(super) fn has_sentence(arguments: &[Expr<'_>]) -> bool {
    arguments.iter().filter_map(Expr::string).any(|text| text.trim().contains(' '))
}

impl<'p> Run<'_, 'p> {
    /// `inputs` are the receiver and then the arguments.
    pub fn enter(
        &mut self,
        scope: &FileScope<'p>,
        function: &Function,
        inputs: Vec<Value>,
        caller: &Handler,
    ) {
        let parts: Vec<_> = inputs.iter().map(|input| input.part).collect();
        if !self.calls.insert((scope.file.path.clone(), function.span.start, parts.clone())) {
            return;
        }
        self.reads.followed.insert((scope.file.path.clone(), function.span.start));
        let parameters = &function.signature.parameters;
        let can_follow = self.depth < MAX_CALL_DEPTH
            && self.calls.len() < MAX_CALLS
            && inputs.len() == parameters.len() + 1
            && function.body.is_some();
        let Some(body) = scope.file.body(function).ok().filter(|_| can_follow) else {
            return parts.into_iter().flatten().for_each(|part| self.reads.parts.hand_on(part));
        };
        let receiver = function.receiver.as_ref();
        let declared = std::iter::once((
            receiver.and_then(|receiver| receiver.name.as_deref()),
            receiver.and_then(|receiver| scope.package.get(&receiver.type_name)),
        ));
        let declared = declared.chain(parameters.iter().map(|parameter| {
            (parameter.name.as_deref(), scope.element_type(&parameter.definition))
        }));
        let locals = declared.zip(inputs).filter_map(|((name, of_type), input)| {
            Some((name?, if input.part.is_some() { input } else { Value { part: None, of_type } }))
        });
        let handler =
            if is_generated(&scope.file) { caller.clone() } else { handler_of(scope, function) };
        self.depth += 1;
        Frame { locals: locals.collect(), run: self, scope, handler }.block(&body);
        self.depth -= 1;
    }
}
