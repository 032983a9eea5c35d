//! The fields of structs and the variables of packages, and what fills them beside the project's own code.

use crdvet_gosource::is_version_name;
use crdvet_gosource::syntax::TypeExpr;

use super::{Code, Frame, Purpose, Slot};
use crate::graph::{Callee, Step};
use crate::guard::Guard;
use crate::shape::Shape;
use crate::table::VariablesId;
use crate::value::{Atom, FieldId, Value};

/// The tags by which libraries fill a field from a file, a variable or a flag.
const TAGS_OF_SETTINGS: [&str; 6] =
    ["yaml:\"", "toml:\"", "mapstructure:\"", "env:\"", "envconfig:\"", "help:\""];

#[derive(Clone, Copy, PartialEq)]
enum Filler {
    Code,
    /// It is decoded from an object or a reply.
    Data,
    Settings,
}

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(super) fn read_field(&mut self, id: FieldId) -> Value {
        let (file, field) = self.analysis.index.field(id);
        let shape = self.analysis.shape(file, &field.definition);
        match (shape, self.filler_of(id)) {
            (Shape::Text, Filler::Data) if self.analysis.purpose == Purpose::Durations => {
                Atom::Field(id).into()
            }
            (Shape::Text | Shape::Bool, Filler::Data) => self.flag_in(id).or_opaque(),
            (Shape::Struct(_) | Shape::Number, Filler::Data) => {
                self.analysis.typed(Value::opaque(), shape)
            }
            (_, Filler::Settings) => {
                let mut value = match shape {
                    Shape::Struct(inner) => Atom::Instance(inner).into(),
                    _ => self.flag_in(id),
                };
                // Whether a pointer is set is a setting too.
                if value.is_empty() || matches!(field.definition, TypeExpr::Pointer(_)) {
                    value.add(Atom::UnknownSetting, Guard::ALWAYS);
                }
                value
            }
            _ => self.read_stored(Slot::Field(id), shape),
        }
    }

    fn flag_in(&mut self, id: FieldId) -> Value {
        let mut value = self.read(Slot::Field(id));
        value.retain(|atom| matches!(atom, Atom::Setting(_)));
        value
    }

    fn filler_of(&self, id: FieldId) -> Filler {
        let index = self.analysis.index;
        let (file, field) = index.field(id);
        if field.json.is_some() {
            return if index.is_of_configuration(file) { Filler::Settings } else { Filler::Data };
        }
        let line = index.file(file).text[field.span.end..].lines().next().unwrap_or_default();
        let has_tag = line.contains('`') && TAGS_OF_SETTINGS.iter().any(|tag| line.contains(tag));
        if has_tag { Filler::Settings } else { Filler::Code }
    }

    pub(super) fn write_field(&mut self, id: FieldId, value: Value) {
        let index = self.analysis.index;
        let (file, field) = index.field(id);
        // A setting that is put into an API object is one of that field's many values.
        let is_of_api = || is_version_name(&index.package_of(file).name);
        if !(field.json.is_some() && (value.is_opaque() || is_of_api())) {
            self.write(Slot::Field(id), value);
        }
    }

    pub(super) fn read_variable(&mut self, id: VariablesId, position: u32) -> Value {
        let (file, variables) = self.analysis.index.variables(id);
        if variables.values.is_some() {
            let run = self.analysis.run(Code::Variables(id), Vec::new());
            self.step(Guard::ALWAYS, Step::Call(Callee::Run(run)));
        }
        let shape = match &variables.definition {
            // A struct with no name is where a library puts flags.
            Some(TypeExpr::Struct(_)) => return Atom::UnknownSetting.into(),
            Some(written) => self.analysis.shape(file, written),
            None => Shape::Open,
        };
        self.read_stored(Slot::Variable(id, position), shape)
    }

    fn read_stored(&mut self, slot: Slot, shape: Shape) -> Value {
        if shape == Shape::Number {
            return Value::opaque();
        }
        let mut value = self.read(slot);
        match shape {
            Shape::Bool | Shape::Text | Shape::Open if value.is_empty() => {
                return Atom::Unwritten.into();
            }
            // Code that leaves it out gets the zero value.
            Shape::Bool if !value.has(Atom::Bool(false)) && !value.has_setting() => {
                value.add(Atom::Bool(false), Guard::ALWAYS);
            }
            _ => {}
        }
        self.analysis.typed(value, shape)
    }
}
