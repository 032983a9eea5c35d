//! Replays the witnesses of `diff` on the real server: each must pass the old CRD and not the new.

use anyhow::{Context, Result, ensure};
use crdvet_diff::{Witness, compare_crds, prove};
use crdvet_document::Tree;
use crdvet_schema::{Crd, Release};
use crdvet_testkit::mutate::mutate;
use crdvet_testkit::{files_below, shared};
use serde_json::{Value, json};

use super::client::LiveServer;
use super::oracle::{LiveKind, wait_until_served};

/// How many pairs of CRDs are installed at a time.
const BATCH: usize = 40;
/// Larger CRDs are slow to install, and their witnesses are no different.
const LARGEST_FILE: usize = 100 << 10;

/// A real CRD, a seeded mutation of it, and the object that tells them apart.
struct WitnessCase {
    name: String,
    crds: [Value; 2],
    witness: Witness,
}

pub fn replay(server: &mut LiveServer, release: Release, seed: u64, count: usize) -> Result<()> {
    let mut files = files_below(&shared("real/catalog").context("CRDVET_SHARED is needed")?);
    let mut random = fastrand::Rng::with_seed(seed);
    random.shuffle(&mut files);
    let texts = files
        .iter()
        .filter_map(|file| std::fs::read(file).ok())
        .filter(|text| text.len() <= LARGEST_FILE);
    let cases: Vec<_> = texts
        .filter_map(|text| WitnessCase::new(text, random.u64(..), release))
        .take(count)
        .collect();
    let (mut replayed, mut failures) = (0, Vec::new());
    for (batch, cases) in cases.chunks(BATCH).enumerate() {
        let mut installed = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            // Far above the numbers that the other checks give their groups.
            let number = 1_000_000 + 2 * (batch * BATCH + index);
            let old = LiveKind::new(server, &case.crds[0], number)?;
            installed.push((case, old.zip(LiveKind::new(server, &case.crds[1], number + 1)?)));
        }
        wait_until_served();
        for (case, (old, new)) in
            installed.into_iter().filter_map(|(case, pair)| Some((case, pair?)))
        {
            let before = write(server, &old, &case.witness, "Strict")?;
            let after = write(server, &new, &case.witness, "Ignore")?;
            replayed += 1;
            if before.is_err() || before == after {
                failures.push(format!(
                    "{}: {} gives {before:?}, then {after:?}",
                    case.name, case.witness.object
                ));
            }
            [old, new].iter().try_for_each(|kind| kind.remove(server))?;
        }
    }
    println!(
        "kube-apiserver {release}, witnesses: {} of {replayed} hold",
        replayed - failures.len()
    );
    ensure!(failures.is_empty() && (replayed > 0 || count == 0), "{}", failures.join("\n"));
    Ok(())
}

impl WitnessCase {
    fn new(text: Vec<u8>, seed: u64, release: Release) -> Option<Self> {
        let mut old = Tree::read(text).documents().next()?.to_value();
        let versions = old.pointer_mut("/spec/versions")?.as_array_mut()?;
        versions.retain(|version| version["storage"] == true);
        let mut new = old.clone();
        let mutation = mutate(&mut new, seed)?;
        let crds = [old, new];
        let trees = crds.each_ref().map(|crd| Tree::read(crd.to_string().into()));
        let [old, new] =
            [Crd::new(trees[0].documents().next()?), Crd::new(trees[1].documents().next()?)];
        let mut changes = compare_crds(&old, &new);
        prove(&mut changes, &old, &new, release.into());
        let witness = changes.into_iter().find_map(|change| change.witness)?;
        Some(Self { name: format!("{} after {mutation:?}", old.name()), crds, witness })
    }
}

/// Creates the object, or its predecessor and then updates that. Gives what the server then holds,
/// less the envelope, or its refusal.
fn write(
    server: &mut LiveServer,
    kind: &LiveKind,
    witness: &Witness,
    fields: &str,
) -> Result<Result<Value, Value>> {
    let collection = kind.collection(kind.version());
    let has_status = kind.crd["spec"]["versions"][0]["subresources"]["status"].is_object();
    let mut stored = Value::Null;
    for object in witness.before.iter().chain([&witness.object]) {
        let mut object = kind.with_type_and_name(object.clone());
        let object_path =
            format!("{collection}/{}", object["metadata"]["name"].as_str().unwrap_or_default());
        let first = if stored.is_null() {
            ("POST", collection.clone())
        } else {
            ("PUT", object_path.clone())
        };
        let status = (has_status && object.get("status").is_some())
            .then(|| ("PUT", object_path + "/status"));
        for (method, path) in [first].into_iter().chain(status) {
            object["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
            let reply =
                server.call(method, &format!("{path}?fieldValidation={fields}"), Some(&object))?;
            ensure!(
                reply.is_success() || matches!(reply.status, 400 | 422),
                "{path}: {}",
                reply.body
            );
            if !reply.is_success() {
                return Ok(Err(reply.body["message"].clone()));
            }
            stored = reply.body;
        }
    }
    (stored["apiVersion"], stored["metadata"]) = (json!(null), json!(null));
    Ok(Ok(stored))
}
