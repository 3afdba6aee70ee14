//! When the certificates expire.

use std::fmt;
use std::time::UNIX_EPOCH;

use prometheus_client::metrics::gauge::ConstGauge;

use super::output::Output;
use crate::server::access::{Access, Expiry};

pub fn write(out: &mut Output, access: &Access) -> fmt::Result {
    if !access.encrypts() {
        return Ok(());
    }
    let series = access.expiries().into_iter().map(|Expiry { flag, time }| {
        let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        ([("file", flag.trim_start_matches('-'))], ConstGauge::new(seconds))
    });
    let help = "When the first certificate in a file expires, in Unix time";
    out.family("mulgame_certificate_expiry_timestamp_seconds", help, series)
}
