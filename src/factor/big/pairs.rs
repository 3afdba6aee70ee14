//! Which giant and baby steps ECM's second stage compares.
//!
//! Giant g and baby b stand for the two candidates g * wheel ± b. In about a third of the pairs
//! neither is prime.

use std::sync::OnceLock;

use dashu_int::ops::Gcd;

use super::schedule::{LEVELS, LISTED_BELOW, Level};
use crate::factor::word::primes_below;

pub struct Pairs {
    pub wheel: u32,
    /// Giants are numbered from 1 to this.
    pub giants: usize,
    /// For each of the first giants, the babies with which it makes a prime.
    listed: Vec<Vec<u8>>,
    all_babies: Vec<u8>,
}

impl Pairs {
    /// The pairs for one of [`LEVELS`].
    pub fn of_level(level: usize) -> &'static Self {
        static PAIRS: [OnceLock<Pairs>; LEVELS.len()] = [const { OnceLock::new() }; _];
        PAIRS[level].get_or_init(|| Self::new(&LEVELS[level]))
    }

    fn new(level: &Level) -> Self {
        let (wheel, giants) = (level.wheel as usize, level.b2.div_ceil(level.wheel) as usize);
        let babies = babies(wheel);
        let mut listed = vec![Vec::new(); 1 + giants.min(LISTED_BELOW / wheel)];
        for prime in primes_below(listed.len() * wheel - wheel / 2) {
            let giant = (prime + wheel / 2) / wheel;
            if let Ok(baby) = babies.binary_search(&prime.abs_diff(giant * wheel)) {
                listed[giant].push(baby as u8);
            }
        }
        for babies in &mut listed {
            babies.sort_unstable();
            babies.dedup();
        }
        let all_babies = (0..=u8::MAX).take(babies.len()).collect();
        Self { wheel: level.wheel, giants, listed, all_babies }
    }

    /// Indices into the baby steps, which are in ascending order.
    #[inline]
    pub fn babies_of(&self, giant: usize) -> &[u8] {
        self.listed.get(giant).unwrap_or(&self.all_babies)
    }
}

fn babies(wheel: usize) -> Vec<usize> {
    (1..wheel / 2).filter(|baby| baby.gcd(wheel) == 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_prime_between_the_bounds_is_in_a_pair() {
        let reaches_past_the_list = |level: &Level| level.b2 as usize > LISTED_BELOW;
        let last = LEVELS.iter().position(reaches_past_the_list).unwrap();
        for (index, level) in LEVELS[..=last].iter().enumerate() {
            let (pairs, wheel) = (Pairs::of_level(index), level.wheel as usize);
            let (babies, mut covered) = (babies(wheel), vec![false; (pairs.giants + 1) * wheel]);
            for giant in 1..=pairs.giants {
                for baby in pairs.babies_of(giant).iter().map(|&at| babies[usize::from(at)]) {
                    (covered[giant * wheel - baby], covered[giant * wheel + baby]) = (true, true);
                }
            }
            let mut primes = primes_below(level.b2 as usize).filter(|&p| p > level.b1 as usize);
            assert_eq!(primes.find(|&prime| !covered[prime]), None, "level {index}");
        }
    }
}
