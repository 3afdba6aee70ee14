//! Numbers as callers write them.

use std::fmt;

use dashu_int::ops::BitTest;

use crate::engine::{Error, Number, Reason};

const MAX_BITS: usize = 4096;
/// The length of 2^4096 - 1.
const MAX_DIGITS: usize = 1234;

/// Reads a decimal number of at least 1. Leading zeros and surrounding white space are allowed.
///
/// An error names `field`, and has the reason `invalid` unless the number is merely too large.
#[inline]
pub fn parse_number(
    text: &str,
    field: impl fmt::Display,
    invalid: Reason,
) -> Result<Number, Error> {
    match plain_word(text) {
        Some(word) => Ok(word.into()),
        None => parse_unusual(text, &field, invalid),
    }
}

/// The value of digits alone, if it is from 1 to 2^64 - 1.
#[inline]
pub fn plain_word(text: &str) -> Option<u64> {
    text.parse().ok().filter(|&word| word > 0 && !text.starts_with('+'))
}

fn parse_unusual(text: &str, field: &dyn fmt::Display, invalid: Reason) -> Result<Number, Error> {
    let digits = text.trim().trim_start_matches('0');
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(invalid.because(format_args!(
            "{field} is {}; it must be a whole number of at least 1, in decimal digits",
            Quoted(text)
        )));
    }
    // Parsing takes quadratic time, so the length goes first.
    let number = (digits.len() <= MAX_DIGITS).then(|| digits.parse::<Number>().ok()).flatten();
    number.filter(|number| number.bit_len() <= MAX_BITS).ok_or_else(|| {
        Reason::NumberTooLarge.because(format_args!(
            "{field} is {}; it must be below 2^{MAX_BITS}, which has {MAX_DIGITS} digits",
            Quoted(digits)
        ))
    })
}

/// Shows a caller's text in quotes, escaped and cut short, so that it stays text in any log.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 40;
        match self.0.char_indices().nth(SHOWN) {
            None => write!(f, "{:?}", self.0),
            Some((end, _)) => write!(f, "{:?}... ({} bytes)", &self.0[..end], self.0.len()),
        }
    }
}
