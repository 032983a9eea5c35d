//! What a marker that does nothing is taken to mean.

use std::sync::Arc;

use crdvet_generate::{CrdParsers, dead_access_markers};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{AccessMarker, Dependencies, GeneratorRelease, Program};

use crate::{MODULE, kiln, kinds_below, sources};

/// The cause, whether a CRD misses it, and the repair, with `!` if that is sure.
fn judged(marker: &str, release: &str) -> String {
    judged_on("string", marker, release)
}

/// Of the last dead marker in `comment`, which stands above a field of this type.
fn judged_on(go_type: &str, comment: &str, release: &str) -> String {
    let comment = comment.replace('\n', "\n// ");
    let types =
        format!("type Spec struct {{\n// {comment}\nSite {go_type} `json:\"site,omitempty\"`\n}}");
    let sources = sources(&[MODULE, ("v1/types.go", &kiln("", &types))]);
    let program = Program::new(&sources, Dependencies::Unread);
    let mut parsers = CrdParsers::new(&program);
    let generator = parsers.of(GeneratorRelease::parse(release).unwrap());
    generator.crd(&kinds_below(&program, &sources, "")[0]);
    let Some(dead) = generator.dead_markers(&program.loaded()).pop() else { return String::new() };
    let cause: String =
        format!("{:?}", dead.cause).chars().take_while(char::is_ascii_alphabetic).collect();
    let repair = dead
        .repair
        .map(|repair| format!(" {}{}", repair.text, if repair.is_sure { "!" } else { "" }));
    format!(
        "{cause} {}{}",
        if dead.is_missed { "missed" } else { "harmless" },
        repair.unwrap_or_default()
    )
}

#[test]
fn a_slip_gets_its_repair_and_a_sure_one_only_without_doubt() {
    for (marker, wanted) in [
        (
            "+kubebuidler:validation:MaxLength=3",
            "Unknown missed +kubebuilder:validation:MaxLength=3!",
        ),
        (
            "+kubebuilder:validation:MaxLenght=3",
            "Unknown missed +kubebuilder:validation:MaxLength=3!",
        ),
        (
            "+ kubebuilder:validation:MaxLength = 3",
            "Unknown missed +kubebuilder:validation:MaxLength=3!",
        ),
        ("+kubebuilder:validation:default:=a", "Unknown missed +kubebuilder:default=a!"),
        ("+kubebuilder:validation:required", "Unknown missed +kubebuilder:validation:Required!"),
        ("+kubebuilder:validation:optional", "Unknown harmless +kubebuilder:validation:Optional!"),
        ("+kubebuilder:validation:Enum:a,b", "Unknown missed +kubebuilder:validation:Enum=a;b"),
        (
            "+kubebuilder:validation:MixLength=3",
            "Unknown missed +kubebuilder:validation:MaxLength=3",
        ),
        ("+kubebuilder:validation:minimum=3", "Unknown harmless +kubebuilder:validation:Minimum=3"),
        ("+kubebuilder:object:root:false", "Unknown harmless +kubebuilder:object:root=false"),
        ("+Required", "Unknown missed +required!"),
        ("+kubebuilder:glaze", "Unknown harmless"),
        ("kubebuilder:validation:MaxLength=3", "NoPlus missed +kubebuilder:validation:MaxLength=3"),
        ("+kubebuilder:subresource:status", "WrongTarget harmless"),
        ("+kubebuilder:title=Site", ""),
        ("+patchMergeKey=name", ""),
        ("+k8s:maxLength=3", ""),
        ("+optionalOldSelf", ""),
    ] {
        assert_eq!(judged(marker, "v0.21.0"), wanted, "{marker}");
    }
}

#[test]
fn a_short_name_stands_for_the_marker_that_fits_the_type() {
    for (go_type, written, wanted) in [
        ("int32", "validation:Min=1", "Minimum=1"),
        ("int32", "Max=1", "Maximum=1"),
        ("string", "validation:Min=1", "MinLength=1"),
        ("[]string", "validation:Max=3", "MaxItems=3"),
        ("[]int32", "validation:items:Max=3", "items:Maximum=3"),
        ("map[string]string", "validation:Min=1", "MinProperties=1"),
    ] {
        assert_eq!(
            judged_on(go_type, &format!("+kubebuilder:{written}"), "v0.21.0"),
            format!("Unknown missed +kubebuilder:validation:{wanted}"),
        );
    }
}

#[test]
fn a_wrong_separator_is_not_kept_in_the_repair() {
    for (written, wanted) in [
        ("resource,categories={studio}", "resource:categories={studio}"),
        ("resource;scope=Cluster", "resource:scope=Cluster"),
        ("resource:scope:Cluster", "resource:scope=Cluster"),
        ("validation:MaxLength,3", "validation:MaxLength=3"),
    ] {
        let judged = judged(&format!("+kubebuilder:{written}"), "v0.21.0");
        assert!(judged.ends_with(&format!(" +kubebuilder:{wanted}")), "{judged}");
    }
}

#[test]
fn a_sure_repair_keeps_each_character_of_the_value() {
    for value in [":[0-9]+$", "=a", "^a=b$", "`: a`"] {
        let judged = judged(&format!("+kubebuilder:validation:pattern={value}"), "v0.21.0");
        assert_eq!(judged, format!("Unknown missed +kubebuilder:validation:Pattern={value}!"));
    }
}

#[test]
fn no_repair_is_sure_that_could_change_what_is_meant() {
    for (go_type, comment) in [
        ("string", "+kubebuilder:validation:not:Enum=root"),
        ("string", "+kubebuilder:validation:enum:not=root"),
        ("string", "+kubebuilder:validation:pattern:not:^a"),
        ("string", "+kubebuilder:validation:!Pattern=^a"),
        ("string", "+kubebuilder:validation:UnRequired"),
        ("string", "+kubebuilder:validation:required=false"),
        ("string", "+kubebuilder:validation:pattern"),
        ("string", "+kubebuilder:default is north"),
        ("string", "+nokubebuilder:validation:MaxLength=3"),
        ("string", "+ required"),
        ("int32", "+kubebuilder:validation:InclusiveMaximum=true"),
        ("[]string", "+kubebuilder:validation:item:Enum=a;b"),
        ("[]string", "+kubebuilder:validation:items:default=a"),
        ("[]string", "+kubebuilder:validation:enum=a;b"),
        ("map[string]string", "+kubebuilder:validation:values:Enum=a;b"),
        ("string", "+optional\n+kubebuilder:validation:required"),
        ("string", "+default=\"a\"\n+kubebuilder:Default=b"),
        ("string", "+kubebuilder:validation:MaxLength=9\n+kubebuilder:validation:maxLength=3"),
        ("string", "+kubebuilder:validation:enum=a\n+kubebuilder:validation:enum=b"),
    ] {
        let judged = judged_on(go_type, comment, "v0.21.0");
        assert!(judged.starts_with("Unknown") && !judged.ends_with('!'), "{comment}: {judged}");
    }
}

#[test]
fn a_marker_can_be_newer_than_the_generator() {
    assert_eq!(judged("+kubebuilder:title=Site", "v0.17.0"), "TooNew harmless");
}

#[test]
fn an_uncollected_marker_is_not_missed_if_others_grant_as_much() {
    let is_missed = |live: &str| {
        let text = format!(
            "package a\n\n// +kubebuilder:rbac:{live}\n\n\
             // +kubebuilder:rbac:groups=core,resources=pods,verbs=get;list\nfunc f() {{}}"
        );
        let file = GoFile::parse("a.go".into(), text.into_bytes());
        dead_access_markers(&[Arc::new(file)])[0].is_missed
    };
    assert!(!is_missed("groups=\"\",resources={pods, nodes},verbs=*"));
    assert!(is_missed("groups=\"\",resources=pods,verbs=get"));
    assert!(is_missed("groups=\"\",resources=pods,verbs=*,namespace=a"));
}

/// controller-gen 0.21.0 collects the markers that are written `YES` here, and none of the others.
const PLACES: &str = "// YES
package a // YES

import \"fmt\" // NO

// YES

// YES

// NO
func f() {
	// NO

	fmt.Println()
} // YES

// NO
var a = []int{
	// NO

} // NO

// YES

// NO
type A struct {
	// NO

	B int // NO
} // NO

// NO
type (
	// NO

	// YES

	// NO
	C int
) // YES

const raw = `
` // YES

const (
	// NO

	D = 1
)

// YES
";

#[test]
fn a_marker_for_a_role_counts_only_between_declarations() {
    let marker = |word| format!("+kubebuilder:rbac:groups=a,resources={word},verbs=get");
    for line_end in ["\n", "\r\n"] {
        let text = PLACES.replace("YES", &marker("yes")).replace("NO", &marker("no"));
        let file = Arc::new(GoFile::parse("a.go".into(), text.replace('\n', line_end).into()));
        let collected = AccessMarker::readable_in(&file);
        let collected: Vec<_> = collected.iter().map(|marker| &marker.resources[0]).collect();
        assert_eq!(collected, vec!["yes"; PLACES.matches("YES").count()]);
        let dead = dead_access_markers(&[file]);
        assert_eq!(dead.len(), PLACES.matches("NO").count());
        assert!(dead.iter().all(|dead| dead.is_missed && dead.site.text() == marker("no")));
    }
}
