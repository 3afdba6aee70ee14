//! One splitter among threads and retries.

use std::sync::Barrier;
use std::thread;

use dashu_int::monty::MontgomeryRepr;

use super::super::ecm::Round;
use super::super::schedule::Schedule;
use super::*;

/// Runs `meanwhile` while another thread's step waits inside a unit, and returns how that ended.
fn while_one_waits(splitter: &Splitter, known: &Factorization, meanwhile: impl FnOnce()) -> Step {
    let (barrier, polls) = (Barrier::new(2), AtomicU32::new(0));
    let stop = || {
        // The first poll comes before a unit is taken.
        if polls.fetch_add(1, Ordering::Relaxed) == 1 {
            barrier.wait();
            barrier.wait();
        }
        false
    };
    thread::scope(|scope| {
        let waiting = scope.spawn(|| splitter.step(&mut known.clone(), &stop));
        barrier.wait();
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(meanwhile));
        barrier.wait();
        result.unwrap();
        waiting.join().unwrap()
    })
}

#[test]
fn threads_reach_the_same_primes() {
    let expected = primes(1, [30, 45, 68, 70]);
    let (splitter, target) =
        (Splitter::new(Kernel::fastest()), expected.iter().product::<Number>());
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut known = Factorization::screen(target.clone());
                while splitter.step(&mut known, &|| false) != Step::Complete {
                    thread::yield_now();
                }
                assert_eq!(powers(&known), expected.clone().map(|prime| (prime, 1)));
            });
        }
    });
}

#[test]
fn effort_counts_no_curve_beyond_one_that_is_still_running() {
    let (splitter, mut known) = (Splitter::new(Kernel::fastest()), hopeless());
    let step = while_one_waits(&splitter, &hopeless(), || {
        for _ in 0..10 {
            assert_eq!(splitter.step(&mut known, &|| false), Step::Worked);
            assert_eq!(known.effort(), 0);
        }
    });
    assert_eq!(step, Step::Worked);
    splitter.step(&mut known, &|| false);
    assert!(known.effort() >= 10);
}

#[test]
fn a_test_is_run_once_while_other_threads_are_busy() {
    let (splitter, known) =
        (Splitter::new(Kernel::fastest()), Factorization::screen(mersenne(1279)));
    let other = || assert_eq!(splitter.step(&mut known.clone(), &|| false), Step::Busy);
    assert_eq!(while_one_waits(&splitter, &known, other), Step::Learned);
}

#[test]
fn a_hint_drops_the_sieve_and_stops_its_threads() {
    let [p, q] = primes(2, [80, 82]);
    let (splitter, mut known) = (Splitter::new(Kernel::fastest()), tested(&p * q));
    assert_eq!(splitter.sieve_progress(), None);
    while splitter.sieve_progress().is_none_or(|progress| progress.done == 0.0) {
        assert_eq!(splitter.step(&mut known, &|| false), Step::Worked);
    }
    let sieving = splitter.bytes();
    assert!(sieving <= Splitter::peak_bytes(&known, 1));
    let step = while_one_waits(&splitter, &known.clone(), || {
        known.learn(&p);
        assert_eq!(splitter.step(&mut known, &|| false), Step::Learned);
    });
    assert_eq!(step, Step::Learned);
    assert!(splitter.sieve_progress().is_none() && splitter.bytes() < sieving / 10);
}

#[test]
fn retries_add_up() {
    let expected = primes(3, [40, 66, 70]);
    let mut known = Factorization::screen(expected.iter().product());
    let (splitter, mut retries) = (Splitter::new(Kernel::fastest()), 0);
    while !known.is_complete() {
        let stop = stop_at(300);
        while matches!(splitter.step(&mut known, &stop), Step::Worked | Step::Learned) {}
        retries += 1;
    }
    assert!(retries > 3);
    assert_eq!(powers(&known), expected.map(|prime| (prime, 1)));
}

#[test]
fn a_round_that_is_stopped_in_either_stage_finds_the_same() {
    // At these bounds stage 2 has two blocks, and finds a different set of these with each curve.
    let n: Number = primes(8, [38, 40, 42, 44, 46, 48]).iter().product();
    for kernel in Kernel::available() {
        let new_round = || Round::new(&Schedule::new(&n, kernel), 200);
        let polls = AtomicU32::new(0);
        let count = || polls.fetch_add(1, Ordering::Relaxed) == u32::MAX;
        let expected = new_round().run(&n, kernel, &count).unwrap();
        assert!(!expected.is_empty());
        let polls = polls.into_inner();
        for limit in [polls / 8, polls * 2 / 3, polls] {
            let (mut round, polls_again) = (new_round(), AtomicU32::new(0));
            assert!(round.run(&n, kernel, &stop_at(limit)).is_err());
            let count = || polls_again.fetch_add(1, Ordering::Relaxed) == u32::MAX;
            assert_eq!(round.run(&n, kernel, &count), Ok(expected.clone()));
            assert!(polls_again.into_inner() < polls - limit / 3);
        }
    }
}

#[test]
fn a_large_primality_test_stops_in_either_half() {
    let (prime, polls) = (Factorization::screen(mersenne(2203)), AtomicU32::new(0));
    let mut known = prime.clone();
    known.test_next(&|| polls.fetch_add(1, Ordering::Relaxed) == u32::MAX);
    assert!(known.is_complete());
    let polls = polls.into_inner();
    assert!(polls >= 2 * 2200 / 32);
    for limit in [1, polls / 4, polls] {
        let mut known = prime.clone();
        assert_eq!(known.test_next(&stop_at(limit)), Step::Stopped);
        assert_eq!(known, prime);
    }
}

#[test]
fn the_test_that_polls_accepts_primes_of_any_form() {
    let (mut rng, mut found) = (Rng::with_seed(9), 0);
    while found < 8 {
        let n = odd_number(&mut rng, 770);
        if Factorization::screen(n.clone()).parts().len() == 1 {
            let ring = MontgomeryRepr::new(n.clone());
            let is_prime = ring.reduce(3u8).pow(&(&n - 1u8)) == ring.reduce(1u8);
            assert_eq!(tested(n).is_complete(), is_prime);
            found += usize::from(is_prime);
        }
    }
}
