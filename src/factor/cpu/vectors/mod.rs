//! The vector instructions that the rings are written in.
//!
//! A proof of CPU features implements these traits with one intrinsic for each method, and a
//! portable model implements them for tests. So every ring's arithmetic is checked on any CPU.
//!
//! An intrinsic becomes an instruction only where it is inlined into [`Vectors::enable`]. So all
//! that is generic over these traits is `#[inline(always)]`, closures included.

#[cfg(test)]
mod model;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

#[cfg(test)]
pub use self::model::Model;

/// The bits that IFMA's multiplier takes from each factor.
pub const LIMB_BITS: u32 = 52;

pub const LIMB_MAX: u64 = (1 << LIMB_BITS) - 1;

/// Whether compile time and the size of stack frames matter more than speed.
pub const IS_DEBUG: bool = cfg!(any(debug_assertions, unoptimized));

/// Evaluates an expression in a function of its own, which has the instructions of `$cpu`.
macro_rules! outline {
    ($cpu:expr, $expression:expr) => {
        $crate::factor::cpu::Vectors::call(
            $cpu,
            #[inline(always)]
            || $expression,
        )
    };
}
pub(in crate::factor) use outline;

/// Evaluates one large operation of a ring. Inlining all of them would make a debug build slow to
/// compile, and its stack frames megabytes long.
macro_rules! inline_in_release {
    ($cpu:expr, $expression:expr) => {
        if $crate::factor::cpu::IS_DEBUG {
            $crate::factor::cpu::outline!($cpu, $expression)
        } else {
            $expression
        }
    };
}
pub(in crate::factor) use inline_in_release;

/// Operations on vectors of 64-bit lanes, each of which holds a word or a double.
///
/// Words wrap around. Doubles are rounded once, to the nearest.
pub trait Vectors: Copy {
    type Vector: Copy;
    const LANES: usize;

    /// Runs `work`. All that is inlined into it is compiled with these instructions.
    fn enable<T>(self, work: impl FnOnce() -> T) -> T;

    /// Like [`Self::enable`], but always by a call.
    #[inline(never)]
    fn call<T>(self, work: impl FnOnce() -> T) -> T {
        self.enable(work)
    }

    /// Reads the first [`Self::LANES`] words.
    fn load(self, words: &[u64]) -> Self::Vector;
    /// Writes the first [`Self::LANES`] words.
    fn store(self, a: Self::Vector, words: &mut [u64]);
    fn splat(self, word: u64) -> Self::Vector;
    /// The top bit of each lane.
    fn signs(self, a: Self::Vector) -> u8;
    /// Takes `a` in the lanes where the top bit of `signs` is set, and `b` in the others.
    fn choose(self, signs: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// A count of 64 or more gives 0.
    fn shift_left(self, a: Self::Vector, counts: Self::Vector) -> Self::Vector;
    /// A count of 64 or more gives 0.
    fn shift_right(self, a: Self::Vector, counts: Self::Vector) -> Self::Vector;
    /// The product of the low 32 bits of each.
    fn mul_halves(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn add_doubles(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub_doubles(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul_doubles(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn div_doubles(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `c + a * b`, in doubles.
    fn add_product(self, c: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `c - a * b`, in doubles.
    fn sub_product(self, c: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The integer nearest to a double, as a double.
    fn round(self, a: Self::Vector) -> Self::Vector;
}

/// The further operations on words of a CPU with IFMA. A *limb* is the low 52 bits of a word.
pub trait IfmaVectors: Vectors {
    /// `c` plus the low limb of the product of two limbs.
    fn add_low(self, c: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `c` plus the high limb of the product of two limbs.
    fn add_high(self, c: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// What a signed word carries into the next limb.
    fn carry(self, a: Self::Vector) -> Self::Vector;
    /// The low word of the product of whole words.
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn leading_zeros(self, a: Self::Vector) -> Self::Vector;
    fn count_ones(self, a: Self::Vector) -> Self::Vector;
    /// The double nearest to a word.
    fn to_double(self, a: Self::Vector) -> Self::Vector;
    /// The quotient of positive doubles, which is below 2^53, rounded down to a word.
    fn floor_quotient(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
}
