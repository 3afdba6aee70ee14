//! Numbers written as arithmetic, such as `2^127-1`. Only the command line takes them.
//!
//! ```text
//! sum     = product { ("+" | "-") product }
//! product = power { ("*" | "/") power }
//! power   = operand [ "!" ] [ "^" power ]
//! operand = digits | "(" sum ")"
//! ```

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

const MAX_RESULT_BITS: usize = 4096;
/// Leaves room for `2^4096-1`, and for a product of two numbers that is then divided.
const MAX_BITS: usize = 2 * MAX_RESULT_BITS;
/// Brackets and exponents within each other. It bounds the stack.
const MAX_DEPTH: usize = 64;

/// Why an expression has no value. Each completes a message that has named the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mistake {
    #[error("character {0} is out of place; an expression has whole numbers, + - * / ^ ! and ( )")]
    OutOfPlace(usize),
    #[error("the expression ends too soon")]
    Unfinished,
    #[error("a number in an expression may have no leading zero")]
    LeadingZero,
    #[error("a division is not exact")]
    Inexact,
    #[error("it divides by zero")]
    DivisionByZero,
    #[error("{0} is negative")]
    Negative(&'static str),
    #[error("it is nested too deeply: over {MAX_DEPTH} levels")]
    TooDeep,
    #[error("it must be below 2^4096, so of at most 4,096 bits; a value on the way may have 8,192")]
    TooLarge,
}

/// Whether `text` seems meant as an expression, and not as a number with a sign or an exponent.
pub fn is_meant(text: &str) -> bool {
    text.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '(')
        && text.contains(['+', '-', '*', '/', '^', '!', '(', ')'])
        && !text.contains(['e', 'E'])
}

pub fn evaluate(text: &str) -> Result<UBig, Mistake> {
    let mut parser = Parser { text, rest: text, depth: 0 };
    let value = parser.sum()?;
    if !parser.rest.trim_start().is_empty() {
        return Err(parser.unexpected());
    }
    let value = unsigned(value, "the result")?;
    if value.bit_len() > MAX_RESULT_BITS { Err(Mistake::TooLarge) } else { Ok(value) }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

type Value = Result<IBig, Mistake>;

impl Parser<'_> {
    fn sum(&mut self) -> Value {
        let mut sum = self.product()?;
        while let Some(operator) = self.take(&['+', '-']) {
            let term = self.product()?;
            sum = bounded(if operator == '+' { sum + term } else { sum - term })?;
        }
        Ok(sum)
    }

    fn product(&mut self) -> Value {
        let mut product = self.power()?;
        while let Some(operator) = self.take(&['*', '/']) {
            let term = self.power()?;
            product =
                if operator == '*' { bounded(product * term) } else { divide(product, term) }?;
        }
        Ok(product)
    }

    /// Takes one `!` at most, since `5!!` means 15 to some and `(5!)!` to others.
    fn power(&mut self) -> Value {
        let mut base = self.operand()?;
        if self.take(&['!']).is_some() {
            base = factorial(base)?;
        }
        match self.take(&['^']) {
            Some(_) => raise(base, self.nested(Self::power)?),
            None => Ok(base),
        }
    }

    fn operand(&mut self) -> Value {
        if self.take(&['(']).is_some() {
            let value = self.nested(Self::sum)?;
            return self.take(&[')']).map(|_| value).ok_or_else(|| self.unexpected());
        }
        let length = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(length);
        if length > 1 && digits.starts_with('0') {
            return Err(Mistake::LeadingZero);
        }
        // Parsing takes quadratic time, and a digit is worth over three bits.
        if length > MAX_BITS / 3 {
            return Err(Mistake::TooLarge);
        }
        let value = digits.parse().map_err(|_| self.unexpected())?;
        self.rest = rest;
        bounded(value)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Value) -> Value {
        if self.depth == MAX_DEPTH {
            return Err(Mistake::TooDeep);
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    /// Skips white space, and then the next character if it is one of `marks`.
    fn take(&mut self, marks: &[char]) -> Option<char> {
        self.rest = self.rest.trim_start();
        let mark = self.rest.chars().next()?;
        self.rest = self.rest.strip_prefix(marks)?;
        Some(mark)
    }

    fn unexpected(&self) -> Mistake {
        match self.rest.trim_start().len() {
            0 => Mistake::Unfinished,
            left => Mistake::OutOfPlace(self.text[..self.text.len() - left].chars().count() + 1),
        }
    }
}

fn bits(value: &IBig) -> usize {
    value.unsigned_abs().bit_len()
}

fn bounded(value: IBig) -> Value {
    if bits(&value) > MAX_BITS { Err(Mistake::TooLarge) } else { Ok(value) }
}

fn unsigned(value: IBig, name: &'static str) -> Result<UBig, Mistake> {
    value.try_into().map_err(|_| Mistake::Negative(name))
}

fn divide(dividend: IBig, divisor: IBig) -> Value {
    if divisor.is_zero() {
        return Err(Mistake::DivisionByZero);
    }
    let (quotient, remainder) = dividend.div_rem(divisor);
    if remainder.is_zero() { Ok(quotient) } else { Err(Mistake::Inexact) }
}

fn factorial(count: IBig) -> Value {
    let count = unsigned(count, "the operand of a factorial")?;
    let count = u32::try_from(count).map_err(|_| Mistake::TooLarge)?;
    (2..=count).try_fold(IBig::ONE, |product, next| bounded(product * next))
}

fn raise(base: IBig, exponent: IBig) -> Value {
    let exponent = unsigned(exponent, "an exponent")?;
    if bits(&base) <= 1 && !exponent.is_zero() {
        // The powers of 0, 1 and -1 repeat with a period of two.
        return Ok(base.pow(2 - usize::from(exponent.bit(0))));
    }
    // The power has more bits than this product, and at most twice as many.
    let fits =
        |&exponent: &usize| bits(&base).saturating_sub(1).saturating_mul(exponent) < MAX_BITS;
    let exponent = usize::try_from(exponent).ok().filter(fits).ok_or(Mistake::TooLarge)?;
    bounded(base.pow(exponent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_as_in_mathematics() {
        for (text, value) in [
            ("2^127-1", i128::MAX),
            (" ( 10^5 + 1 ) / 11 ", 9091),
            ("20!", 2_432_902_008_176_640_000),
            ("2+3*4^2", 50),
            ("2^3^2", 512),
            ("2^3!", 64),
            ("3!^2", 36),
            ("(3!)!", 720),
            ("100-10-1", 89),
            ("100/10/2", 5),
            ("1-2+5", 4),
            ("(1-3)^2*(1-2)/(2-4)", 2),
            ("0!+0^0+0^9", 2),
            ("1^(9^99)+(0-1)^(9^99)", 0),
            ("2^8191/2^8190", 2),
            ("900!/899!", 900),
        ] {
            assert!(is_meant(text), "{text}");
            assert_eq!(evaluate(text), Ok(UBig::from(value as u128)), "{text}");
        }
        assert_eq!(evaluate("2^4096-1"), Ok((UBig::ONE << 4096) - 1u8));
    }

    #[test]
    fn each_mistake_is_named() {
        let nested = |depth| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
        assert_eq!(evaluate(&nested(MAX_DEPTH)), Ok(UBig::ONE));
        for (text, mistake) in [
            ("2024-01-05", Mistake::LeadingZero),
            ("7/2*2", Mistake::Inexact),
            ("1/0", Mistake::DivisionByZero),
            ("2-9", Mistake::Negative("the result")),
            ("2^(1-2)", Mistake::Negative("an exponent")),
            ("(1-2)!", Mistake::Negative("the operand of a factorial")),
            ("2**3", Mistake::OutOfPlace(3)),
            ("5!!", Mistake::OutOfPlace(3)),
            ("1 000+1", Mistake::OutOfPlace(3)),
            ("2(3)", Mistake::OutOfPlace(2)),
            ("1.5*2", Mistake::OutOfPlace(2)),
            ("(2+3", Mistake::Unfinished),
            ("2^", Mistake::Unfinished),
            (&nested(MAX_DEPTH + 1), Mistake::TooDeep),
            (&"1^".repeat(100_000), Mistake::TooDeep),
            ("2^4096", Mistake::TooLarge),
            ("2^8192/2^8191", Mistake::TooLarge),
            ("9^9^9^9", Mistake::TooLarge),
            ("4000000000!", Mistake::TooLarge),
            (&format!("{}*0", "9".repeat(100_000)), Mistake::TooLarge),
        ] {
            assert_eq!(evaluate(text), Err(mistake), "{text:.40}");
        }
    }
}
