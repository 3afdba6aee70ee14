//! What all the rows of a run share.

use super::output::Printer;
use super::progress::Progress;
use crate::cli::backend::Backend;
use crate::grpc::wire::proto::Query;

pub struct Job {
    pub backend: Backend,
    /// The flags' part of each query.
    pub template: Query,
    pub printer: Printer,
    pub retry_for: humantime::Duration,
    pub progress: Progress,
}
