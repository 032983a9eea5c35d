//! One file of a scan: what it is for, whether it is input, and what a command makes of it.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use crdvet_deploy::helm::Rendition;
use crdvet_document::{Node, Tree};
use crdvet_gosource::openapi;
use crdvet_project::disk::ReadFailure;
use crdvet_project::recognise::{self, Claim};
use crdvet_project::store::is_gzip;
use crdvet_project::{
    ContentKey, Listed, Listing, Outline, Reading, RenderedAs, SkipReason, locked,
};
use crdvet_rules::{self as rules, Role};
use crdvet_schema::DocumentKind;
use foldhash::HashMap;

use super::Workspace;
use super::policies::policy_kind;
use super::scan::{Content, confined};
use super::schemas::{Defined, models};
use crate::settings::InlineIgnore;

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
    pub reading: Reading,
    claim: Claim,
    /// It is a template for which Helm has printed nothing, so only its CRDs count.
    is_unrendered: bool,
}

pub(super) type Outcomes = HashMap<(ContentKey, Setting), Arc<OnceLock<FileOutcome>>>;

pub(super) struct Scanner<'a> {
    pub workspace: &'a Workspace,
    pub listing: &'a Listing,
    pub wanted: &'a [DocumentKind],
    pub work: &'a (dyn Fn(Arc<Tree>, Role) -> Arc<Erased> + Sync),
    pub seen: &'a Mutex<Outcomes>,
}

impl Scanner<'_> {
    /// A packaged chart gives an outcome for each of its files, and a template that was rendered none.
    pub fn visit(&self, listed: Listed) -> Vec<(Listed, FileOutcome)> {
        let setting = match self.setting(listed) {
            Ok(setting) => setting,
            Err(reason) => return vec![(listed, FileOutcome::Skipped(reason))],
        };
        let is_other_go =
            || self.workspace.go_outline(listed.file).is_some_and(|go| !go.is_generated_openapi);
        if !listed.is_named && self.workspace.name(listed.file).ends_with(".go") && is_other_go() {
            return vec![(listed, FileOutcome::Skipped(SkipReason::Unrelated))];
        }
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
                            self.listing.repository.add(member);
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
        let Listing { repository, is_selective, .. } = self.listing;
        let reading = match self.rendered_as(listed) {
            Some(RenderedAs::Part) => Reading::Built,
            _ => repository.reading(listed.file, *is_selective)?,
        };
        let claim = repository.claim(listed.file, reading, *is_selective);
        let is_unrendered = self.rendered_as(listed) == Some(RenderedAs::Nothing);
        Ok(Setting { role: self.workspace.file(listed.file).role(), reading, claim, is_unrendered })
    }

    fn rendered_as(&self, listed: Listed) -> Option<RenderedAs> {
        let file = self.workspace.file(listed.file);
        let rendered = &self.listing.rendered;
        (!rendered.is_empty()).then(|| rendered.get(&file.location()).copied())?
    }

    fn open(&self, listed: Listed, setting: Setting, bytes: Vec<u8>) -> Option<FileOutcome> {
        if self.rendered_as(listed) == Some(RenderedAs::Output) {
            return None;
        }
        let outcome = self.read(listed, setting, bytes);
        if let FileOutcome::Read(_, content, _) = &outcome {
            self.workspace.note_content(listed.file, content.key, content.outline);
        }
        Some(outcome)
    }

    fn read(&self, listed: Listed, setting: Setting, bytes: Vec<u8>) -> FileOutcome {
        let file = self.workspace.file(listed.file);
        if openapi::declares_definitions(&bytes) {
            if !listed.is_named && file.is_vendored() {
                return FileOutcome::Skipped(SkipReason::Vendored);
            }
            let analyse = || match file.read_generated_openapi(bytes) {
                tree if tree.documents().next().is_none() && tree.faults().is_empty() => {
                    FileOutcome::Skipped(SkipReason::ComputedGo)
                }
                tree => self.analyse(tree, None, ContentKey::GeneratedGo(listed.file), setting),
            };
            return confined(analyse).unwrap_or_else(FileOutcome::Failed);
        }
        let rendition = match confined(|| self.workspace.rendition(listed.file)) {
            Ok(rendition) => rendition,
            Err(failure) => return FileOutcome::Failed(failure),
        };
        let key = ContentKey::of(&bytes, setting.role, rendition.as_deref());
        let outcome = locked(self.seen).entry((key, setting)).or_default().clone();
        let analyse = || match rendition.as_deref() {
            Some(rendition) => self.analyse(
                recognise::read(rendition.judged_text()),
                Some(rendition),
                key,
                setting,
            ),
            None => recognise::parse(bytes, setting.role, setting.claim)
                .map_or_else(FileOutcome::Skipped, |tree| self.analyse(tree, None, key, setting)),
        };
        outcome.get_or_init(|| confined(analyse).unwrap_or_else(FileOutcome::Failed)).clone()
    }

    fn analyse(
        &self,
        mut tree: Tree,
        rendition: Option<&Rendition>,
        key: ContentKey,
        setting: Setting,
    ) -> FileOutcome {
        let outline = Outline::of(&tree);
        let encrypted = tree.documents().filter(|node| recognise::is_encrypted(*node));
        let encrypted: Vec<_> =
            encrypted.map(|node| tree.position(node.span().start).line).collect();
        let aside = |node: Node<'_>| match recognise::is_encrypted(node) {
            true => Some(SkipReason::Encrypted),
            false if setting.is_unrendered && DocumentKind::of(node) != DocumentKind::Crd => {
                Some(SkipReason::SilentTemplate)
            }
            false => setting.reading.sets_aside(node, self.listing.is_selective),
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
        if let Some(rendition) = rendition {
            faults.extend(
                rules::input::unread_crds(rendition)
                    .into_iter()
                    .filter(|_| self.wanted.contains(&DocumentKind::Crd)),
            );
            // With `--render`, Helm says itself where it fails.
            faults.extend(
                rules::input::template_faults(rendition)
                    .into_iter()
                    .filter(|_| !self.workspace.settings.renders),
            );
        }
        let objects =
            || tree.documents().zip(&kinds).filter(|(_, kind)| **kind == DocumentKind::Manifest);
        let holds_policies = objects().any(|(node, _)| policy_kind(node).is_some());
        let holds_objects = objects().next().is_some();
        if documents == 0 && faults.is_empty() {
            if holds_policies {
                return FileOutcome::Skipped(SkipReason::HoldsPolicies);
            }
            let of_template = rendition.filter(|_| kinds.is_empty()).map(|rendition| {
                if rendition.installed_text().trim().is_empty() || setting.is_unrendered {
                    SkipReason::SilentTemplate
                } else {
                    SkipReason::Template
                }
            });
            return FileOutcome::Skipped(
                first_aside.or(of_template).unwrap_or(SkipReason::holding(kinds.first().copied())),
            );
        }
        let tree = Arc::new(tree);
        self.workspace.offer(key, &tree);
        let count_of =
            |wanted| kinds.iter().filter(is_wanted).filter(|kind| **kind == wanted).count();
        let openapi = tree
            .documents()
            .zip(&kinds)
            .filter(|(_, kind)| **kind == DocumentKind::OpenApi && is_wanted(kind));
        let content = Content {
            key,
            outline,
            documents,
            crds: count_of(DocumentKind::Crd),
            models: count_of(DocumentKind::JsonSchema)
                + openapi.map(|(node, _)| models(node).count()).sum::<usize>(),
            objects: count_of(DocumentKind::Manifest),
            faults: faults.into_iter().map(Arc::new).collect(),
            encrypted,
            holds_objects,
            holds_policies,
            ignores: match rendition.map(|rendition| rendition.chart_file(rendition.file)) {
                Some(written) if written.mentions("crdvet") => {
                    InlineIgnore::find_all(&written.tree())
                }
                Some(_) => Vec::new(),
                None => InlineIgnore::find_all(&tree),
            },
            defines: Defined::all_in(&tree, &kinds, self.wanted),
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
