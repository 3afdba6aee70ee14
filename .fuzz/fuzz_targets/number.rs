//! A number is read as exactly what it says, or refused in one short line.

#![no_main]

use mulgame::internals::{Reason, parse_number};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let digits = text.trim().trim_start_matches('0');
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    match parse_number(text, "target", Reason::InvalidTarget) {
        Ok(number) => assert_eq!(number.to_string(), digits),
        Err(error) => {
            assert_eq!(error.reason == Reason::NumberTooLarge, is_number);
            assert!(!is_number || digits.len() >= 1234);
            assert!(error.message.len() < 600 && !error.message.contains(char::is_control));
        }
    }
});
