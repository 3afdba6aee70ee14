//! What a solver may spend, and how it gives up.

use dashu_int::ops::BitTest;

use crate::factor::Number;

/// A number this long lives inside its state, with no allocation of its own.
const INLINE_BITS: usize = 128;
/// Each such length of a longer number counts as one more state.
const BITS_PER_STATE: usize = 512;
/// A step is a few operations on big numbers, so this many take well under a millisecond.
const STEPS_PER_POLL: u32 = 64;

/// Bounds on the memory that one puzzle may take.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The states that a search may hold. Each stands for at most 128 bytes, so a state with a
    /// big number counts several times.
    pub max_states: usize,
    /// The size of a response. A solver gives up once the digits of its details alone exceed it.
    pub max_bytes: usize,
}

impl Limits {
    /// Keeps a search within 64 MiB.
    pub const DEFAULT_MAX_STATES: usize = 1 << 19;
}

/// Why a solver gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The search passed [`Limits::max_states`].
    TooManyStates,
    /// The details passed [`Limits::max_bytes`].
    TooLarge,
    /// The caller asked the search to stop.
    Stopped,
}

/// Holds one search to its cap on states and to its caller's `stop`.
pub(super) struct Effort<'a> {
    states_left: usize,
    steps: u32,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> Effort<'a> {
    pub fn new(limits: &Limits, stop: &'a dyn Fn() -> bool) -> Self {
        Self { states_left: limits.max_states, steps: 0, stop }
    }

    /// Counts a few microseconds of work, at most.
    pub fn step(&mut self) -> Result<(), Refusal> {
        self.steps = (self.steps + 1) % STEPS_PER_POLL;
        if self.steps == 0 && (self.stop)() { Err(Refusal::Stopped) } else { Ok(()) }
    }

    /// Counts a state that is about to be kept.
    pub fn keep(&mut self, state: &Number) -> Result<(), Refusal> {
        let bits = state.bit_len();
        let weight = if bits <= INLINE_BITS { 1 } else { 1 + bits.div_ceil(BITS_PER_STATE) };
        self.states_left = self.states_left.checked_sub(weight).ok_or(Refusal::TooManyStates)?;
        Ok(())
    }
}
