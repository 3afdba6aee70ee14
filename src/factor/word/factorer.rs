//! Drives entries through primality tests and splits.

use super::factors::WordFactors;
use super::kernel::Kernel;
use super::primality::{BaseTwoTest, LucasTest};
use super::rho;
use super::ring::MAX_LANES;
use super::trial::{self, LeastPrime, Screen};

/// How much work [`WordFactorer::refine`] may spend on an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Primality tests, and no splitting.
    Primality,
    /// Also a short, fixed round of splitting.
    FirstRound,
    /// As much as it takes.
    Unlimited,
}

/// Factors words. It holds working memory, so keep one for each thread.
pub struct WordFactorer {
    kernel: Kernel,
    scratch: Box<trial::Scratch>,
}

impl WordFactorer {
    /// A factorer that computes with `kernel`.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, scratch: Box::default() }
    }

    /// Appends an entry for each nonzero target, after trial division and a test for powers.
    pub fn screen(&mut self, targets: &[u64], out: &mut Vec<WordFactors>) {
        self.kernel.divide(Screen { targets, deep: false, scratch: &mut self.scratch, out });
    }

    /// Refines each entry until it is `settled` or complete, or `effort` is spent.
    pub fn refine(
        &mut self,
        work: &mut [WordFactors],
        effort: Effort,
        mut settled: impl FnMut(usize, &WordFactors) -> bool,
    ) {
        for (index, entry) in work.iter_mut().enumerate() {
            while !settled(index, entry) {
                if let Some(part) = entry.first_untested() {
                    let moduli = [entry.part(part).base; MAX_LANES];
                    let is_prime = self.kernel.run(&moduli, BaseTwoTest) != 0
                        && self.kernel.run(&moduli, LucasTest) != 0;
                    entry.set_primality(part, is_prime);
                } else if let Some(part) = entry.first_composite() {
                    let base = entry.part(part).base;
                    let divisor = match (effort, u32::try_from(base)) {
                        (Effort::Primality, _) | (Effort::FirstRound, Err(_)) => break,
                        (_, Ok(base)) => self.kernel.divide(LeastPrime(base)),
                        (Effort::Unlimited, Err(_)) => rho::find_divisor(base),
                    };
                    entry.split(part, divisor);
                } else {
                    break;
                }
            }
        }
    }

    /// Appends the complete factorization of each nonzero target.
    pub fn factor(&mut self, targets: &[u64], out: &mut Vec<WordFactors>) {
        let start = out.len();
        self.kernel.divide(Screen { targets, deep: true, scratch: &mut self.scratch, out });
        self.refine(&mut out[start..], Effort::Unlimited, |_, _| false);
    }
}
