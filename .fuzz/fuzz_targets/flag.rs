//! A flag's value is refused, or within its bounds.

#![no_main]

use mulgame::internals::{count, duration, message_size, parse_flag_values, size};

libfuzzer_sys::fuzz_target!(|text: &str| {
    parse_flag_values(text.as_bytes());
    if let Ok(count) = count(text) {
        assert_eq!(count.to_string(), text.trim().trim_start_matches(['+', '0']));
    }
    if let Ok(size) = size(text) {
        assert!(size.as_u64() < 1 << 60 && !text.contains('-'));
    }
    if let Ok(size) = message_size(text) {
        assert!((1 << 10..=1 << 30).contains(&size.as_u64()));
    }
    if let Ok(time) = duration(text) {
        assert!(time.as_secs() <= 30 * 24 * 3600 && !text.contains('-'));
    }
});
