//! The commands that `init` prints for CI. Each runs as it stands.

use std::path::Path;

use crdvet_project::disk::read_limited;
use crdvet_project::store::git::Git;

/// In a config that fails on warnings, `diff` would also fail on a change that is only risky.
pub(super) fn diff_line() -> String {
    let exists = |name: &&str| Git::Current.resolve(name, "commit").is_ok();
    let remote = Git::Current.ask(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]).ok();
    let remote = remote.as_deref().into_iter().chain(["origin/main", "origin/master"]).find(exists);
    let old = match remote {
        Some(remote) => quoted(&format!("{remote}...:./")),
        // The branch serves until it is pushed.
        None => {
            let current = Git::Current.ask(&["symbolic-ref", "--short", "HEAD"]).ok();
            let branch = ["main", "master"]
                .into_iter()
                .find(exists)
                .or(current.as_deref())
                .unwrap_or("main");
            let (remote, local) = (quoted(&format!("origin/{branch}")), quoted(branch));
            format!("\"$(git rev-parse -q --verify {remote} || echo {local})...:./\"")
        }
    };
    format!("crdvet diff --fail-on error {old} .")
}

/// For a project whose generator crdvet does not model.
pub(super) fn generator_line() -> Option<String> {
    let makefile = read_limited(Path::new("Makefile")).ok()?;
    let makefile = String::from_utf8_lossy(&makefile);
    let has_target = |name: &&str| {
        makefile.lines().any(|line| line.split_once(':').is_some_and(|(target, _)| target == *name))
    };
    let target = ["manifests", "generate-crds", "crds", "generate"].into_iter().find(has_target)?;
    Some(format!("crdvet drift -- make {target}"))
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or(word.to_owned(), Into::into)
}
