//! The commits of `--each-commit`.

use crdvet_project::store::git::{DEEPEN, Git};

use crate::error::{Error, Result};

/// The id and title of each commit of `A..B`, oldest first.
pub(super) fn commits(range: &str) -> Result<Vec<(String, String)>> {
    let Some((from, to)) = range.split_once("..").filter(|(_, to)| !to.starts_with('.')) else {
        return Err(Error::new(format!("--each-commit: `{range}` is not a range"))
            .with_help("write it as `origin/main..HEAD`"));
    };
    let repository = Git::Current;
    let resolve =
        |end: &str| repository.resolve(if end.is_empty() { "HEAD" } else { end }, "commit");
    repository.run(&["rev-parse", "--git-dir"])?;
    let range_of_ids = format!("{}..{}", resolve(from)?, resolve(to)?);
    let listing = repository.run(&[
        "rev-list",
        "--reverse",
        "--topo-order",
        "--no-commit-header",
        "--format=%H:%P:%s",
        &range_of_ids,
        "--",
    ])?;
    let is_shallow = repository.is_shallow();
    let mut commits = Vec::new();
    for line in String::from_utf8_lossy(&listing).lines() {
        let [id, parents, title] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        if parents.is_empty() && is_shallow {
            return Err(Error::new(format!("this shallow clone lacks some commits of `{range}`"))
                .with_help(DEEPEN));
        }
        commits.push((id.to_owned(), title.to_owned()));
    }
    if commits.is_empty() {
        return Err(Error::new(format!("nothing to check: `{range}` holds no commit"))
            .with_help("put the base first, as in `origin/main..HEAD`"));
    }
    Ok(commits)
}
