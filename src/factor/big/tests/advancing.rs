//! Brief attempts, stopping, effort, and the hand-over between the curves and the sieve.

use super::*;

#[test]
fn work_ends_at_the_poll_that_stops_it() {
    for kernel in Kernel::available() {
        for target in [hopeless(), tested(mersenne(1279) * mersenne(2281))] {
            for limit in [1, 2, 5, 12, 30] {
                let mut stopped = target.clone();
                assert_eq!(advance(&mut stopped, kernel, &stop_at(limit)), Step::Stopped);
                assert_eq!(stopped.parts(), target.parts());
            }
        }
    }
}

#[test]
fn a_resumed_search_goes_on_as_if_it_had_not_stopped() {
    for kernel in Kernel::available() {
        let mut stopped = hopeless();
        advance(&mut stopped, kernel, &stop_at(500));
        let effort = stopped.effort();
        assert!(effort > 0);

        let mut resumed = hopeless();
        resumed.resume(effort);
        assert_eq!(resumed, stopped);
        advance(&mut resumed, kernel, &stop_at(1000));
        assert!(resumed.effort() > effort);
    }
}

#[test]
fn the_pieces_of_a_split_inherit_its_effort() {
    let [p, q, r] = primes(2, [100, 110, 120]);
    let mut factorization = tested(&p * q * r);
    factorization.resume(64);
    factorization.learn(&p);
    assert_eq!(factorization.effort(), 64);
}

#[test]
fn a_forged_effort_hides_no_easy_factor() {
    // Curves this far along find all the primes of the second target at once.
    for target in [primes(3, [20, 140]).iter().product(), primes(4, [22; 7]).iter().product()] {
        for kernel in Kernel::available() {
            let mut forged = tested(Number::clone(&target));
            forged.resume(u32::MAX);
            let splitter = Splitter::new(kernel);
            while splitter.step(&mut forged, &|| false) != Step::Learned {
                assert_eq!(splitter.sieve_progress(), None, "the sieve ran before the curves");
            }
        }
    }
}

#[test]
fn a_brief_attempt_finds_an_easy_factor() {
    let [p, q] = primes(5, [28, 200]);
    for kernel in Kernel::available() {
        let mut factorization = Factorization::screen(&p * &q);
        while factorization.advance_briefly(kernel, &|| false) == Step::Learned {}
        assert!(factorization.is_complete());
    }
}

#[test]
fn a_brief_attempt_declines_long_rounds_huge_tests_and_a_long_sieve() {
    let mut due_for_sieve = tested(primes(6, [70, 71]).iter().product());
    due_for_sieve.resume(1_000_000);
    for kernel in Kernel::available() {
        for target in [hopeless(), Factorization::screen(mersenne(3217)), due_for_sieve.clone()] {
            let mut declined = target.clone();
            assert_eq!(declined.advance_briefly(kernel, &|| false), Step::NeedsLong);
            assert_eq!(declined.parts(), target.parts());
        }
    }
}

#[test]
fn an_easy_composite_does_not_wait_for_a_hopeless_one_of_either_size() {
    let [p, q] = primes(7, [30, 400]);
    let easy = &p * q;
    let larger: Number = primes(9, [300, 310]).iter().product();
    for kernel in Kernel::available() {
        for hard in [hopeless().target(), &larger] {
            let mut factorization = Factorization::screen(&easy * hard);
            factorization.learn(&easy);
            advance_until(&mut factorization, kernel, |found| has_base(found, &p));
        }
    }
}

#[test]
fn the_sieve_takes_over_from_the_curves() {
    assert_factors(&primes(8, [77, 78]));
}
