//! Cuts a JSON array into its items, in bounded memory, however it is laid out in lines. It also
//! gathers one object that takes several lines.
//!
//! serde_json could stream an array too, but could not go on after a broken item, nor name its line.

use std::mem;

use serde::de::IgnoredAny;

use super::lines::{Extent, MAX_LINE_BYTES};
use crate::cli::values::trim;

pub struct Items {
    /// False for a lone object.
    is_array: bool,
    first_line: u64,
    /// The item so far, cut as a long line is.
    item: Item,
    /// The item's last byte outside strings and white space. `None` between items.
    last: Option<u8>,
    depth: u64,
    /// A bit for each open bracket, from the innermost: whether it is an object's.
    objects: u64,
    in_string: bool,
    is_escaped: bool,
}

#[derive(Default)]
pub struct Item {
    pub text: String,
    pub line: u64,
}

/// What some text gave.
#[derive(Default)]
pub struct Scanned {
    pub extent: Extent,
    pub item: Option<Item>,
    pub is_closed: bool,
}

impl Items {
    /// If `line` opens an array, or an object that goes on below it: also how much of it to skip.
    #[inline]
    pub fn opened_by(line: &str, number: u64) -> Option<(Self, Extent)> {
        let start = trim(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
        let bytes = match start.strip_prefix('[') {
            Some(items) if starts_with_item(items) => line.find('[')? + 1,
            None if line.len() <= MAX_LINE_BYTES && is_open_object(start) => line.find('{')?,
            _ => return None,
        };
        Some((Self::new(start.starts_with('['), number), Extent { bytes, lines: 0 }))
    }

    fn new(is_array: bool, first_line: u64) -> Self {
        Self {
            is_array,
            first_line,
            item: Item::default(),
            last: None,
            depth: 0,
            objects: 0,
            in_string: false,
            is_escaped: false,
        }
    }

    /// Reads `text`, which starts on line `number`, up to the end of an item or of the array.
    pub fn scan(&mut self, text: &str, number: u64) -> Scanned {
        let (mut scanned, mut start, mut has_ended) = (Scanned::default(), 0, false);
        for byte in text.bytes() {
            if self.last.is_none() {
                start = scanned.extent.bytes;
                self.item.line = number + scanned.extent.lines;
                scanned.is_closed = byte == b']';
            } else if self.ends_before(byte) {
                has_ended = true;
                break;
            }
            scanned.extent.bytes += 1;
            scanned.extent.lines += u64::from(byte == b'\n');
            if scanned.is_closed {
                return scanned;
            }
            has_ended = self.ends_with(byte);
            if has_ended {
                break;
            }
        }
        if self.last.is_some() {
            let item = &mut self.item.text;
            *item += &text[start..scanned.extent.bytes];
            item.truncate(item.ceil_char_boundary(MAX_LINE_BYTES + 1));
        }
        if has_ended {
            scanned.item = Some(mem::replace(self, Self::new(self.is_array, self.first_line)).item);
            scanned.is_closed = !self.is_array;
        }
        scanned
    }

    /// A brace where a key belongs starts the next item, so that one left open loses no other.
    fn ends_before(&self, byte: u8) -> bool {
        match byte {
            _ if self.in_string => false,
            b',' | b']' | b'{' if self.depth == 0 => true,
            b'{' => self.objects & 1 == 1 && self.last != Some(b':'),
            _ => false,
        }
    }

    /// Takes in a byte, and returns whether it closed the item's outermost bracket.
    fn ends_with(&mut self, byte: u8) -> bool {
        if self.in_string {
            let was_escaped = self.is_escaped;
            self.is_escaped = byte == b'\\' && !was_escaped;
            // No string goes on past its line.
            self.in_string = byte != b'\n' && (byte != b'"' || was_escaped);
            return false;
        }
        if byte.is_ascii_whitespace() || byte == b',' && self.last.is_none() {
            return false;
        }
        self.last = Some(byte);
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => {
                self.depth += 1;
                self.objects = self.objects << 1 | u64::from(byte == b'{');
            }
            b'}' | b']' if self.depth > 0 => {
                self.depth -= 1;
                self.objects >>= 1;
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }

    /// For an input that ends here: the line to blame, and why. Its last number may be cut short.
    pub fn unclosed(&self) -> (u64, String) {
        let kind = if self.is_array { "array" } else { "object" };
        let line = self.item.line.max(self.first_line);
        (line, format!("the {kind} that starts on line {} is never closed", self.first_line))
    }
}

/// Tells an array's first line, after its bracket, from a title such as `[2024] survey`.
fn starts_with_item(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => {
            let rest = trim(&text[values.byte_offset()..]);
            matches!(rest, "" | "]") || rest.starts_with([',', '{']) || rest.starts_with("][")
        }
        Some(Err(error)) => error.is_eof() || trim(text) == "]" || trim(text).starts_with('{'),
        None => true,
    }
}

/// Any other line that breaks off is a broken row, which must not swallow those after it.
#[inline]
fn is_open_object(line: &str) -> bool {
    line.ends_with(['{', ','])
        && line.starts_with('{')
        && line.matches('[').count() == line.matches(']').count()
        && serde_json::from_str::<IgnoredAny>(line).is_err_and(|error| error.is_eof())
}
