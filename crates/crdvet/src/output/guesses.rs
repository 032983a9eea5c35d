//! The checks that a name has kept from running, in words.

use std::collections::BTreeSet;

use crdvet_project::Guess;
use crdvet_rules::words::{count, grouped};

use crate::Report;

/// One line that counts them. With `verbose`, a line for each comes first.
pub(super) fn notices(report: &Report, verbose: bool) -> Vec<String> {
    let files: BTreeSet<_> =
        report.guesses.iter().map(|guess| (guess.purpose, guess.file)).collect();
    if files.is_empty() {
        return Vec::new();
    }
    let purposes = super::count_each(files.iter().map(|(purpose, _)| *purpose)).into_iter();
    let purposes: Vec<_> = purposes
        .map(|(purpose, files)| format!("{}: {}", purpose.id(), grouped(files as u64)))
        .collect();
    let total = format!(
        "guessed from names what {} for, and left out some checks ({}); {}`files` in the config overrules that",
        count(files.len(), "file") + if files.len() == 1 { " is" } else { " are" },
        purposes.join(", "),
        if verbose { "" } else { "--verbose says why, and " }
    );
    let each =
        |guess: &Guess| format!("guessed: {} is {}", report.names.get(guess.file), reason(guess));
    report.guesses.iter().filter(|_| verbose).map(each).chain([total]).collect()
}

pub(super) fn reason(Guess { check, purpose, hint, .. }: &Guess) -> String {
    format!("taken for {}, since {hint}, so {}", purpose.description(), check.omission())
}
