//! Writes the responses that have an entry for each of many targets.
//!
//! They are written straight to bytes. As messages, 65,536 errors or factorizations would take ten
//! times the memory, and longer to build than the targets took to solve. Protobuf allows this: a
//! repeated field or a map is its entries, one after another.

use std::collections::VecDeque;
use std::fmt::Write;

use prost::{Message, length_delimiter_len};

use super::decode::{FactorLayout, Position};
use super::encode::outcome;
use super::proto;
use super::status::code;
use crate::engine::{Answers, BatchAnswer, Call, Engine, Error, Factored, Failure, WordFactors};

/// The first byte of a field that has a length.
const fn key(field: u8) -> u8 {
    field << 3 | 2
}

const BATCH_ERRORS: u8 = key(3);
const FACTORIZATIONS: u8 = key(1);
const FACTOR_ERRORS: u8 = key(2);

/// An entry of a `map<uint32, Error>`.
#[derive(Message)]
struct ErrorEntry {
    #[prost(uint32, tag = "1")]
    index: u32,
    #[prost(message, required, tag = "2")]
    error: proto::Error,
}

pub async fn batch_response(
    engine: &Engine,
    call: &Call,
    mut answer: BatchAnswer,
) -> Result<Vec<u8>, Error> {
    // An outcome and a best move.
    const BYTES_PER_TARGET: usize = 9;
    let (max_bytes, mut tally) = (engine.config().max_response_bytes, engine.counters().tally());
    let targets = answer.outcomes.len();
    let held = call.hold(targets * BYTES_PER_TARGET + size_of_val(&answer.failures[..]));
    let encode = move || {
        let unspecified = proto::Outcome::Unspecified as i32;
        let bytes = proto::BatchSolveResponse {
            outcomes: answer.outcomes.iter().map(|it| it.map_or(unspecified, outcome)).collect(),
            best_moves: answer.best_moves.take().unwrap_or_default(),
            errors: Default::default(),
        }
        .encode_to_vec();
        let room = room_for_errors(max_bytes, &bytes, &answer.failures)?;
        tally.batch(&answer);
        Ok((bytes, answer.failures, room))
    };
    let (bytes, failures, room) = run_by_length(call, targets, encode).await?;
    drop(held);
    append_errors(call, bytes, BATCH_ERRORS, failures, room).await
}

/// Runs `work` on a worker if its list is long. A connection's calls may all finish together, and
/// then everyone on that network thread waits for the sum.
async fn run_by_length<T: Send + 'static>(
    call: &Call,
    entries: usize,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    const MAX_INLINE_ENTRIES: usize = 16 << 10;
    if entries <= MAX_INLINE_ENTRIES { work() } else { call.run(work).await? }
}

pub async fn factor_response(
    engine: &Engine,
    call: &Call,
    FactorLayout { positions, mut failures, held: _held }: FactorLayout,
    Factored { words, unreached, big }: Factored<WordEntries>,
) -> Result<Vec<u8>, Error> {
    let max_bytes = engine.config().max_response_bytes;
    let size = words.iter().map(|slice| slice.bytes.len()).sum::<usize>();
    let (mut words, mut unreached, mut big) =
        (VecDeque::from(words), unreached.into_iter(), big.into_iter());
    let mut written = call.hold(0);
    let write = move |(bytes, failures): &mut (Vec<u8>, Vec<_>), (index, position)| {
        bytes.reserve(size.saturating_sub(bytes.len()));
        written.resize(bytes.capacity());
        if bytes.len() > max_bytes {
            return;
        }
        let found = match position {
            Position::Failed => Ok(proto::Factorization::default()),
            Position::Word => {
                words.pop_front_if(|slice| slice.taken == slice.bytes.len());
                match words.front_mut().map(WordEntries::take) {
                    Some(Some(entry)) => return bytes.extend_from_slice(entry),
                    Some(None) => Err(Error::panicked()),
                    None => unreached.next().map(untouched).ok_or_else(Error::panicked),
                }
            }
            Position::Big => {
                big.next().unwrap_or_else(|| Err(Error::panicked())).map(|it| (&*it).into())
            }
        };
        let found = found.map_err(|error| failures.push((index, Failure::from(error))));
        append(bytes, FACTORIZATIONS, &found.unwrap_or_default());
    };
    let (bytes, more) =
        call.fold(positions.into_iter().enumerate(), Default::default(), write).await?;
    failures.extend(more);
    let (mut tally, errors) = (engine.counters().tally(), failures.len());
    let count = move || {
        let room = room_for_errors(max_bytes, &bytes, &failures)?;
        tally.errors(failures.iter().map(|(_, failure)| failure.reason()));
        Ok((bytes, failures, room))
    };
    let (bytes, failures, room) = run_by_length(call, errors, count).await?;
    append_errors(call, bytes, FACTOR_ERRORS, failures, room).await
}

/// A target that the budget did not reach.
fn untouched(target: u64) -> proto::Factorization {
    let unfactored = if target == 1 { String::new() } else { target.to_string() };
    proto::Factorization { factors: Vec::new(), unfactored }
}

fn append(bytes: &mut Vec<u8>, key: u8, message: &impl Message) {
    bytes.push(key);
    message.encode_length_delimited(bytes).expect("a Vec grows as needed");
}

/// The entries of `FactorResponse.factorizations` for a slice of 64-bit targets.
pub struct WordEntries {
    bytes: Vec<u8>,
    taken: usize,
}

/// Stands for the entry of a target that caused a panic.
const NO_ENTRY: [u8; 2] = [0, 0];

pub fn word_entries(answers: Answers<WordFactors>) -> WordEntries {
    const USUAL_ENTRY: usize = 48;
    let mut bytes = Vec::with_capacity(USUAL_ENTRY * answers.len());
    for answer in &answers {
        match answer {
            Some((factors, _)) => append_word(&mut bytes, factors),
            None => bytes.extend(NO_ENTRY),
        }
    }
    WordEntries { bytes, taken: 0 }
}

impl WordEntries {
    fn take(&mut self) -> Option<&[u8]> {
        let rest = &self.bytes[self.taken..];
        let entry = &rest[..2 + usize::from(rest[1])];
        self.taken += entry.len();
        (entry != NO_ENTRY).then_some(entry)
    }
}

/// Each length takes one byte: there are at most 15 primes, with 34 digits and 90 other bytes.
#[inline]
fn append_word(bytes: &mut Vec<u8>, factors: &WordFactors) {
    const EXPONENT: u8 = 2 << 3;
    bytes.extend([FACTORIZATIONS, 0]);
    let (start, mut buffer) = (bytes.len(), itoa::Buffer::new());
    for part in factors.parts() {
        let digits = buffer.format(part.base).as_bytes();
        bytes.extend([key(1), digits.len() as u8 + 4, key(1), digits.len() as u8]);
        bytes.extend_from_slice(digits);
        bytes.extend([EXPONENT, part.exponent as u8]);
    }
    bytes[start - 1] = (bytes.len() - start) as u8;
}

/// How the bytes that are left in a response divide.
struct Room {
    for_codes_and_reasons: usize,
    for_messages: usize,
}

fn room_for_errors(
    max_bytes: usize,
    bytes: &[u8],
    failures: &[(usize, Failure)],
) -> Result<Room, Error> {
    // The keys and lengths of the entry, the index, the error, its code and its reason.
    const FRAMING: usize = 9;
    let bare = |(index, failure): &(usize, Failure)| {
        FRAMING + length_delimiter_len(*index) + failure.reason().name().len()
    };
    let for_codes_and_reasons = failures.iter().map(bare).sum();
    let left = max_bytes.checked_sub(bytes.len() + for_codes_and_reasons);
    let for_messages = left.ok_or_else(|| Error::response_too_large(max_bytes))?;
    Ok(Room { for_codes_and_reasons, for_messages })
}

/// A full list of errors would exceed the limit, and lose the answers among them. So the last go
/// without their messages.
async fn append_errors(
    call: &Call,
    bytes: Vec<u8>,
    key: u8,
    failures: Vec<(usize, Failure)>,
    Room { for_codes_and_reasons, for_messages: mut room }: Room,
) -> Result<Vec<u8>, Error> {
    // The key and length of a message, and the growth of the two lengths around it.
    const FRAMING: usize = 5;
    const USUAL_MESSAGE: usize = 128;
    if failures.is_empty() {
        return Ok(bytes);
    }
    let mut entry = ErrorEntry::default();
    let waiting = size_of_val(&failures[..]);
    let mut held = call.hold(waiting);
    let size = bytes.len() + for_codes_and_reasons + room.min(failures.len() * USUAL_MESSAGE);
    let write = move |bytes: &mut Vec<u8>, (index, failure): (usize, Failure)| {
        // Only once the job has a worker, and in one step, since doubling leaves garbage.
        bytes.reserve_exact(size.saturating_sub(bytes.len()));
        let proto::Error { code: number, reason, message } = &mut entry.error;
        (entry.index, *number) = (index as u32, code(failure.reason()) as i32);
        failure.reason().name().clone_into(reason);
        message.clear();
        if room > 0 {
            let _ = write!(message, "{}", failure.message(index));
            room = room.checked_sub(message.len() + FRAMING).unwrap_or_else(|| {
                message.clear();
                0
            });
        }
        append(bytes, key, &entry);
        held.resize(waiting + bytes.capacity());
    };
    call.fold(failures.into_iter(), bytes, write).await
}
