//! `go/lossy-conversion`.

use crdvet_generate::wiring::{ConversionCaller, WiringFault};

use super::{GoFlaw, place_of};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "go/lossy-conversion",
    level: Level::Warning,
    page: include_str!("lossy_conversion.md"),
    check: Check::GoFlaw(check),
};

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Wiring(WiringFault::Conversion(fault)) = flaw else { return };
    let (name, fields) = (&fault.function_name, &fault.fields);
    let (from, to) = (&fault.from.package.name, &fault.to.package.name);
    let is_identity =
        |field: &String| matches!(&**field, "metadata" | "metadata.name" | "metadata.uid");
    let because = match fault.caller {
        ConversionCaller::Webhook if fields.iter().any(is_identity) => {
            "the server refuses a webhook's answer with another name or UID, so each request that needs this conversion fails"
        }
        _ => "the value is lost whenever an object is read or stored in the other version",
    };
    let help = match fields.iter().any(|field| field.split('.').next() == Some("metadata")) {
        true => "copy `ObjectMeta` whole, and each other field that both versions have",
        false => "copy each field that both versions have",
    };
    let headline =
        format!("`{name}` drops {} on the way from {from} to {to}", words::listed(fields));
    findings
        .add_at(place_of(&fault.function), headline)
        .subject(Subject::GoType(name.clone()))
        .api_version(Some(&fault.function.file.package))
        .fields(fields.clone())
        .because(because)
        .help(help);
}
