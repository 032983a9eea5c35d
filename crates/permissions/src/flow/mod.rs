//! Follows values through the project's own code (abstract interpretation).
//!
//! A function is read once for each distinct list of arguments, which is called a run of it. So a helper that
//! takes any `client.Object` is seen with the kind of each caller. What outlives a run is kept in a [`Slot`]: one for
//! each field of a struct type, whichever value has it. When a slot grows, the runs that have read it are read again.

mod calls;
mod conditions;
mod expressions;
mod frame;
mod literals;
mod statements;
mod storage;

use std::collections::VecDeque;
use std::rc::Rc;

use crdvet_gosource::syntax::Block;
use foldhash::HashMap;

pub(crate) use calls::Call;
pub(crate) use frame::Frame;

use crate::durations::DurationUses;
use crate::graph::{Callee, Graph};
use crate::guard::{Guard, Guards};
use crate::index::Index;
use crate::libraries::LibraryType;
use crate::need::Resource;
use crate::shape::Shape;
use crate::table::{FunctionId, ResourceId, RunId, Table, TextId, TypeId, VariablesId};
use crate::value::{Atom, FieldId, Origin, Value};

/// Further calls of a function share one run, with all their arguments joined.
const MOST_RUNS_OF_A_FUNCTION: usize = 48;
const MOST_READINGS_OF_A_RUN: u32 = 64;
/// A callee is read at once, so that its result is known, unless the stack is already this deep.
const DEEPEST_CALL: usize = 48;
/// Only a short function is told the texts that it is called with. It may name a variable or a kind by them.
const LONGEST_FUNCTION_WITH_TEXTS: usize = 900;

pub(crate) struct Analysis<'p> {
    pub index: &'p Index<'p>,
    pub purpose: Purpose,
    pub graph: Graph,
    pub guards: Guards,
    pub texts: Table<String>,
    pub resources: Table<Resource>,
    pub durations: DurationUses,
    pub kinds: HashMap<TypeId, Option<ResourceId>>,
    pub library_types: HashMap<(&'p str, TextId), LibraryType>,
    /// A limit was reached, so some flow was not followed.
    pub is_cut_short: bool,
    /// By type, the methods that a library may call.
    callbacks: HashMap<TypeId, Vec<FunctionId>>,
    slots: HashMap<Slot, Cell>,
    runs: Vec<Run>,
    runs_of_code: HashMap<Code, Vec<RunId>>,
    bodies: HashMap<FunctionId, Option<Rc<Block<'p>>>>,
    pending: VecDeque<RunId>,
    /// Of expressions and statements, across the calls that are being read.
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Requests,
    Durations,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Code {
    Function(FunctionId),
    /// The values of a package's variables, which are read when the first of them is.
    Variables(VariablesId),
}

struct Run {
    code: Code,
    /// The receiver, each parameter, and then each type argument.
    arguments: Vec<Value>,
    readings: u32,
    is_pending: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Field(FieldId),
    Variable(VariablesId, u32),
    Result(Callee, u32),
    ClosureParameter(Origin, u32),
    /// What a local variable is given after a closure has captured it.
    Captured(Origin),
    /// What an untyped object is told of its kind.
    KindOf(Origin),
    /// The clients that event broadcasters write through.
    EventSinks,
}

#[derive(Default)]
struct Cell {
    value: Value,
    readers: Vec<RunId>,
}

impl<'p> Analysis<'p> {
    pub fn new(index: &'p Index<'p>, purpose: Purpose) -> Self {
        let (graph, guards, texts, resources, durations, kinds, library_types) = Default::default();
        let (slots, runs, runs_of_code, bodies, pending) = Default::default();
        Self {
            index,
            purpose,
            graph,
            guards,
            texts,
            resources,
            durations,
            kinds,
            library_types,
            is_cut_short: false,
            callbacks: HashMap::default(),
            slots,
            runs,
            runs_of_code,
            bodies,
            pending,
            depth: 0,
        }
    }

    /// Reads these functions and all that they reach, until no slot grows.
    pub fn follow(&mut self, entries: impl Iterator<Item = FunctionId>) {
        for entry in entries {
            let run = self.run_of_function(entry, Value::opaque(), &[], &[]);
            self.graph.entries.push(Callee::Run(run));
        }
        while let Some(run) = self.pending.pop_front() {
            self.runs[run.0 as usize].is_pending = false;
            self.read_run(run);
        }
    }

    pub fn text(&mut self, text: &str) -> TextId {
        TextId(self.texts.add(text))
    }

    /// The one text that a value can have.
    pub fn text_of(&self, value: &Value) -> Option<&str> {
        value.text().map(|text| self.texts[text.0].as_str())
    }

    pub fn resource(&mut self, resource: &Resource) -> ResourceId {
        ResourceId(self.resources.add(resource))
    }

    fn read(&mut self, slot: Slot, reader: RunId) -> Value {
        let cell = self.slots.entry(slot).or_default();
        if let Err(position) = cell.readers.binary_search(&reader) {
            cell.readers.insert(position, reader);
        }
        cell.value.clone()
    }

    fn write(&mut self, slot: Slot, value: &Value) {
        if value.is_empty() {
            return;
        }
        let cell = self.slots.entry(slot).or_default();
        if cell.value.join(value) {
            for reader in std::mem::take(&mut cell.readers) {
                self.read_later(reader);
            }
        }
    }

    fn read_later(&mut self, run: RunId) {
        if !std::mem::replace(&mut self.runs[run.0 as usize].is_pending, true) {
            self.pending.push_back(run);
        }
    }

    /// Arguments that are left out are unknown.
    fn run_of_function(
        &mut self,
        id: FunctionId,
        receiver: Value,
        values: &[Value],
        type_arguments: &[Value],
    ) -> RunId {
        let (file, function) = self.index.function(id);
        let receiver_shape = (function.receiver.as_ref())
            .map_or(Shape::Number, |it| self.shape_of_name(file, None, &it.type_name));
        // The guard of a receiver is that of the call.
        let receiver = receiver.atoms().map(|atom| (atom, Guard::ALWAYS)).collect();
        let mut arguments = vec![self.argument(receiver, receiver_shape, false)];
        let parameters = &function.signature.parameters;
        let keeps_texts = function.span.len() <= LONGEST_FUNCTION_WITH_TEXTS;
        for (position, parameter) in parameters.iter().enumerate() {
            let mut value = values.get(position).cloned().unwrap_or_else(Value::opaque);
            if function.signature.is_variadic && position + 1 == parameters.len() {
                values.iter().skip(position).for_each(|further| _ = value.join(further));
            }
            let shape = self.shape(file, &parameter.definition);
            arguments.push(self.argument(value, shape, keeps_texts));
        }
        arguments.extend_from_slice(type_arguments);
        self.run(Code::Function(id), arguments)
    }

    /// Leaves out what would only make for more runs.
    fn argument(&mut self, value: Value, shape: Shape, keeps_texts: bool) -> Value {
        // A helper's struct may be nil unless a flag is set, so it keeps its guard.
        let is_exact = match shape {
            Shape::Struct(id) => self.kind_of(id).is_some(),
            _ => matches!(shape, Shape::Library(LibraryType::Object(_))),
        };
        let mut value = self.typed(if is_exact { Value::opaque() } else { value }, shape);
        if !keeps_texts && value.atoms().any(|atom| matches!(atom, Atom::Text(_))) {
            value.retain(|atom| !matches!(atom, Atom::Text(_)));
            value = value.or_opaque();
        }
        value
    }

    fn run(&mut self, code: Code, arguments: Vec<Value>) -> RunId {
        let siblings = self.runs_of_code.entry(code).or_default();
        if let Some(same) =
            siblings.iter().find(|id| self.runs[id.0 as usize].arguments == arguments)
        {
            return *same;
        }
        if let Some(&shared) = siblings.get(MOST_RUNS_OF_A_FUNCTION) {
            let known = self.runs[shared.0 as usize].arguments.iter_mut().zip(&arguments);
            if known.fold(false, |has_grown, (all, new)| all.join(new) | has_grown) {
                self.read_later(shared);
            }
            return shared;
        }
        let id = RunId(self.runs.len() as u32);
        siblings.push(id);
        self.runs.push(Run { code, arguments, readings: 0, is_pending: false });
        match self.depth < DEEPEST_CALL {
            true => self.read_run(id),
            false => self.read_later(id),
        }
        id
    }

    fn read_run(&mut self, id: RunId) {
        let run = &mut self.runs[id.0 as usize];
        run.readings += 1;
        if run.readings > MOST_READINGS_OF_A_RUN {
            self.is_cut_short = true;
            return;
        }
        match run.code {
            Code::Function(function_id) => {
                let arguments = run.arguments.clone();
                let (file, function) = self.index.function(function_id);
                let text = self.index.file(file);
                let parse = || text.body(function).ok().map(Rc::new);
                match self.bodies.entry(function_id).or_insert_with(parse).clone() {
                    Some(body) => Frame::new(self, id, file).function(function, arguments, &body),
                    None => self.is_cut_short = true,
                }
            }
            Code::Variables(variables_id) => {
                let (file, variables) = self.index.variables(variables_id);
                match self.index.file(file).values(variables) {
                    Ok(values) => Frame::new(self, id, file).variables(variables_id, &values),
                    Err(_) => self.is_cut_short = true,
                }
            }
        }
    }
}
