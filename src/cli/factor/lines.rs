//! The lines that GNU `factor` prints.

use crate::engine::WordFactors;

/// How a prime that divides more than once is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Powers {
    /// `2 2 2`
    Repeated,
    /// `2^3`
    Exponents,
}

impl Powers {
    pub fn word_lines(self, factorizations: &[WordFactors]) -> Vec<u8> {
        let mut text = Vec::with_capacity(48 * factorizations.len());
        let mut digits = itoa::Buffer::new();
        for factors in factorizations {
            text.extend_from_slice(digits.format(factors.target()).as_bytes());
            text.push(b':');
            for part in factors.parts() {
                self.push_power(&mut text, digits.format(part.base), part.exponent);
            }
            text.push(b'\n');
        }
        text
    }

    /// `powers` has each prime with its exponent, in ascending order.
    pub fn push_line(
        self,
        text: &mut Vec<u8>,
        number: &str,
        powers: impl IntoIterator<Item = (impl AsRef<str>, u32)>,
    ) {
        text.extend_from_slice(number.as_bytes());
        text.push(b':');
        for (prime, exponent) in powers {
            self.push_power(text, prime.as_ref(), exponent);
        }
        text.push(b'\n');
    }

    #[inline]
    fn push_power(self, text: &mut Vec<u8>, prime: &str, exponent: u32) {
        let has_exponent = self == Self::Exponents && exponent > 1;
        for _ in 0..if has_exponent { 1 } else { exponent } {
            text.push(b' ');
            text.extend_from_slice(prime.as_bytes());
        }
        if has_exponent {
            text.push(b'^');
            text.extend_from_slice(itoa::Buffer::new().format(exponent).as_bytes());
        }
    }
}
