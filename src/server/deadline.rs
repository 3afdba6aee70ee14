//! Reads the `grpc-timeout` header: up to eight digits and a unit.

use std::time::Duration;

use http::HeaderMap;

/// A malformed header counts as none, as it does in tonic.
pub fn timeout(headers: &HeaderMap) -> Option<Duration> {
    parse(headers.get("grpc-timeout")?.as_bytes())
}

fn parse(value: &[u8]) -> Option<Duration> {
    let (unit, digits) = value.split_last()?;
    if digits.len() > 8 || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let count: u64 = str::from_utf8(digits).ok()?.parse().ok()?;
    match unit {
        b'H' => Some(Duration::from_secs(count * 3600)),
        b'M' => Some(Duration::from_secs(count * 60)),
        b'S' => Some(Duration::from_secs(count)),
        b'm' => Some(Duration::from_millis(count)),
        b'u' => Some(Duration::from_micros(count)),
        b'n' => Some(Duration::from_nanos(count)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_unit_and_nothing_else() {
        for text in ["1H", "60M", "3600S", "3600000m"] {
            assert_eq!(parse(text.as_bytes()), Some(Duration::from_secs(3600)), "{text}");
        }
        assert_eq!(parse(b"7u"), parse(b"7000n"));
        assert_eq!(parse(b"99999999H"), Some(Duration::from_secs(99_999_999 * 3600)));
        for text in ["", "S", "5", "5s", "+5S", "-5S", "1.5S", "123456789n", "5é"] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }
}
