//! Any request is refused, or turned into a query that the games can solve.

#![no_main]

use mulgame::internals::{Limits, Method, RequestLimits, by_search};
use mulgame::proto::{BatchSolveRequest, SolveStreamRequest};
use prost::Message;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let limits = RequestLimits::DEFAULT;
    if let Ok(request) = BatchSolveRequest::decode(bytes)
        && let Ok(batch) = limits.batch(request.clone())
    {
        assert_eq!(batch.targets, request.targets);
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
    if !matches!(puzzle.method(), Method::Factors) {
        let polls = std::cell::Cell::new(0);
        let stop = || polls.replace(polls.get() + 1) > 2;
        let limits = Limits { max_states: 256, max_bytes: 4096 };
        if let Ok(verdict) = by_search(puzzle, query.details, &limits, &stop) {
            assert_eq!(verdict.game_over, puzzle.position >= puzzle.target);
            assert_eq!(verdict.game_over, verdict.best_move.is_none());
        }
    }
});
