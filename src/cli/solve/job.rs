//! What all the rows of a run share.

use std::io;

use super::output::{Piece, Printer};
use super::progress::Progress;
use super::row::Row;
use crate::cli::backend::Backend;
use crate::cli::sieve_bar::SieveBar;
use crate::grpc::wire::proto::Query;
use crate::grpc::wire::proto::solve_stream_response::Result as Answered;

pub struct Job {
    pub backend: Backend,
    /// The flags' part of each query.
    pub template: Query,
    pub printer: Printer,
    pub progress: Progress,
    pub sieve_bar: SieveBar,
}

impl Job {
    #[inline]
    pub fn print(&self, piece: &mut Piece, row: &Row, answer: Answered) -> io::Result<()> {
        match answer {
            Answered::Verdict(verdict) => self.printer.verdict(piece, row, &verdict),
            Answered::Error(error) => {
                self.printer.error(piece, row, self.backend.reword(error, "raise --budget"))
            }
        }
    }
}
