//! What is known about one target, and the ways to add to it that take no search.

use dashu_int::ops::Gcd;

use super::{Step, Stopped, coprime, power, primality, trial};
use crate::factor::{Kind, Number, Part, WordFactors};

/// More curves than anyone has run on one number. Clamping to it leaves the count room to grow.
const MAX_RESUMED_EFFORT: u32 = 1 << 30;

/// A partial factorization of a nonzero number, with the effort spent on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Factorization {
    target: Number,
    parts: Vec<Part<Number>>,
    /// For each of `parts`, how many of the schedule's curves have run on its base, or on a
    /// multiple of it. A prime's is 0.
    pub(super) efforts: Vec<u32>,
}

impl Factorization {
    /// Divides out the primes below [`SCREENED_BELOW`](crate::factor::SCREENED_BELOW) and takes the root of a perfect power. It
    /// takes microseconds at any size, since it leaves a base above 64 bits untested.
    ///
    /// # Panics
    /// If `target` is zero.
    pub fn screen(target: Number) -> Self {
        assert!(!target.is_zero(), "zero has no factorization");
        let mut rest = target.clone();
        let parts = trial::remove_small_primes(&mut rest);
        let mut screened = Self::from_parts(target, parts);
        if !rest.is_one() {
            screened.insert(rest, 1, 0);
        }
        screened
    }

    fn from_parts(target: Number, parts: Vec<Part<Number>>) -> Self {
        Self { target, efforts: vec![0; parts.len()], parts }
    }

    /// The number being factored.
    pub fn target(&self) -> &Number {
        &self.target
    }

    /// The parts, whose product is the target, in ascending order of base.
    pub fn parts(&self) -> &[Part<Number>] {
        &self.parts
    }

    /// Whether every base is prime.
    pub fn is_complete(&self) -> bool {
        self.open().next().is_none()
    }

    /// Refines the parts until `gcd(divisor, target)` is a product of powers of bases. Any
    /// `divisor` is safe. Returns whether anything was new.
    pub fn learn(&mut self, divisor: &Number) -> bool {
        !self.is_complete() && self.refine(&divisor.gcd(&self.target))
    }

    /// Learns the splits, kinds and effort of another factorization of the same target. Returns
    /// whether anything was new.
    pub fn merge(&mut self, other: &Self) -> bool {
        if self.target != other.target {
            return false;
        }
        let mut changed = false;
        for theirs in &other.parts {
            if self.position(&theirs.base).is_err() {
                changed |= self.refine(&theirs.base);
            }
            changed |= self.learn_kind(&theirs.base, theirs.kind);
        }
        for theirs in other.open() {
            let curves = other.efforts[theirs];
            let multiple = &other.parts[theirs].base;
            changed |= self.raise_effort(curves, |base| multiple.is_multiple_of(base));
        }
        changed
    }

    /// How many curves of the fixed schedule have run on every base that is not known to be prime.
    /// It is 0 after screening, and again once the factorization is complete.
    pub fn effort(&self) -> u32 {
        self.open().map(|index| self.efforts[index]).min().unwrap_or(0)
    }

    /// Skips the curves that a stored [`effort`](Self::effort) says have run. A forged value costs
    /// only time.
    pub fn resume(&mut self, effort: u32) {
        self.raise_effort(effort.min(MAX_RESUMED_EFFORT), |_| true);
    }

    /// The bytes that it takes up, inline and on the heap.
    pub fn bytes(&self) -> usize {
        let numbers = self.parts.iter().map(|part| &part.base).chain([&self.target]);
        size_of::<Self>()
            + self.parts.capacity() * size_of::<Part<Number>>()
            + self.efforts.capacity() * size_of::<u32>()
            + numbers.map(heap_bytes).sum::<usize>()
    }

    /// Tests the smallest untested base for primality. Gives [`Step::Complete`] if there is none.
    pub fn test_next(&mut self, stop: &(dyn Fn() -> bool + Sync)) -> Step {
        let untested = self.parts.iter().position(|part| part.kind == Kind::Untested);
        let Some(index) = untested else { return Step::Complete };
        match primality::kind_of(&self.parts[index].base, stop) {
            Ok(kind) => self.set_kind(index, kind),
            Err(Stopped) => return Step::Stopped,
        }
        Step::Learned
    }

    /// Records the kind of `base`, if it still is one. Returns whether that was new.
    pub(super) fn learn_kind(&mut self, base: &Number, kind: Kind) -> bool {
        let Ok(index) = self.position(base) else { return false };
        let is_new = certainty(kind) > certainty(self.parts[index].kind);
        if is_new {
            self.set_kind(index, kind);
        }
        is_new
    }

    /// The indices of the parts that are not known to be prime.
    pub(super) fn open(&self) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(|&index| self.parts[index].kind != Kind::Prime)
    }

    /// [`learn`](Self::learn), for a number that is known to divide the target.
    fn refine(&mut self, divisor: &Number) -> bool {
        let mut changed = false;
        while let Some((index, factor)) = self.find_split(divisor) {
            let Part { base, exponent, .. } = self.parts.remove(index);
            let curves = self.efforts.remove(index);
            for (piece, multiplicity) in coprime::refine(base / &factor, factor) {
                self.insert(piece, multiplicity * exponent, curves);
            }
            changed = true;
        }
        changed
    }

    fn find_split(&self, divisor: &Number) -> Option<(usize, Number)> {
        self.open()
            .find_map(|index| Some((index, coprime::split_by(&self.parts[index].base, divisor)?)))
    }

    /// Adds `piece^exponent`, where `piece` is screened and coprime to every base.
    fn insert(&mut self, piece: Number, exponent: u32, curves: u32) {
        let (base, power) = power::as_power(piece);
        let kind = u64::try_from(&base).map_or(Kind::Untested, primality::word_kind);
        let (Ok(index) | Err(index)) = self.position(&base);
        self.parts.insert(index, Part { base, exponent: exponent * power, kind });
        self.efforts.insert(index, curves);
        self.set_kind(index, kind);
    }

    fn set_kind(&mut self, index: usize, kind: Kind) {
        self.parts[index].kind = kind;
        if kind == Kind::Prime {
            self.efforts[index] = 0;
        }
    }

    /// Records that `curves` have run on the open bases that `covers` accepts.
    pub(super) fn raise_effort(&mut self, curves: u32, covers: impl Fn(&Number) -> bool) -> bool {
        let mut changed = false;
        for (part, effort) in self.parts.iter().zip(&mut self.efforts) {
            if part.kind != Kind::Prime && *effort < curves && covers(&part.base) {
                *effort = curves;
                changed = true;
            }
        }
        changed
    }

    fn position(&self, base: &Number) -> Result<usize, usize> {
        self.parts.binary_search_by(|part| part.base.cmp(base))
    }
}

impl From<&WordFactors> for Factorization {
    fn from(factors: &WordFactors) -> Self {
        let widen = |part: Part<u64>| Part {
            base: Number::from(part.base),
            exponent: part.exponent,
            kind: part.kind,
        };
        Self::from_parts(factors.target().into(), factors.parts().map(widen).collect())
    }
}

/// Orders the kinds that one base can have by how much they say.
fn certainty(kind: Kind) -> u8 {
    match kind {
        Kind::Untested => 0,
        Kind::Composite => 1,
        Kind::Semiprime | Kind::Prime => 2,
    }
}

/// Up to two words are held inline.
fn heap_bytes(n: &Number) -> usize {
    let words = n.as_words();
    if words.len() > 2 { size_of_val(words) } else { 0 }
}
