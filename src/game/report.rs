//! Collects the details of a verdict, within the size of a response.

use dashu_int::ops::BitTest;

use super::rules::Choices;
use super::{
    Analysis, Details, Game, Limits, Puzzle, Refusal, Rules, Run, Value, Verdict, explain,
};
use crate::factor::Number;

/// An [`Analysis`] under construction. Moves and bands must be added in ascending order.
pub(super) struct Report {
    pub wanted: Details,
    /// 0, as in every lost game, until a solver sets it.
    pub grundy: u32,
    analysis: Analysis,
    reminder: &'static str,
    room: Room,
}

impl Report {
    pub fn new(rules: &Rules, mut wanted: Details, limits: &Limits) -> Self {
        wanted.grundy &= rules.game == Game::Reach && !rules.misere;
        let (analysis, reminder) = (Analysis::default(), explain::reminder(rules));
        Self { wanted, grundy: 0, analysis, reminder, room: Room(limits.max_bytes) }
    }

    pub fn add_move(&mut self, multiplier: Number, value: Value) -> Result<(), Refusal> {
        self.add_moves(Run { min: multiplier.clone(), max: multiplier, value })
    }

    pub fn add_moves(&mut self, run: Run) -> Result<(), Refusal> {
        append(&mut self.analysis.moves, run, &mut self.room)
    }

    /// Adds those of the run's multipliers that are legal.
    pub fn add_moves_among(&mut self, choices: Choices, run: Run) -> Result<(), Refusal> {
        let Ok(min) = u64::try_from(&run.min) else { return Ok(()) };
        let max = u64::try_from(&run.max).unwrap_or(u64::MAX);
        let Some(members) = choices.members else {
            let (min, max) = (min.max(choices.min), max.min(choices.max));
            return self.add_moves(Run { min: min.into(), max: max.into(), ..run });
        };
        let mut legal = members.iter().filter(|member| (min..=max).contains(member));
        legal.try_for_each(|&member| self.add_move(member.into(), run.value))
    }

    pub fn add_band(&mut self, run: Run) -> Result<(), Refusal> {
        append(&mut self.analysis.bands, run, &mut self.room)
    }

    pub fn add_to_line(&mut self, multiplier: Number) -> Result<(), Refusal> {
        self.room.take(&multiplier)?;
        self.analysis.line.push(multiplier);
        Ok(())
    }

    /// Calls `explanation` only if one is wanted.
    pub fn explain(&mut self, explanation: impl FnOnce() -> String) {
        if self.wanted.explanation {
            self.analysis.explanation = self.reminder.to_owned() + &explanation();
        }
    }

    /// The verdict on a game that is still going on.
    pub fn verdict(self, value: Value, best_move: Option<Number>) -> Verdict {
        let analysis = self.wanted.any().then(|| Box::new(self.analysis));
        let grundy = self.wanted.grundy.then_some(self.grundy);
        Verdict { grundy, analysis, ..Verdict::plain(value, best_move) }
    }

    /// The verdict on a position that is at least the target.
    pub fn game_over(mut self, puzzle: &Puzzle) -> Verdict {
        let overshot = puzzle.rules.game == Game::Exact && puzzle.position != puzzle.target;
        let value = if overshot { Value::TIE } else { Value::decided_in(0, puzzle.rules.misere) };
        self.explain(|| explain::game_over(puzzle, value));
        Verdict { game_over: true, ..self.verdict(value, None) }
    }
}

/// Keeps the runs as long as possible. A run whose `min` exceeds its `max` is empty.
fn append(runs: &mut Vec<Run>, run: Run, room: &mut Room) -> Result<(), Refusal> {
    if run.min > run.max {
        return Ok(());
    }
    match runs.last_mut() {
        Some(last) if last.value == run.value && &last.max + 1u8 == run.min => last.max = run.max,
        _ => {
            room.take(&run.min)?;
            room.take(&run.max)?;
            runs.push(run);
        }
    }
    Ok(())
}

/// The bytes left in a response.
struct Room(usize);

impl Room {
    /// Never takes more than the number's decimal digits, as 3/10 is less than log10(2).
    fn take(&mut self, number: &Number) -> Result<(), Refusal> {
        let digits = number.bit_len().saturating_sub(1) * 3 / 10 + 1;
        self.0 = self.0.checked_sub(digits).ok_or(Refusal::TooLarge)?;
        Ok(())
    }
}
