//! What keeps `--render` from checking a chart or a kustomization.

mod failed;

use crdvet_document::Tree;

use crate::hooks::call_hook;
use crate::sink::collect_one;
use crate::{Finding, Rule, locate};

pub(crate) const RULES: &[&Rule] = &[&failed::RULE];

#[derive(Clone, Copy)]
pub enum RenderFailure<'a> {
    /// The program ended in an error, with these words. `place` is the file and the line that they name.
    Refused { command: &'a str, words: &'a str, place: Option<(&'a Tree, u32)> },
    /// The program tried to fetch this, and was kept from the network.
    Remote(&'a str),
}

pub fn failure(failure: RenderFailure<'_>) -> Finding {
    let tree = match failure {
        RenderFailure::Refused { place, .. } => place.map(|(tree, _)| tree),
        RenderFailure::Remote(_) => None,
    };
    let finding = collect_one(|collector| call_hook!(crate::rules(), Render, collector, failure));
    locate::single(finding, tree, &[])
}
