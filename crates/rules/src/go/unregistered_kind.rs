//! `go/unregistered-kind`.

use crdvet_generate::wiring::WiringFault;
use crdvet_gosource::files::name_of;

use super::{GoFlaw, place_of};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "go/unregistered-kind",
    level: Level::Warning,
    page: include_str!("unregistered_kind.md"),
    check: Check::GoFlaw(check),
};

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Wiring(WiringFault::Unregistered(fault)) = flaw else { return };
    let (declared, name) = (&fault.declared, fault.declared.name());
    let because = match fault.is_list {
        true => {
            "listing and watching the kind fail with \"no kind is registered for the type\", so no cache starts"
        }
        false => {
            "a client or a server that is given one fails with \"no kind is registered for the type\""
        }
    };
    let objects = match declared.package.get(&format!("{name}List")) {
        Some(list) => format!("`&{name}{{}}, &{}{{}}`", list.name()),
        None => format!("`&{name}{{}}`"),
    };
    let help = match &fault.registration {
        Some(site) if site.file.text[..site.file.clause].contains("Code generated") => {
            "run register-gen".to_owned()
        }
        Some(site) => {
            format!("add {objects} as {}:{} does for others", name_of(&site.file.path), site.line())
        }
        None => format!(
            "pass {objects} to `AddKnownTypes`, or to `SchemeBuilder.Register` in an `init` function"
        ),
    };
    findings
        .add_at(place_of(&declared.site()), format!("nothing adds `{name}` to a scheme"))
        .subject(Subject::GoType(name.to_owned()))
        .api_version(Some(&declared.package.name))
        .because(because)
        .help(help);
}
