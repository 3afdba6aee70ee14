//! Parts that wait for a ring, sorted so that those which share one need the same steps.

use super::arith::set_bits;
use super::ring::{Width, Words};
use super::tuning::LEVELS;

/// One part of one entry.
#[derive(Clone, Copy)]
pub struct Task {
    /// The part's base.
    pub n: u64,
    pub entry: usize,
    pub part: usize,
}

/// What a task waits for, cheapest first.
#[derive(Clone, Copy)]
pub enum Stage {
    BaseTwo,
    Lucas,
    Ecm { level: usize },
}

impl Stage {
    const COUNT: usize = 2 + LEVELS.len();

    #[inline]
    fn index(self) -> usize {
        match self {
            Self::BaseTwo => 0,
            Self::Lucas => 1,
            Self::Ecm { level } => 2 + level,
        }
    }

    #[inline]
    fn from_index(index: usize) -> Self {
        match index {
            0 => Self::BaseTwo,
            1 => Self::Lucas,
            _ => Self::Ecm { level: index - 2 },
        }
    }
}

/// A queue for each stage and width.
#[derive(Default)]
pub struct Queues {
    queues: [Vec<Task>; 2 * Stage::COUNT],
    /// A bit for each queue that is not empty.
    occupied: u64,
}

impl Queues {
    #[inline]
    pub fn clear(&mut self) {
        if self.occupied != 0 {
            *self = Self::default();
        }
    }

    #[inline]
    pub fn push(&mut self, stage: Stage, width: Width, task: Task) {
        let index = 2 * stage.index() + width as usize;
        self.queues[index].push(task);
        self.occupied |= 1 << index;
    }

    /// Moves tasks from one queue into `group`, up to the `lanes` of their width, and returns their
    /// stage.
    ///
    /// A queue that fills every lane goes first, since its tasks may yet top up the others.
    #[inline]
    pub fn take(&mut self, lanes: [usize; 2], group: &mut Group) -> Option<Stage> {
        let full =
            set_bits(self.occupied).find(|&index| self.queues[index].len() >= lanes[index % 2]);
        let index = full.or(set_bits(self.occupied).next())?;
        let queue = &mut self.queues[index];
        group.tasks.clear();
        group.tasks.extend(queue.drain(queue.len().saturating_sub(lanes[index % 2])..));
        self.occupied ^= u64::from(queue.is_empty()) << index;
        Some(Stage::from_index(index / 2))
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
        for (modulus, task) in self.moduli[..lanes].iter_mut().zip(self.tasks.iter().cycle()) {
            *modulus = task.n;
        }
        &self.moduli
    }
}
