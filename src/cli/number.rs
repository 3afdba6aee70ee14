//! Whole numbers as people and spreadsheets write them.

use compact_str::CompactString;

/// What may stand between groups of three digits. The three spaces that look alike are the
/// no-break, the thin and the narrow no-break one.
const GROUP_MARKS: [char; 9] = [',', '.', '_', '\'', '’', ' ', '\u{a0}', '\u{2009}', '\u{202f}'];
/// The marks among those that also stand between numbers, or between columns.
pub const SEPARATING_MARKS: [char; 2] = [',', ' '];
/// Whatever wrote a decimal point or an exponent held the number as a double, which is only sure
/// of this many digits.
pub const FLOAT_DIGITS: usize = 15;

/// What a comma in a number can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comma {
    Groups,
    /// Spreadsheets separate cells with semicolons where the comma is the decimal mark.
    MayBeDecimal,
}

/// Why a text is not read as a number. Each completes a message that has named the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("it must be a whole number in the digits 0 to 9, plain or in groups of three")]
    NotWhole,
    #[error("it may have been rounded, as by a spreadsheet; save all its digits, as text")]
    Rounded,
    #[error("its separator may mark thousands or decimals; write it without one")]
    Ambiguous,
}

/// The digits of the one number that `text` can mean. Its size is for the engine to judge.
#[inline]
pub fn digits(text: &str, comma: Comma) -> Result<CompactString, Flaw> {
    if is_digits(text) && !text.starts_with('0') {
        return Ok(text.into());
    }
    unusual_digits(without_text_mark(text), comma)
}

/// For a text that reads as one number: the mark at which it may as well be several, as in `1,162`.
/// A group with a leading zero is no number of its own.
#[inline]
pub fn separating_mark(text: &str) -> Option<char> {
    if is_digits(text) || !text.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let mark = text.chars().find(|mark| SEPARATING_MARKS.contains(mark))?;
    text.split(mark).all(|group| !group.starts_with('0')).then_some(mark)
}

pub fn is_digits(text: &str) -> bool {
    // With no early exit, the loop is vectorised.
    text.bytes().fold(!text.is_empty(), |all, byte| all & byte.is_ascii_digit())
}

fn unusual_digits(text: &str, comma: Comma) -> Result<CompactString, Flaw> {
    let has_exponent = text.contains(['e', 'E']);
    let decimal_marks: &[char] =
        if has_exponent || comma == Comma::MayBeDecimal { &['.', ','] } else { &['.'] };
    let digits = match ungrouped(text) {
        Some(_) if text.matches(decimal_marks).count() == 1 => return Err(Flaw::Ambiguous),
        Some(digits) => digits,
        None => whole_float(text, decimal_marks)?,
    };
    let zeros = digits.len() - digits.trim_start_matches('0').len();
    Ok(digits[zeros.min(digits.len() - 1)..].into())
}

/// People keep a spreadsheet from rounding a number by writing `'123` or `="123"`.
fn without_text_mark(text: &str) -> &str {
    let formula = || text.strip_prefix("=\"")?.strip_suffix('"');
    text.strip_prefix('\'').or_else(formula).unwrap_or(text)
}

/// Reads plain digits, or groups of three with the same mark between them.
fn ungrouped(text: &str) -> Option<CompactString> {
    let Some(mark) = text.chars().find(|mark| GROUP_MARKS.contains(mark)) else {
        return is_digits(text).then(|| text.into());
    };
    let (first, rest) = text.split_once(mark)?;
    let is_grouped = is_first_group(first) && rest.split(mark).all(is_later_group);
    is_grouped.then(|| text.split(mark).collect())
}

pub fn is_first_group(text: &str) -> bool {
    text.len() <= 3 && is_digits(text) && !text.starts_with('0')
}

pub fn is_later_group(text: &str) -> bool {
    text.len() == 3 && is_digits(text)
}

/// Reads `12.0` or `1.234E+03`, provided that every digit of the number is written out.
fn whole_float(text: &str, decimal_marks: &[char]) -> Result<CompactString, Flaw> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: usize = exponent.parse().map_err(|_| Flaw::NotWhole)?;
    let (whole, fraction) = match mantissa.rfind(decimal_marks).map(|at| mantissa.split_at(at)) {
        None => (mantissa, ""),
        Some((whole, rest)) => match rest.split_at(1) {
            (mark, fraction) if is_digits(fraction) && !whole.contains(mark) => (whole, fraction),
            _ => return Err(Flaw::NotWhole),
        },
    };
    let whole = ungrouped(whole).ok_or(Flaw::NotWhole)?;
    let (shifted, fraction) = fraction.split_at_checked(exponent).ok_or(Flaw::Rounded)?;
    if fraction.bytes().any(|digit| digit != b'0') {
        return Err(Flaw::NotWhole);
    }
    Some(whole + shifted).filter(|digits| digits.len() <= FLOAT_DIGITS).ok_or(Flaw::Rounded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grouped(digits: &str, mark: char) -> String {
        let groups = digits.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap());
        groups.collect::<Vec<_>>().join(&mark.to_string())
    }

    #[test]
    fn a_number_is_read_as_itself_or_refused_for_a_reason() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let number = (rng.u128(..) >> rng.u32(..128)).to_string();
            let read = |text: String| digits(&text, Comma::Groups).map(String::from);
            for form in [format!("00{number}"), format!("'{number}"), format!("=\"{number}\"")] {
                assert_eq!(read(form).as_ref(), Ok(&number));
            }
            for mark in GROUP_MARKS {
                let in_doubt = mark == '.' && (4..=6).contains(&number.len());
                let expected = if in_doubt { Err(Flaw::Ambiguous) } else { Ok(number.clone()) };
                assert_eq!(read(grouped(&number, mark)), expected);
            }
            let float = if number.len() <= 15 { Ok(number.clone()) } else { Err(Flaw::Rounded) };
            let (first, rest) = number.split_at(1);
            assert_eq!(read(format!("{}.00", grouped(&number, ','))), float);
            assert_eq!(read(format!("{first}.{rest}0E+{:02}", rest.len())), float);
            assert_eq!(read(format!("{first}.{rest}0e{}", rest.len() + 2)), Err(Flaw::Rounded));
            assert_eq!(read(format!("{number}.5")), Err(Flaw::NotWhole));
        }
    }

    #[test]
    fn a_doubtful_number_is_refused() {
        for (text, comma, expected) in [
            ("1.23457E+18", Comma::Groups, Err(Flaw::Rounded)),
            ("1,23457E+18", Comma::Groups, Err(Flaw::Rounded)),
            ("1E+18", Comma::Groups, Err(Flaw::Rounded)),
            ("1,000", Comma::MayBeDecimal, Err(Flaw::Ambiguous)),
            ("1,000,000", Comma::MayBeDecimal, Ok("1000000")),
            ("1.234,00", Comma::MayBeDecimal, Ok("1234")),
            ("12,0", Comma::Groups, Err(Flaw::NotWhole)),
        ] {
            assert_eq!(digits(text, comma).as_deref(), expected.as_deref(), "{text}");
        }
        for text in
            ["", "-5", "+5", "0,123", "1234,567", "1,000 000", "1.000.00", "1e", "1e-1", "٣"]
        {
            assert_eq!(digits(text, Comma::Groups), Err(Flaw::NotWhole), "{text}");
        }
    }
}
