//! What a solver may spend, and how it gives up.

use dashu_int::ops::BitTest;

use crate::factor::Number;

/// A number this long lives inside its state, with no allocation of its own.
const INLINE_BITS: usize = 128;
/// Each such length of a longer number counts as one more state.
const BITS_PER_STATE: usize = 512;
/// What one state stands for, with its share of the table that holds it.
const BYTES_PER_STATE: usize = 128;
/// Updating this many words of a table takes well under a millisecond.
const UPDATES_PER_POLL: usize = 1 << 15;
/// A step is a few operations on big numbers.
const UPDATES_PER_STEP: usize = UPDATES_PER_POLL / 64;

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

    /// The most memory that a search holds.
    pub fn search_bytes(&self) -> usize {
        self.max_states.saturating_mul(BYTES_PER_STATE)
    }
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
#[derive(Clone)]
pub(super) struct Meter<'a> {
    states_left: usize,
    updates_since_poll: usize,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub fn new(limits: &Limits, stop: &'a dyn Fn() -> bool) -> Self {
        Self { states_left: limits.max_states, updates_since_poll: 0, stop }
    }

    /// Counts a few microseconds of work, at most.
    pub fn step(&mut self) -> Result<(), Refusal> {
        self.update(UPDATES_PER_STEP)
    }

    /// Counts an update to each of so many words of a table.
    #[inline]
    pub fn update(&mut self, words: usize) -> Result<(), Refusal> {
        self.updates_since_poll += words;
        if self.updates_since_poll < UPDATES_PER_POLL {
            return Ok(());
        }
        self.updates_since_poll = 0;
        if (self.stop)() { Err(Refusal::Stopped) } else { Ok(()) }
    }

    /// Counts a state that is about to be kept.
    pub fn keep(&mut self, state: &Number) -> Result<(), Refusal> {
        let bits = state.bit_len();
        let weight = if bits <= INLINE_BITS { 1 } else { 1 + bits.div_ceil(BITS_PER_STATE) };
        self.states_left = self.states_left.checked_sub(weight).ok_or(Refusal::TooManyStates)?;
        Ok(())
    }
}
