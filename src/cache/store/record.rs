//! What a store keeps for one target, and its encoding.

use dashu_int::ops::DivRem;

use crate::factor::{Factorization, Number, SCREENED_BELOW};

/// The version of the format in `docs/store.md`.
pub const FORMAT_VERSION: u64 = 1;

/// No more than this is read of a record. That of a 4,096-bit target takes at most half of it.
pub const MAX_RECORD_BYTES: usize = 4096;

/// Divisors of a target, and the effort spent on finding more. It claims nothing about primality.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Record {
    effort: u32,
    divisors: Vec<Number>,
}

/// Why a stored record was rejected.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("it is not a short list of decimal numbers")]
    Malformed,
    #[error("its numbers are not factors of the target")]
    FalseDivisor,
}

impl Record {
    /// Refines `known` by this record, and returns whether that split anything.
    pub fn teach(&self, known: &mut Factorization) -> bool {
        let mut split = false;
        for divisor in &self.divisors {
            split |= known.learn(divisor);
        }
        known.resume(self.effort);
        split
    }

    /// The record of all that either side knows, less what screening finds again at once.
    pub(super) fn merged_with(&self, known: &Factorization) -> Self {
        let mut both = known.clone();
        self.teach(&mut both);
        let worth_keeping = Number::from(SCREENED_BELOW)..known.target().clone();
        let bases = both.parts().iter().map(|part| &part.base);
        Self {
            effort: self.effort.max(known.effort()),
            divisors: bases.filter(|base| worth_keeping.contains(base)).cloned().collect(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut fields = vec![self.effort.to_string()];
        fields.extend(self.divisors.iter().map(Number::to_string));
        fields.join(" ").into_bytes()
    }

    /// Parses a record, and checks that the product of its divisors divides the target.
    pub(super) fn decode(stored: &[u8], target: &Number) -> Result<Self, Damage> {
        let record = Self::parse(stored).ok_or(Damage::Malformed)?;
        let mut rest = target.clone();
        for divisor in &record.divisors {
            if *divisor <= Number::ONE {
                return Err(Damage::FalseDivisor);
            }
            let (quotient, remainder) = rest.div_rem(divisor);
            if !remainder.is_zero() {
                return Err(Damage::FalseDivisor);
            }
            rest = quotient;
        }
        Ok(record)
    }

    fn parse(stored: &[u8]) -> Option<Self> {
        let is_allowed = |byte: &u8| byte.is_ascii_digit() || *byte == b' ';
        if stored.len() >= MAX_RECORD_BYTES || !stored.iter().all(is_allowed) {
            return None;
        }
        let mut fields = str::from_utf8(stored).ok()?.split(' ');
        Some(Self {
            effort: fields.next()?.parse().ok()?,
            divisors: fields.map(|field| field.parse().ok()).collect::<Option<_>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: u64 = 6 * 1031 * 1031 * 1033;

    fn decode(text: &str) -> Result<Record, Damage> {
        Record::decode(text.as_bytes(), &TARGET.into())
    }

    #[test]
    fn a_merged_record_holds_the_effort_and_the_coprime_bases_that_screening_misses() {
        let known = Factorization::screen(TARGET.into());
        assert_eq!(decode("7 2062").unwrap().merged_with(&known).encode(), b"7 1031 1033");
    }

    #[test]
    fn malformed_text_is_rejected() {
        let long = "0".repeat(MAX_RECORD_BYTES);
        for text in ["", " ", "1 ", "1  1031", "+1", "1 1_031", "1 0x407", "4294967296", &long] {
            assert_eq!(decode(text), Err(Damage::Malformed), "{text:?}");
        }
    }

    #[test]
    fn false_divisors_are_rejected() {
        for text in ["1 0", "1 1", "1 1039", "1 1033 1033"] {
            assert_eq!(decode(text), Err(Damage::FalseDivisor), "{text:?}");
        }
    }
}
