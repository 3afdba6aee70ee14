//! Reads JSON once without keeping any of it, before it is made a message.
//!
//! A message takes some thirty times the memory of a list of small numbers, and its reader takes a
//! rounded double for an integer.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// A double keeps 15 digits.
const LEAST_ROUNDED: f64 = 1e15;

/// Fails if the text is not JSON, is nested too deeply, or has a number that may have been rounded.
pub fn count_values(json: &[u8]) -> serde_json::Result<usize> {
    serde_json::from_slice(json).map(|Values(count)| count)
}

/// How many values a value holds, itself included.
struct Values(usize);

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(1))
    }
}

impl<'de> Visitor<'de> for Values {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    /// Any number with a point or an exponent comes here, and any past 64 bits.
    fn visit_f64<E: Error>(self, number: f64) -> Result<Self, E> {
        if number.abs() < LEAST_ROUNDED {
            return Ok(self);
        }
        Err(E::custom("a number this large must be plain digits, in quotes if it is past 64 bits,"))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(count)) = items.next_element()? {
            self.0 += count;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((IgnoredAny, Self(count))) = members.next_entry()? {
            self.0 += count;
        }
        Ok(self)
    }
}
