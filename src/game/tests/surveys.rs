//! Counts over an interval.

use std::cell::Cell;

use super::*;

fn survey(rules: &Rules, min: impl Into<Number>, max: impl Into<Number>) -> Survey {
    Survey { rules: rules.clone(), min: min.into(), max: max.into() }
}

fn count(survey: &Survey) -> Counts {
    survey.formula().unwrap().count(&ROOMY, &|| false).unwrap()
}

fn one_by_one(rules: &Rules, targets: impl Iterator<Item = Number>) -> Counts {
    let mut counts = Counts::default();
    targets.for_each(|each| counts.add(solve(&start(rules, each), NO_DETAILS).value.outcome, 1u8));
    counts
}

fn counts(first: u64, second: u64, ties: u64) -> Counts {
    Counts { first: first.into(), second: second.into(), ties: ties.into() }
}

fn default_rules(game: Game) -> Rules {
    rules(game, Multipliers::Default, false)
}

#[test]
fn random_intervals_agree_with_the_verdicts() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..600 {
        let rules = random_rules(&mut rng);
        let min = rng.u64(0..3000) >> rng.u8(0..12);
        let (min, max) = (min + 1, min + 1 + (rng.u64(0..1000) >> rng.u8(0..10)));
        let expected = one_by_one(&rules, (min..=max).map(Number::from));
        assert_eq!(count(&survey(&rules, min, max)), expected, "{rules:?} {min} {max}");
    }
}

/// Every target is the edge of an interval here, so no two errors can cancel.
#[test]
fn each_target_alone_agrees_with_its_verdict() {
    let all = [Multipliers::Default, range(3, 3), range(2, 3), set(&[2, 3, 4, 6]), set(&[2, 9])];
    for (multipliers, game) in all.iter().flat_map(|m| [(m, Game::Reach), (m, Game::Exact)]) {
        for rules in [false, true].map(|misere| rules(game, multipliers.clone(), misere)) {
            for target in 1..=2000u64 {
                let expected = one_by_one(&rules, [target.into()].into_iter());
                assert_eq!(count(&survey(&rules, target, target)), expected, "{rules:?} {target}");
            }
        }
    }
}

#[test]
fn big_intervals_agree_with_the_verdicts_across_a_boundary() {
    let cases = [
        (default_rules(Game::Reach), power(18, 980)),
        (rules(Game::Reach, set(&[2, 3, 5, 7]), true), power(14, 1000)),
        (rules(Game::Reach, set(&[2, 9]), false), power(18, 50)),
        (rules(Game::Exact, set(&[2, 3]), false), power(6, 200)),
        (rules(Game::Exact, range(2, u64::MAX), false), u64::MAX.into()),
        (rules(Game::Exact, set(&[7]), true), power(7, 1000)),
        (default_rules(Game::Exact), power(1009, 2)),
    ];
    for (rules, boundary) in cases {
        let min = boundary - 5u8;
        let expected = one_by_one(&rules, (0..=10u8).map(|step| &min + step));
        assert!(![&expected.first, &expected.second, &expected.ties].contains(&&11u8.into()));
        assert_eq!(count(&survey(&rules, min.clone(), min + 10u8)), expected, "{rules:?}");
    }
}

#[test]
fn the_known_counts_up_to_powers_of_ten() {
    let known = [
        (3, counts(293, 315, 392), 828u64),
        (6, counts(122652, 210393, 666955), 889208),
        (9, counts(76942193, 160796798, 762261009), 675883512),
        (12, counts(56208515090, 131126230311, 812665254599), 894986258040),
    ];
    for (digits, exact, reach_first) in known {
        let up_to = |game| count(&survey(&default_rules(game), 1u8, power(10, digits)));
        assert_eq!(up_to(Game::Exact), exact);
        assert_eq!(up_to(Game::Reach).first, reach_first.into());
    }
}

#[test]
fn primes_are_counted_only_up_to_a_limit() {
    let up_to = |max: u64| survey(&default_rules(Game::Exact), 1u8, max);
    assert!(up_to(Survey::MAX_BY_PRIME_COUNTS + 1).formula().is_none());
    assert!(up_to(Survey::MAX_BY_PRIME_COUNTS).formula().unwrap().bytes(&ROOMY) < 128 << 20);
}

#[test]
fn a_survey_stops_at_the_first_poll_that_says_so() {
    let surveys = [
        survey(&default_rules(Game::Exact), 1u8, Survey::MAX_BY_PRIME_COUNTS),
        survey(&default_rules(Game::Reach), 1u8, mersenne(4096)),
        survey(&rules(Game::Reach, set(&[2, 9]), true), 1u8, mersenne(4096)),
        survey(&rules(Game::Exact, set(&[2, 3]), false), 1u8, mersenne(4096)),
    ];
    for survey in surveys {
        let polls = Cell::new(0);
        let stop = || polls.replace(polls.get() + 1) == 2;
        assert_eq!(survey.formula().unwrap().count(&ROOMY, &stop), Err(Refusal::Stopped));
        assert_eq!(polls.get(), 3);
    }
}
