//! A win/tie/loss search over every position. It knows the rules and nothing else.

use super::*;

pub struct Oracle {
    game: Game,
    misere: bool,
    target: u64,
    multipliers: Vec<u64>,
    /// The value and the best move at each position below the target.
    openings: Vec<(Value, u64)>,
}

impl Oracle {
    pub fn new(rules: &Rules, target: u64) -> Self {
        let Rules { game, misere, .. } = *rules;
        let multipliers = match (&rules.multipliers, game) {
            (Multipliers::Default, Game::Reach) => (2..=9).collect(),
            (Multipliers::Default, Game::Exact) => {
                trial_division(target).iter().map(|part| part.base).collect()
            }
            (&Multipliers::Range { min, max }, _) => (min..=max).collect(),
            (Multipliers::Set(set), _) => set.to_vec(),
        };
        let mut oracle =
            Self { game, misere, target, multipliers, openings: vec![(TIE, 0); target as usize] };
        for position in (1..target).rev() {
            let best = oracle.moves(position).min_by_key(|&(value, _)| regret(value));
            oracle.openings[position as usize] = best.unwrap();
        }
        oracle
    }

    /// The value and the best move, or 0 for none.
    pub fn opening(&self, position: u64) -> (Value, u64) {
        match self.openings.get(position as usize) {
            Some(&opening) => opening,
            None if self.game == Game::Exact && position > self.target => (TIE, 0),
            None if self.misere => (win(0), 0),
            None => (loss(0), 0),
        }
    }

    /// The Grundy value of each position below the target, in normal play of reach.
    pub fn grundy_values(&self) -> Vec<u32> {
        let mut values = vec![0; self.target as usize];
        for position in (1..values.len()).rev() {
            let after =
                |&multiplier: &u64| *values.get(position * multiplier as usize).unwrap_or(&0);
            let is_reached = |value: &u32| self.multipliers.iter().any(|m| after(m) == *value);
            values[position] = (0..).find(|value| !is_reached(value)).unwrap();
        }
        values
    }

    /// Every detail but the explanation.
    pub fn analysis(&self, position: u64) -> Analysis {
        let mut line = Vec::new();
        let mut reached = position;
        while let (Value { plies: 1.., .. }, best_move) = self.opening(reached) {
            line.push(best_move.into());
            reached *= best_move;
        }
        let positions = (1..self.target).map(|position| (self.opening(position).0, position));
        Analysis {
            moves: if position < self.target { runs(self.moves(position)) } else { Vec::new() },
            line,
            bands: if self.game == Game::Reach { runs(positions) } else { Vec::new() },
            explanation: String::new(),
        }
    }

    fn moves(&self, position: u64) -> impl Iterator<Item = (Value, u64)> {
        self.multipliers.iter().map(move |&multiplier| {
            let (reply, _) = self.opening(position * multiplier);
            let value = match reply.outcome {
                Outcome::FirstPlayerWins => loss(reply.plies + 1),
                Outcome::SecondPlayerWins => win(reply.plies + 1),
                Outcome::Tie => TIE,
            };
            (value, multiplier)
        })
    }
}

/// Least for the quickest win, and most for the quickest loss.
fn regret(value: Value) -> (u8, i64) {
    match value.outcome {
        Outcome::FirstPlayerWins => (0, value.plies.into()),
        Outcome::Tie => (1, 0),
        Outcome::SecondPlayerWins => (2, -i64::from(value.plies)),
    }
}

fn runs(values: impl Iterator<Item = (Value, u64)>) -> Vec<Run> {
    let values: Vec<_> = values.collect();
    let chunks = values.chunk_by(|a, b| a.0 == b.0 && a.1 + 1 == b.1);
    chunks.map(|chunk| run(chunk[0].1, chunk[chunk.len() - 1].1, chunk[0].0)).collect()
}
