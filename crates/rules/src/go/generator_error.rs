//! `go/generator-error`.

use crdvet_generate::{GeneratorObstacle, Misuse};
use crdvet_gosource::MarkerError;

use super::{GoFault, place_of};
use crate::hooks::Check;
use crate::words::shortened;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "go/generator-error",
    level: Level::Error,
    page: include_str!("generator_error.md"),
    check: Check::GoFault(check),
};

fn check(findings: &mut Findings<'_>, fault: GoFault<'_>) {
    let GoFault::Generator(failure, release) = fault else { return };
    // An older release may have taken it.
    if release < crdvet_gosource::GeneratorRelease::OLDEST {
        return;
    }
    let written = failure.site.text();
    let (headline, help) = match &failure.obstacle {
        GeneratorObstacle::Unreadable(error) => (
            format!("this marker cannot be read: {}", shortened(&error.to_string(), 120)),
            for_unreadable(error),
        ),
        GeneratorObstacle::Misused(misuse) => for_misuse(misuse),
        GeneratorObstacle::NoJsonTag => (
            format!("`{written}` has no `json` tag"),
            "give it one, or `json:\"-\"` to leave it out",
        ),
        GeneratorObstacle::UndeclaredType(name) => (
            format!("`{written}` uses `{name}`, which its package does not declare"),
            "check its spelling, and that no build tag hides its file",
        ),
        GeneratorObstacle::UnsupportedType(name) => (
            format!("`{written}` uses `{}`, which has no schema", shortened(name, 80)),
            "use a named type without type parameters, `apiextensionsv1.JSON`, or `+kubebuilder:validation:Schemaless`",
        ),
        GeneratorObstacle::MapKey(key) => (
            format!("`{written}` is a map whose keys are `{key}`"),
            "use a string type for the keys",
        ),
        GeneratorObstacle::RequiredChoice => (
            format!("`{written}` is required, and is also one of a choice of fields"),
            "make it optional, with `omitempty`",
        ),
        GeneratorObstacle::NoServedVersion => (
            format!("no version of `{written}` is served"),
            "take `+kubebuilder:unservedversion` off one",
        ),
        GeneratorObstacle::NoStorageVersion => (
            format!("`{written}` has several versions, and none is the storage version"),
            "mark one with `+kubebuilder:storageversion`",
        ),
    };
    findings
        .add_at(place_of(&failure.site), headline)
        .field(shortened(written, 80))
        .because(format!("controller-gen {release} reports an error and exits with 1"))
        .help(help);
}

fn for_unreadable(error: &MarkerError) -> &'static str {
    match error {
        MarkerError::Escape => {
            "put the value between backticks, where `\\` is an ordinary character"
        }
        MarkerError::NotJson => "write JSON, as in `+default=\"text\"`",
        MarkerError::MissingValue
        | MarkerError::MissingArgument(_)
        | MarkerError::UnknownArgument(_) => {
            "`controller-gen crd -www` lists the arguments of each marker"
        }
        _ => {
            "separate the items of a list with `;`, and quote a string that holds `,`, `;`, `:` or `}`, or starts with a digit"
        }
    }
}

fn for_misuse(misuse: &Misuse) -> (String, &'static str) {
    match misuse {
        Misuse::WrongType { wanted, found } if found.is_empty() => (
            format!(
                "this marker is for {wanted}, and controller-gen does not look into a named type"
            ),
            "move it to the type, or add `+kubebuilder:validation:Type`",
        ),
        Misuse::WrongType { wanted, found } => (
            format!("this marker is for {wanted}, not for `{found}`"),
            "remove it; for the items of a list, write `+kubebuilder:validation:items:`",
        ),
        Misuse::WrongValue(wanted) => (format!("this marker takes {wanted}"), "correct its value"),
        Misuse::KeyWithoutMapList => {
            ("this list has a key, but its list type is not `map`".into(), "add `+listType=map`")
        }
        Misuse::NoConstants => (
            "`+k8s:enum` finds no string constants here".into(),
            "put it on a string type whose package declares constants of it",
        ),
    }
}
