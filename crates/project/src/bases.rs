//! An overlay that is given as an input stands for all that it builds, wherever its bases lie.

use foldhash::HashSet;

use crate::disk::without_detours;
use crate::{Listed, Listing};

impl Listing {
    /// Also lists the resources that the kustomizations among the inputs take in from outside the inputs.
    pub fn with_bases(mut self) -> Self {
        let repository = self.repository.clone();
        let (sources, kustomizations) = (&repository.sources, &repository.kustomizations);
        if kustomizations.all.is_empty() {
            return self;
        }
        let mut listed: HashSet<_> =
            self.files.iter().map(|listed| sources.file(listed.file).location()).collect();
        // A walk has left out what the config or .gitignore excludes.
        let walked: Vec<_> = self.inputs.iter().map(|input| without_detours(&input.root)).collect();
        let is_walked = |path: &std::path::Path| {
            walked
                .iter()
                .any(|root| path.strip_prefix(root).is_ok_and(|below| !below.starts_with("..")))
        };
        for (index, overlay) in kustomizations.all.iter().enumerate() {
            let file = sources.file(overlay.file);
            if !listed.contains(&file.location())
                || !repository.would_admit(overlay.file, crate::Check::Rendering)
            {
                continue;
            }
            let included = kustomizations.reachable(vec![index], |loaded| &loaded.children);
            for path in
                included.iter().flat_map(|index| kustomizations.all[*index].resource_files())
            {
                let is_excluded =
                    || sources.statements.excludes(&file.store.in_work_tree(path), false);
                if !is_walked(path)
                    && !is_excluded()
                    && listed.insert((file.store.id(), path.clone()))
                {
                    let resource = sources.add(&file.store, path.clone(), file.store.name_of(path));
                    self.add_rendered(
                        overlay.file,
                        Listed { file: resource, is_named: false, depth: 1 },
                    );
                }
            }
        }
        self
    }
}
