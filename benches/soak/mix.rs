//! Random requests, each with the answer that it must get.

use std::sync::LazyLock;

use dashu_int::UBig;
use fastrand::Rng;
use mulgame::proto::query::Multipliers;
use mulgame::proto::{
    BatchSolveRequest, BatchSolveResponse, Details, Factorization, Game, MultiplierRange,
    MultiplierSet, Outcome, PrimePower, Query, Verdict,
};

use crate::common::calls::{with_budget, with_factorization};
use crate::common::numbers::{prime, semiprime};
use crate::served::oracle::{self, Composed, Value};

/// How many targets are asked about again and again.
const HOT_TARGETS: u64 = 1000;

pub struct Case {
    pub query: Query,
    /// A value, or the reason of an error.
    expected: Result<Value, &'static str>,
    factorization: Option<Factorization>,
    grundy: Option<u32>,
}

impl Case {
    pub fn random(rng: &mut Rng) -> Self {
        match rng.u32(..100_000) {
            0..2 => Self::unfactorable(rng),
            2..6 => {
                Self::solvable(Query::exact(semiprime(96, rng.u64(..1 << 32))), Value::won_in(2))
            }
            6..100 => Self::big(rng),
            100..150 => Self::reach_with_set(rng),
            150..2_000 => Self::bad(rng),
            2_000..5_000 => Self::factored(&Composed::random(rng)),
            5_000..8_000 => Self::misere(rng),
            8_000..9_000 => Self::grundy(rng),
            9_000..30_000 => Self::exact(&mut Rng::with_seed(rng.u64(..HOT_TARGETS))),
            30_000..60_000 => Self::exact(rng),
            _ => Self::reach(rng.u64(1..).into(), rng),
        }
    }

    pub fn check(&self, answer: Result<&Verdict, &str>) {
        let value =
            answer.map(|verdict| Value { outcome: verdict.outcome(), plies: verdict.plies });
        assert_eq!(value, self.expected, "{:?}", self.query);
        let factorization = answer.ok().and_then(|verdict| verdict.factorization.as_ref());
        assert_eq!(factorization, self.factorization.as_ref(), "{:?}", self.query);
        assert_eq!(answer.ok().and_then(|verdict| verdict.grundy), self.grundy, "{:?}", self.query);
    }

    fn solvable(query: Query, value: Value) -> Self {
        Self { query, expected: Ok(value), factorization: None, grundy: None }
    }

    fn failing(query: Query, reason: &'static str) -> Self {
        Self { query, expected: Err(reason), factorization: None, grundy: None }
    }

    fn reach(target: UBig, rng: &mut Rng) -> Self {
        let min = rng.u64(2..10);
        let max = rng.u64(min..100);
        let multipliers = Some(Multipliers::Range(MultiplierRange { min, max }));
        let value = oracle::reach(&target, min, max);
        Self::solvable(Query { multipliers, ..Query::reach(target) }, value)
    }

    /// A set with no gap plays as the range does.
    fn reach_with_set(rng: &mut Rng) -> Self {
        let target = rng.u64(1..1 << 32);
        let multipliers = Some(Multipliers::Set(MultiplierSet { values: vec![2, 3, 4] }));
        let value = oracle::reach(&target.into(), 2, 4);
        Self::solvable(Query { multipliers, ..Query::reach(target) }, value)
    }

    fn exact(rng: &mut Rng) -> Self {
        let number = Composed::random(rng);
        Self::solvable(Query::exact(number.target), number.value())
    }

    fn misere(rng: &mut Rng) -> Self {
        let (query, plies) = if rng.bool() {
            // One ply longer than normal play to half the target.
            let target = rng.u64(2..);
            (Query::reach(target), Some(oracle::reach(&target.div_ceil(2).into(), 2, 9).plies + 1))
        } else {
            // With a second prime, nobody has to land.
            let Composed { target, powers } = Composed::random(rng);
            (Query::exact(target), (powers.len() < 2).then(|| powers.values().sum()))
        };
        let lost_by_last = |plies| Value { plies, ..Value::won_in(plies + 1) };
        Self::solvable(Query { misere: true, ..query }, plies.map_or(Value::TIE, lost_by_last))
    }

    fn grundy(rng: &mut Rng) -> Self {
        static VALUES: LazyLock<Vec<u32>> = LazyLock::new(|| oracle::grundy_values(100_000));
        let target = rng.usize(1..VALUES.len());
        let details = Some(Details { grundy: true, ..Details::default() });
        let value = oracle::reach(&target.into(), 2, 9);
        let case = Self::solvable(Query { details, ..Query::reach(target) }, value);
        Self { grundy: Some(VALUES[target]), ..case }
    }

    fn factored(number: &Composed) -> Self {
        Self {
            query: with_factorization(Query::exact(number.target)),
            expected: Ok(number.value()),
            factorization: Some(factorization(number)),
            grundy: None,
        }
    }

    fn big(rng: &mut Rng) -> Self {
        let prime = big_prime(rng);
        match rng.u8(..3) {
            0 => Self::reach(prime * rng.u64(1..), rng),
            1 => Self::solvable(Query::exact(prime * 6u8 * rng.u64(1..)), Value::TIE),
            _ => {
                let (twos, exponent) = (rng.u32(1..5), rng.u32(1..5));
                let target = prime.pow(exponent as usize) << twos as usize;
                Self::solvable(Query::exact(target), oracle::exact([twos, exponent]))
            }
        }
    }

    fn unfactorable(rng: &mut Rng) -> Self {
        let target = big_prime(rng) * prime(200, rng.u64(..));
        Self::failing(with_budget(20, Query::exact(target)), "BUDGET_EXHAUSTED")
    }

    fn bad(rng: &mut Rng) -> Self {
        let twelve = Query::exact(12);
        let backwards = Multipliers::Range(MultiplierRange { min: 9, max: 2 });
        let (query, reason) = match rng.u8(..7) {
            0 => (Query::exact("twelve"), "INVALID_TARGET"),
            1 => (Query::reach(0), "INVALID_TARGET"),
            2 => (Query::reach("9".repeat(2000)), "NUMBER_TOO_LARGE"),
            3 => (Query { game: 7, ..twelve }, "INVALID_GAME"),
            4 => (Query { position: "-1".into(), ..twelve }, "INVALID_POSITION"),
            5 => (Query { multipliers: Some(backwards), ..twelve }, "INVALID_MULTIPLIERS"),
            _ => (Query { known_factors: vec!["5".into()], ..twelve }, "INVALID_KNOWN_FACTOR"),
        };
        Self::failing(query, reason)
    }
}

pub fn factorization(number: &Composed) -> Factorization {
    let power = |(prime, &exponent): (&u64, _)| PrimePower { prime: prime.to_string(), exponent };
    let factors = number.powers.iter().map(power).collect();
    Factorization { factors, ..Factorization::default() }
}

/// Of 256 to 760 bits.
fn big_prime(rng: &mut Rng) -> &'static UBig {
    static PRIMES: LazyLock<Vec<UBig>> =
        LazyLock::new(|| (256..768).step_by(8).map(|bits| prime(bits, 1)).collect());
    &PRIMES[rng.usize(..PRIMES.len())]
}

pub struct Batch {
    pub request: BatchSolveRequest,
    outcomes: Vec<Outcome>,
}

impl Batch {
    pub fn random(rng: &mut Rng, len: usize) -> Self {
        let game = if rng.bool() { Game::Reach } else { Game::Exact };
        let case = |_| match game {
            _ if rng.u32(..1000) == 0 => (0, Outcome::Unspecified),
            Game::Reach => {
                let target = rng.u64(1..);
                (target, oracle::reach(&target.into(), 2, 9).outcome)
            }
            _ => {
                let number = Composed::random(rng);
                (number.target, number.value().outcome)
            }
        };
        let (targets, outcomes) = (0..len).map(case).unzip();
        let request = BatchSolveRequest { game: game.into(), targets, ..Default::default() };
        Self { request, outcomes }
    }

    pub fn check(&self, response: &BatchSolveResponse) {
        assert_eq!(response.outcomes.len(), self.outcomes.len(), "answers were lost or doubled");
        for (index, outcome) in response.outcomes().enumerate() {
            let target = self.request.targets[index];
            let reason = response.errors.get(&(index as u32)).map(|error| error.reason.as_str());
            let expected = (self.outcomes[index], (target == 0).then_some("INVALID_TARGET"));
            assert_eq!((outcome, reason), expected, "{:?} at {target}", self.request.game());
        }
    }
}
