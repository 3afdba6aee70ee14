//! Seeded numbers of a known shape, made without the code under test.

use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;

/// A prime of exactly `bits` bits, from 8 up. Fermat's test is enough for random candidates.
pub fn prime(bits: usize, seed: u64) -> UBig {
    let mut rng = fastrand::Rng::with_seed(seed ^ (bits as u64) << 40);
    loop {
        let bytes: Vec<u8> = (0..bits.div_ceil(8)).map(|_| rng.u8(..)).collect();
        let mut candidate = UBig::from_le_bytes(&bytes) | UBig::ONE;
        candidate.clear_high_bits(bits);
        candidate.set_bit(bits - 1);
        let small = [3u8, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
        let ring = ConstDivisor::new(candidate.clone());
        let passes = |base: u8| ring.reduce(base).pow(&(&candidate - 1u8)).residue().is_one();
        if small.iter().all(|&prime| &candidate % prime != 0) && small.into_iter().all(passes) {
            return candidate;
        }
    }
}

/// Two primes of half of `bits` each, the smaller first.
pub fn prime_pair(bits: usize, seed: u64) -> [UBig; 2] {
    let mut pair = [prime(bits / 2, 2 * seed), prime(bits / 2, 2 * seed + 1)];
    pair.sort();
    pair
}

pub fn semiprime(bits: usize, seed: u64) -> UBig {
    prime_pair(bits, seed).into_iter().product()
}

/// A semiprime that no budget is enough to split.
pub fn unfactorable(seed: u64) -> UBig {
    semiprime(512, seed)
}
