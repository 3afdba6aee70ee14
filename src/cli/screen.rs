//! Standard error, where messages share a terminal with progress bars and with the results.

use std::fmt::Display;
use std::io::{self, IsTerminal};

use indicatif::{MultiProgress, ProgressBar};

use super::complain;

#[derive(Clone)]
pub struct Screen {
    bars: MultiProgress,
    pub shows_results: bool,
}

impl Screen {
    pub fn new(writes_to_stdout: bool) -> Self {
        let shows_results = writes_to_stdout && io::stdout().is_terminal();
        Self { bars: MultiProgress::new(), shows_results }
    }

    /// Bars are drawn only on a terminal.
    pub fn has_bars(&self) -> bool {
        !self.bars.is_hidden()
    }

    /// The bar goes away when it is finished or dropped.
    pub fn add(&self, bar: ProgressBar) -> ProgressBar {
        self.bars.add(bar)
    }

    pub fn say(&self, message: impl Display) {
        self.bars.suspend(|| complain(message));
    }

    /// Takes the bars away during `write`, if the results share their screen.
    pub fn around_output<T>(&self, write: impl FnOnce() -> T) -> T {
        if self.shows_results { self.bars.suspend(write) } else { write() }
    }
}
