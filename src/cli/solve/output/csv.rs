//! Results as CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use super::{Detail, keyword, text};
use crate::cli::number::{FLOAT_DIGITS, is_digits};
use crate::cli::solve::row::Row;
use crate::grpc::wire::proto::{Run, Verdict};

pub fn header(details: &[Detail]) -> String {
    let names = ["id", "target", "outcome", "best_move", "plies", "error"].into_iter();
    names.chain(details.iter().map(<&str>::from)).collect::<Vec<_>>().join(",") + "\n"
}

#[inline]
pub fn print(
    out: &mut Vec<u8>,
    row: &Row,
    result: Result<&Verdict, &str>,
    details: &[Detail],
) -> io::Result<()> {
    text_cell(out, &row.id)?;
    out.push(b',');
    match result {
        Ok(verdict) => {
            let mut plies = itoa::Buffer::new();
            let plies = plies.format(verdict.plies);
            for cell in [&row.target, keyword(verdict.outcome()), &verdict.best_move, plies] {
                out.extend_from_slice(cell.as_bytes());
                out.push(b',');
            }
        }
        Err(message) => {
            text_cell(out, &row.target)?;
            out.extend_from_slice(b",,,,");
            text_cell(out, message)?;
        }
    }
    for &detail in details {
        out.push(b',');
        text_cell(out, &result.map(|verdict| detail_text(verdict, detail)).unwrap_or_default())?;
    }
    out.push(b'\n');
    Ok(())
}

fn detail_text(verdict: &Verdict, detail: Detail) -> String {
    let runs = |runs: &[Run]| {
        let run =
            |run: &Run| format!("{} {} {}", text::span(run), keyword(run.outcome()), run.plies);
        runs.iter().map(run).collect::<Vec<_>>().join("; ")
    };
    match detail {
        Detail::Moves => runs(&verdict.moves),
        Detail::Bands => runs(&verdict.bands),
        Detail::Line => verdict.line.join(" * "),
        Detail::Explanation => verdict.explanation.clone(),
        Detail::ProbablePrime => verdict.rests_on_probable_prime.to_string(),
        Detail::Grundy => verdict.grundy.map(|value| value.to_string()).unwrap_or_default(),
        Detail::Factorization => {
            verdict.factorization.as_ref().map(text::product).unwrap_or_default()
        }
    }
}

/// An apostrophe keeps a spreadsheet from running or rewriting the text. Semicolons and tabs are
/// quoted too, since some spreadsheets split cells there.
#[inline]
fn text_cell(out: &mut Vec<u8>, text: &str) -> io::Result<()> {
    let mark = if spreadsheet_alters(text) { "'" } else { "" };
    if text.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r')) {
        return write!(out, "\"{mark}{}\"", text.replace('"', "\"\""));
    }
    out.extend_from_slice(mark.as_bytes());
    out.extend_from_slice(text.as_bytes());
    Ok(())
}

/// Formulas, and what would be shown as another number or as a date. A text that starts with an
/// apostrophe counts too, so that dropping one always gives the original.
#[inline]
fn spreadsheet_alters(text: &str) -> bool {
    if is_digits(text) {
        return text.len() > FLOAT_DIGITS || (text.len() > 1 && text.starts_with('0'));
    }
    let looks_numeric = text.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && text.bytes().all(|byte| byte.is_ascii_digit() || b".,:/%+-eE ".contains(&byte));
    looks_numeric || text.starts_with(['=', '+', '-', '@', '\'', '＝', '＋', '－', '＠'])
}
