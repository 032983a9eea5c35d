//! Any text is read as the value of a marker of each kind of argument, in the releases that read them differently.
#![no_main]

use crdvet_gosource::{GeneratorRelease, MarkerTarget, parse_marker};

const HEADS: [&str; 7] = [
    "+",
    "+kubebuilder:default=",
    "+kubebuilder:validation:Enum=",
    "+kubebuilder:validation:Minimum=",
    "+kubebuilder:validation:XValidation:rule=",
    "+kubebuilder:resource:shortName=",
    "+default=",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    for marker in HEADS.map(|head| format!("{head}{text}")) {
        for target in [MarkerTarget::Field, MarkerTarget::Type] {
            parse_marker(&marker, target, GeneratorRelease::NEWEST);
            parse_marker(&marker, target, GeneratorRelease::NEXT);
        }
    }
});
