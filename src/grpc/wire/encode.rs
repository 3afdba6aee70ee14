//! Turns the engine's answers into responses, and counts them.

use prost::Message;

use super::proto::{self, solve_stream_response};
use super::status::code;
use crate::engine::{
    Answer, Batch, BatchAnswer, Engine, Error, Factorization, Game, Kind, Number, Outcome, Run,
    Source, Tally,
};

/// An answer in its wire form, and what it counts as.
pub struct Encoded {
    game: Game,
    outcome: Outcome,
    source: Source,
    verdict: proto::Verdict,
}

impl Encoded {
    fn new(answer: Answer) -> Self {
        let mut verdict = plain_verdict(&answer);
        verdict.factorization = answer.factorization.as_deref().map(Into::into);
        if let Some(analysis) = answer.verdict.analysis {
            verdict.moves = analysis.moves.iter().map(Into::into).collect();
            verdict.line = analysis.line.iter().map(decimal).collect();
            verdict.bands = analysis.bands.iter().map(Into::into).collect();
            verdict.explanation = analysis.explanation;
        }
        Self {
            game: answer.game,
            outcome: answer.verdict.value.outcome,
            source: answer.source,
            verdict,
        }
    }

    /// Megabytes of digits take tens of milliseconds to write out, so that is left to a worker.
    pub async fn of_any_size(
        engine: &Engine,
        result: Result<Answer, Error>,
    ) -> Result<Self, Error> {
        const MAX_INLINE_ITEMS: usize = 100;
        let answer = result?;
        match &answer.verdict.analysis {
            Some(it) if it.moves.len() + it.line.len() + it.bands.len() > MAX_INLINE_ITEMS => {
                Ok(Box::pin(engine.run_aside(|| Self::new(answer))).await)
            }
            _ => Ok(Self::new(answer)),
        }
    }
}

/// Counts what callers are really sent: a verdict that is too large counts as an error.
pub struct Responder {
    tally: Tally,
    max_bytes: usize,
}

impl Responder {
    pub fn new(engine: &Engine) -> Self {
        Self { tally: engine.counters().tally(), max_bytes: engine.config().max_response_bytes }
    }

    /// For the answers that the engine gives at once, which are all small.
    #[inline(always)]
    pub fn stream_item(
        &mut self,
        result: Result<Answer, Error>,
        id: String,
    ) -> proto::SolveStreamResponse {
        let result = match result {
            // The usual case is built in place, since moving a verdict shows in a profile.
            Ok(answer) if !answer.has_details() => {
                self.tally.verdict(answer.game, answer.verdict.value.outcome, answer.source);
                solve_stream_response::Result::Verdict(plain_verdict(&answer))
            }
            other => return self.encoded_item(other.map(Encoded::new), id),
        };
        proto::SolveStreamResponse { result: Some(result), id }
    }

    pub fn encoded_item(
        &mut self,
        result: Result<Encoded, Error>,
        id: String,
    ) -> proto::SolveStreamResponse {
        let result = match self.verdict(result, &id) {
            Ok(verdict) => solve_stream_response::Result::Verdict(verdict),
            Err(error) => solve_stream_response::Result::Error(error.into()),
        };
        proto::SolveStreamResponse { result: Some(result), id }
    }

    /// `id` is what the response holds besides.
    pub fn verdict(
        &mut self,
        result: Result<Encoded, Error>,
        id: &str,
    ) -> Result<proto::Verdict, Error> {
        // The tags and lengths of the verdict and the id.
        const ENVELOPE: usize = 12;
        let Encoded { game, outcome, source, verdict } =
            result.map_err(|error| self.fail(error))?;
        if verdict.encoded_len() + id.len() + ENVELOPE > self.max_bytes {
            return Err(self.fail(Error::response_too_large(self.max_bytes)));
        }
        self.tally.verdict(game, outcome, source);
        Ok(verdict)
    }

    /// Otherwise the counters may lag until this is dropped.
    pub fn publish_counts(&mut self) {
        self.tally.publish();
    }

    pub fn fail(&mut self, error: Error) -> Error {
        self.tally.error(error.reason);
        error
    }

    pub fn batch(
        &mut self,
        batch: &Batch,
        mut answer: BatchAnswer,
    ) -> Result<proto::BatchSolveResponse, Error> {
        let unspecified = proto::Outcome::Unspecified as i32;
        let indexed = |(index, error): &(usize, Error)| (*index as u32, error.clone().into());
        let mut response = proto::BatchSolveResponse {
            outcomes: answer.outcomes.iter().map(|it| it.map_or(unspecified, outcome)).collect(),
            best_moves: std::mem::take(&mut answer.best_moves),
            errors: answer.errors.iter().map(indexed).collect(),
        };
        if !self.make_fit(&mut response) {
            return Err(self.fail(Error::response_too_large(self.max_bytes)));
        }
        self.tally.batch(batch, &answer);
        Ok(response)
    }

    /// A full batch of errors would exceed the limit, and lose the verdicts among them. Codes and
    /// reasons always fit, so the last errors go without their messages.
    fn make_fit(&self, response: &mut proto::BatchSolveResponse) -> bool {
        // An outcome and a best move take 9 bytes. This saves most batches a pass.
        if response.errors.is_empty() && 9 * response.outcomes.len() + 12 <= self.max_bytes {
            return true;
        }
        let mut bytes = response.encoded_len();
        for error in response.errors.values_mut().rev() {
            if bytes > self.max_bytes {
                bytes -= std::mem::take(&mut error.message).len();
            }
        }
        response.encoded_len() <= self.max_bytes
    }
}

/// All but the details.
#[inline(always)]
fn plain_verdict(Answer { verdict, source, .. }: &Answer) -> proto::Verdict {
    let source = match source {
        Source::NotNeeded => proto::Source::NotNeeded,
        Source::Computed => proto::Source::Computed,
        Source::Cache => proto::Source::Cache,
        Source::Store => proto::Source::Store,
    };
    proto::Verdict {
        outcome: outcome(verdict.value.outcome),
        best_move: verdict.best_move.as_ref().map(decimal).unwrap_or_default(),
        plies: verdict.value.plies,
        source: source as i32,
        rests_on_probable_prime: verdict.rests_on_probable_prime,
        game_over: verdict.game_over,
        ..proto::Verdict::default()
    }
}

impl From<&Run> for proto::Run {
    fn from(Run { min, max, value }: &Run) -> Self {
        Self {
            min: decimal(min),
            max: decimal(max),
            outcome: outcome(value.outcome),
            plies: value.plies,
        }
    }
}

impl From<&Factorization> for proto::Factorization {
    fn from(known: &Factorization) -> Self {
        let mut factors = Vec::new();
        let mut rest = Number::ONE;
        for part in known.parts() {
            match part.kind {
                Kind::Prime => {
                    factors.push(proto::PrimePower {
                        prime: decimal(&part.base),
                        exponent: part.exponent,
                    });
                }
                _ => rest *= part.base.pow(part.exponent as usize),
            }
        }
        Self { factors, unfactored: if rest.is_one() { String::new() } else { decimal(&rest) } }
    }
}

impl From<Error> for proto::Error {
    fn from(Error { reason, message }: Error) -> Self {
        Self { code: code(reason) as i32, reason: reason.name().to_owned(), message }
    }
}

fn outcome(outcome: Outcome) -> i32 {
    let wire = match outcome {
        Outcome::FirstPlayerWins => proto::Outcome::FirstPlayerWins,
        Outcome::SecondPlayerWins => proto::Outcome::SecondPlayerWins,
        Outcome::Tie => proto::Outcome::Tie,
    };
    wire as i32
}

#[inline]
fn decimal(number: &Number) -> String {
    match u64::try_from(number) {
        Ok(word) => itoa::Buffer::new().format(word).to_owned(),
        Err(_) => number.to_string(),
    }
}
