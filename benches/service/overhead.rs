//! What the service adds to the cost of gRPC itself.

use crate::cases::Cases;
use crate::common::Server;
use crate::echo::{self, Echo};
use crate::load::{Rpc, Subject};
use crate::report::{self, Goal, medians};
use crate::support::Workload;

pub async fn run() {
    let (server, echo) = (Server::start(&["--workers", "1"]).await, Echo::start().await);
    let subject = Subject::of(&server).await;
    let (reach, exact) = (Cases::reach(2_000_000), Cases::exact(Workload::U64, 1000));
    subject.measure(Rpc::Stream, &exact).await;

    for (work, rpc, cases, goal) in [
        ("`BatchSolve`, reach, 10,000 targets a call", Rpc::Batch(10_000), reach, 1.5),
        ("`SolveStream`, reach, pipelined", Rpc::Stream, Cases::reach(1_000_000), 2.0),
        ("`SolveStream`, exact, 1,000 hot targets", Rpc::Stream, exact.hot(1_000_000), 5.0),
        ("`Solve`, a cached target", Rpc::Unary, exact.hot(20_000), 1.2),
    ] {
        let constant = cases.all_answered(echo::OUTCOME);
        let [ours, baseline] = medians(async || {
            let ours = subject.measure(rpc, &cases).await;
            [ours.server_cpu, echo.subject.measure(rpc, &constant).await.server_cpu]
        })
        .await;
        report::ratio(work, ours, ("echo", baseline), Goal::TimesTheCost(goal));
    }
}
