//! A partial factorization of one word.

use std::fmt;

use super::arith::gcd;
use super::power::as_power;
use super::primes::LEAST_ROUGH;
use crate::factor::{Kind, Part};

/// A word has at most 15 distinct primes. The spare slot lets screening write without branching.
const SLOTS: usize = 16;

/// Kinds in the order of how much they say, which is also how a tag numbers them.
const KINDS: [Kind; 4] = [Kind::Untested, Kind::Composite, Kind::Semiprime, Kind::Prime];

/// A part's exponent, which is below 64, and its kind.
#[derive(Clone, Copy)]
struct Tag(u8);

impl Tag {
    #[inline]
    fn new(exponent: u32, kind: Kind) -> Self {
        Self((exponent as u8) << 2 | kind as u8)
    }

    #[inline]
    fn exponent(self) -> u32 {
        (self.0 >> 2).into()
    }

    #[inline]
    fn kind(self) -> Kind {
        KINDS[usize::from(self.0 & 3)]
    }
}

/// A partial factorization of a nonzero `u64`.
///
/// It starts out screened, so every part that is not known to be prime is rough.
#[derive(Clone, Copy)]
pub struct WordFactors {
    target: u64,
    /// The low half of each base.
    lows: [u32; SLOTS],
    /// The high half of the last base. No other can have one, or their product would overflow.
    last_high: u32,
    /// A [`Tag`] for each part, as bytes that can also be read all at once.
    tags: [u8; SLOTS],
    len: u8,
    /// The rounds of splitting spent so far, so that a later refinement does not repeat them.
    pub(super) rounds: u8,
    /// The curves tried in those rounds.
    pub(super) curves: u8,
}

impl WordFactors {
    /// The number that the parts multiply to.
    #[inline]
    pub fn target(&self) -> u64 {
        self.target
    }

    /// The parts, by ascending base.
    #[inline]
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Part<u64>> + Clone + '_ {
        (0..self.len.into()).map(|index| self.part(index))
    }

    /// Whether every base is known to be prime.
    #[inline]
    pub fn is_complete(&self) -> bool {
        self.first_with_kind(|low_bit, high_bit| !(low_bit & high_bit)).is_none()
    }

    /// Refines the parts until `divisor`, a divisor of the target, is a product of powers of bases.
    pub fn learn(&mut self, divisor: u64) {
        let mut rest = gcd(self.target, divisor);
        while let Some((index, common)) = self.first_sharing(rest, 0) {
            if common == self.part(index).base {
                rest /= common;
            } else {
                self.split(index, common);
            }
        }
    }

    /// Learns all that `other`, which has the same target, knows. Returns whether any of it was new.
    pub fn merge(&mut self, other: &Self) -> bool {
        debug_assert_eq!(self.target, other.target);
        let before = *self;
        for theirs in other.parts() {
            self.learn(theirs.base);
        }
        for theirs in other.parts() {
            for index in 0..self.len.into() {
                let ours = self.part(index);
                if ours.base == theirs.base && theirs.kind as u8 > ours.kind as u8 {
                    self.set_kind(index, theirs.kind);
                } else if theirs.kind == Kind::Semiprime
                    && ours.base < theirs.base
                    && theirs.base.is_multiple_of(ours.base)
                {
                    self.set_kind(index, Kind::Prime);
                }
            }
        }
        self.rounds = self.rounds.max(other.rounds);
        self.curves = self.curves.max(other.curves);
        !self.parts().eq(before.parts())
    }

    /// An entry with no parts yet, for screening to fill with [`Self::push`].
    #[inline]
    pub(super) fn empty(target: u64) -> Self {
        Self {
            target,
            lows: [0; SLOTS],
            last_high: 0,
            tags: [0; SLOTS],
            len: 0,
            rounds: 0,
            curves: 0,
        }
    }

    /// Appends a part whose base exceeds all before it. A part that equals 1 is left out.
    #[inline]
    pub(super) fn push(&mut self, Part { base, exponent, kind }: Part<u64>) {
        let slot = usize::from(self.len) % SLOTS;
        self.lows[slot] = base as u32;
        self.last_high = (base >> 32) as u32;
        self.tags[slot] = Tag::new(exponent, kind).0;
        self.len += u8::from((base > 1) & (exponent > 0));
    }

    #[inline]
    pub(super) fn part(&self, index: usize) -> Part<u64> {
        let high = if index + 1 == usize::from(self.len) { self.last_high } else { 0 };
        let base = u64::from(high) << 32 | u64::from(self.lows[index % SLOTS]);
        let tag = Tag(self.tags[index % SLOTS]);
        Part { base, exponent: tag.exponent(), kind: tag.kind() }
    }

    /// The index of the least part that awaits a primality test.
    #[inline]
    pub(super) fn first_untested(&self) -> Option<usize> {
        self.first_with_kind(|low_bit, high_bit| !low_bit & !high_bit)
    }

    /// The index of the least part that is `Composite` or `Semiprime`.
    #[inline]
    pub(super) fn first_composite(&self) -> Option<usize> {
        self.first_with_kind(|low_bit, high_bit| low_bit ^ high_bit)
    }

    /// Tests the two kind bits of all tags at once, since a loop over the parts would mispredict.
    #[inline]
    fn first_with_kind(&self, test: impl Fn(u128, u128) -> u128) -> Option<usize> {
        let tags = u128::from_le_bytes(self.tags);
        let matches = test(tags, tags >> 1) & u128::from_le_bytes([1; SLOTS]);
        let index = matches.trailing_zeros() as usize / 8;
        (index < usize::from(self.len)).then_some(index)
    }

    /// Records the result of a primality test.
    #[inline]
    pub(super) fn set_primality(&mut self, index: usize, is_prime: bool) {
        let has_room_for_three = self.part(index).base >= LEAST_ROUGH.pow(3);
        let composite = if has_room_for_three { Kind::Composite } else { Kind::Semiprime };
        self.set_kind(index, if is_prime { Kind::Prime } else { composite });
    }

    #[inline]
    fn set_kind(&mut self, index: usize, kind: Kind) {
        // All the tags are read at once next, which would stall on a store of just one.
        let shift = 8 * (index % SLOTS);
        let tags = u128::from_le_bytes(self.tags) & !(3 << shift) | (kind as u128) << shift;
        self.tags = tags.to_le_bytes();
    }

    /// [`Self::learn`] for a proper divisor of one base.
    pub(super) fn split(&mut self, index: usize, divisor: u64) {
        let Part { base, exponent, kind } = self.remove(index);
        let pieces = [divisor.min(base / divisor), divisor.max(base / divisor)];
        if kind == Kind::Semiprime {
            pieces
                .into_iter()
                .for_each(|base| self.insert(Part { base, exponent, kind: Kind::Prime }));
        } else if are_coprime(pieces) {
            // Like the base that they came from, they share nothing with the others.
            pieces.into_iter().for_each(|piece| self.insert_coprime(piece, exponent));
        } else {
            pieces.into_iter().for_each(|piece| self.multiply(piece, exponent));
        }
    }

    /// Multiplies the parts by `rough^exponent`, keeping the bases coprime and no perfect powers.
    fn multiply(&mut self, rough: u64, exponent: u32) {
        if rough == 1 {
            return;
        }
        if let Some((index, common)) = self.first_sharing(rough, LEAST_ROUGH) {
            let old = self.remove(index);
            self.multiply(common, old.exponent + exponent);
            self.multiply(old.base / common, old.exponent);
            self.multiply(rough / common, exponent);
        } else {
            self.insert_coprime(rough, exponent);
        }
    }

    fn insert_coprime(&mut self, rough: u64, exponent: u32) {
        let (base, power) = as_power(rough);
        let kind = if base < LEAST_ROUGH.pow(2) { Kind::Prime } else { Kind::Untested };
        self.insert(Part { base, exponent: exponent * power, kind });
    }

    /// The index of the first base from `least_base` up that shares a factor with `n`, and their gcd.
    fn first_sharing(&self, n: u64, least_base: u64) -> Option<(usize, u64)> {
        let candidates = self.parts().enumerate().filter(|(_, part)| part.base >= least_base);
        candidates.map(|(index, part)| (index, gcd(n, part.base))).find(|&(_, common)| common > 1)
    }

    /// Only the few rough parts can lie above a new one, so this moves little.
    fn insert(&mut self, part: Part<u64>) {
        let mut slot = usize::from(self.len);
        while slot > 0 && self.part(slot - 1).base > part.base {
            slot -= 1;
        }
        for later in (slot..self.len.into()).rev() {
            (self.lows[later + 1], self.tags[later + 1]) = (self.lows[later], self.tags[later]);
        }
        (self.lows[slot], self.tags[slot]) =
            (part.base as u32, Tag::new(part.exponent, part.kind).0);
        self.last_high |= (part.base >> 32) as u32;
        self.len += 1;
    }

    fn remove(&mut self, index: usize) -> Part<u64> {
        let removed = self.part(index);
        self.len -= 1;
        for later in index..self.len.into() {
            (self.lows[later], self.tags[later]) = (self.lows[later + 1], self.tags[later + 1]);
        }
        self.last_high ^= (removed.base >> 32) as u32;
        removed
    }
}

/// Takes rough numbers, the smaller first. That is often small enough to be prime, which saves a gcd.
fn are_coprime([small, large]: [u64; 2]) -> bool {
    if small < LEAST_ROUGH.pow(2) { !large.is_multiple_of(small) } else { gcd(large, small) == 1 }
}

impl fmt::Debug for WordFactors {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} = ", self.target)?;
        formatter.debug_list().entries(self.parts()).finish()
    }
}
