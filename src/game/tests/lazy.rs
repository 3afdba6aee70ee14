//! Verdicts from partial factorizations.

use dashu_int::ops::Gcd;

use super::*;
use crate::factor::Kind::{Composite, Prime, Semiprime, Untested};
use crate::factor::SCREENED_BELOW;

fn exact(parts: &[Part<Number>]) -> Puzzle {
    new_game(Game::Exact, Multipliers::Default, product(parts))
}

fn progress(parts: &[Part<Number>], details: Details) -> Progress {
    by_factors(&exact(parts), details, parts, &ROOMY).unwrap()
}

fn is_screened(number: &Number) -> bool {
    *number < Number::from(SCREENED_BELOW)
}

fn is_big(number: &Number) -> bool {
    u64::try_from(number).is_err()
}

/// One to four primes of any size, each to a small power.
fn random_factorization(rng: &mut Rng) -> Vec<Part<Number>> {
    let small = [2, 3, 1021, 1031, 1033, 1039, 65537, (1 << 31) - 1, u64::MAX - 58];
    let big = [power(2, 64) + 13u8, mersenne(89), mersenne(521)];
    let mut primes: Vec<_> = small.map(Number::from).into_iter().chain(big).collect();
    primes.truncate(rng.usize(6..=primes.len()));
    rng.shuffle(&mut primes);
    primes.truncate(rng.usize(1..=4));
    primes.sort();
    let highest = rng.u32(1..=4);
    primes.into_iter().map(|prime| part(prime, rng.u32(1..=highest), Prime)).collect()
}

/// Forgets some of the splits and some of the primality tests, but none of the screening.
fn blur(complete: &[Part<Number>], rng: &mut Rng) -> Vec<Part<Number>> {
    let (mut parts, hidden): (Vec<_>, Vec<_>) =
        complete.iter().cloned().partition(|part| is_screened(&part.base));
    let mut groups = vec![Vec::new(); rng.usize(1..=3)];
    for prime in hidden {
        rng.choice(&mut groups).unwrap().push(prime);
    }
    for mut group in groups {
        let Some(exponent) = group.iter().map(|part| part.exponent).reduce(Gcd::gcd) else {
            continue;
        };
        group.iter_mut().for_each(|part| part.exponent /= exponent);
        let kinds: &[_] = match group.iter().map(|part| part.exponent).sum() {
            1 => &[Untested, Prime, Prime],
            2 => &[Untested, Composite, Semiprime],
            _ => &[Untested, Composite],
        };
        parts.push(part(product(&group), exponent, *rng.choice(kinds).unwrap()));
    }
    parts.sort_by(|a, b| a.base.cmp(&b.base));
    parts
}

/// A product of powers of the bases, or else no divisor of the target.
fn random_position(parts: &[Part<Number>], rng: &mut Rng) -> Number {
    let mut played = parts.to_vec();
    played.iter_mut().for_each(|part| part.exponent = rng.u32(0..=part.exponent));
    match rng.u8(0..8) {
        0 | 1 => Number::ONE,
        2 => product(&played) * 5u8,
        3 => product(&played) * &parts[0].base,
        _ => product(&played),
    }
}

/// Calls `check` with an unfinished game, a partial factorization and the complete one.
fn for_random_games(mut check: impl FnMut(&Puzzle, &[Part<Number>], &[Part<Number>])) {
    let mut rng = Rng::with_seed(3);
    for _ in 0..30_000 {
        let complete = random_factorization(&mut rng);
        let partial = blur(&complete, &mut rng);
        let puzzle = at(random_position(&partial, &mut rng), exact(&complete));
        let puzzle = if rng.u8(0..3) == 0 { misere(puzzle) } else { puzzle };
        if matches!(puzzle.method(), Method::Factors(_)) {
            check(&puzzle, &partial, &complete);
        }
    }
}

#[test]
fn a_partial_factorization_gives_the_verdict_of_the_complete_one() {
    let mut lazy_verdicts = 0;
    for_random_games(|puzzle, partial, complete| {
        let moves = settled(by_factors(puzzle, MOVES, complete, &ROOMY)).analysis.unwrap().moves;
        for details in [NO_DETAILS, MOVES, LINE] {
            let expected = settled(by_factors(puzzle, details, complete, &ROOMY));
            let verdict = match by_factors(puzzle, details, partial, &ROOMY).unwrap() {
                Progress::Open => continue,
                Progress::AllButBestMove(verdict) | Progress::Settled(verdict) => verdict,
            };
            lazy_verdicts += usize::from(partial != complete);
            if verdict.best_move == expected.best_move {
                assert_eq!(verdict, expected, "{puzzle:?} {partial:?}");
                continue;
            }
            // The one exception: some other optimal prime, or none.
            assert!(is_big(&puzzle.target) && !is_screened(&expected.best_move.unwrap()));
            assert_eq!((verdict.value, verdict.analysis), (expected.value, expected.analysis));
            let is_optimal =
                |best| moves.iter().any(|m| m.min == best && m.value == expected.value);
            assert!(verdict.best_move.is_none_or(is_optimal), "{puzzle:?} {partial:?}");
        }
    });
    assert!(lazy_verdicts > 10_000, "{lazy_verdicts}");
}

#[test]
fn an_explanation_needs_no_more_factoring() {
    for_random_games(|puzzle, partial, _| {
        let mut explained = by_factors(puzzle, EXPLANATION, partial, &ROOMY).unwrap();
        if let Progress::AllButBestMove(verdict) | Progress::Settled(verdict) = &mut explained {
            let explanation = verdict.analysis.take().unwrap().explanation;
            assert_eq!(explanation.contains("Baillie-PSW"), verdict.rests_on_probable_prime);
            assert!(explanation.len() < 800, "{explanation}");
        }
        assert_eq!(Ok(explained), by_factors(puzzle, NO_DETAILS, partial, &ROOMY));
    });
}

#[test]
fn the_64_bit_paths_settle_what_the_general_one_does() {
    for_random_games(|puzzle, partial, complete| {
        let Ok(target) = u64::try_from(&puzzle.target) else { return };
        let parts = partial.iter().map(|Part { base, exponent, kind }| Part {
            base: u64::try_from(base).unwrap(),
            exponent: *exponent,
            kind: *kind,
        });
        let expected = match by_factors(puzzle, NO_DETAILS, partial, &ROOMY) {
            Ok(Progress::Open) => None,
            progress => Some(opening(&settled(progress))),
        };
        let position = u64::try_from(&puzzle.position).unwrap();
        let primes = prime_rules(&puzzle.rules);
        assert_eq!(primes.opening(target, position, parts.clone()), expected);
        if let Some(outcome) = primes.outcome(parts) {
            let progress = by_factors(&at(1u8, puzzle.clone()), NO_DETAILS, complete, &ROOMY);
            assert_eq!(outcome, settled(progress).value.outcome);
        }
    });
}

#[test]
fn the_shape_alone_settles_most_outcomes() {
    let outcome = |parts: &[(u32, Kind)]| {
        NORMAL.outcome(parts.iter().map(|&(exponent, kind)| Part { base: 0, exponent, kind }))
    };
    assert_eq!(outcome(&[]), Some(Outcome::SecondPlayerWins));
    assert_eq!(outcome(&[(1, Untested); 3]), Some(Outcome::Tie));
    assert_eq!(outcome(&[(1, Prime), (1, Composite)]), Some(Outcome::Tie));
    assert_eq!(outcome(&[(3, Prime), (1, Untested)]), Some(Outcome::Tie));
    assert_eq!(outcome(&[(2, Semiprime)]), Some(Outcome::SecondPlayerWins));
    assert_eq!(outcome(&[(2, Prime), (1, Untested)]), None);
    assert_eq!(outcome(&[(1, Composite)]), None);
}

#[test]
fn misere_play_needs_only_to_know_that_the_target_is_no_prime_power() {
    let progress = |parts: &[_]| by_factors(&misere(exact(parts)), NO_DETAILS, parts, &ROOMY);
    let modulus = mersenne(521) * mersenne(607);
    let parts = [part(2u8, 1, Prime), part(modulus.clone(), 1, Untested)];
    assert_eq!(opening(&settled(progress(&parts))), (TIE, 2));
    assert_eq!(progress(&parts[1..]), Ok(Progress::Open));
    let tie = Progress::AllButBestMove(Verdict::plain(TIE, None));
    assert_eq!(progress(&[part(modulus, 1, Composite)]), Ok(tie));
}

#[test]
fn a_hidden_prime_may_be_smaller_than_a_known_one() {
    let parts = [part(1039u32, 1, Prime), part(1031u32 * 1033, 1, Composite)];
    assert_eq!(progress(&parts, NO_DETAILS), Progress::Open);

    let parts = [part(1021u32, 1, Prime), part(1031u32 * 1033, 1, Composite)];
    assert_eq!(opening(&settled(Ok(progress(&parts, NO_DETAILS)))), (TIE, 1021));
}

#[test]
fn above_64_bits_any_optimal_prime_will_do_or_none() {
    let modulus = mersenne(521) * mersenne(607);
    let parts = [part(1039u32, 1, Prime), part(modulus.clone(), 1, Composite)];
    assert_eq!(opening(&settled(Ok(progress(&parts, LINE)))), (TIE, 1039));

    let parts = [part(modulus.clone(), 1, Semiprime)];
    assert_eq!(
        progress(&parts, NO_DETAILS),
        Progress::AllButBestMove(Verdict::plain(loss(2), None))
    );
    assert_eq!(progress(&parts, LINE), Progress::Open);

    // Playing 2 loses, and the primes that tie are unknown.
    let parts = [part(2u8, 2, Prime), part(modulus.clone(), 1, Untested)];
    let progress = by_factors(&at(modulus, exact(&parts)), NO_DETAILS, &parts, &ROOMY);
    assert_eq!(progress, Ok(Progress::AllButBestMove(Verdict::plain(TIE, None))));
}

#[test]
fn a_probable_prime_is_flagged_only_where_it_matters() {
    let flagged = |small: u64, last: Number, details| {
        let mut parts = widen(&trial_division(small));
        parts.push(part(last, 1, Prime));
        settled(Ok(progress(&parts, details))).rests_on_probable_prime
    };
    assert!(flagged(1, mersenne(89), NO_DETAILS));
    assert!(flagged(2, mersenne(89), NO_DETAILS));
    assert!(flagged(8, mersenne(89), NO_DETAILS), "a tie either way, but only by playing it");
    assert!(flagged(6, mersenne(89), MOVES));
    assert!(!flagged(6, mersenne(89), LINE));
    assert!(!flagged(16, mersenne(89), NO_DETAILS));
    assert!(!flagged(2, Number::from(u64::MAX - 58), MOVES));
}
