//! The values of flags, and of the cells that have the same names.
//!
//! These check only the spelling. What a value may be is the engine's to say. Each error completes
//! a message that has named the text.

use std::borrow::Cow;

use anyhow::{Result, anyhow};
use encoding_rs::Encoding;

use super::expression::{self, Mistake};
use super::number::{Comma, Flaw, digits, is_digits};
use crate::grpc::wire::proto::query::Multipliers;
use crate::grpc::wire::proto::{Game, MultiplierRange, MultiplierSet};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Csv,
    #[value(alias = "ndjson")]
    Jsonl,
}

/// Trims white space, and the invisible marks that copying and exporting leave.
#[inline]
pub fn trim(text: &str) -> &str {
    const MARKS: [char; 6] = ['\0', '\x1a', '\u{200b}', '\u{200e}', '\u{200f}', '\u{feff}'];
    text.trim_matches(|it: char| {
        !it.is_ascii_graphic() && (it.is_whitespace() || MARKS.contains(&it))
    })
}

pub fn game(text: &str) -> Result<Game, &'static str> {
    let is = |name: &str| text.eq_ignore_ascii_case(name);
    if is("reach") || is(Game::Reach.as_str_name()) {
        Ok(Game::Reach)
    } else if is("exact") || is(Game::Exact.as_str_name()) {
        Ok(Game::Exact)
    } else {
        Err("it must be reach or exact")
    }
}

pub fn boolean(text: &str) -> Result<bool, &'static str> {
    let is_one_of = |names: [&str; 5]| names.iter().any(|name| text.eq_ignore_ascii_case(name));
    if is_one_of(["true", "t", "yes", "y", "1"]) {
        Ok(true)
    } else if is_one_of(["false", "f", "no", "n", "0"]) {
        Ok(false)
    } else {
        Err("it must be true or false, yes or no, or 1 or 0")
    }
}

/// A budget, as the wire has it.
pub fn milliseconds(time: humantime::Duration) -> u32 {
    time.as_millis().try_into().unwrap_or(u32::MAX)
}

fn number(text: &str) -> Result<String, Flaw> {
    digits(trim(text), Comma::Groups).map(String::from)
}

/// A number among others. A leading zero gives away a number that was split at its grouping.
fn listed_number(text: &str) -> Result<String, &'static str> {
    let text = trim(text);
    let is_plain = text.split('_').all(is_digits) && (text == "0" || !text.starts_with('0'));
    let digits = number(text).ok().filter(|_| is_plain);
    digits.ok_or("each must be a whole number, with no commas or spaces in it")
}

pub fn range(text: &str) -> Result<Multipliers, &'static str> {
    let bound = |text| number(text).ok()?.parse().ok();
    let bounds = ["..=", "..", "-", "–"].into_iter().find_map(|mark| text.split_once(mark));
    let range =
        bounds.and_then(|(min, max)| Some(MultiplierRange { min: bound(min)?, max: bound(max)? }));
    range.map(Multipliers::Range).ok_or("it must be two whole numbers below 2^64, like 2..9")
}

pub fn set(text: &str) -> Result<Multipliers, &'static str> {
    let text = trim(text);
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    let list = [('{', '}'), ('[', ']')].into_iter().find_map(inside).map_or(text, trim);
    // One kind of separator only, so that "2, 10 500" is not read as three values.
    let separator = [',', ';'].into_iter().find(|&mark| list.contains(mark)).unwrap_or(' ');
    let items = list.split(separator).filter(|item| separator != ' ' || !item.is_empty());
    let values: Option<_> =
        items.map(|item| listed_number(item).ok()?.parse::<u64>().ok()).collect();
    let set = values.map(|values| Multipliers::Set(MultiplierSet { values }));
    set.ok_or("it must be whole numbers below 2^64 with no grouping, like 2,9")
}

/// On the command line: the digits of an expression's value, and any other text as it is.
pub fn evaluated(text: &str) -> Result<Cow<'_, str>, Mistake> {
    if !expression::is_meant(text) {
        return Ok(text.into());
    }
    expression::evaluate(text).map(|value| value.to_string().into())
}

pub fn number_flag(text: &str) -> Result<String> {
    Ok(number(&evaluated(text)?)?)
}

pub fn listed_number_flag(text: &str) -> Result<String> {
    listed_number(&evaluated(text)?).map_err(|why| anyhow!(why))
}

/// With no dots, a minus sign is the range's own mark.
pub fn range_flag(text: &str) -> Result<Multipliers> {
    let range = match ["..=", ".."].into_iter().find_map(|mark| text.split_once(mark)) {
        Some((min, max)) => range(&format!("{}..={}", evaluated(min)?, evaluated(max)?)),
        None => range(text),
    };
    range.map_err(|why| anyhow!(why))
}

pub fn set_flag(text: &str) -> Result<Multipliers> {
    let values: Vec<_> = text.split(',').map(evaluated).collect::<Result<_, _>>()?;
    set(&values.join(",")).map_err(|why| anyhow!(why))
}

pub fn encoding(text: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(text.as_bytes())
        .ok_or("it must name an encoding, such as utf-8, utf-16le, windows-1251 or shift_jis")
}

/// For fuzzers: how many of these parsers accept the bytes.
pub fn parse_flag_values(bytes: &[u8]) -> usize {
    let text = &String::from_utf8_lossy(bytes);
    let accepted = [
        game(text).is_ok(),
        boolean(text).is_ok(),
        number_flag(text).is_ok(),
        listed_number_flag(text).is_ok(),
        range_flag(text).is_ok(),
        set_flag(text).is_ok(),
        encoding(text).is_ok(),
    ];
    accepted.into_iter().filter(|&accepted| accepted).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multipliers_mean_what_they_say() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let values: Vec<_> = (0..rng.u8(2..6)).map(|_| rng.u64(..) >> rng.u32(..64)).collect();
            let (min, max) = (values[0], values[1]);
            for mark in ["..", "..=", " .. ", "-", "–"] {
                let expected = Multipliers::Range(MultiplierRange { min, max });
                assert_eq!(range(&format!("{min}{mark}{max}")), Ok(expected));
            }
            let texts: Vec<_> = values.iter().map(u64::to_string).collect();
            let expected = Ok(Multipliers::Set(MultiplierSet { values }));
            for list in [",", ", ", ";", " ", "  "].map(|separator| texts.join(separator)) {
                assert_eq!(set(&list), expected);
                assert_eq!(set(&format!("{{{list}}}")), expected);
            }
        }
    }

    #[test]
    fn doubtful_multipliers_are_refused() {
        for text in ["", "9", "2...9", "2..", "-2..9", "9-Feb", "2..18446744073709551616"] {
            assert!(range(text).is_err(), "{text}");
        }
        for text in ["2,000", "2 000", "2, 10 500", "2.9", "2.0", "2,,9", "2..9", "{2,9", "2,9;3"] {
            assert!(set(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_number_has_only_digits_that_were_written() {
        const PIECES: [&str; 14] =
            ["0", "1", "25", "000", "789", ",", ".", " ", "_", "e", "+", "-", "'", "é"];
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            let text: String = (0..rng.u8(..7)).map(|_| rng.choice(PIECES).unwrap()).collect();
            let written: String = text.chars().filter(char::is_ascii_digit).collect();
            if let Ok(digits) = number(&text) {
                assert!(is_digits(&digits) && written.contains(&digits), "{text}");
                assert!(range(&text).is_err(), "{text}");
            }
        }
    }
}
