//! Remembers factorizations, whole or partial.

mod store;
