//! One file of a scan: what it is for, whether it is input, and what a command makes of it.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crdvet_document::{Node, Tree};
use crdvet_gosource::openapi;
use crdvet_rules::{self as rules, Role};
use crdvet_schema::DocumentKind;
use foldhash::HashMap;

use super::kustomizations::{Kustomizations, Location, location};
use super::listing::{Listed, RenderedAs};
use super::purpose::{Purpose, WalkedPath};
use super::recognise::{self, Claim, Parsed};
use super::scan::{Content, confined};
use super::schemas::Defined;
use super::store::is_gzip;
use super::{Workspace, go_module, locked};
use crate::disk::ReadFailure;
use crate::settings::InlineIgnore;
use crate::skipped::SkipReason;

/// What a command has made of a tree. With its type left out, the scanner is compiled once for all commands.
pub(super) type Erased = dyn Any + Send + Sync;

#[derive(Clone)]
pub(super) enum FileOutcome {
    Read(Setting, Arc<Content>, Arc<Erased>),
    Skipped(SkipReason),
    Failed(Arc<rules::Finding>),
}

/// All that the outcome for a file depends on, beside its content.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Setting {
    pub role: Role,
    pub purpose: Purpose,
    claim: Claim,
}

pub(super) type Outcomes = HashMap<(u128, Setting), Arc<OnceLock<FileOutcome>>>;

pub(super) struct Scanner<'a> {
    pub workspace: &'a Workspace,
    pub kustomizations: &'a Kustomizations,
    pub rendered: &'a HashMap<Location, RenderedAs>,
    pub is_selective: bool,
    pub wanted: &'a [DocumentKind],
    pub work: &'a dyn Fn(Arc<Tree>, Role) -> Arc<Erased>,
    pub seen: &'a Mutex<Outcomes>,
}

impl Scanner<'_> {
    /// A packaged chart gives an outcome for each of its files, and a template that was rendered none.
    pub fn visit(&self, listed: Listed) -> Vec<(Listed, FileOutcome)> {
        let setting = match self.setting(listed) {
            Ok(setting) => setting,
            Err(reason) => return vec![(listed, FileOutcome::Skipped(reason))],
        };
        let is_chart_by_name =
            || listed.is_named || self.workspace.name(listed.file).ends_with(".tgz");
        let outcome = match self.workspace.bytes(listed.file) {
            Ok(bytes) if is_gzip(&bytes) => {
                match self.workspace.unpack(listed.file, &bytes, is_chart_by_name()) {
                    Ok(Some(members)) => {
                        let open = |(file, bytes)| {
                            let depth =
                                listed.depth + self.workspace.file(file).path.iter().count();
                            let member = Listed { file, is_named: false, depth };
                            let outcome = self
                                .setting(member)
                                .map(|setting| self.open(member, setting, bytes));
                            Some((
                                member,
                                outcome
                                    .unwrap_or_else(|reason| Some(FileOutcome::Skipped(reason)))?,
                            ))
                        };
                        return members.into_iter().filter_map(open).collect();
                    }
                    Ok(None) => Some(FileOutcome::Skipped(SkipReason::Archive)),
                    Err(failure) => Some(failed(&failure, setting.claim)),
                }
            }
            Ok(bytes)
                if recognise::is_lfs_pointer(&bytes)
                    && (setting.claim != Claim::None || is_chart_by_name()) =>
            {
                Some(FileOutcome::Failed(Arc::new(rules::input::lfs_pointer(&bytes))))
            }
            Ok(bytes) => self.open(listed, setting, bytes),
            Err(failure) => Some(failed(&failure, setting.claim)),
        };
        outcome.map(|outcome| (listed, outcome)).into_iter().collect()
    }

    /// Or why the file need not be read at all.
    fn setting(&self, listed: Listed) -> Result<Setting, SkipReason> {
        let file = self.workspace.file(listed.file);
        let role = file.role();
        let purpose = match self.rendered_as(listed) {
            Some(RenderedAs::Part) => Purpose::Built,
            _ => Purpose::of(file, role, listed, self.kustomizations, self.is_selective)?,
        };
        let is_among_crds = || WalkedPath::new(file, usize::MAX).mentions(3, &["crd", "crds"]);
        let claim = match (Claim::of(&file.path, listed.is_named), purpose) {
            (Claim::Yaml, Purpose::Illustration) => Claim::Fragment,
            (Claim::Yaml, Purpose::Open | Purpose::Unlisted)
                if self.is_selective && !is_among_crds() =>
            {
                Claim::StrayYaml
            }
            (claim, _) => claim,
        };
        Ok(Setting { role, purpose, claim })
    }

    fn rendered_as(&self, listed: Listed) -> Option<RenderedAs> {
        let file = self.workspace.file(listed.file);
        (!self.rendered.is_empty())
            .then(|| self.rendered.get(&location(&file.store, &file.path)).copied())?
    }

    fn open(&self, listed: Listed, setting: Setting, bytes: Vec<u8>) -> Option<FileOutcome> {
        match (self.rendered_as(listed), bytes) {
            (Some(RenderedAs::Output), _) => None,
            (rendered, bytes) => Some(match self.read(listed, setting, bytes) {
                FileOutcome::Skipped(SkipReason::Template)
                    if rendered == Some(RenderedAs::Nothing) =>
                {
                    FileOutcome::Skipped(SkipReason::SilentTemplate)
                }
                outcome => outcome,
            }),
        }
    }

    fn read(&self, listed: Listed, setting: Setting, bytes: Vec<u8>) -> FileOutcome {
        let file = self.workspace.file(listed.file);
        // What generated Go means depends on the module around it, so equal content proves nothing.
        if openapi::declares_definitions(&bytes) {
            if !listed.is_named && go_module::is_vendored(&file.store, &file.path) {
                return FileOutcome::Skipped(SkipReason::Vendored);
            }
            let analyse = || match go_module::read_generated(&file.store, &file.path, bytes) {
                tree if tree.documents().next().is_none() && tree.faults().is_empty() => {
                    FileOutcome::Skipped(SkipReason::ComputedGo)
                }
                tree => self.analyse(Parsed { tree, template: None }, setting),
            };
            return confined(analyse).unwrap_or_else(FileOutcome::Failed);
        }
        if !listed.is_named && file.name.ends_with(".go") {
            file.may_hold_api.get_or_init(|| crdvet_gosource::may_hold_api(&bytes));
            return FileOutcome::Skipped(SkipReason::Unrelated);
        }
        let key = (xxhash_rust::xxh3::xxh3_128(&bytes), setting);
        let outcome = locked(self.seen).entry(key).or_default().clone();
        let analyse = || match recognise::parse(bytes, setting.role, setting.claim) {
            Ok(parsed) => self.analyse(parsed, setting),
            Err(reason) => FileOutcome::Skipped(reason),
        };
        outcome.get_or_init(|| confined(analyse).unwrap_or_else(FileOutcome::Failed)).clone()
    }

    fn analyse(&self, Parsed { mut tree, template }: Parsed, setting: Setting) -> FileOutcome {
        let encrypted = tree.documents().filter(|node| recognise::is_encrypted(*node));
        let encrypted: Vec<_> =
            encrypted.map(|node| tree.position(node.span().start).line).collect();
        let aside = |node: Node<'_>| match recognise::is_encrypted(node) {
            true => Some(SkipReason::Encrypted),
            false => setting.purpose.sets_aside(node, self.is_selective),
        };
        let first_aside = tree.documents().find_map(aside);
        if first_aside.is_some() {
            tree.retain_documents(|node| aside(node).is_none());
        }
        let kinds: Vec<_> = tree.documents().map(DocumentKind::of).collect();
        let is_wanted = |kind: &&DocumentKind| {
            self.wanted.contains(kind)
                || (setting.role == Role::ChartValues && self.wanted.contains(&DocumentKind::Chart))
        };
        // An XRD counts as itself where objects are wanted, and elsewhere as its CRDs.
        let counted = match self.wanted.contains(&DocumentKind::Manifest) {
            true => &kinds[..tree.written_documents().count()],
            false => &kinds[..],
        };
        let documents = counted.iter().filter(is_wanted).count();
        let mut faults = rules::input::faults(&tree, &kinds);
        if let Some((written, unread)) =
            template.as_ref().filter(|_| self.wanted.contains(&DocumentKind::Crd))
        {
            faults.extend(rules::input::unread_crds(written, unread));
        }
        if documents == 0 && faults.is_empty() {
            return FileOutcome::Skipped(
                first_aside.unwrap_or(SkipReason::holding(kinds.first().copied())),
            );
        }
        let tree = Arc::new(tree);
        let content = Content {
            documents,
            crds: kinds.iter().filter(is_wanted).filter(|kind| **kind == DocumentKind::Crd).count(),
            faults: faults.into_iter().map(Arc::new).collect(),
            encrypted,
            ignores: InlineIgnore::find_all(
                template.as_ref().map_or(&tree, |(written, _)| written),
            ),
            defines: Defined::all_in(&tree, &kinds, self.wanted),
            // Who asks for the file again gets all of it, whether or not the command keeps this tree.
            tree: if tree.is_whole() { Arc::downgrade(&tree) } else { Weak::new() },
        };
        FileOutcome::Read(setting, Arc::new(content), (self.work)(tree, setting.role))
    }
}

fn failed(failure: &ReadFailure, claim: Claim) -> FileOutcome {
    FileOutcome::Failed(Arc::new(match failure {
        ReadFailure::TooLarge { head, .. } if !recognise::may_be_input(head, claim) => {
            return FileOutcome::Skipped(SkipReason::Unrelated);
        }
        ReadFailure::TooLarge { size, .. } => rules::Finding {
            // Nothing else is known of its content.
            digests: vec![rules::FaultDigest::of([&*size.to_string()])],
            ..rules::input::past_limit(failure)
        },
        ReadFailure::ArchiveLimit(_) => rules::input::past_limit(failure),
        ReadFailure::Io(cause) => rules::input::unreadable(cause),
    }))
}
