//! Any file is read to its end or refused, and has at most one row for each line or JSON item.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Some(rows) = mulgame::internals::read_rows(file) {
        assert!(
            rows <= 2 + file
                .iter()
                .filter(|byte| matches!(byte, b'\n' | b'\r' | b',' | b'[' | b']' | b'{' | b'}'))
                .count()
        );
    }
});
