//! The door to factoring words: screening, then refinement.

use super::dispatch::Arithmetic;
use super::factors::WordFactors;
use super::queues::{Group, Queues};
use super::refinement::{Depth, Refinement};
use super::screen::{Filter, Scratch, Screen};
use super::tuning::{MAX_SCREEN_BLOCKS, SCREEN_BLOCKS};
use crate::factor::Kernel;

/// Factors words. It holds working memory, so keep one for each thread.
pub struct WordFactorer {
    arithmetic: Arithmetic,
    deep_screen_blocks: usize,
    scratch: Box<Scratch>,
    queues: Queues,
    group: Group,
}

impl WordFactorer {
    /// A factorer that computes with `kernel`.
    pub fn new(kernel: Kernel) -> Self {
        Self {
            arithmetic: Arithmetic::new(kernel),
            deep_screen_blocks: kernel
                .tuning()
                .deep_screen_blocks
                .clamp(SCREEN_BLOCKS, MAX_SCREEN_BLOCKS),
            scratch: Box::default(),
            queues: Queues::default(),
            group: Group::default(),
        }
    }

    /// Appends an entry for each nonzero target, after trial division and a test for powers.
    pub fn screen(&mut self, targets: &[u64], out: &mut Vec<WordFactors>) {
        self.arithmetic.divide(Screen {
            targets,
            long_blocks: SCREEN_BLOCKS,
            filter: None,
            scratch: &mut self.scratch,
            out,
        });
    }

    /// Like [`Self::screen`], but leaves out each target that would get `limit` or more parts,
    /// and so has at least that many distinct primes. The indices of the others are appended to `kept`.
    pub fn screen_with_fewer_primes(
        &mut self,
        targets: &[u64],
        limit: u32,
        kept: &mut Vec<usize>,
        out: &mut Vec<WordFactors>,
    ) {
        let filter = Some(Filter { limit, kept });
        self.arithmetic.divide(Screen {
            targets,
            long_blocks: SCREEN_BLOCKS,
            filter,
            scratch: &mut self.scratch,
            out,
        });
    }

    /// Refines each entry until it is `settled` or complete, or `depth` is reached.
    ///
    /// `settled` gets an entry's index, and is asked before any work and after each thing learned.
    pub fn refine(
        &mut self,
        work: &mut [WordFactors],
        depth: Depth,
        settled: impl FnMut(usize, &WordFactors) -> bool,
    ) {
        self.refine_until(work, depth, settled, &|| false);
    }

    /// Like [`Self::refine`], but asks `stop` a few times a millisecond, and returns once it is true.
    /// Every call makes progress, which the entries keep.
    pub fn refine_until(
        &mut self,
        work: &mut [WordFactors],
        depth: Depth,
        settled: impl FnMut(usize, &WordFactors) -> bool,
        stop: &dyn Fn() -> bool,
    ) {
        // A call that was stopped, or that panicked, may have left tasks behind.
        self.queues.clear();
        let Self { arithmetic, queues, group, .. } = self;
        Refinement { arithmetic, queues, work, depth, settled, unpolled: 0 }.run(group, stop);
    }

    /// Appends the complete factorization of each nonzero target.
    pub fn factor(&mut self, targets: &[u64], out: &mut Vec<WordFactors>) {
        let start = out.len();
        self.arithmetic.divide(Screen {
            targets,
            long_blocks: self.deep_screen_blocks,
            filter: None,
            scratch: &mut self.scratch,
            out,
        });
        self.refine(&mut out[start..], Depth::Unlimited, |_, _| false);
    }
}
