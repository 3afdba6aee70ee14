//! CSV and its kin: finds the header, and reads rows by it.

use std::borrow::Cow;

use super::lines::Extent;
use super::names::Names;
use super::record::{self, BadQuote, Cells};
use crate::cli::number::{Comma, is_digits, is_first_group, is_later_group};
use crate::cli::solve::row::{Field, Fields, Row};
use crate::cli::values::trim;

pub const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

pub struct Header {
    separator: u8,
    names: Vec<String>,
    /// What each name stands for.
    meanings: Vec<Option<Field>>,
    columns: Fields<Option<usize>>,
}

impl Header {
    /// Reads the record with which `text` starts, if under some separator it names the target.
    pub fn find(text: &str, names: &Names) -> Result<Option<(Self, Extent)>, BadQuote> {
        let readings = SEPARATORS.map(|separator| Self::read(text, separator as u8, names));
        let is_still_open =
            readings.iter().any(|reading| matches!(reading, Err(BadQuote::StillOpen)));
        let headers =
            readings.into_iter().flatten().filter(|(header, _)| header.has(Field::Target));
        match headers.max_by_key(|(header, _)| (header.fields().count(), header.names.len())) {
            None if is_still_open => Err(BadQuote::StillOpen),
            found => Ok(found),
        }
    }

    fn read(text: &str, separator: u8, names: &Names) -> Result<(Self, Extent), BadQuote> {
        let mut cells = Cells::new();
        let extent = record::split(text, separator, &mut cells)?;
        let meanings = cells.iter().map(|cell| names.field(trim(cell))).collect();
        let names = cells.iter().map(|cell| trim(cell).to_owned()).collect();
        let mut header = Self { separator, names, meanings, columns: Fields::default() };
        for (column, field) in header.fields().collect::<Vec<_>>() {
            header.columns[field as usize] = Some(column);
        }
        Ok((header, extent))
    }

    /// The columns that mean something.
    fn fields(&self) -> impl Iterator<Item = (usize, Field)> {
        self.meanings.iter().enumerate().filter_map(|(column, &field)| Some((column, field?)))
    }

    /// The names of the other columns.
    pub fn other_names(&self) -> impl Iterator<Item = &str> {
        let columns = self.names.iter().zip(&self.meanings);
        columns.filter(|(_, field)| field.is_none()).map(|(name, _)| name.as_str())
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    fn has(&self, field: Field) -> bool {
        self.columns[field as usize].is_some()
    }

    pub fn has_all_of(&self, other: &Self) -> bool {
        other.fields().all(|(_, field)| self.has(field))
    }

    pub fn repeated_field(&self) -> Option<Field> {
        let is_shadowed =
            |&(column, field): &(usize, Field)| self.columns[field as usize] != Some(column);
        self.fields().find(is_shadowed).map(|(_, field)| field)
    }

    /// Reads the record with which `text` starts. A blank one makes no row.
    #[inline]
    pub fn row(&self, text: &str, line: u64) -> Result<(Option<Row>, Extent), BadQuote> {
        let mut cells = Cells::new();
        let extent = record::split(text, self.separator, &mut cells)?;
        if cells.iter().all(|cell| trim(cell).is_empty()) {
            return Ok((None, extent));
        }
        let texts =
            self.columns.map(|column| column.and_then(|at| cells.get(at)).map_or("", |cell| cell));
        let comma = if self.separator == b';' { Comma::MayBeDecimal } else { Comma::Groups };
        if self.may_have_shifted(&cells) {
            let (found, named) =
                (cells.len(), self.names.iter().filter(|name| !name.is_empty()).count());
            let separator = char::from(self.separator);
            let cause = format_args!(
                "{found} cells under {named} column names; put quotes around a value that has {separator:?} in it"
            );
            return Ok((Some(Row::malformed(line, texts[Field::Id as usize], cause)), extent));
        }
        Ok((Some(Row::new(line, texts, comma)), extent))
    }

    /// Whether a separator inside a value, as in an unquoted 1,000, may have made two cells of it.
    /// Empty cells past the header's end are otherwise harmless.
    #[inline]
    fn may_have_shifted(&self, cells: &[Cow<str>]) -> bool {
        let extra = cells.get(self.names.len()..).unwrap_or_default();
        let may_continue = |field: Field| {
            let Some(column) = self.columns[field as usize] else { return false };
            let Some([cell, next]) = cells.get(column..column + 2) else { return false };
            if extra.is_empty() && !self.names[column + 1].is_empty() {
                return false;
            }
            let (cell, next) = (trim(cell), trim(next));
            match field {
                Field::Set => is_digits(cell) && is_digits(next),
                _ => self.separator == b',' && is_first_group(cell) && is_later_group(next),
            }
        };
        extra.iter().any(|cell| !trim(cell).is_empty())
            || [Field::Target, Field::Position, Field::Set].into_iter().any(may_continue)
    }
}
