//! Arithmetic modulo one prime of the factor base.

pub fn multiply(a: u32, b: u32, prime: u32) -> u32 {
    (u64::from(a) * u64::from(b) % u64::from(prime)) as u32
}

pub fn power(mut base: u32, mut exponent: u32, prime: u32) -> u32 {
    let mut result = 1;
    while exponent != 0 {
        if exponent & 1 == 1 {
            result = multiply(result, base, prime);
        }
        (base, exponent) = (multiply(base, base, prime), exponent >> 1);
    }
    result
}

/// Whether `value` is no square modulo an odd prime.
pub fn is_nonresidue(value: u32, prime: u32) -> bool {
    power(value, prime / 2, prime) == prime - 1
}

/// A square root of a reduced `value` modulo an odd prime, by the method of Tonelli and Shanks.
pub fn square_root(value: u32, prime: u32) -> Option<u32> {
    let mut twos = (prime - 1).trailing_zeros();
    let odd = (prime - 1) >> twos;
    let half_power = power(value, odd / 2, prime);
    // Throughout, root^2 = value * error, and the order of the error is a power of two.
    let mut root = multiply(half_power, value, prime);
    let mut error = multiply(half_power, root, prime);
    let mut generator = None;
    while error > 1 {
        let mut square = error;
        let order = (1..twos).find(|_| {
            square = multiply(square, square, prime);
            square == 1
        })?;
        let of_full_order = generator.or_else(|| {
            Some(power((2..prime).find(|&base| is_nonresidue(base, prime))?, odd, prime))
        })?;
        let correction = power(of_full_order, 1 << (twos - order - 1), prime);
        let squared = multiply(correction, correction, prime);
        (root, error) = (multiply(root, correction, prime), multiply(error, squared, prime));
        (generator, twos) = (Some(squared), order);
    }
    Some(root)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::factor::word::primes_below;

    #[test]
    fn exactly_the_squares_have_roots() {
        for prime in primes_below(800).skip(1).map(|prime| prime as u32) {
            let squares: Vec<_> = (0..prime).map(|root| root * root % prime).collect();
            for value in 0..prime {
                let square = square_root(value, prime).map(|root| squares[root as usize]);
                assert_eq!(square, squares.contains(&value).then_some(value), "{value} {prime}");
            }
        }
    }
}
