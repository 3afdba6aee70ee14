//! Joins a long number that `bc` has wrapped, with a backslash at the end of each line.

use super::lines::MAX_LINE_BYTES;

/// The lines so far, as one, without their backslashes.
pub struct Wrapped {
    text: String,
    /// The number of the first.
    pub number: u64,
    is_open: bool,
}

impl Wrapped {
    #[inline]
    pub fn started_by(line: &str, number: u64) -> Option<Self> {
        let text = without_backslash(line).filter(|_| line.len() <= MAX_LINE_BYTES)?;
        Some(Self { text: text.to_owned(), number, is_open: true })
    }

    /// Takes `line` if it goes on with the number.
    pub fn take(&mut self, line: &str) -> bool {
        if !self.is_open || !line.starts_with(|first: char| first.is_ascii_digit()) {
            return false;
        }
        let wrapped = without_backslash(line);
        self.is_open = wrapped.is_some();
        self.text += wrapped.unwrap_or(line);
        self.text.truncate(self.text.ceil_char_boundary(MAX_LINE_BYTES + 1));
        true
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// With its line break. A number whose end never came keeps a backslash, and so is an error.
    pub fn into_line(self) -> String {
        self.text + if self.is_open { "\\\n" } else { "\n" }
    }
}

#[inline]
fn without_backslash(line: &str) -> Option<&str> {
    line.strip_suffix('\\').filter(|rest| rest.ends_with(|last: char| last.is_ascii_digit()))
}
