//! `Survey` and `Factor`, against what a caller would do without them.

use std::time::{Duration, Instant};

use dashu_int::UBig;
use mulgame::proto::{FactorRequest, Factorization, Game, SurveyRequest};

use crate::cases::Cases;
use crate::common::{self, Server};
use crate::load::{MAX_BATCH, Rpc, Subject};
use crate::report::{self, Goal, medians};
use crate::served::process::Process;
use crate::support::{self, Workload};

pub async fn surveys() {
    let server = Server::start(&["--workers", "1"]).await;
    let client = server.client().await;
    let power = |exponent| UBig::from(10u8).pow(exponent);
    for (work, game, max, first, goal) in [
        ("exact, to 10^9", Game::Exact, power(9), Some("76942193"), None),
        ("exact, to 10^12", Game::Exact, power(12), Some("56208515090"), Some(3000)),
        ("reach, to 2^4096 - 1", Game::Reach, (UBig::ONE << 4096) - 1u8, None, Some(10)),
    ] {
        let request =
            SurveyRequest { game: game.into(), max_target: max.to_string(), ..Default::default() };
        let [time] = medians(async || {
            let start = Instant::now();
            let it = client.clone().survey(request.clone()).await.unwrap().into_inner();
            let elapsed = start.elapsed();
            assert!(first.is_none_or(|first| first == it.first_player_wins));
            let counts = [it.first_player_wins, it.second_player_wins, it.ties];
            assert_eq!(
                counts.map(|count| count.parse::<UBig>().unwrap()).iter().sum::<UBig>(),
                max
            );
            [elapsed.as_secs_f64()]
        })
        .await;
        report::time(&format!("`Survey`, {work}, elapsed"), time, goal.map(Duration::from_millis));
    }
}

pub async fn misere_batches() {
    let server = Server::start(&["--workers", "1"]).await;
    let (subject, normal) = (Subject::of(&server).await, Cases::reach(2_000_000));
    // Whoever first reaches half the target wins, since every reply then reaches it all.
    let outcome = |&target: &u64| Cases::reach_outcome(target.div_ceil(2));
    let misere = Cases {
        misere: true,
        outcomes: normal.targets.iter().map(outcome).collect(),
        ..normal.clone()
    };
    let [misere, normal] = medians(async || {
        let misere = subject.measure(Rpc::Batch(10_000), &misere).await.server_cpu;
        [misere, subject.measure(Rpc::Batch(10_000), &normal).await.server_cpu]
    })
    .await;
    report::ratio("`BatchSolve`, reach, misère", misere, ("normal play", normal), Goal::None);
}

pub async fn factor_against_the_command() {
    for (workload, calls) in [(Workload::U32, 32), (Workload::U64, 4), (Workload::Semi64, 1)] {
        let numbers = workload.numbers(calls * MAX_BATCH);
        let input: String = numbers.iter().map(|n| format!("{n}\n")).collect();
        let sample = support::flint(&numbers[..500]).factors;
        let [rpc, command] = medians(async || {
            let server = Server::start(&["--workers", "1"]).await;
            let Subject { mut client, process } = Subject::of(&server).await;
            let (stopwatch, mut found) = (process.stopwatch(), Vec::new());
            for targets in numbers.chunks(MAX_BATCH) {
                let targets = targets.iter().map(u64::to_string).collect();
                let response = client.factor(FactorRequest { targets, budget_ms: u32::MAX }).await;
                found.extend(response.unwrap().into_inner().factorizations.iter().map(primes));
            }
            let rpc = stopwatch.cpu();
            assert!(found.starts_with(&sample));
            assert!(found.iter().map(|it| it.iter().product::<u64>()).eq(numbers.iter().copied()));

            let before = Process::this().coarse_cpu_of_children();
            assert_eq!(common::run(&["factor", "--workers", "1"], &input).code, Some(0));
            let command = Process::this().coarse_cpu_of_children() - before;
            [rpc, command].map(|cpu| cpu.as_secs_f64() / numbers.len() as f64)
        })
        .await;
        let work = format!("`Factor`, cold {workload}");
        report::ratio(&work, rpc, ("`mulgame factor`", command), Goal::TimesTheCost(1.5));
    }
}

fn primes(found: &Factorization) -> Vec<u64> {
    let powers = found.factors.iter();
    powers.flat_map(|it| vec![it.prime.parse().unwrap(); it.exponent as usize]).collect()
}
