//! How many targets have each outcome.

use crate::factor::Number;
use crate::game::Outcome;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub first: Number,
    pub second: Number,
    pub ties: Number,
}

impl Counts {
    pub fn add(&mut self, outcome: Outcome, targets: impl Into<Number>) {
        *match outcome {
            Outcome::FirstPlayerWins => &mut self.first,
            Outcome::SecondPlayerWins => &mut self.second,
            Outcome::Tie => &mut self.ties,
        } += targets.into();
    }
}
