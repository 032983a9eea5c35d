//! Reads which fields generated.pb.go writes and reads, and compares that.

use crdvet_gosource::syntax::{Function, GoFile};
use foldhash::HashMap;

use super::comparison::{Comparison, Named};
use super::messages::{Field, ProtoType};
use super::{ProtoFault, ProtoFile};
use crate::codegen::phrases::Phrases;

/// What the methods of a message do with one field.
struct Handling {
    /// These two are from `Unmarshal`.
    number: Option<u32>,
    wire_type: Option<WireType>,
    is_tested_for_nil: bool,
    is_list_or_map: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WireType {
    Varint,
    Fixed64,
    LengthDelimited,
    Fixed32,
}

pub(super) fn compare(text: &str, comparison: &mut Comparison<'_>) {
    let file = GoFile::of_text(String::new(), text.to_owned());
    if let Some(fault) = &file.fault {
        return comparison
            .add_for_file(ProtoFault::Unreadable(fault.message.clone()), Some(fault.offset));
    }
    let methods_named = |name: &'static str| {
        let named = file.functions.iter().filter(move |function| function.name == name);
        named
            .filter_map(|function| Some((function.receiver.as_ref()?.type_name.as_str(), function)))
    };
    let top = file.clause..file.clause + "package".len();
    if comparison.file == ProtoFile::MessageMethods {
        let messages = methods_named("ProtoMessage").map(|(name, method)| Named {
            name: name.to_owned(),
            span: method.name_span.clone(),
            content: (),
        });
        comparison.pair_messages(&messages.collect::<Vec<_>>(), &top);
        return;
    }
    // Before gogo 1.3, `MarshalTo` did the work itself.
    let writers: HashMap<_, _> =
        methods_named("MarshalTo").chain(methods_named("MarshalToSizedBuffer")).collect();
    let messages = methods_named("Unmarshal").filter_map(|(name, reader)| {
        let writer = writers.get(name)?;
        Some(Named {
            name: name.to_owned(),
            span: writer.name_span.clone(),
            content: fields_in(&file, writer, reader),
        })
    });
    let messages: Vec<_> = messages.collect();
    for (message, committed) in comparison.pair_messages(&messages, &top) {
        if !message.mirrors_struct {
            continue;
        }
        for (field, found) in comparison.pair_fields(message, committed, |handling| handling.number)
        {
            if let Some(fault) = fault_in(field, &found.content) {
                comparison.add_for_field(message, field, fault, &found.span);
            }
        }
    }
}

/// The fields that `writer` marshals.
fn fields_in(file: &GoFile, writer: &Function, reader: &Function) -> Vec<Named<Handling>> {
    let (writing, reading) =
        (Phrases::of_function(file, writer), Phrases::of_function(file, reader));
    let (nil_tests, length_tests) =
        (writing.all("if m . $ != nil"), writing.all("if len ( m . $ ) > 0"));
    // Each case of the switch on the field's number ends, or starts, with an error that names the field.
    let cases = reading.all("case $ : if wireType _ $");
    let errors = reading
        .all("Errorf ( $ , wireType")
        .into_iter()
        .filter_map(|[format]| Some(format.string()?.0.rsplit_once(" for field ")?.1.to_owned()));
    let read: HashMap<_, _> = errors.zip(cases).collect();

    let mut fields: Vec<Named<Handling>> = Vec::new();
    for [name] in writing.all("m . $") {
        let is_method = name.text.starts_with("Marshal") && !read.contains_key(name.text);
        if is_method || fields.iter().any(|field| field.name == name.text) {
            continue;
        }
        let case = read.get(name.text);
        let content = Handling {
            number: case.and_then(|[number, _]| number.text.parse().ok()),
            wire_type: case.and_then(|[_, wire_type]| WireType::numbered(wire_type.text)),
            is_tested_for_nil: nil_tests.iter().any(|[tested]| tested.text == name.text),
            is_list_or_map: length_tests.iter().any(|[tested]| tested.text == name.text),
        };
        fields.push(Named { name: name.text.to_owned(), span: name.span, content });
    }
    fields
}

fn fault_in(field: &Field, handling: &Handling) -> Option<ProtoFault> {
    let is_list_or_map = match &field.of_type {
        ProtoType::Repeated(_) | ProtoType::Map(..) => true,
        ProtoType::Unknown(_) => handling.is_list_or_map,
        _ => false,
    };
    let wire_type = WireType::of(field.of_type.item()).or(handling.wire_type);
    // A slice of bytes, or a named one that is wrapped in a message, is tested for nil too.
    let cannot_be_nil =
        !field.is_pointer && matches!(field.of_type, ProtoType::Scalar(name) if name != "bytes");
    let describe = |is_list_or_map, is_pointer, wire_type: Option<WireType>| {
        let container = match (is_list_or_map, is_pointer) {
            (true, _) => "repeated ",
            (_, true) => "optional ",
            _ => "",
        };
        format!("{container}{}", wire_type.map_or("value", WireType::name))
    };
    if is_list_or_map != handling.is_list_or_map
        || (handling.wire_type.is_some() && wire_type != handling.wire_type)
        || (cannot_be_nil && handling.is_tested_for_nil)
    {
        return Some(ProtoFault::Retyped {
            committed: describe(
                handling.is_list_or_map,
                handling.is_tested_for_nil,
                handling.wire_type,
            ),
            expected: describe(is_list_or_map, field.is_pointer, wire_type),
        });
    }
    (field.is_pointer && !is_list_or_map && !handling.is_tested_for_nil)
        .then_some(ProtoFault::NilUnchecked)
}

impl WireType {
    fn numbered(number: &str) -> Option<Self> {
        Some(match number {
            "0" => Self::Varint,
            "1" => Self::Fixed64,
            "2" => Self::LengthDelimited,
            "5" => Self::Fixed32,
            _ => return None,
        })
    }

    fn of(of_type: &ProtoType) -> Option<Self> {
        Some(match of_type {
            ProtoType::Scalar("double") => Self::Fixed64,
            ProtoType::Scalar("float") => Self::Fixed32,
            ProtoType::Scalar("string" | "bytes")
            | ProtoType::Message { .. }
            | ProtoType::Map(..) => Self::LengthDelimited,
            ProtoType::Scalar(_) => Self::Varint,
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Varint => "varint",
            Self::Fixed64 => "fixed64",
            Self::LengthDelimited => "bytes",
            Self::Fixed32 => "fixed32",
        }
    }
}
