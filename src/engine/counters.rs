//! Counts of the answers given.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use strum::{EnumCount, IntoEnumIterator};

use super::batch::BatchAnswer;
use super::error::Reason;
use super::query::Source;
use crate::game::{Game, Outcome};

const GAMES: [Game; 2] = [Game::Reach, Game::Exact];
const OUTCOMES: [Outcome; 3] = [Outcome::FirstPlayerWins, Outcome::SecondPlayerWins, Outcome::Tie];
const VERDICT_KINDS: usize = GAMES.len() * OUTCOMES.len() * Source::COUNT;

fn slot(game: Game, outcome: Outcome, source: Source) -> usize {
    (game as usize * OUTCOMES.len() + outcome as usize) * Source::COUNT + source as usize
}

#[derive(Default)]
pub struct Counters {
    verdicts: [AtomicU64; VERDICT_KINDS],
    errors: [AtomicU64; Reason::COUNT],
}

impl Counters {
    pub fn tally(self: &Arc<Self>) -> Tally {
        Tally { counters: Arc::clone(self), verdicts: [0; VERDICT_KINDS], unpublished: 0 }
    }

    pub fn verdicts(&self) -> impl Iterator<Item = (Game, Outcome, Source, u64)> {
        let kinds = GAMES.into_iter().flat_map(|game| OUTCOMES.map(|outcome| (game, outcome)));
        kinds.flat_map(move |(game, outcome)| {
            Source::iter().map(move |source| {
                (game, outcome, source, self.verdicts[slot(game, outcome, source)].load(Relaxed))
            })
        })
    }

    pub fn errors(&self) -> impl Iterator<Item = (Reason, u64)> {
        Reason::iter().map(|reason| (reason, self.errors[reason as usize].load(Relaxed)))
    }
}

/// Counts one call's answers. It publishes verdicts a few hundred at a time and when it is dropped,
/// so that threads do not fight over a counter for each query.
pub struct Tally {
    counters: Arc<Counters>,
    verdicts: [u64; VERDICT_KINDS],
    unpublished: u8,
}

impl Tally {
    #[inline]
    pub fn verdict(&mut self, game: Game, outcome: Outcome, source: Source) {
        self.verdicts[slot(game, outcome, source)] += 1;
        self.unpublished += 1;
        if self.unpublished == u8::MAX {
            self.publish();
        }
    }

    pub fn batch(&mut self, answer: &BatchAnswer) {
        // A pass for each outcome is vectorised, and so faster than one that counts them all.
        for outcome in OUTCOMES {
            let all = answer.outcomes.iter().map(|&it| u32::from(it == Some(outcome))).sum::<u32>();
            let hits = answer.cache_hits[outcome as usize];
            self.verdicts[slot(answer.game, outcome, answer.source)] += u64::from(all) - hits;
            self.verdicts[slot(answer.game, outcome, Source::Cache)] += hits;
        }
        self.errors(answer.failures.iter().map(|(_, failure)| failure.reason()));
    }

    pub fn errors(&mut self, reasons: impl Iterator<Item = Reason>) {
        let mut counts = [0; Reason::COUNT];
        reasons.for_each(|reason| counts[reason as usize] += 1);
        for (counter, count) in self.counters.errors.iter().zip(counts).filter(|it| it.1 > 0) {
            counter.fetch_add(count, Relaxed);
        }
    }

    pub fn error(&mut self, reason: Reason) {
        self.counters.errors[reason as usize].fetch_add(1, Relaxed);
    }

    pub fn publish(&mut self) {
        self.unpublished = 0;
        for (counter, count) in self.counters.verdicts.iter().zip(&mut self.verdicts) {
            if *count > 0 {
                counter.fetch_add(std::mem::take(count), Relaxed);
            }
        }
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.publish();
    }
}
