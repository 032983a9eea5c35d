//! Development tasks: `cargo xtask --help`.

mod bench;
mod cargo;
mod conformance;
mod dist;
mod live;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Time crdvet beside the peers on PATH and the floor of sha1sum
    Bench(bench::BenchOptions),
    /// Count the recorded verdicts of the real programs that crdvet gives
    Conformance {
        /// Instead, ask a real kube-apiserver about seeded random changes to CRDs and objects
        #[arg(long)]
        live: bool,
        #[command(flatten)]
        options: live::LiveOptions,
    },
    /// Build the archive of a release for this machine, in target/dist
    Dist {
        /// Cargo's profile; `dev` tries the packaging quickly
        #[arg(long, default_value = "dist")]
        profile: String,
    },
    /// Rewrite the generated docs and the snapshots
    Docs,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Conformance { live: true, options } => live::run(&options),
        Task::Conformance { live: false, .. } => conformance::run(),
        Task::Dist { profile } => dist::run(&profile),
        Task::Docs => cargo::run(
            cargo::command(&["test", "--workspace", "--test", "e2e"]).env("CRDVET_BLESS", "1"),
        ),
    }
}
