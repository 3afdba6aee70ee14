//! Warns of certificates that are running out. They stay in use, since only clients can judge them.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tracing::warn;
use x509_cert::certificate::{CertificateInner, Raw};
use x509_cert::der::Decode;

const DAY: Duration = Duration::from_secs(24 * 3600);
const NOTICE: Duration = DAY.saturating_mul(14);

/// When the first of a file's certificates expires.
#[derive(Clone, Copy)]
pub struct Expiry {
    /// The flag that names the file.
    pub flag: &'static str,
    pub time: SystemTime,
}

impl Expiry {
    pub fn first_of(flag: &'static str, certificates: &[CertificateDer]) -> Option<Self> {
        let parsed =
            certificates.iter().filter_map(|der| CertificateInner::<Raw>::from_der(der).ok());
        let ends = parsed.map(|it| it.tbs_certificate().validity().not_after.to_unix_duration());
        ends.min().map(|end| Self { flag, time: SystemTime::UNIX_EPOCH + end })
    }

    /// Once a day, and at the moment when it expires.
    fn next_warning_after(&self, now: SystemTime) -> SystemTime {
        if now < self.time { self.time.min(now + DAY) } else { now + DAY }
    }
}

/// Each expiry, and when to warn of it next.
pub struct ExpiryWarnings(Mutex<Vec<(Expiry, SystemTime)>>);

impl ExpiryWarnings {
    pub fn new(expiries: Vec<Expiry>) -> Self {
        Self(Mutex::new(expiries.into_iter().map(|it| (it, it.time - NOTICE)).collect()))
    }

    pub fn expiries(&self) -> Vec<Expiry> {
        self.0.lock().iter().map(|&(expiry, _)| expiry).collect()
    }

    pub fn log_if_due(&self) {
        let now = SystemTime::now();
        for Expiry { flag, time } in self.take_due(now) {
            let state = if now < time { "expires soon" } else { "has expired" };
            let not_after = humantime::format_rfc3339_seconds(time);
            warn!(%not_after, "a certificate in {flag} {state}");
        }
    }

    fn take_due(&self, now: SystemTime) -> Vec<Expiry> {
        let mut due = Vec::new();
        for (expiry, next) in self.0.lock().iter_mut().filter(|(_, next)| *next <= now) {
            *next = expiry.next_warning_after(now);
            due.push(*expiry);
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_come_daily_from_two_weeks_before_and_at_the_expiry() {
        let hour = |count: u64| SystemTime::UNIX_EPOCH + Duration::from_secs(3600 * count);
        let hours_warned = |hours: std::ops::Range<u64>| -> Vec<_> {
            let warnings = ExpiryWarnings::new(vec![Expiry { flag: "", time: hour(1000) }]);
            hours.filter(|&now| !warnings.take_due(hour(now)).is_empty()).collect()
        };
        assert_eq!(hours_warned(0..700), [664, 688]);
        assert_eq!(hours_warned(970..1030), [970, 994, 1000, 1024]);
    }
}
