//! The sieve alone, with no curves before it to hide a fault.

use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use fastrand::Rng;

use super::matrix::Matrix;
use super::parameters::{BLOCK, LANES};
use super::*;
use crate::factor::big::tests::prime;

fn semiprime(rng: &mut Rng, bits: usize) -> Number {
    prime(rng, bits / 2) * prime(rng, bits - bits / 2 + 1)
}

fn finish<T>(work: impl Future<Output = T> + Send + 'static) -> T {
    Resumable::new(work).run(&|| false).unwrap()
}

/// Steps to the end, which must be a proper divisor of `n`.
#[track_caller]
fn run(sieve: &Sieve, n: &Number, stop: Stop) -> Number {
    loop {
        if let Ok(Some(divisor)) = sieve.step(stop) {
            assert!(!divisor.is_one() && divisor != *n && n.is_multiple_of(&divisor), "{n}");
            return divisor;
        }
    }
}

#[track_caller]
fn assert_splits(n: &Number) -> Number {
    run(&Sieve::new(n, Kernel::fastest()), n, &|| false)
}

/// What only a far larger number would get: blocks, both kinds of bucket, pairs and Lanczos.
fn as_if_large(bits: usize) -> Parameters {
    let small = Parameters::for_bits(bits);
    Parameters { primes: 4_096, cells: 2 * BLOCK, pair_bits: 38, allowance: 12, ..small }
}

#[test]
fn thousands_of_semiprimes_split_on_every_kernel() {
    let (mut rng, kernels) = (Rng::with_seed(1), Kernel::available());
    for (sizes, each) in [(65..=84, 90), (85..=110, 10), (111..=140, 2)] {
        for (bits, &kernel) in sizes.flat_map(|bits| vec![bits; each]).zip(kernels.iter().cycle()) {
            let n = semiprime(&mut rng, bits);
            run(&Sieve::new(&n, kernel), &n, &|| false);
        }
    }
}

#[test]
fn unbalanced_numbers_three_primes_and_a_square_times_a_prime_split() {
    let mut rng = Rng::with_seed(2);
    for bits in 68..100 {
        let [small, p, q, r] =
            [14, bits / 3, bits / 3, bits / 3 + 2].map(|bits| prime(&mut rng, bits));
        assert_splits(&(small * prime(&mut rng, bits - 12)));
        assert_splits(&(&p * q * &r));
        assert_splits(&(p.sqr() * r));
    }
}

#[test]
fn a_prime_of_the_base_or_of_a_multiplier_is_found() {
    let mut rng = Rng::with_seed(3);
    for small in [3u32, 5, 7, 17, 41, 73, 257, 509, 1031] {
        for _ in 0..8 {
            assert_eq!(assert_splits(&(prime(&mut rng, 110) * small)), small.into());
        }
    }
}

#[test]
fn the_methods_for_large_numbers_work_on_small_ones() {
    let mut rng = Rng::with_seed(4);
    for kernel in Kernel::available() {
        let n = semiprime(&mut rng, 150);
        let sieve = Sieve::with_parameters(n.clone(), kernel, as_if_large(150));
        while sieve.state.lock().matrix_bytes == 0 {
            assert_eq!(sieve.step(&|| false), Ok(None));
        }
        assert!(sieve.step(&|| false).unwrap().is_some(), "the first matrix failed");
    }
}

#[test]
fn every_kernel_finds_the_same_relations_and_each_is_true() {
    let n = semiprime(&mut Rng::with_seed(5), 150);
    let base = Arc::new(finish(Base::new(n, as_if_large(150))).unwrap());
    assert!(base.largest_prime() > 2 * BLOCK as u64);
    let relations = |kernel| {
        let mut collection = Collection::new(Arc::clone(&base));
        let mut assignment = collection.assign();
        Worker::new(Arc::clone(&base), kernel).run(&mut assignment, &|| false).unwrap();
        let batch = assignment.batch;
        assert!(batch.relations.iter().any(|relation| relation.large_primes[0] != 1));
        for (index, relation) in batch.relations.iter().enumerate() {
            let factor = |factor: u32| match factor {
                batch::MINUS_ONE => &base.kn - 1u8,
                batch::TWO => 2u8.into(),
                odd => base.primes[(odd - batch::FIRST_ODD) as usize].into(),
            };
            let large = relation.large_primes.map(Number::from);
            let value: Number = batch.factors(index).map(factor).chain(large).product();
            let root = batch.family.root(relation.member, relation.x.into());
            assert_eq!(root.sqr() % &base.kn, value * 4u8 % &base.kn);
        }
        batch.fingerprints
    };
    let found: Vec<_> = Kernel::available().into_iter().map(relations).collect();
    assert!(found.windows(2).all(|pair| pair[0] == pair[1]));
}

#[test]
fn both_solvers_find_true_and_varied_dependencies() {
    let mut rng = Rng::with_seed(6);
    for rows in [300, 1_000, 1_777] {
        let mut columns = lists::Lists::default();
        for _ in 0..rows + 40 {
            let mut column: Vec<_> =
                (0..20).map(|_| rng.u32(..rows) * rng.u32(1..=64) / 64).collect();
            column.sort_unstable();
            column.dedup();
            columns.push(column);
        }
        let matrix = Matrix { columns, rows: rows as usize, cycles: Vec::new() };
        let mut rng = rng.fork();
        finish(async move {
            let dense = gauss::dependencies(&matrix, &mut rng).await;
            for words in [dense, lanczos::dependencies(&matrix, &mut rng).await] {
                let mut sums = vec![0; matrix.rows];
                for (column, word) in words.iter().enumerate() {
                    matrix.columns.get(column).iter().for_each(|&row| sums[row as usize] ^= word);
                }
                assert!(sums.iter().all(|&sum| sum == 0));
                // As many dependencies are independent as words are.
                let basis = words.iter().fold(Vec::new(), |mut basis: Vec<u64>, &word| {
                    let rest = basis.iter().fold(word, |rest, other| rest.min(rest ^ other));
                    basis.extend((rest != 0).then_some(rest));
                    basis
                });
                assert!(basis.len() >= 20, "{} of {rows}", basis.len());
            }
        });
    }
}

#[test]
fn it_sieves_on_when_no_dependency_splits() {
    // No congruence splits a prime.
    let sieve = Sieve::new(&prime(&mut Rng::with_seed(7), 66), Kernel::fastest());
    let mut matrices = 0;
    while matrices < 10 {
        matrices += usize::from(sieve.state.lock().matrix_bytes != 0);
        assert_eq!(sieve.step(&|| false), Ok(None));
    }
}

#[test]
fn families_never_run_out_or_repeat() {
    let n = semiprime(&mut Rng::with_seed(8), 65);
    let base = finish(Base::new(n, Parameters::for_bits(65))).unwrap();
    let mut families = family::Families::new(&base);
    let distinct: foldhash::HashSet<_> = (0..5_000).map(|_| families.next(&base).a).collect();
    assert_eq!(distinct.len(), 5_000);
}

#[test]
fn a_run_that_is_stopped_anywhere_gives_the_same_for_the_same_work() {
    let n = semiprime(&mut Rng::with_seed(9), 130);
    let parameters = Parameters { lanczos_from: 0, ..Parameters::for_bits(130) };
    let run_stopping_one_in = |period: u32| {
        let (polls, rng) = (AtomicU32::new(0), Mutex::new(Rng::with_seed(9)));
        let stop = || {
            polls.fetch_add(1, Ordering::Relaxed);
            rng.lock().u32(..period) == 0
        };
        let divisor =
            run(&Sieve::with_parameters(n.clone(), Kernel::fastest(), parameters), &n, &stop);
        ((&n / &divisor).min(divisor), polls.into_inner())
    };
    let (expected, work) = run_stopping_one_in(u32::MAX);
    for period in [1, 3, 50] {
        let (divisor, polls) = run_stopping_one_in(period);
        assert_eq!(divisor, expected);
        assert!(polls.abs_diff(work) <= work / 10, "{polls} against {work}");
    }
}

#[test]
fn threads_share_one_sieve() {
    let n = semiprime(&mut Rng::with_seed(10), 140);
    let sieve = Sieve::new(&n, Kernel::fastest());
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| run(&sieve, &n, &|| false));
        }
    });
}

#[test]
fn progress_follows_the_work_and_memory_stays_within_its_bound() {
    let n = semiprime(&mut Rng::with_seed(11), 150);
    let (sieve, mut shares) = (Sieve::new(&n, Kernel::fastest()), Vec::new());
    while sieve.step(&|| false) == Ok(None) {
        shares.push(sieve.progress().done);
        assert!(sieve.bytes() <= Sieve::peak_bytes(n.bit_len(), 1));
    }
    assert!(shares.is_sorted());
    for (step, share) in shares.iter().enumerate() {
        assert!((share - step as f64 / shares.len() as f64).abs() < 0.15, "{shares:?}");
    }
}

#[test]
fn every_size_has_sound_parameters_and_the_stated_memory() {
    for bits in 65..=MAX_BITS {
        let parameters = Parameters::for_bits(bits);
        let Parameters { primes, cells, unsieved, .. } = parameters;
        assert!(primes.is_multiple_of(LANES) && unsieved < primes && primes <= 1 << 17);
        assert_eq!(parameters.block_len() * parameters.blocks(), cells);
        let limit = if bits <= 230 { 64 << 20 } else { 512 << 20 };
        assert!(Sieve::peak_bytes(bits, 4) < limit, "{bits}");
    }
    assert_eq!(Sieve::time(MAX_BITS + 1), None);
}

#[test]
fn the_largest_size_yields_relations() {
    let n = semiprime(&mut Rng::with_seed(12), MAX_BITS - 1);
    let sieve = Sieve::new(&n, Kernel::fastest());
    assert_eq!(sieve.step(&|| false), Ok(None));
    let mut assignment = sieve.state.lock().collection().assign();
    assignment.members.end = 24;
    let base = Arc::clone(&sieve.state.lock().collection().base);
    Worker::new(base, Kernel::fastest()).run(&mut assignment, &|| false).unwrap();
    assert!(!assignment.batch.relations.is_empty());
}
