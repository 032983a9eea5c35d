//! Development tasks: `cargo xtask --help`.

mod live;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Compare crdvet with the real programs
    Conformance {
        /// Ask a real kube-apiserver about seeded random changes to CRDs and objects
        #[arg(long, required = true)]
        live: bool,
        #[command(flatten)]
        options: live::Options,
    },
}

fn main() -> anyhow::Result<()> {
    let Task::Conformance { options, .. } = Task::parse();
    live::run(&options)
}
