//! Turns the engine's answers into responses, and counts them.

use prost::Message;

use super::decode::{RequestLimits, text_bytes};
use super::proto::{self, solve_stream_response};
use super::status::code;
use crate::engine::{
    Answer, Call, Engine, Error, Factorization, Game, Held, Kind, Number, Outcome, Run, Source,
    SurveyAnswer, Tally,
};

/// An answer in its wire form, and what it counts as.
pub struct Encoded {
    game: Game,
    outcome: Outcome,
    source: Source,
    verdict: proto::Verdict,
    _held: Option<Held>,
}

/// An entry in one of a verdict's lists.
enum Listed {
    Move(Run),
    Ply(Number),
    Band(Run),
}

impl Encoded {
    /// Checks a query, solves it and writes out its answer. Whatever part of that could take longer
    /// than microseconds runs on a worker.
    pub async fn answer(
        engine: &Engine,
        limits: RequestLimits,
        call: &Call,
        query: Option<proto::Query>,
    ) -> Result<Self, Error> {
        const MAX_INLINE_TEXT: usize = 2048;
        const MAX_INLINE_BYTES: usize = 16 << 10;
        let query = match query.as_ref().map_or(0, text_bytes) {
            ..=MAX_INLINE_TEXT => limits.query(query.as_ref())?,
            bytes => {
                let _held = call.hold(bytes);
                call.run(move || limits.query(query.as_ref())).await??
            }
        };
        let answer = engine.solve(call, query).await?;
        if !answer.has_details() {
            return Ok(Self::new(answer));
        }
        let bytes = bytes_to_write(&answer);
        let (encoded, lists) = Self::begin(answer, Some(call.hold(bytes)));
        match bytes {
            ..=MAX_INLINE_BYTES => Ok(encoded.with(lists)),
            _ => call.fold(lists, encoded, Self::push).await,
        }
    }

    fn new(answer: Answer) -> Self {
        let (encoded, lists) = Self::begin(answer, None);
        encoded.with(lists)
    }

    /// All but the lists, and their entries.
    fn begin(answer: Answer, held: Option<Held>) -> (Self, impl Iterator<Item = Listed>) {
        let mut verdict = plain_verdict(&answer);
        verdict.factorization = answer.factorization.as_deref().map(Into::into);
        let analysis = answer.verdict.analysis.map(|analysis| *analysis).unwrap_or_default();
        verdict.explanation = analysis.explanation;
        let lists = (analysis.moves.into_iter().map(Listed::Move))
            .chain(analysis.line.into_iter().map(Listed::Ply))
            .chain(analysis.bands.into_iter().map(Listed::Band));
        let (game, outcome, source) = (answer.game, answer.verdict.value.outcome, answer.source);
        (Self { game, outcome, source, verdict, _held: held }, lists)
    }

    fn with(mut self, lists: impl Iterator<Item = Listed>) -> Self {
        lists.for_each(|entry| self.push(entry));
        self
    }

    fn push(&mut self, entry: Listed) {
        match entry {
            Listed::Move(run) => self.verdict.moves.push((&run).into()),
            Listed::Ply(multiplier) => self.verdict.line.push(decimal(&multiplier)),
            Listed::Band(run) => self.verdict.bands.push((&run).into()),
        }
    }
}

/// About the most memory that an answer's details take while they are written out.
fn bytes_to_write(answer: &Answer) -> usize {
    // A word takes 20 digits, and a number has a place in two lists and an allocation.
    let bytes = |number: &Number| 20 * number.as_words().len() + 100;
    let parts = answer.factorization.iter().flat_map(|known| known.parts());
    let lists = answer.verdict.analysis.iter().flat_map(|analysis| {
        let runs = analysis.moves.iter().chain(&analysis.bands);
        runs.flat_map(|run| [&run.min, &run.max]).chain(&analysis.line)
    });
    parts.map(|part| &part.base).chain(lists).map(bytes).sum()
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
        let Encoded { game, outcome, source, verdict, .. } =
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
        grundy: verdict.grundy,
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

impl From<SurveyAnswer> for proto::SurveyResponse {
    fn from(SurveyAnswer { counts, rests_on_probable_prime }: SurveyAnswer) -> Self {
        Self {
            first_player_wins: decimal(&counts.first),
            second_player_wins: decimal(&counts.second),
            ties: decimal(&counts.ties),
            rests_on_probable_prime,
        }
    }
}

impl From<Error> for proto::Error {
    fn from(Error { reason, message }: Error) -> Self {
        Self { code: code(reason) as i32, reason: reason.name().to_owned(), message }
    }
}

pub(super) fn outcome(outcome: Outcome) -> i32 {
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
