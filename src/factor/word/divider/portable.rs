//! Trial division for any CPU, one prime at a time.

use std::array;

use super::Divider;
use crate::factor::word::primes::{BLOCK_LEN, BLOCKS_64, SmallBlock};

#[derive(Clone, Copy)]
pub struct Portable;

impl Divider for Portable {
    #[inline(always)]
    fn divisors_32(self, n: u32, SmallBlock { halves: block, .. }: &SmallBlock) -> u64 {
        // The compiler can vectorise 16-bit products for any CPU, but not 32-bit ones. Taking away
        // the multiple of the prime that has n's low half leaves 16 bits to test.
        let (low, high) = (n as u16, (n >> 16) as u16);
        let divides = |i: usize| {
            let multiple =
                u32::from(low.wrapping_mul(block.inverses[i])) * u32::from(block.primes[i]);
            let rest = high.abs_diff((multiple >> 16) as u16);
            u8::from(rest.wrapping_mul(block.inverses[i]) <= block.max_quotients[i])
        };
        let flags: [u8; BLOCK_LEN] = array::from_fn(divides);
        // The product gathers the low bits of eight bytes in its top byte.
        let gather =
            |&eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        u64::from_le_bytes(array::from_fn(|i| gather(&flags.as_chunks().0[i])))
    }

    #[inline(always)]
    fn divisors_64(self, n: u64, block: usize) -> u64 {
        let block = &BLOCKS_64[block];
        let tests = block.inverses.iter().zip(&block.max_quotients).rev();
        tests.fold(0, |mask, (&inverse, &max)| 2 * mask + u64::from(n.wrapping_mul(inverse) <= max))
    }
}
