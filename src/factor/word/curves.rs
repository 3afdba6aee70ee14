//! The curves that ECM tries on words, best first.

/// The Montgomery curve By^2 = x^3 + Ax^2 + x and a point on it, as two fractions.
#[derive(Clone, Copy)]
pub struct Seed {
    /// (A + 2) / 4.
    pub a24: [i64; 2],
    pub x: [i64; 2],
}

/// Their torsion is Z/12 or Z/2 x Z/8, or Z/6 with more factors of 2 in their orders than usual.
/// Each finds 7 to 9% more primes than one of Suyama's.
const BEST: [Seed; 9] = [
    Seed { a24: [-35_721, 268_279], x: [24_389, 1_331] },
    Seed { a24: [850_305_600, 847_952_963], x: [-5_929_741, 2_924_207] },
    Seed { a24: [143_286_143, 768], x: [1, 2_985_984] },
    Seed { a24: [-1_024, 351], x: [-49, 39] },
    Seed { a24: [88_209, 12_995_584], x: [3_721, 4_144] },
    Seed { a24: [83_521, 57_600], x: [1, 18] },
    Seed { a24: [707_281, 705_600], x: [-80, 81] },
    Seed { a24: [62_742_241, 38_937_600], x: [9, 32] },
    Seed { a24: [442_050_625, 23_970_816], x: [-17, 108] },
];

/// The first of [`BEST`] is Suyama's curve for 11.
const FIRST_SIGMA: usize = 12;

/// The best curves, then as many of Suyama's as have fractions that fit a word.
pub static SEEDS: [Seed; 192] = {
    let mut seeds = [BEST[0]; _];
    let mut index = 0;
    while index < seeds.len() {
        seeds[index] = match index.checked_sub(BEST.len()) {
            None => BEST[index],
            Some(later) => suyama((FIRST_SIGMA + later) as i64),
        };
        index += 1;
    }
    seeds
};

/// A curve whose order is a multiple of 12.
const fn suyama(sigma: i64) -> Seed {
    let (u, v) = (sigma * sigma - 5, 4 * sigma);
    Seed { a24: [(v - u).pow(3) * (3 * u + v), 16 * u.pow(3) * v], x: [u.pow(3), v.pow(3)] }
}
