//! Measures the real binary on loopback, with metrics on, and checks every answer.
//!
//! `benches/run service [SECTION...]`. A time with a baseline is the server's CPU for each query,
//! unless its row says that it is elapsed.

mod cases;
#[path = "../../tests/common/mod.rs"]
mod common;
mod echo;
mod fairness;
mod growth;
mod hard;
mod latency;
mod load;
mod overhead;
mod questions;
mod report;
#[path = "../served/mod.rs"]
mod served;
#[path = "../support/mod.rs"]
mod support;
mod throughput;
mod unread;

use clap::{Parser, ValueEnum};

// The echo allocates as mulgame does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Args {
    /// What to measure [default: everything]
    sections: Vec<Section>,

    /// Be the baseline server instead
    #[arg(long, hide = true)]
    echo: bool,

    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Each RPC against a server that answers a constant
    Echo,
    /// Exact outcomes through BatchSolve against FLINT
    Batch,
    /// `mulgame factor` against FLINT
    Factor,
    /// Two workers against one
    Workers,
    /// Streams, cold and hot, under both cache scopes
    Scopes,
    /// Solve at half and a tenth of its peak rate
    Latency,
    /// Cost and memory over ten million queries
    Growth,
    /// Survey, and batches of misère play
    Survey,
    /// The Factor RPC against `mulgame factor`
    FactorRpc,
    /// How soon work stops when nobody wants it
    Stopping,
    /// A stored factorization after a restart
    Store,
    /// The memory that clients who read nothing can take
    Unread,
    /// Another caller beside each greedy connection
    Fairness,
}

fn main() {
    let Args { sections, echo, .. } = Args::parse();
    if echo {
        return echo::serve();
    }
    // The client keeps to one thread, and leaves the other cores to the server.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    report::header();
    for section in if sections.is_empty() { Section::value_variants() } else { &sections } {
        runtime.block_on(section.run());
    }
}

impl Section {
    async fn run(self) {
        match self {
            Self::Echo => overhead::run().await,
            Self::Batch => throughput::batches_against_flint().await,
            Self::Factor => throughput::command_against_flint().await,
            Self::Workers => throughput::two_workers().await,
            Self::Scopes => throughput::cache_scopes().await,
            Self::Latency => latency::below_the_peak_rate().await,
            Self::Growth => growth::run().await,
            Self::Survey => {
                questions::surveys().await;
                questions::misere_batches().await;
            }
            Self::FactorRpc => questions::factor_against_the_command().await,
            Self::Stopping => hard::stopping().await,
            Self::Store => hard::stored_after_a_restart().await,
            Self::Unread => unread::run().await,
            Self::Fairness => fairness::run().await,
        }
    }
}
