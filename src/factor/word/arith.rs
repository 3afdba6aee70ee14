//! Small pieces of arithmetic on single words.

/// The greatest common divisor. Fastest with the larger number first.
pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 {
        return a;
    }
    // Binary steps remove about two bits each, so one division first evens out the sizes.
    let a = a % b;
    if a == 0 {
        return b;
    }
    let shared_twos = (a | b).trailing_zeros();
    let (mut a, mut b) = (a >> a.trailing_zeros(), b >> b.trailing_zeros());
    while a != b {
        let twos = a.wrapping_sub(b).trailing_zeros();
        (a, b) = (a.abs_diff(b) >> twos, a.min(b));
    }
    a << shared_twos
}

/// The inverse of an odd number modulo 2^64.
pub const fn inverse(odd: u64) -> u64 {
    // The first guess is right to 5 bits, and each of Newton's steps doubles that.
    let mut inverse = odd.wrapping_mul(3) ^ 2;
    let mut error = 1u64.wrapping_sub(odd.wrapping_mul(inverse));
    let mut right_bits = 5;
    while right_bits < u64::BITS {
        inverse = inverse.wrapping_mul(error.wrapping_add(1));
        error = error.wrapping_mul(error);
        right_bits *= 2;
    }
    inverse
}

/// Whether the Jacobi symbol (a/n) is -1, for an odd `n`.
pub const fn is_jacobi_negative(mut a: u64, mut n: u64) -> bool {
    let mut negative = false;
    while a != 0 {
        let twos = a.trailing_zeros();
        a >>= twos;
        negative ^= twos % 2 == 1 && matches!(n % 8, 3 | 5);
        negative ^= a % 4 == 3 && n % 4 == 3;
        (a, n) = (n % a, a);
    }
    negative && n == 1
}

/// The positions of the set bits, ascending.
#[inline]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}
