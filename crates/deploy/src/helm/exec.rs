//! Runs the blocks of a template (`exec.go` in text/template).
//!
//! Where a condition is unknown, every branch is run. The first that yields anything is kept and marked, and all
//! that any of them assigns becomes unknown.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::rendition::{TemplateFault, TemplateFaultKind};
use super::template::{Branch, List, Node, Pipeline};
use super::text::{ChartSpan, Doubt, PieceKind, Text, Unknowable};
use super::value::Value;

/// Bounds for one chart. Past them, the rest is unknown.
const MAX_STEPS: usize = 3_000_000;
const MAX_BYTES: usize = 128 << 20;
const MAX_DEPTH: usize = 120;

/// What Go prints for nil. Helm takes it out of a whole file's output, and not of what `include` returns.
const NO_VALUE: &str = "<no value>";

fn without_no_value(text: Text) -> Text {
    if text.string.contains(NO_VALUE) { text.replace(NO_VALUE, "") } else { text }
}

/// What the templates of one chart share.
pub(super) struct Engine<'c> {
    /// The text of each of the chart's files, read when it is first needed.
    pub file_text: &'c dyn Fn(usize) -> Rc<Text>,
    pub has_api: &'c dyn Fn(&str) -> Option<bool>,
    pub definitions: HashMap<String, Definition>,
    pub faults: Vec<TemplateFault>,
    /// The numbers of values files that are printed as they are.
    pub printed_numbers: Vec<ChartSpan>,
    /// The CRDs in branches that the values do not take.
    pub switched_off: Vec<Text>,
    /// `fail` is reached, or a value that is `required` is missing.
    pub needs_values: bool,
    /// Why it is unknown whether Helm runs the code at hand.
    pub doubt: Option<Unknowable>,
    /// Helm does not run it, so it must leave no trace.
    pub is_switched_off: bool,
    steps: usize,
    bytes: usize,
    depth: usize,
    /// The file at hand recurses without end, so the rest of it is not run.
    is_too_deep: bool,
}

#[derive(Clone)]
pub(super) struct Definition {
    /// What the spans of the list refer to.
    pub source: Rc<Text>,
    pub body: Rc<List>,
}

/// One call of a template.
pub(super) struct Frame<'f, 'c> {
    pub engine: &'f mut Engine<'c>,
    pub source: &'f Text,
    /// The innermost is last.
    pub variables: Vec<(String, Value)>,
    /// How many of them were declared outside the innermost doubtful branch.
    pub certain_variables: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

impl<'c> Engine<'c> {
    pub fn new(
        file_text: &'c dyn Fn(usize) -> Rc<Text>,
        has_api: &'c dyn Fn(&str) -> Option<bool>,
    ) -> Self {
        let (definitions, faults, printed_numbers, switched_off) = Default::default();
        let (needs_values, doubt, is_switched_off, steps, bytes, depth) = Default::default();
        Self {
            file_text,
            has_api,
            definitions,
            faults,
            printed_numbers,
            switched_off,
            needs_values,
            doubt,
            is_switched_off,
            steps,
            bytes,
            depth,
            is_too_deep: false,
        }
    }

    fn run(&mut self, Definition { source, body }: &Definition, dot: Value) -> Text {
        let mut output = Text::default();
        let variables = vec![("$".to_owned(), dot.clone())];
        Frame { engine: self, source, variables, certain_variables: 0 }.list(
            body,
            &dot,
            &mut output,
        );
        output
    }

    /// Runs a file, or the text of a `tpl`.
    pub fn render(&mut self, definition: &Definition, dot: Value) -> Text {
        without_no_value(self.run(definition, dot))
    }

    /// `include`.
    pub fn call(&mut self, name: &str, dot: Value) -> Text {
        match self.definitions.get(name).cloned() {
            Some(definition) => self.run(&definition, dot),
            None => Text::hole(Unknowable::Absent),
        }
    }

    /// Counts some work. False once there has been too much.
    pub fn spend(&mut self, bytes: usize) -> bool {
        (self.steps, self.bytes) = (self.steps + 1, self.bytes.saturating_add(bytes));
        self.steps < MAX_STEPS && self.bytes < MAX_BYTES
    }

    pub fn display(&mut self, value: &Value) -> Rc<Text> {
        if let Value::Float(_, Some(place)) = value {
            self.printed_numbers.push(place.clone());
        }
        value.display()
    }

    /// Runs something that recurses. `None` if that goes too deep.
    pub fn descend<T>(
        frame: &mut Frame<'_, 'c>,
        work: impl FnOnce(&mut Frame<'_, 'c>) -> T,
    ) -> Option<T> {
        frame.engine.is_too_deep |= frame.engine.depth == MAX_DEPTH;
        if frame.engine.is_too_deep || !frame.engine.spend(0) {
            return None;
        }
        frame.engine.depth += 1;
        let result = work(frame);
        frame.engine.depth -= 1;
        frame.engine.is_too_deep &= frame.engine.depth > 0;
        Some(result)
    }
}

impl Frame<'_, '_> {
    /// `None` in a text that `tpl` is given and that is in no file.
    pub fn place_of(&self, span: &Range<usize>) -> Option<ChartSpan> {
        self.source.pieces_in(span.clone()).first()?.source_of(span.clone())
    }

    /// For a failure that no values prevent.
    pub fn fail(&mut self, action: &Range<usize>, message: String) {
        let place = self.place_of(action).filter(|_| self.engine.doubt.is_none());
        let fault = |place| TemplateFault { place, message, kind: TemplateFaultKind::Execution };
        self.engine.faults.extend(place.map(fault));
    }

    fn print(&mut self, text: &Text, action: &Range<usize>, output: &mut Text) {
        let too_much =
            (!self.engine.spend(text.size())).then(|| Text::hole(Unknowable::Unmodelled));
        let text = too_much.as_ref().unwrap_or(text);
        match self.place_of(action) {
            Some(place) => output.print(text, &place),
            None => output.append(text),
        }
    }

    fn list(&mut self, list: &List, dot: &Value, output: &mut Text) -> Flow {
        let outer = self.variables.len();
        let flow = Engine::descend(self, |frame| {
            let mut flows = list.nodes.iter().map(|node| frame.node(node, dot, output));
            flows.find(|flow| *flow != Flow::Next).unwrap_or(Flow::Next)
        });
        self.variables.truncate(outer);
        flow.unwrap_or_else(|| {
            output.append(&Text::hole(Unknowable::Unmodelled));
            Flow::Break
        })
    }

    fn node(&mut self, node: &Node, dot: &Value, output: &mut Text) -> Flow {
        let outer = self.variables.len();
        let flow = match node {
            Node::Text(span) => {
                self.engine.spend(span.len());
                output.append_part(self.source, span.clone());
                return Flow::Next;
            }
            Node::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot);
                if pipeline.variables.is_empty() {
                    let value = if matches!(value, Value::Nil) { NO_VALUE.into() } else { value };
                    let text = self.engine.display(&value);
                    self.print(&text, &pipeline.span, output);
                }
                return Flow::Next;
            }
            Node::Call { name, argument, span } => {
                let dot = argument.as_ref().map(|argument| self.pipeline(argument, dot));
                let text = self.engine.call(name, dot.unwrap_or_default());
                self.print(&text, span, output);
                Flow::Next
            }
            Node::Choice(branches, otherwise) => self.choice(branches, otherwise, dot, output),
            Node::Range(branch, otherwise) => self.range(branch, otherwise, dot, output),
            Node::Break => Flow::Break,
            Node::Continue => Flow::Continue,
        };
        self.variables.truncate(outer);
        flow
    }

    fn choice(
        &mut self,
        branches: &[Branch],
        otherwise: &List,
        dot: &Value,
        output: &mut Text,
    ) -> Flow {
        // Each list that may be run, with its dot; and the first condition that leaves that open.
        let (mut possible, mut doubt, mut is_settled) = (Vec::new(), None, false);
        let mut with_crd = None;
        for branch in branches {
            let value = if is_settled { Value::Nil } else { self.pipeline(&branch.pipeline, dot) };
            let truth = value.truth();
            if truth == Ok(false) {
                let dot =
                    if branch.sets_dot { Value::unknown(Unknowable::Values) } else { dot.clone() };
                with_crd = with_crd.or(branch.body.has_crd.then_some((&branch.body, dot)));
                continue;
            }
            possible.push((&branch.body, if branch.sets_dot { value } else { dot.clone() }));
            (doubt, is_settled) = (doubt.or(truth.err()), truth.is_ok());
        }
        if is_settled {
            with_crd = with_crd.or(otherwise.has_crd.then(|| (otherwise, dot.clone())));
        } else {
            possible.push((otherwise, dot.clone()));
        }
        if let Some((list, dot)) =
            with_crd.filter(|_| possible.iter().all(|(list, _)| !list.has_crd))
        {
            self.run_switched_off(list, &dot);
        }
        match doubt {
            Some(cause) => self.run_in_doubt(&possible, cause, output),
            None => possible.first().map_or(Flow::Next, |(list, dot)| self.list(list, dot, output)),
        }
    }

    /// A CRD that the default values leave out is still one that users install, so it is read too.
    fn run_switched_off(&mut self, list: &List, dot: &Value) {
        let (variables, was_off) =
            (self.variables.clone(), std::mem::replace(&mut self.engine.is_switched_off, true));
        let mut output = Text::default();
        self.list(list, dot, &mut output);
        (self.variables, self.engine.is_switched_off) = (variables, was_off);
        self.engine.switched_off.push(without_no_value(output));
    }

    fn run_in_doubt(
        &mut self,
        possible: &[(&List, Value)],
        cause: Unknowable,
        output: &mut Text,
    ) -> Flow {
        let outer_doubt = self.engine.doubt.replace(cause);
        let outer_variables = std::mem::replace(&mut self.certain_variables, self.variables.len());
        let (mut yields, mut may_jump) = (Vec::new(), false);
        for (list, dot) in possible {
            let mut text = Text::default();
            may_jump |= self.list(list, dot, &mut text) != Flow::Next;
            yields.push(text);
        }
        (self.engine.doubt, self.certain_variables) = (outer_doubt, outer_variables);
        // Space alone still parts the lines around it.
        yields.sort_by_key(|text| (text.string.trim().is_empty(), text.string.is_empty()));
        let has_alternative = yields.get(1).is_some_and(|other| !other.string.trim().is_empty());
        self.engine.spend(0);
        if let Some(first) = yields.first_mut() {
            first.cast_doubt(Doubt { id: self.engine.steps, cause, has_alternative });
            output.append(first);
        }
        if may_jump {
            output.append(&Text::hole(cause));
            return Flow::Continue;
        }
        Flow::Next
    }

    fn range(
        &mut self,
        Branch { pipeline, body, .. }: &Branch,
        otherwise: &List,
        dot: &Value,
        output: &mut Text,
    ) -> Flow {
        let collection = self.commands(pipeline, dot);
        let elements = match self.elements(&collection) {
            Ok(elements) if elements.is_empty() => return self.list(otherwise, dot, output),
            Ok(elements) => elements,
            Err(cause) => {
                let element = Value::unknown(cause);
                self.bind_element(pipeline, element.clone(), element.clone());
                let mut once = Text::default();
                self.run_in_doubt(&[(body, element), (otherwise, dot.clone())], cause, &mut once);
                // How often it repeats is unknown, so none of it stands. Its first line's place does.
                let text = once.string.trim_start();
                if !text.is_empty() {
                    let mut hole = once.part(0..once.string.len() - text.len());
                    hole.append(&Text::hole(cause));
                    hole.push(
                        &once.string[once.string.trim_end().len()..],
                        None,
                        PieceKind::Computed,
                        None,
                    );
                    self.print(&hole, &pipeline.span, output);
                }
                return Flow::Next;
            }
        };
        let outer = self.variables.len();
        for (key, element) in elements {
            self.variables.truncate(outer);
            self.bind_element(pipeline, key, element.clone());
            if self.list(body, &element, output) == Flow::Break {
                break;
            }
        }
        Flow::Next
    }

    fn bind_element(&mut self, pipeline: &Pipeline, key: Value, element: Value) {
        for (name, value) in pipeline.variables.iter().rev().zip([element, key]) {
            self.bind(name, value, pipeline.assigns);
        }
    }

    /// Each with its index or key.
    fn elements(&self, collection: &Value) -> Result<Vec<(Value, Value)>, Unknowable> {
        Ok(match collection {
            Value::Nil => Vec::new(),
            Value::List(items) => (0..).map(Value::Integer).zip(items.iter().cloned()).collect(),
            Value::Map(map) => {
                map.entries()?.into_iter().map(|(key, value)| (key.into(), value)).collect()
            }
            Value::Files(files) => files
                .iter()
                .map(|(name, file)| {
                    (name.as_str().into(), Value::Text((self.engine.file_text)(*file)))
                })
                .collect(),
            Value::Integer(count @ ..=10_000) => {
                (0..*count).map(|index| (index.into(), index.into())).collect()
            }
            Value::Unknown(unknown) => return Err(unknown.cause),
            _ => return Err(Unknowable::Values),
        })
    }
}
