//! An expression is refused, or has a value within the limit that brackets and spaces leave as it is.

#![no_main]

use mulgame::internals::{Mistake, evaluate};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match evaluate(text) {
        Ok(value) => {
            assert!(value.to_le_bytes().len() <= 4096 / 8);
            assert!(text.chars().all(|it| it.is_whitespace() || "0123456789+-*/^!()".contains(it)));
            assert_eq!(evaluate(&value.to_string()).as_ref(), Ok(&value));
            assert_eq!(evaluate(&text.replace(char::is_whitespace, "")).as_ref(), Ok(&value));
            match evaluate(&format!("(({text})*3+1)-1-2*({text})")) {
                Ok(again) => assert_eq!(again, value),
                Err(mistake) => assert_eq!(mistake, Mistake::TooDeep),
            }
        }
        Err(Mistake::OutOfPlace(place)) => assert!((1..=text.chars().count()).contains(&place)),
        Err(_) => {}
    }
});
