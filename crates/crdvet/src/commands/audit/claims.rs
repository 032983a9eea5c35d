//! Works out what reaches each release of Kubernetes: those that are checked, and the older ones that a chart
//! or a bundle claims.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crdvet_deploy::helm::semver::{Constraints, parse_version};
use crdvet_deploy::helm::{RenderedChart, Rendition, kube_version};
use crdvet_document::{Node, Tree};
use crdvet_project::parallel::InParallel;
use crdvet_project::{Check, Origin, Reading};
use crdvet_rules::release::{Delivery, Installer, OLDEST_CLAIMABLE, ReleaseClaim};
use crdvet_rules::{self as rules, FileId, Manifests, Role};
use crdvet_schema::ClusterServiceVersion;

use super::{Audit, Audited};
use crate::settings::Settings;
use crate::workspace::{Scanned, Workspace};

type Findings = Vec<(FileId, rules::Finding)>;

impl Audit<'_> {
    /// The built-in objects that are in no chart.
    pub(super) fn check_built_in_objects(&mut self) {
        let (workspace, releases) = (self.workspace, self.settings.releases);
        let is_shipped = |file: &&Scanned<Audited>| {
            file.value.summary.has_unserved_api
                && file.role == Role::Plain
                && !matches!(workspace.file(file.id).origin, Origin::Rendered { .. })
                && matches!(file.reading, Reading::Open | Reading::Certain)
                && self.repository.admits(file.id, Check::Installation)
                && !self.repository.is_superseded(file.id)
        };
        let check = |file: &Scanned<Audited>| {
            let minors = releases.oldest().minor()..=releases.newest().minor();
            let delivery = Delivery { manifests: as_written(workspace, file.id)?, minors };
            Some(self.settings.engine.check_delivery(&delivery, workspace))
        };
        let shipped: Vec<_> = self.scan.files.iter().filter(is_shipped).collect();
        let findings: Vec<_> =
            shipped.into_iter().map_in_parallel(check).flatten().flatten().collect();
        self.checked.add_each(findings);
    }

    /// `metadata` is the chart's `Chart.yaml`.
    pub(super) fn check_releases_of_chart(
        &self,
        (chart, metadata): (FileId, Node<'_>),
        rendered: &RenderedChart,
    ) -> Findings {
        if !self.repository.would_admit(chart, Check::Installation)
            || self.repository.is_superseded(chart)
        {
            return Vec::new();
        }
        let (workspace, engine, checked) =
            (self.workspace, &self.settings.engine, self.settings.releases);
        let claim = metadata.get("kubeVersion");
        let constraints = claim.and_then(Node::as_str).and_then(Constraints::parse);
        let allowed = |minors| match &constraints {
            Some(constraints) => allowed_among(constraints, minors),
            None => Some(minors),
        };
        let newest = checked.newest().minor();
        // The templates have been run for the newest release, and may yield something else for another.
        let oldest = if reads_release(rendered) { newest } else { checked.oldest().minor() };
        let mut findings = Vec::new();
        if let Some(minors) = allowed(oldest..=newest) {
            for manifests in workspace.templates_of(chart, rendered) {
                let delivery = Delivery { manifests, minors: minors.clone() };
                findings.extend(engine.check_delivery(&delivery, workspace));
            }
        }
        if let Some(node) = claim.filter(|_| constraints.is_some() && engine.checks_claims())
            && let Some(minors) = allowed(OLDEST_CLAIMABLE..=checked.oldest().minor() - 1)
        {
            let claim = ReleaseClaim {
                installer: Installer::Helm,
                name: &rendered.name,
                file: chart,
                node,
                deliveries: &chart_deliveries(workspace, chart, rendered, minors),
                oldest_checked: checked.oldest(),
            };
            findings.extend(engine.check_claim(&claim, workspace));
        }
        findings
    }
}

/// `files` are those of the bundle that hold CRDs.
pub(super) fn check_bundle(
    workspace: &Workspace,
    settings: &Settings,
    (file, csv): (FileId, ClusterServiceVersion<'_>),
    files: impl Iterator<Item = FileId>,
) -> Option<Findings> {
    let node =
        csv.node().at(&["spec", "minKubeVersion"]).filter(|_| settings.engine.checks_claims())?;
    let floor = parse_version(node.as_str()?).filter(|floor| floor.major == 1)?;
    let oldest_checked = settings.releases.oldest();
    let minors = u8::try_from(floor.minor).ok()?.max(OLDEST_CLAIMABLE)..=oldest_checked.minor() - 1;
    if minors.is_empty() {
        return None;
    }
    let deliveries: Vec<_> = files
        .filter_map(|file| as_written(workspace, file))
        .map(|manifests| Delivery { manifests, minors: minors.clone() })
        .collect();
    let claim = ReleaseClaim {
        installer: Installer::Olm,
        name: csv.unversioned_name(),
        file,
        node,
        deliveries: &deliveries,
        oldest_checked,
    };
    Some(settings.engine.check_claim(&claim, workspace))
}

fn as_written(workspace: &Workspace, file: FileId) -> Option<Manifests> {
    Some(Manifests { file, tree: workspace.tree(file).ok()?, rendition: None })
}

/// From the first that the constraints allow to the last.
fn allowed_among(
    constraints: &Constraints,
    minors: RangeInclusive<u8>,
) -> Option<RangeInclusive<u8>> {
    let is_allowed = |minor: &u8| {
        let patches = [format!("1.{minor}.0"), kube_version(*minor)];
        patches
            .iter()
            .filter_map(|text| parse_version(text))
            .any(|version| constraints.allow(&version))
    };
    Some(minors.clone().find(is_allowed)?..=minors.rev().find(is_allowed)?)
}

fn reads_release(chart: &RenderedChart) -> bool {
    chart.files.iter().any(|file| file.is_template() && file.mentions("Capabilities"))
}

/// One for each file, and for each run of releases for which a template yields the same.
fn chart_deliveries(
    workspace: &Workspace,
    id: FileId,
    chart: &RenderedChart,
    minors: RangeInclusive<u8>,
) -> Vec<Delivery> {
    let member = |position: usize| workspace.chart_member(id, &chart.files[position].name);
    let crd_files = chart.crd_files.iter().filter_map(|file| as_written(workspace, member(*file)));
    let on_all = |manifests| Delivery { manifests, minors: minors.clone() };
    let mut deliveries: Vec<_> = crd_files.map(on_all).collect();
    if !reads_release(chart) {
        deliveries.extend(workspace.templates_of(id, chart).into_iter().map(on_all));
        return deliveries;
    }
    let mut runs = BTreeMap::<usize, Vec<(Arc<Rendition>, RangeInclusive<u8>)>>::new();
    for (minor, rendered) in renders(chart, minors.clone()) {
        for rendition in rendered.renditions().filter(|text| chart.files[text.file].is_template()) {
            let runs = runs.entry(rendition.file).or_default();
            match runs.last_mut() {
                Some((last, run)) if last.text() == rendition.text() => *run = *run.start()..=minor,
                _ => runs.push((Arc::clone(rendition), minor..=minor)),
            }
        }
    }
    for (rendition, minors) in runs.into_values().flatten() {
        let tree = Arc::new(Tree::read(rendition.judged_text()));
        let manifests =
            Manifests { file: member(rendition.file), tree, rendition: Some(rendition) };
        deliveries.push(Delivery { manifests, minors });
    }
    deliveries
}

/// By bisection: the releases between two for which the chart yields the same are left out.
fn renders(chart: &RenderedChart, minors: RangeInclusive<u8>) -> BTreeMap<u8, RenderedChart> {
    let (mut renders, mut pending) = (BTreeMap::new(), vec![minors.into_inner()]);
    while let Some((low, high)) = pending.pop() {
        for minor in [low, high] {
            if !renders.contains_key(&minor) {
                let rendered = RenderedChart::new(Arc::clone(&chart.files), minor);
                renders.extend(rendered.map(|rendered| (minor, rendered)));
            }
        }
        let texts = |minor| {
            renders
                .get(&minor)
                .into_iter()
                .flat_map(RenderedChart::renditions)
                .map(|text| text.text())
        };
        if high - low > 1 && texts(low).ne(texts(high)) {
            let middle = low.midpoint(high);
            pending.extend([(low, middle), (middle, high)]);
        }
    }
    renders
}
