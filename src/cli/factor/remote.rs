//! Factors on a server. `factor` has no budget, so it asks again for whatever is left unfactored.

use std::collections::VecDeque;
use std::mem;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use super::input::Job;
use super::lines::Powers;
use super::output::Output;
use crate::cli::backend::{Server, error_in};
use crate::cli::outage::Outage;
use crate::cli::sieve_bar::SieveBar;
use crate::grpc::wire::Quoted;
use crate::grpc::wire::proto::{Error, FactorRequest, Factorization, PrimePower, Query};

/// The factors of so many 64-bit numbers fit well within a response of the default size.
const MAX_TARGETS: usize = 16_384;
/// Short, so that a hard number soon lets those before it be printed. Each later call for the same
/// numbers gets twice as long, which also serves a sieve that is too large for the server to keep.
const FIRST_BUDGET_MS: u32 = 500;
/// How long to leave a full queue alone.
const QUEUE_PAUSE: Duration = Duration::from_millis(250);
/// A call that fails for one of these may succeed with fewer numbers.
const TOO_LARGE: [&str; 3] = ["REQUEST_TOO_LARGE", "RESPONSE_TOO_LARGE", "MESSAGE_TOO_LARGE"];

pub struct Session<'a> {
    pub server: &'a Server,
    pub outage: Outage<'a>,
    pub bar: &'a SieveBar,
    pub powers: Powers,
}

/// A number and what is known of it, or why it fails.
type Entry = Result<(String, Factorization), String>;

impl Session<'_> {
    pub async fn print(
        &mut self,
        jobs: impl Stream<Item = Result<Job>>,
        output: &mut Output<'_>,
    ) -> Result<()> {
        let entries = jobs.map_ok(|job| stream::iter(entries(job)).map(anyhow::Ok)).try_flatten();
        let mut batches = pin!(entries.ready_chunks(MAX_TARGETS));
        let mut max_targets = MAX_TARGETS;
        while let Some(mut batch) = batches.next().await {
            // Only the last item of the input can be its failure.
            let failure = batch.pop_if(|entry| entry.is_err());
            let mut batch: VecDeque<_> = batch.into_iter().flatten().collect();
            let mut budget_ms = FIRST_BUDGET_MS;
            self.write_finished(&mut batch, output)?;
            while !batch.is_empty() {
                if self.ask(&mut batch, &mut max_targets, budget_ms).await? {
                    budget_ms = budget_ms.saturating_mul(2);
                }
                self.write_finished(&mut batch, output)?;
            }
            self.bar.awaiting(|| None);
            failure.transpose()?;
        }
        Ok(())
    }

    /// Makes one call for the first unfinished entries. Returns whether its budget ran out.
    async fn ask(
        &mut self,
        batch: &mut VecDeque<Entry>,
        max_targets: &mut usize,
        budget_ms: u32,
    ) -> Result<bool> {
        let open = batch.iter_mut().filter(|entry| rest(entry).is_some());
        let mut open: Vec<_> = open.take(*max_targets).collect();
        let targets: Vec<_> = open.iter().filter_map(|entry| rest(entry).cloned()).collect();
        self.bar.awaiting(|| targets.first().map(Query::exact));

        let mut response =
            match self.server.client().factor(FactorRequest { targets, budget_ms }).await {
                Ok(response) => response.into_inner(),
                Err(status) => {
                    match error_in(&status).filter(|error| TOO_LARGE.contains(&&*error.reason)) {
                        Some(error) if open.len() == 1 => fail(open[0], &error),
                        Some(_) => *max_targets = open.len() / 2,
                        None => self.outage.wait(&status).await?,
                    }
                    return Ok(false);
                }
            };
        self.outage.end();
        ensure!(response.factorizations.len() == open.len(), "the server left out some numbers");

        let (mut ran_out, mut queue_is_full) = (false, false);
        for ((entry, found), index) in open.iter_mut().zip(response.factorizations).zip(0..) {
            match (response.errors.remove(&index), &mut **entry) {
                (Some(error), _) if error.reason == "QUEUE_FULL" => queue_is_full = true,
                (Some(error), entry) => fail(entry, &error),
                (None, Ok((_, known))) => add(known, found),
                (None, Err(_)) => {}
            }
            ran_out |= rest(entry).is_some();
        }
        if queue_is_full {
            tokio::time::sleep(QUEUE_PAUSE).await;
        }
        Ok(ran_out && !queue_is_full)
    }

    fn write_finished(&self, batch: &mut VecDeque<Entry>, output: &mut Output) -> Result<()> {
        let mut lines = Vec::new();
        while let Some(entry) = batch.pop_front_if(|entry| rest(entry).is_none()) {
            match entry {
                Ok((number, known)) => {
                    let primes = known.factors.iter().map(|power| (&power.prime, power.exponent));
                    self.powers.push_line(&mut lines, &number, primes);
                }
                Err(message) => {
                    output.write(&mem::take(&mut lines))?;
                    output.fail(message);
                }
            }
        }
        output.write(&lines)
    }
}

fn entries(job: Job) -> Vec<Entry> {
    let open = |number: String| {
        Ok((number.clone(), Factorization { factors: Vec::new(), unfactored: number }))
    };
    match job {
        Job::Words(words) => words.iter().map(|word| open(word.to_string())).collect(),
        Job::Zero => vec![Ok(("0".to_owned(), Factorization::default()))],
        Job::Big(number) => vec![open(number.to_string())],
        Job::Bad(message) => vec![Err(message)],
    }
}

/// What is still to be factored. Asking for only that loses no prime if another replica answers.
fn rest(entry: &Entry) -> Option<&String> {
    entry.as_ref().ok().map(|(_, known)| &known.unfactored).filter(|rest| !rest.is_empty())
}

/// `found` is a factorization of what `known` had left. The two share no prime.
fn add(known: &mut Factorization, found: Factorization) {
    let earlier = mem::replace(known, found).factors;
    if !earlier.is_empty() {
        known.factors.extend(earlier);
        known.factors.sort_by_cached_key(|PrimePower { prime, .. }| (prime.len(), prime.clone()));
    }
}

fn fail(entry: &mut Entry, error: &Error) {
    if let Ok((number, _)) = entry {
        *entry = Err(format!("{}: {error}", Quoted(number)).replace(char::is_control, " "));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primes_that_are_found_later_take_their_places() {
        let of = |powers: &[(u32, u32)], rest: &str| {
            let power =
                |&(prime, exponent): &(u32, u32)| PrimePower { prime: prime.to_string(), exponent };
            Factorization { factors: powers.iter().map(power).collect(), unfactored: rest.into() }
        };
        let mut known = of(&[(2, 3), (101, 1)], "7604046989");
        add(&mut known, of(&[(97, 1), (1009, 2)], "77"));
        assert_eq!(known, of(&[(2, 3), (97, 1), (101, 1), (1009, 2)], "77"));
    }
}
