//! Reads a cluster's objects, of which there may be far more than fit in memory.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_document::dump::{DumpPiece, MAX_OBJECT_BYTES, is_list_with_no_kind, split_dump};
use crdvet_project::disk::is_descriptor;
use crdvet_project::parallel::InParallel;
use crdvet_project::recognise::{Claim, is_encrypted};
use crdvet_project::{Input, Spooled, Store};
use crdvet_rules::{self as rules, FileId};
use crdvet_schema::{DocumentKind, Manifest};

use super::{Scan, Workspace, confined};
use crate::error::{Error, Result};

const MAX_DUMP_BYTES: u64 = 2 << 30;

/// A file up to this size is read whole, and a larger one in batches of this size.
const BATCH_BYTES: u64 = 4 << 20;

const OBJECTS: &[DocumentKind] = &[DocumentKind::Manifest, DocumentKind::Crd];

/// What a command has made of each object, with the object's line; and what could not be read.
pub(crate) struct DumpPart<T> {
    objects: Vec<(u32, T)>,
    faults: Vec<rules::Finding>,
}

/// The objects themselves have gone to the caller.
pub(crate) struct Dumps<T> {
    /// The files that were read whole.
    pub scan: Scan<DumpPart<T>>,
    /// The others.
    pub streamed: Vec<FileId>,
    pub streamed_objects: usize,
    /// Beside those of the scan.
    pub faults: Vec<(FileId, rules::Finding)>,
}

impl Workspace {
    /// Calls `judge` on each object, in parallel, and hands what it gives to `keep`, in the order of each
    /// file, with the object's place.
    #[expect(clippy::disallowed_methods, reason = "a dump is streamed, under a limit of its own")]
    pub fn read_dumps<T: Send + Sync + 'static>(
        &self,
        inputs: &[Input],
        judge: impl Fn(Manifest<'_>) -> T + Sync,
        mut keep: impl FnMut(FileId, u32, &T),
    ) -> Result<Dumps<T>> {
        let (mut others, mut large) = (Vec::new(), Vec::new());
        for input in inputs {
            match input {
                Input::Path(path) if is_stream(path) => match self.spool(path)? {
                    Spooled::Small(bytes) => others.push(Input::Text { name: input.name(), bytes }),
                    Spooled::Large(file) => large.push((
                        self.add(&Store::Memory(Arc::default()), path.clone(), input.name()),
                        Some(file),
                    )),
                },
                _ => others.push(input.clone()),
            }
        }
        let mut listing = self.list(&others)?.require_present()?;
        let is_large = |id: FileId, is_named| {
            let path =
                self.file(id).disk_path().filter(|path| Claim::of(path, is_named) != Claim::None);
            path.is_some_and(|path| {
                path.extension().is_none_or(|found| found != "tgz")
                    && path.metadata().is_ok_and(|found| found.len() > BATCH_BYTES)
            })
        };
        let on_disk = listing.files.extract_if(.., |listed| is_large(listed.file, listed.is_named));
        large.extend(on_disk.map(|listed| (listed.file, None)));
        let mut scan = self.scan_listing(listing, OBJECTS, |tree, _| read_small(&tree, &judge))?;
        scan.barren.retain(|input| !large.iter().any(|(id, _)| input.files.contains(id)));

        let (mut faults, mut streamed_objects) = (Vec::new(), 0);
        let mut take_in = |id: FileId, part: &DumpPart<T>| {
            part.objects.iter().for_each(|(line, value)| keep(id, *line, value));
            faults.extend(part.faults.iter().map(|fault| (id, fault.clone())));
        };
        scan.files.iter().for_each(|file| take_in(file.id, &file.value));
        for (id, spooled) in &large {
            let file = spooled
                .as_deref()
                .map_or_else(|| File::open(&self.file(*id).path), File::try_clone);
            let mut take_batch = |part: DumpPart<T>| {
                streamed_objects += part.objects.len();
                take_in(*id, &part);
            };
            if let Err(cause) = file.and_then(|file| read_large(file, &judge, &mut take_batch)) {
                take_batch(DumpPart::failed(rules::input::unreadable(cause)));
            }
        }
        Ok(Dumps {
            scan,
            streamed: large.iter().map(|(id, _)| *id).collect(),
            streamed_objects,
            faults,
        })
    }

    /// A stream can be read only once, and `--fix` runs a command again. The copy has no name on disk.
    #[expect(clippy::disallowed_methods, reason = "a dump is streamed, under a limit of its own")]
    fn spool(&self, path: &Path) -> Result<Spooled> {
        let copy = || {
            let stream: Box<dyn Read> = if path == Path::new("-") {
                Box::new(io::stdin())
            } else {
                Box::new(File::open(path)?)
            };
            let (mut stream, mut head) = (stream.take(MAX_DUMP_BYTES + 1), Vec::new());
            if stream.by_ref().take(BATCH_BYTES).read_to_end(&mut head)? < BATCH_BYTES as usize {
                return Ok(Spooled::Small(head.into()));
            }
            let mut file = tempfile::tempfile()?;
            io::copy(&mut head.as_slice().chain(stream), &mut file)?;
            Ok(Spooled::Large(Arc::new(file)))
        };
        self.overlay
            .spooled(path, copy)
            .map_err(|cause: io::Error| Error::cannot("read", path.display(), cause))
    }
}

fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
        || path
            .metadata()
            .is_ok_and(|found| !found.is_dir() && (!found.is_file() || is_descriptor(path)))
}

/// Of a file that is damaged, the objects that are whole are still judged.
fn read_small<T>(tree: &Tree, judge: &impl Fn(Manifest<'_>) -> T) -> DumpPart<T> {
    let is_sound = tree.faults().is_empty() && tree.keys_of_joined_documents().is_empty();
    if is_sound && !tree.documents().any(is_list_with_no_kind) {
        return DumpPart::of_tree(tree, 1, judge);
    }
    let mut all = DumpPart { objects: Vec::new(), faults: Vec::new() };
    let _ = split_dump(tree.text().as_bytes(), &mut |piece| {
        all.append(DumpPart::of_piece(piece, judge))
    });
    // The scan reports the tree's own faults.
    all.faults.retain(|_| is_sound);
    all
}

fn read_large<T: Send>(
    mut file: File,
    judge: &(impl Fn(Manifest<'_>) -> T + Sync),
    take: &mut impl FnMut(DumpPart<T>),
) -> io::Result<()> {
    /// As for any other file.
    const MOST_FAULTS: usize = 100;
    if file.metadata()?.len() > MAX_DUMP_BYTES {
        let cause = format!("the dump is larger than the limit of {} GiB", MAX_DUMP_BYTES >> 30);
        take(DumpPart::failed(rules::input::past_limit(cause)));
        return Ok(());
    }
    file.rewind()?;
    let mut faults_left = MOST_FAULTS;
    let mut flush = |batch: Vec<DumpPiece>| {
        for mut part in
            batch.map_in_parallel(|piece| DumpPart::of_piece(piece, judge)).collect::<Vec<_>>()
        {
            part.faults.truncate(faults_left);
            faults_left -= part.faults.len();
            take(part);
        }
    };
    let (mut batch, mut bytes) = (Vec::new(), 0);
    split_dump(file, &mut |piece| {
        // An empty document weighs something too.
        bytes += size_of::<DumpPiece>()
            + if let DumpPiece::Object { text, .. } = &piece { text.len() } else { 0 };
        batch.push(piece);
        if bytes as u64 > BATCH_BYTES {
            bytes = 0;
            flush(std::mem::take(&mut batch));
        }
    })?;
    flush(batch);
    Ok(())
}

impl<T> DumpPart<T> {
    fn failed(fault: rules::Finding) -> Self {
        Self { objects: Vec::new(), faults: vec![fault] }
    }

    fn append(&mut self, mut other: Self) {
        self.objects.append(&mut other.objects);
        self.faults.append(&mut other.faults);
    }

    fn of_tree(tree: &Tree, first_line: u32, judge: &impl Fn(Manifest<'_>) -> T) -> Self {
        let objects = tree
            .written_documents()
            .filter(|node| OBJECTS.contains(&DocumentKind::of(*node)) && !is_encrypted(*node));
        let judged = objects.map(|node| {
            (first_line - 1 + tree.position(node.span().start).line, judge(Manifest::new(node)))
        });
        Self { objects: judged.collect(), faults: Vec::new() }
    }

    fn of_piece(piece: DumpPiece, judge: &impl Fn(Manifest<'_>) -> T) -> Self {
        let (first_line, read) = match piece {
            DumpPiece::CutShort { line } => return Self::failed(rules::input::cut_short(line)),
            DumpPiece::TooLarge { line } => {
                let cause =
                    format!("an object is larger than the limit of {} MiB", MAX_OBJECT_BYTES >> 20);
                (line, Ok(Self::failed(rules::input::past_limit(cause))))
            }
            DumpPiece::Object { text, line } => {
                let read = || {
                    let tree = Tree::read(text);
                    let kinds: Vec<_> = tree.documents().map(DocumentKind::of).collect();
                    Self {
                        faults: rules::input::faults(&tree, &kinds),
                        ..Self::of_tree(&tree, line, judge)
                    }
                };
                (line, confined(read))
            }
        };
        let mut part = read.unwrap_or_else(|failure| Self::failed(Arc::unwrap_or_clone(failure)));
        part.faults.iter_mut().for_each(|fault| fault.place.line += first_line - 1);
        part
    }
}
