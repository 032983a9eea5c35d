//! Serves a project to the checks of the Go that registers, defaults and converts its types.

use std::sync::Arc;

use aho_corasick::AhoCorasick;
use crdvet_generate::wiring::{Wiring, WiringFault};
use crdvet_generate::{ApiKind, KindKey};
use crdvet_gosource::Program;
use crdvet_gosource::syntax::GoFile;
use crdvet_rules::FileId;
use crdvet_schema::Crd;
use foldhash::HashMap;

use super::GoProject;
use crate::parallel::InParallel;

impl GoProject<'_> {
    /// `crds` are the committed ones of these kinds.
    pub fn wiring_faults(
        &self,
        program: &Program<'_>,
        kinds: &[ApiKind],
        crds: &[Crd<'_>],
    ) -> Vec<WiringFault> {
        let crds: HashMap<_, _> =
            crds.iter().map(|crd| (KindKey::new(crd.group(), crd.kind()), crd)).collect();
        let kinds: Vec<_> =
            kinds.iter().map(|kind| (kind, crds.get(&kind.key()).copied())).collect();
        let folders = self.packages_with(|outline| outline.may_hold_api || outline.may_hold_wiring);
        let packages: Vec<_> =
            folders.map_in_parallel(|folder| program.package(folder)).flatten().collect();
        let search = |words: &[String]| {
            self.go_files_with(words, |path, bytes| Arc::new(GoFile::parse(path.to_owned(), bytes)))
        };
        Wiring {
            program,
            packages: &packages,
            kinds: &kinds,
            outputs: &self.signed,
            search: &search,
        }
        .faults()
    }

    /// What `read` makes of the path and content of each file that has one of these words.
    pub(super) fn go_files_with<T: Send>(
        &self,
        words: &[String],
        read: impl Fn(&str, Vec<u8>) -> T + Sync,
    ) -> Vec<T> {
        let Ok(finder) = AhoCorasick::new(words) else { return Vec::new() };
        let is_code =
            |(path, _): &(&String, _)| path.ends_with(".go") && !path.ends_with("_test.go");
        let search = |(path, id): (&String, &FileId)| {
            let bytes = self.sources.bytes(*id).ok().filter(|bytes| finder.is_match(bytes))?;
            Some(read(path, bytes))
        };
        self.listed.iter().filter(is_code).map_in_parallel(search).flatten().collect()
    }
}
