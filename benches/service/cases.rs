//! Targets with their right outcomes.

use mulgame::proto::{Game, Outcome};

use crate::served::oracle;
use crate::support::{self, Workload};

#[derive(Clone)]
pub struct Cases {
    pub game: Game,
    pub misere: bool,
    pub targets: Vec<u64>,
    pub outcomes: Vec<Outcome>,
}

impl Cases {
    pub fn reach(count: usize) -> Self {
        let targets = Workload::U64.numbers(count);
        let outcomes = targets.iter().map(|&n| Self::reach_outcome(n)).collect();
        Self { game: Game::Reach, misere: false, targets, outcomes }
    }

    pub fn reach_outcome(target: u64) -> Outcome {
        oracle::reach(&target.into(), 2, 9).outcome
    }

    /// The outcomes follow from FLINT's factors, or for semiprimes from how they were made.
    pub fn exact(workload: Workload, count: usize) -> Self {
        let targets = workload.numbers(count);
        let outcome = |primes: &Vec<u64>| {
            oracle::exact(primes.chunk_by(u64::eq).map(|run| run.len() as u32)).outcome
        };
        let outcomes = match workload {
            Workload::Semi64 => vec![Outcome::SecondPlayerWins; count],
            _ => support::flint(&targets).factors.iter().map(outcome).collect(),
        };
        Self { game: Game::Exact, misere: false, targets, outcomes }
    }

    /// The first thousand, over and over, until there are `count`.
    pub fn hot(&self, count: usize) -> Self {
        const HOT: usize = 1000;
        Self {
            game: self.game,
            misere: self.misere,
            targets: self.targets[..HOT].repeat(count / HOT),
            outcomes: self.outcomes[..HOT].repeat(count / HOT),
        }
    }

    pub fn all_answered(&self, outcome: Outcome) -> Self {
        Self { outcomes: vec![outcome; self.targets.len()], ..self.clone() }
    }

    pub fn check(&self, outcomes: &[Outcome]) {
        assert_eq!(outcomes.len(), self.targets.len(), "answers were lost or doubled");
        for ((target, expected), outcome) in self.targets.iter().zip(&self.outcomes).zip(outcomes) {
            assert_eq!(outcome, expected, "{:?} at {target}", self.game);
        }
    }
}
