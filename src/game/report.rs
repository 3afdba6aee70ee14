//! Collects the details of a verdict, within the size of a response.

use dashu_int::ops::BitTest;

use super::{Analysis, Details, Game, Limits, Puzzle, Refusal, Run, Value, Verdict, explain};
use crate::factor::Number;

/// An [`Analysis`] under construction. Moves and bands must be added in ascending order.
pub(super) struct Report {
    pub wanted: Details,
    analysis: Analysis,
    room: Room,
}

impl Report {
    pub fn new(wanted: Details, limits: &Limits) -> Self {
        Self { wanted, analysis: Analysis::default(), room: Room(limits.max_bytes) }
    }

    pub fn add_move(&mut self, multiplier: Number, value: Value) -> Result<(), Refusal> {
        self.add_moves(Run { min: multiplier.clone(), max: multiplier, value })
    }

    pub fn add_moves(&mut self, run: Run) -> Result<(), Refusal> {
        append(&mut self.analysis.moves, run, &mut self.room)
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
            self.analysis.explanation = explanation();
        }
    }

    /// The verdict on a game that is still going on.
    pub fn verdict(self, value: Value, best_move: Option<Number>) -> Verdict {
        let analysis = self.wanted.any().then(|| Box::new(self.analysis));
        Verdict { analysis, ..Verdict::plain(value, best_move) }
    }

    /// The verdict on a position that is at least the target.
    pub fn game_over(mut self, puzzle: &Puzzle) -> Verdict {
        let overshot = puzzle.game == Game::Exact && puzzle.position != puzzle.target;
        let value = if overshot { Value::TIE } else { Value::decided_in(0) };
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
