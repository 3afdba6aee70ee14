//! Parts that wait for a ring, sorted so that those which share one need the same steps.

use super::arith::set_bits;
use super::dispatch::Width;
use super::ring::Words;
use super::tuning::LEVELS;

const WIDTHS: usize = Width::ALL.len();

/// One part of one entry.
#[derive(Clone, Copy)]
pub struct Task {
    /// The part's base.
    pub n: u64,
    pub entry: usize,
    pub part: usize,
}

/// What a task waits for, in the order that it needs them.
#[derive(Clone, Copy)]
pub enum Stage {
    BaseTwo,
    Lucas,
    /// A round of splitting, by its index in [`LEVELS`].
    Split {
        level: usize,
    },
}

impl Stage {
    const COUNT: usize = 2 + LEVELS.len();

    #[inline]
    fn index(self) -> usize {
        match self {
            Self::BaseTwo => 0,
            Self::Lucas => 1,
            Self::Split { level } => 2 + level,
        }
    }

    #[inline]
    fn from_index(index: usize) -> Self {
        match index {
            0 => Self::BaseTwo,
            1 => Self::Lucas,
            _ => Self::Split { level: index - 2 },
        }
    }
}

/// A queue for each stage and width.
#[derive(Default)]
pub struct Queues {
    queues: [[Vec<Task>; WIDTHS]; Stage::COUNT],
    /// A bit for each queue that is not empty.
    occupied: u64,
}

const _: () = assert!(WIDTHS * Stage::COUNT <= u64::BITS as usize);

impl Queues {
    #[inline]
    pub fn clear(&mut self) {
        for index in set_bits(std::mem::take(&mut self.occupied)) {
            self.queues.as_flattened_mut()[index].clear();
        }
    }

    #[inline]
    pub fn push(&mut self, stage: Stage, width: Width, task: Task) {
        let index = WIDTHS * stage.index() + width as usize;
        self.queues.as_flattened_mut()[index].push(task);
        self.occupied |= 1 << index;
    }

    /// Moves tasks of one stage into `group`, up to the `lanes` of the widest. Returns their stage
    /// and that width.
    ///
    /// A queue that fills every lane goes first, since its tasks may yet top up the others. Of those
    /// the latest stage does, so that work which is stopped has finished what it began. Once there
    /// is none, the leftovers of the earliest stage share one ring.
    #[inline]
    pub fn take(&mut self, lanes: [usize; WIDTHS], group: &mut Group) -> Option<(Stage, Width)> {
        let queues = self.queues.as_flattened_mut();
        let full = set_bits(self.occupied)
            .filter(|&index| queues[index].len() >= lanes[index % WIDTHS])
            .last();
        let widest = match full {
            Some(index) => index,
            None => {
                let stage = set_bits(self.occupied).next()? / WIDTHS;
                (self.occupied & ((1 << (WIDTHS * (stage + 1))) - 1)).ilog2() as usize
            }
        };
        let (stage, width) = (widest / WIDTHS, widest % WIDTHS);
        group.tasks.clear();
        for index in (WIDTHS * stage..=widest).rev() {
            let (queue, room) = (&mut queues[index], lanes[width] - group.tasks.len());
            let left = queue.len().saturating_sub(room);
            group.tasks.extend_from_slice(&queue[left..]);
            queue.truncate(left);
            self.occupied &= !(u64::from(left == 0) << index);
            if group.tasks.len() == lanes[width] {
                break;
            }
        }
        Some((Stage::from_index(stage), Width::ALL[width]))
    }
}

/// The tasks that share a ring.
#[derive(Default)]
pub struct Group {
    pub tasks: Vec<Task>,
    moduli: Words,
}

impl Group {
    /// A modulus for each lane, going round the tasks as often as it takes.
    #[inline]
    pub fn spread(&mut self, lanes: usize) -> &Words {
        for (modulus, task) in self.moduli.iter_mut().zip(&self.tasks) {
            *modulus = task.n;
        }
        for lane in self.tasks.len()..lanes {
            self.moduli[lane] = self.moduli[lane - self.tasks.len()];
        }
        &self.moduli
    }
}
