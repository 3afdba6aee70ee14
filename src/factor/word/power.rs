//! Perfect powers of rough numbers, in a few nanoseconds.
//!
//! The seventh power of a rough number overflows a word, so only square, cube and fifth roots are
//! tried. Floating point proposes a root and integer arithmetic checks it.

use super::primes::LEAST_ROUGH;

const _: () = assert!(LEAST_ROUGH.checked_pow(7).is_none());

/// Each prime of a modulus is 1 more than a multiple of the exponent, so few residues are powers.
static CUBES: PowerResidues<{ 7 * 13 * 19 * 9 }> = PowerResidues::new(3);
static FIFTH_POWERS: PowerResidues<{ 11 * 31 * 41 }> = PowerResidues::new(5);

/// A bit for each residue modulo `MODULUS`, set if a perfect power can leave it.
struct PowerResidues<const MODULUS: u64>([u64; 256]);

impl<const MODULUS: u64> PowerResidues<MODULUS> {
    const fn new(exponent: u32) -> Self {
        let mut bits = [0; 256];
        let mut root = 0u128;
        while root < MODULUS as u128 {
            let residue = (root.pow(exponent) % MODULUS as u128) as usize;
            bits[residue / 64] |= 1 << (residue % 64);
            root += 1;
        }
        Self(bits)
    }

    #[inline(always)]
    fn admits(&self, n: u64) -> bool {
        let residue = (n % MODULUS) as usize;
        self.0[residue / 64] >> (residue % 64) & 1 == 1
    }
}

/// Writes `n`, which is rough or 1, as `root^exponent` with the largest exponent.
#[inline(always)]
pub fn as_power(n: u64) -> (u64, u32) {
    // One rarely taken branch, where short circuits would be several unpredictable ones.
    let may_be_power = (n > 1) & square_root(n).is_some()
        | (n >= LEAST_ROUGH.pow(3)) & CUBES.admits(n)
        | (n >= LEAST_ROUGH.pow(5)) & FIFTH_POWERS.admits(n);
    if may_be_power { take_roots(n) } else { (n, 1) }
}

#[cold]
fn take_roots(n: u64) -> (u64, u32) {
    let root = square_root(n)
        .map(|root| (root, 2))
        .or_else(|| CUBES.admits(n).then(|| exact_root(n, 3))?)
        .or_else(|| FIFTH_POWERS.admits(n).then(|| exact_root(n, 5))?);
    root.map_or((n, 1), |(root, exponent)| {
        let (root, inner_exponent) = as_power(root);
        (root, exponent * inner_exponent)
    })
}

/// Roots are at most 2^32 and doubles carry 53 bits, so the nearest integer is the only candidate.
#[inline(always)]
fn square_root(n: u64) -> Option<u64> {
    let root = u64::from(((n as f64).sqrt() + 0.5) as u32);
    (root * root == n).then_some(root)
}

fn exact_root(n: u64, exponent: u32) -> Option<(u64, u32)> {
    let root = ((n as f64).powf(f64::from(exponent).recip()) + 0.5) as u64;
    (root.checked_pow(exponent) == Some(n)).then_some((root, exponent))
}
