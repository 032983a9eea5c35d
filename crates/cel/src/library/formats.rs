//! Kubernetes's `format` library: named checks of strings.
//!
//! Upstream: k8s.io/apiserver's `cel/library/format.go`.

use crdvet_golang::names::{
    LabelWording, as_prefix, dns1035_label, dns1123_label, dns1123_subdomain, label_value,
    qualified_name,
};
use crdvet_golang::strfmt::StringFormat;
use crdvet_golang::url::Url;

use super::{Library, Registry};
use crate::cost::ServerCharge;
use crate::value::Extension;
use crate::{EvalError, EvalResult, Opaque, Type, Value};

const FORMAT: Type = Type::Opaque(Opaque::Format);

#[derive(Debug)]
pub struct NamedFormat {
    pub(crate) name: &'static str,
    /// The length of the pattern that the server charges for.
    pub(crate) pattern_size: u64,
    faults: fn(&str) -> Vec<String>,
}

macro_rules! formats {
    ($($name:literal, $pattern_size:literal, $faults:expr;)*) => {
        static FORMATS: &[NamedFormat] =
            &[$(NamedFormat { name: $name, pattern_size: $pattern_size, faults: $faults }),*];

        fn declare_constants(registry: &mut Registry) {
            $(registry.function(concat!("format.", $name), &[], FORMAT, |_| {
                named($name).ok_or_else(EvalError::no_overload)
            });)*
        }
    };
}

formats! {
    "dns1123Label", 30, dns1123_label;
    "dns1123Subdomain", 60, dns1123_subdomain;
    "dns1035Label", 30, dns1035_label;
    "qualifiedName", 60, |text| qualified_name(text, LabelWording::Validation);
    "dns1123LabelPrefix", 30, |text| as_prefix(dns1123_label, text);
    "dns1123SubdomainPrefix", 60, |text| as_prefix(dns1123_subdomain, text);
    "dns1035LabelPrefix", 30, |text| as_prefix(dns1035_label, text);
    "labelValue", 40, |text| label_value(text, LabelWording::Validation);
    "uri", 1103, |text| Url::parse_request_uri(text).err().into_iter().collect();
    "uuid", 70, |text| schema_format("uuid", text, "does not match the UUID format");
    "byte", 84, |text| schema_format("byte", text, "invalid base64");
    "date", 71, |text| schema_format("date", text, "invalid date");
    "datetime", 71, |text| schema_format("datetime", text, "invalid datetime");
}

pub(super) fn declare(registry: &mut Registry) {
    declare_constants(registry.library(Library::Formats));
    registry.function("format.named", &[Type::String], Type::optional(FORMAT), |args| {
        Ok(Value::optional(named(args[0].text()?)))
    });
    let faults = Type::optional(Type::list(Type::String));
    registry
        .method("validate", &[FORMAT, Type::String], faults, validate)
        .server_costs(ServerCharge::Validate);
}

fn named<'a>(name: &str) -> Option<Value<'a>> {
    FORMATS.iter().find(|format| format.name == name).map(|format| Extension::Format(format).into())
}

fn schema_format(name: &str, text: &str, fault: &str) -> Vec<String> {
    let is_valid = StringFormat::named(name).is_some_and(|format| format.accepts(text));
    if is_valid { Vec::new() } else { vec![fault.to_owned()] }
}

fn validate<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let Extension::Format(format) = args[0].extension()? else {
        return Err(EvalError::no_overload());
    };
    let faults: Vec<_> = (format.faults)(args[1].text()?).into_iter().map(Value::from).collect();
    Ok(Value::optional((!faults.is_empty()).then(|| faults.into())))
}
