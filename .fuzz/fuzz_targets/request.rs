//! Any request is refused, or turned into a query that the games can solve.

#![no_main]

use mulgame::internals::{Limits, Method, RequestLimits};
use mulgame::proto::{BatchSolveRequest, SolveStreamRequest, SurveyRequest};
use prost::Message;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let limits = RequestLimits::DEFAULT;
    if let Ok(request) = BatchSolveRequest::decode(bytes)
        && let Ok(batch) = limits.batch(request.clone())
    {
        assert_eq!(batch.targets, request.targets);
    }

    if let Ok(request) = SurveyRequest::decode(bytes)
        && let Ok((survey, _)) = limits.survey(&request)
    {
        assert!(!survey.min.is_zero() && survey.min <= survey.max);
    }

    let Ok(request) = SolveStreamRequest::decode(bytes) else { return };
    let query = match limits.query(request.query.as_ref()) {
        Ok(query) => query,
        Err(error) => {
            return assert!(error.message.len() < 600 && !error.message.contains(char::is_control));
        }
    };
    let puzzle = &query.puzzle;
    assert!(query.known_factors.iter().all(|factor| (&puzzle.target % factor).is_zero()));
    let polls = std::cell::Cell::new(0);
    let stop = || polls.replace(polls.get() + 1) > 2;
    let limits = Limits { max_states: 256, max_bytes: 4096 };
    let verdict = match puzzle.method() {
        Method::Formula(formula) => formula.solve(query.details, &limits),
        Method::Search(search) => search.solve(query.details, &limits, &stop),
        Method::Factors(_) => return,
    };
    if let Ok(verdict) = verdict {
        assert_eq!(verdict.game_over, puzzle.position >= puzzle.target);
        assert_eq!(verdict.game_over, verdict.best_move.is_none());
    }
});
