//! `bench`: whole commands, each timed beside a peer or a floor in the same run.

mod api_server;
mod go_types;
mod scaling;
mod timing;
mod workloads;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crdvet_testkit::{files_below, repository, shared};

use crate::cargo;
use timing::{TimedJob, compare, on_path};

#[derive(clap::Args)]
pub struct BenchOptions {
    /// Also audit a whole catalog, such as the operators folder of community-operators-prod
    #[arg(long, value_name = "FOLDER")]
    catalog: Option<PathBuf>,
    /// Also audit each git repository that is checked out in this folder
    #[arg(long, value_name = "FOLDER")]
    repositories: Option<PathBuf>,
    /// Also run drift at the top of this checkout of an API server; can be repeated
    #[arg(long, value_name = "FOLDER")]
    api_server: Vec<PathBuf>,
    /// For generate and api-server: a Go module that vendors k8s.io/api, such as operator-lifecycle-manager
    #[arg(long, value_name = "FOLDER")]
    go_vendor: Option<PathBuf>,
    /// Run only the parts with these names: audit, validate, test, diff, dump, generate, api-server, start-up, repositories, catalog, scaling, reader
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<String>,
}

struct Bench {
    program: PathBuf,
    real: PathBuf,
    scratch: tempfile::TempDir,
}

pub fn run(options: &BenchOptions) -> Result<()> {
    let real = shared("real").context("set CRDVET_SHARED to the folder of public data")?;
    // The profile that `cargo install` uses.
    let program = cargo::build_crdvet("release", &[])?;
    let bench = Bench { program, real, scratch: tempfile::tempdir()? };
    let parts: [(&str, &dyn Fn() -> Result<()>); 12] = [
        ("audit", &|| bench.audit()),
        ("validate", &|| bench.validate()),
        ("test", &|| bench.test()),
        ("diff", &|| bench.diff()),
        ("generate", &|| go_types::run(&bench, options.go_vendor.as_deref())),
        ("api-server", &|| {
            api_server::against_generators(&bench, options.go_vendor.as_deref())?;
            api_server::on_checkouts(&bench, &options.api_server)
        }),
        ("dump", &|| bench.dump()),
        ("start-up", &|| bench.start_up()),
        ("repositories", &|| {
            options.repositories.iter().try_for_each(|folder| bench.repositories(folder))
        }),
        ("catalog", &|| options.catalog.iter().try_for_each(|folder| bench.whole_catalog(folder))),
        ("scaling", &|| scaling::run(&bench)),
        ("reader", &|| {
            cargo::run(&mut cargo::command(&[
                "bench", "--quiet", "--bench", "pipeline", "--", "--quick",
            ]))
        }),
    ];
    let is_wanted =
        |name: &str| options.only.is_empty() || options.only.iter().any(|only| only == name);
    parts.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, part)| part())
}

impl Bench {
    fn crdvet(&self, command: &str, paths: &[&Path]) -> TimedJob {
        TimedJob::new(format!("crdvet {command}"), &self.program)
            .args([command, "--format", "json"])
            .args(paths)
    }

    fn audit(&self) -> Result<()> {
        let catalog = self.real.join("catalog");
        let mut jobs = vec![self.crdvet("audit", &[&catalog]), sha1sum(&catalog)];
        jobs.extend(on_path("kubectl-validate").map(|peer| peer.args([&catalog]).once()));
        let check = |file: PathBuf| {
            vec!["check-manifests".into(), "--new-crd-filename".into(), file.into()]
        };
        let checker = on_path("crd-schema-checker");
        jobs.extend(
            checker.map(|peer| peer.for_each(files_below(&catalog).into_iter().map(check)).once()),
        );
        compare("audit of real/catalog", 15, &jobs)
    }

    fn validate(&self) -> Result<()> {
        let crds = self.real.join("releases/gateway-api-experimental/v1.3.0");
        let (objects, schemas) =
            (self.scratch.path().join("routes"), self.scratch.path().join("schemas"));
        workloads::gateway_objects(&objects, 1_000, 10)?;
        self.crdvet("export", &[&crds]).args([Path::new("--out"), &schemas]).passing().time()?;
        let location = schemas.join("{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json");
        let mut jobs = vec![
            self.crdvet("validate", &[&objects]).args([Path::new("--schemas"), &crds]).passing(),
        ];
        jobs.extend(
            on_path("kubeconform").map(|peer| {
                peer.args([Path::new("-schema-location"), &location, &objects]).passing()
            }),
        );
        jobs.push(sha1sum(&objects));
        compare("validation of 10,000 Gateway API objects in 1,000 files", 21, &jobs)
    }

    fn test(&self) -> Result<()> {
        // These suites pass on 1.34. From 1.37 the server refuses one of their CRDs.
        let suites = self.real.join("suites");
        compare(
            "the cases of real/suites",
            7,
            &[
                self.crdvet("test", &[&suites]).args(["--kubernetes", "1.34"]).passing(),
                sha1sum(&suites),
            ],
        )?;
        self.mutate()
    }

    fn mutate(&self) -> Result<()> {
        let release = self.real.join("releases/gateway-api-experimental/v1.3.0");
        let crd = release.join("gateway.networking.k8s.io_httproutes.yaml");
        let suite = self.scratch.path().join("httproute.testsuite.yaml");
        let init = TimedJob::new("crdvet test --init", &self.program).args(["test", "--init"]);
        init.args([&crd, Path::new("--output"), &suite]).passing().time()?;
        let mutate = TimedJob::new("crdvet test --mutate", &self.program)
            .args(["test", "--mutate", "--min-score", "95", "--format", "json"])
            .args([&suite]);
        let jobs = [mutate.passing(), self.crdvet("test", &[&suite]).passing()];
        compare("the mutants of HTTPRoute, against running its starting suite", 7, &jobs)
    }

    fn diff(&self) -> Result<()> {
        let (catalog, mutated) = (self.real.join("catalog"), self.scratch.path().join("mutated"));
        workloads::mutated_copy(&catalog, &mutated)?;
        let jobs = [self.crdvet("diff", &[&catalog, &mutated]), self.crdvet("audit", &[&catalog])];
        compare("real/catalog against a copy with a mutation in each CRD", 7, &jobs)
    }

    fn dump(&self) -> Result<()> {
        let [old, new] = ["v1.2.0", "v1.3.0"]
            .map(|tag| self.real.join("releases/gateway-api-experimental").join(tag));
        let (dump, objects) =
            (self.scratch.path().join("dump.yaml"), self.scratch.path().join("changed"));
        workloads::route_dump(&dump, 500_000_000)?;
        workloads::gateway_objects(&objects, 10, 10)?;
        let jobs = [
            self.crdvet("diff", &[&old, &new]).args([Path::new("--objects"), &dump]),
            self.crdvet("validate", &[&objects])
                .args([Path::new("--schemas"), &new, Path::new("--old"), &dump])
                .once(),
            TimedJob::new("sha1sum", "sha1sum").args([&dump]),
        ];
        compare("a dump of 500 MB of HTTPRoutes, as --objects and as --old", 3, &jobs)
    }

    fn start_up(&self) -> Result<()> {
        let crd = repository().join("corpora/testing/crd.yaml");
        let floor = TimedJob::new("sha1sum", "sha1sum").args([&crd]);
        compare("audit of one small CRD", 101, &[self.crdvet("audit", &[&crd]).passing(), floor])
    }

    fn repositories(&self, folder: &Path) -> Result<()> {
        let mut tops: Vec<_> =
            folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        tops.sort();
        let audit = |top: &PathBuf| vec!["audit".into(), "--format=json".into(), top.into()];
        let hash = |top: &PathBuf| {
            let is_content = |file: &PathBuf| file.is_file() && !file.starts_with(top.join(".git"));
            files_below(top).into_iter().filter(is_content).map(Into::into).collect()
        };
        let jobs = [
            TimedJob::new("crdvet audit", &self.program).for_each(tops.iter().map(audit)),
            TimedJob::new("sha1sum", "sha1sum").for_each(tops.iter().map(hash)),
        ];
        compare(&format!("audit of {} repositories, one after the other", tops.len()), 9, &jobs)
    }

    fn whole_catalog(&self, folder: &Path) -> Result<()> {
        let audit_with = |flag: &str| {
            TimedJob::new(format!("crdvet audit {flag}"), &self.program)
                .args(["audit", flag, "--format", "json"])
                .args([folder])
        };
        let jobs = [self.crdvet("audit", &[folder]), audit_with("--latest"), sha1sum(folder)];
        compare("audit of the whole catalog", 3, &jobs)?;
        let since = audit_with("--history").args(["--since", "HEAD^"]).named("with --since HEAD^");
        compare("its release history", 3, &[audit_with("--history"), since, sha1sum(folder)])
    }
}

/// The lower bound to compare with: one thread that only reads and hashes the same files.
fn sha1sum(folder: &Path) -> TimedJob {
    let files = files_below(folder);
    TimedJob::new("sha1sum", "sha1sum")
        .for_each(files.chunks(2_000).map(|chunk| chunk.iter().map(Into::into).collect()))
}
