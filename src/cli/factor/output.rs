//! Where the lines and the complaints go.

use std::fmt::Display;

use anyhow::{Context, Result};

use crate::cli::screen::Screen;
use crate::cli::stdout;

pub struct Output<'a> {
    screen: &'a Screen,
    pub any_failed: bool,
}

impl<'a> Output<'a> {
    pub fn new(screen: &'a Screen) -> Self {
        Self { screen, any_failed: false }
    }

    pub fn write(&self, lines: &[u8]) -> Result<()> {
        let written = self.screen.around_output(|| stdout::write_lines(lines));
        written.context("cannot write standard output")
    }

    pub fn fail(&mut self, message: impl Display) {
        self.screen.say(message);
        self.any_failed = true;
    }
}
