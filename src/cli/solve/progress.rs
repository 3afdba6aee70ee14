//! What standard error shows of a run: a progress bar, warnings, errors and a summary.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};

use super::output::{Counts, Piece};
use crate::cli::screen::Screen;

/// A file's errors are all in the output. So many are repeated where they cannot be missed.
const ERRORS_REPEATED: u64 = 10;

/// Where the rows come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feed {
    Arguments,
    Typed,
    Pipe,
    /// A regular file, whose length is known.
    File,
}

#[derive(Clone)]
pub struct Progress {
    pub screen: Screen,
    bar: ProgressBar,
    reads_file: bool,
}

impl Progress {
    pub fn new(feed: Feed, screen: Screen) -> Self {
        let bar = match feed {
            Feed::Pipe | Feed::File if screen.has_bars() => bar(feed, &screen),
            _ => ProgressBar::hidden(),
        };
        Self { screen, bar, reads_file: feed != Feed::Arguments }
    }

    /// Takes the latest estimate of how many rows there are.
    pub fn expect(&self, rows: u64) {
        self.bar.set_length(rows);
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    pub fn tally(&self) -> Tally<'_> {
        Tally { progress: self, counts: Counts::default(), began: Instant::now() }
    }
}

fn bar(feed: Feed, screen: &Screen) -> ProgressBar {
    let template = match feed {
        Feed::File => "{wide_bar} {percent:>3}%  {human_pos} rows  {rate} rows/s  {eta} left",
        _ => "{spinner} {human_pos} rows  {rate} rows/s  {elapsed} so far",
    };
    let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = match state.per_sec() {
            slow if slow < 10.0 => write!(out, "{slow:.2}"),
            fast => write!(out, "{}", HumanCount(fast as u64)),
        };
    };
    let style = ProgressStyle::with_template(template).expect("both templates are valid");
    let bar = screen.add(ProgressBar::hidden().with_style(style.with_key("rate", rate)));
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// Counts the results that have been written.
pub struct Tally<'a> {
    progress: &'a Progress,
    counts: Counts,
    began: Instant,
}

impl Tally<'_> {
    pub fn add(&mut self, piece: &Piece) {
        let Progress { screen, bar, reads_file } = self.progress;
        let to_show = match (reads_file, screen.shows_results) {
            (false, _) => u64::MAX,
            (true, false) => ERRORS_REPEATED,
            (true, true) => 0,
        };
        for (error, _) in piece.errors.iter().zip(self.counts.failed..to_show) {
            screen.say(error);
        }
        self.counts += piece.counts;
        bar.set_position(self.counts.rows());
    }

    /// Sums up a file, and returns whether any row failed.
    pub fn finish(self) -> bool {
        self.progress.clear();
        if let unmarked @ 1.. = self.counts.unmarked_probable {
            let verdicts = if unmarked == 1 { "verdict rests" } else { "verdicts rest" };
            self.progress.screen.say(format_args!(
                "{} {verdicts} on a probable prime; --details probable_prime adds a field for that",
                HumanCount(unmarked)
            ));
        }
        if self.progress.reads_file
            && let Some(summary) = self.summary()
        {
            self.progress.screen.say(summary);
        }
        self.counts.failed > 0
    }

    /// With no terminal, only trouble is reported.
    fn summary(&self) -> Option<String> {
        let Counts { first, second, ties, failed, .. } = self.counts;
        let [rows, first, second, ties, failed] =
            [self.counts.rows(), first, second, ties, failed].map(HumanCount);
        if rows.0 == 0 {
            Some("the input has no rows".to_owned())
        } else if io::stderr().is_terminal() {
            let seconds = self.began.elapsed().as_secs_f64();
            let noun = if rows.0 == 1 { "row" } else { "rows" };
            Some(format!(
                "{rows} {noun} in {seconds:.1}s: {first} first, {second} second, {ties} tie, {failed} failed"
            ))
        } else {
            (failed.0 > 0).then(|| format!("{failed} of {rows} rows failed"))
        }
    }
}
