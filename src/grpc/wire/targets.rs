//! The request of a `Factor` call. A string for each target would cost as much as factoring a small
//! one, so plain 64-bit targets are parsed as they are read.

use super::number::plain_word;
use super::proto;

#[derive(Debug, Default, PartialEq)]
pub struct FactorTargets {
    /// One for each target. A zero stands for the next of `rest.targets`.
    pub words: Vec<u64>,
    /// The request, less the targets that are in `words`.
    pub rest: proto::FactorRequest,
}

impl From<proto::FactorRequest> for FactorTargets {
    fn from(mut rest: proto::FactorRequest) -> Self {
        let words = rest.targets.iter().map(|text| plain_word(text).unwrap_or(0)).collect();
        rest.targets.retain(|text| plain_word(text).is_none());
        Self { words, rest }
    }
}
