//! The self-initialising quadratic sieve. `docs/factoring-big.md` describes it.
//!
//! Its time depends only on the size of the composite. In the order of the work:
//!
//! | stage | files |
//! |---|---|
//! | the factor base | `parameters`, `multiplier`, `base` |
//! | polynomials | `family`, `polynomial`, `roots` |
//! | sieving, on any number of threads | `worker`, `block`, `buckets`, `candidates` |
//! | keeping relations | `batch`, `relations`, `collection` |
//! | finding a square | `congruence`, `cycles`, `matrix`, `gauss`, `lanczos` |

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
mod base;
mod batch;
mod block;
mod buckets;
mod candidates;
mod collection;
mod congruence;
mod cycles;
mod family;
mod gauss;
mod lanczos;
mod lists;
mod matrix;
mod modular;
mod multiplier;
mod parameters;
mod polynomial;
mod relations;
mod resumable;
mod roots;
#[cfg(test)]
mod tests;
mod vectors;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use dashu_int::ops::BitTest;
use parking_lot::{Mutex, MutexGuard};

use self::base::Base;
use self::collection::Collection;
use self::parameters::{MAX_BITS, Parameters};
use self::relations::Relations;
use self::resumable::Resumable;
use self::worker::Worker;
use super::{Stop, Stopped};
use crate::factor::{Kernel, Number};

/// The matrix's share of the time, roughly.
const MATRIX_SHARE: f64 = 0.02;

/// Until this much is done, the time left comes from the table, and then from the time taken.
const MEASURABLE_SHARE: f64 = 0.005;

/// For each prime of the base: its constants, and a bound on its share of the matrix stage.
const BASE_BYTES_PER_PRIME: usize = 24;
const MATRIX_BYTES_PER_PRIME: usize = 1_200;

/// A bound on the relations' bytes for each prime of the base, with one large prime and with two.
const RELATION_BYTES_PER_PRIME: [usize; 2] = [2_000, 3_500];

/// How far a sieve has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SieveProgress {
    /// From 0 to 1, roughly in proportion to time.
    pub done: f64,
    /// Roughly what one worker still needs.
    pub time_left: Duration,
}

/// The sieving of one number, which threads share.
pub struct Sieve {
    kernel: Kernel,
    parameters: Parameters,
    state: Mutex<State>,
}

struct State {
    stage: Stage,
    /// Once the factor base is made.
    collection: Option<Collection>,
    idle_workers: Vec<Worker>,
    /// What the matrix stage holds, while it lasts.
    matrix_bytes: usize,
    /// It never falls, even if the matrix asks for more relations.
    done: f64,
}

enum Stage {
    Sieving,
    /// The factor base or the matrix is next, unless a thread has taken it.
    Serial(Option<Resumable<Outcome>>),
    Split(Number),
}

/// How a serial stage ended.
enum Outcome {
    Base(Arc<Base>),
    Shortfall(Relations, usize),
    Divisor(Number),
}

impl Sieve {
    /// For an odd composite above 2^64 that is no perfect power and has a [`time`](Self::time).
    pub fn new(n: &Number, kernel: Kernel) -> Self {
        Self::with_parameters(n.clone(), kernel, Parameters::for_bits(n.bit_len()))
    }

    fn with_parameters(n: Number, kernel: Kernel, parameters: Parameters) -> Self {
        let base = Resumable::new(async move {
            Base::new(n, parameters)
                .await
                .map(Arc::new)
                .map_or_else(Outcome::Divisor, Outcome::Base)
        });
        let stage = Stage::Serial(Some(base));
        let state =
            State { stage, collection: None, idle_workers: Vec::new(), matrix_bytes: 0, done: 0.0 };
        Self { kernel, parameters, state: Mutex::new(state) }
    }

    /// Roughly what a composite of this size takes on one thread, unless it is too large.
    pub fn time(bits: usize) -> Option<Duration> {
        (bits <= MAX_BITS).then(|| Parameters::for_bits(bits).time)
    }

    /// Whether a thread is making the factor base, after which others can join in.
    pub fn is_starting(&self) -> bool {
        matches!(*self.state.lock(), State { stage: Stage::Serial(None), collection: None, .. })
    }

    /// Whether a thread has the matrix, so that others can do nothing.
    pub fn is_busy(&self) -> bool {
        matches!(*self.state.lock(), State { stage: Stage::Serial(None), collection: Some(_), .. })
    }

    /// Runs one unit: the factor base, some polynomials or the matrix. The last gives a proper
    /// divisor. What a stopped unit has done is kept.
    pub fn step(&self, stop: Stop) -> Result<Option<Number>, Stopped> {
        let mut state = self.state.lock();
        match &mut state.stage {
            Stage::Sieving => self.sieve(&mut state, stop)?,
            Stage::Serial(work) => {
                let Some(mut work) = work.take() else { return Ok(None) };
                let outcome = MutexGuard::unlocked(&mut state, || work.run(stop));
                state.stage = Stage::Serial(Some(work));
                state.finish_serial_stage(outcome?);
            }
            Stage::Split(_) => {}
        }
        Ok(if let Stage::Split(divisor) = &state.stage { Some(divisor.clone()) } else { None })
    }

    fn sieve(&self, state: &mut MutexGuard<State>, stop: Stop) -> Result<(), Stopped> {
        let (base, mut assignment) =
            (Arc::clone(&state.collection().base), state.collection().assign());
        let idle = state.idle_workers.pop();
        let (worker, result) = MutexGuard::unlocked(state, || {
            let mut worker = idle.unwrap_or_else(|| Worker::new(base, self.kernel));
            let result = worker.run(&mut assignment, stop);
            (worker, result)
        });
        state.collection().hand_back(assignment);
        if matches!(state.stage, Stage::Sieving) {
            // A thread that is stopped may not come back, so its memory is freed.
            state.idle_workers.extend(result.is_ok().then_some(worker));
            state.start_matrix_if_ready();
        }
        result
    }

    pub fn progress(&self) -> SieveProgress {
        let mut state = self.state.lock();
        let (done, time) =
            state.collection.as_ref().map_or_else(Default::default, |it| (it.done(), it.time));
        state.done = state.done.max(done);
        let whole = if state.done < MEASURABLE_SHARE {
            self.parameters.time
        } else {
            time.div_f64(state.done)
        };
        let done = state.done * (1.0 - MATRIX_SHARE);
        SieveProgress { done, time_left: whole.mul_f64(1.0 - done) }
    }

    /// What it holds, but for the threads that are sieving.
    pub fn bytes(&self) -> usize {
        let state = self.state.lock();
        size_of::<Self>()
            + self.parameters.primes * BASE_BYTES_PER_PRIME
            + state.collection.as_ref().map_or(0, Collection::bytes)
            + state.idle_workers.len() * Worker::bytes(&self.parameters)
            + state.matrix_bytes
    }

    /// A bound on what the sieve of a composite of this size ever holds.
    pub fn peak_bytes(bits: usize, threads: usize) -> usize {
        if bits > MAX_BITS {
            return 0;
        }
        let parameters = Parameters::for_bits(bits);
        let relations = RELATION_BYTES_PER_PRIME[usize::from(parameters.pair_bits != 0)];
        parameters.primes * (BASE_BYTES_PER_PRIME + relations + MATRIX_BYTES_PER_PRIME)
            + threads * Worker::bytes(&parameters)
    }
}

impl State {
    fn collection(&mut self) -> &mut Collection {
        self.collection.as_mut().expect("the factor base comes first")
    }

    fn start_matrix_if_ready(&mut self) {
        let Some(relations) = self.collection().take_if_enough() else { return };
        let base = Arc::clone(&self.collection().base);
        self.matrix_bytes = relations.bytes() + base.primes.len() * MATRIX_BYTES_PER_PRIME;
        self.done = 1.0;
        self.idle_workers.clear();
        self.stage = Stage::Serial(Some(Resumable::new(async move {
            match congruence::find_divisor(&base, &relations).await {
                Ok(divisor) => Outcome::Divisor(divisor),
                Err(shortfall) => Outcome::Shortfall(relations, shortfall),
            }
        })));
    }

    fn finish_serial_stage(&mut self, outcome: Outcome) {
        (self.stage, self.matrix_bytes) = (Stage::Sieving, 0);
        match outcome {
            Outcome::Base(base) => self.collection = Some(Collection::new(base)),
            Outcome::Shortfall(relations, cycles) => self.collection().put_back(relations, cycles),
            Outcome::Divisor(divisor) => self.stage = Stage::Split(divisor),
        }
    }
}
