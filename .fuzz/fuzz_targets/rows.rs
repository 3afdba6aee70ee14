//! Any file is read to its end or refused, and has at most one row for each line.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Some(rows) = mulgame::internals::read_rows(file) {
        assert!(rows <= 1 + file.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count());
    }
});
