//! One client's visit: a connection, a few calls, and an abrupt end.

use std::iter::repeat_with;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use futures_util::future::join_all;
use futures_util::stream;
use mulgame::proto::{
    FactorRequest, Game, GetStatsRequest, SolveStreamRequest, SolveStreamResponse,
    SolverServiceClient, SurveyRequest,
};
use tokio::time::timeout;
use tonic::Streaming;

use crate::common::PATIENCE;
use crate::common::calls::{Client, reason, result, solve};
use crate::mix::{Batch, Case, factorization};
use crate::served::oracle::{self, Composed};

const MAX_CALLS: usize = 8;
const MAX_UNARY_BURST: usize = 400;
const MAX_STREAM_LENGTH: usize = 10_000;
const MAX_BATCH_TARGETS: usize = 30_000;

#[derive(Default)]
pub struct Tally {
    pub checked: AtomicU64,
    /// Calls of `Factor` and `Survey`, which give no verdicts.
    pub others: AtomicU64,
    /// Streams left with responses still to come.
    pub abandoned: AtomicU64,
}

/// Each visit has a runtime of its own. Dropping it closes the socket with no goodbye, as a crash
/// would, and a stream that was abandoned last is then still running.
pub fn make(url: &str, rng: &mut Rng, tally: &Tally) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let visit = async {
        let client = SolverServiceClient::connect(mulgame::endpoint(url.to_owned()).unwrap());
        Visit { client: client.await.unwrap(), rng, tally }.make_calls().await;
    };
    runtime.block_on(async { timeout(PATIENCE, visit).await }).expect("a response never came");
}

struct Visit<'a> {
    client: Client,
    rng: &'a mut Rng,
    tally: &'a Tally,
}

impl Visit<'_> {
    async fn make_calls(&mut self) {
        for _ in 0..self.rng.usize(1..=MAX_CALLS) {
            match self.rng.u8(..12) {
                0..3 => self.batch().await,
                3..6 => self.whole_stream().await,
                6..7 => self.abandoned_stream().await,
                7..9 => self.unary_burst().await,
                9 => self.factor().await,
                10 => self.survey().await,
                _ => self.stats().await,
            }
        }
        if self.rng.bool() {
            self.abandoned_stream().await;
        }
    }

    async fn unary_burst(&mut self) {
        let cases = self.cases(MAX_UNARY_BURST);
        let calls = cases.iter().map(|case| solve(&self.client, case.query.clone()));
        for (case, answer) in cases.iter().zip(join_all(calls).await) {
            case.check(answer.as_ref().map_err(reason));
        }
        add(&self.tally.checked, cases.len());
    }

    async fn whole_stream(&mut self) {
        let cases = self.cases(MAX_STREAM_LENGTH);
        let mut rest = self.stream(&cases, cases.len()).await;
        assert_eq!(rest.message().await.unwrap(), None, "a response too many");
    }

    async fn abandoned_stream(&mut self) {
        let cases = self.cases(MAX_STREAM_LENGTH);
        let read = self.rng.usize(..cases.len());
        self.stream(&cases, read).await;
        add(&self.tally.abandoned, 1);
    }

    /// Sends all the cases, checks the first `read` responses, and returns the rest.
    async fn stream(&mut self, cases: &[Case], read: usize) -> Streaming<SolveStreamResponse> {
        let share_in_any_order = [0.0, 0.0, 0.5, 1.0][self.rng.usize(..4)];
        let request = |(index, case): (usize, &Case)| SolveStreamRequest {
            query: Some(case.query.clone()),
            id: index.to_string(),
            any_order: self.rng.f32() < share_in_any_order,
        };
        let requests: Vec<_> = cases.iter().enumerate().map(request).collect();
        let any_order: Vec<_> = requests.iter().map(|request| request.any_order).collect();
        let mut in_order = (0..cases.len()).filter(|&index| !any_order[index]);
        let mut is_answered = vec![false; cases.len()];
        let mut responses =
            self.client.solve_stream(stream::iter(requests)).await.unwrap().into_inner();
        for _ in 0..read {
            let response = responses.message().await.unwrap().expect("the stream ended early");
            let index: usize = response.id.parse().unwrap();
            assert!(!std::mem::replace(&mut is_answered[index], true), "a response was doubled");
            assert!(any_order[index] || in_order.next() == Some(index), "a response was lost");
            cases[index].check(result(response).as_ref().map_err(|error| error.reason.as_str()));
        }
        add(&self.tally.checked, read);
        responses
    }

    async fn batch(&mut self) {
        let targets = self.rng.usize(..=MAX_BATCH_TARGETS);
        let batch = Batch::random(self.rng, targets);
        batch.check(self.client.batch_solve(batch.request.clone()).await.unwrap().get_ref());
        add(&self.tally.checked, targets);
    }

    async fn factor(&mut self) {
        let count = self.rng.usize(..=MAX_BATCH_TARGETS);
        let numbers: Vec<_> = repeat_with(|| Composed::random(self.rng)).take(count).collect();
        let targets = numbers.iter().map(|number| number.target.to_string()).collect();
        let response = self.client.factor(FactorRequest { targets, budget_ms: 0 }).await.unwrap();
        assert!(
            response.into_inner().factorizations.into_iter().eq(numbers.iter().map(factorization))
        );
        add(&self.tally.others, 1);
    }

    async fn survey(&mut self) {
        let min = self.rng.u64(1..1 << 40);
        let targets = min..=min + self.rng.u64(..2000);
        let request = SurveyRequest {
            game: Game::Reach.into(),
            min_target: min.to_string(),
            max_target: targets.end().to_string(),
            ..Default::default()
        };
        let wins = targets.filter(|&it| oracle::reach(&it.into(), 2, 9).plies % 2 == 1).count();
        let exact = SurveyRequest {
            game: Game::Exact.into(),
            max_target: "1000000000".into(),
            ..Default::default()
        };
        for (request, wins) in [(request, wins), (exact, 76_942_193)] {
            let response = self.client.survey(request).await.unwrap();
            assert_eq!(response.get_ref().first_player_wins, wins.to_string());
        }
        add(&self.tally.others, 2);
    }

    async fn stats(&mut self) {
        let checked = self.tally.checked.load(Relaxed);
        let stats = self.client.get_stats(GetStatsRequest {}).await.unwrap().into_inner();
        assert!(stats.verdicts + stats.errors >= checked, "{stats:?} after {checked} responses");
    }

    /// At least one.
    fn cases(&mut self, at_most: usize) -> Vec<Case> {
        let count = self.rng.usize(1..=at_most);
        repeat_with(|| Case::random(self.rng)).take(count).collect()
    }
}

fn add(counter: &AtomicU64, count: usize) {
    counter.fetch_add(count as u64, Relaxed);
}
