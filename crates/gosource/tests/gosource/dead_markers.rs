//! What a marker that does nothing is taken to mean.

use crdvet_gosource::{Dependencies, GeneratorRelease, Generators, Program};

use crate::{MODULE, kiln, kinds_below, sources};

/// The cause, whether a CRD misses it, and the repair, with `!` if that is sure.
fn judged(marker: &str, release: &str) -> String {
    let types =
        format!("type Spec struct {{\n// {marker}\nSite string `json:\"site,omitempty\"`\n}}");
    let sources = sources(&[MODULE, ("v1/types.go", &kiln("", &types))]);
    let program = Program::new(&sources, Dependencies::Unread);
    let mut generators = Generators::new(&program);
    let generator = generators.of(GeneratorRelease::parse(release).unwrap());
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
fn a_marker_can_be_newer_than_the_generator() {
    assert_eq!(judged("+kubebuilder:title=Site", "v0.17.0"), "TooNew harmless");
}
