//! A row from JSON. Values are taken as text, so that a big number never passes through a double.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::names::Names;
use crate::cli::number::Comma;
use crate::cli::solve::row::{Field, Fields, Row};
use crate::grpc::wire::Quoted;

pub const ADVICE: &str = "JSON must be an array, or have one object a line";

/// A line of JSON Lines. `ignore` hears of each key that means nothing.
pub fn line_row(text: &str, line: u64, names: &Names, ignore: impl FnMut(&str)) -> Row {
    object_row(text.strip_suffix(',').unwrap_or(text), line, names, ignore).unwrap_or_else(
        |error| {
            // serde_json counts lines from this one.
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            Row::malformed(line, "", format_args!("{cause} ({ADVICE})"))
        },
    )
}

/// An item of an array, which is an object or a bare target.
pub fn item_row(item: &str, line: u64, names: &Names, ignore: impl FnMut(&str)) -> Row {
    let row = match item.starts_with('{') {
        true => object_row(item, line, names, ignore),
        false => serde_json::from_str(item).and_then(text).map(|target| match target {
            Some(target) => Row::of_target(line, &target),
            None => Row::without_target(line, "", "null"),
        }),
    };
    row.unwrap_or_else(|error| {
        // Its line and column would count from the item's start.
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        Row::malformed(line, "", format_args!("{cause} in {}", Quoted(item.trim())))
    })
}

fn object_row(
    text: &str,
    line: u64,
    names: &Names,
    ignore: impl FnMut(&str),
) -> serde_json::Result<Row> {
    let mut object = Object { names, ignore, values: Fields::default(), query: None };
    object.read(text)?;
    // As grpcurl takes a request.
    if let (None, Some(query)) = (&object.values[Field::Target as usize], object.query) {
        object.read(query)?;
    }
    let texts = object.values.each_ref().map(|value| match value {
        Some(Some(text)) => text,
        _ => "",
    });
    let id = texts[Field::Id as usize];
    Ok(match object.values[Field::Target as usize] {
        Some(Some(_)) => Row::new(line, texts, Comma::Groups),
        Some(None) => Row::without_target(line, id, "null"),
        None => Row::without_target(line, id, "missing").with_advice(&format!(
            "no key is {}; name the target's with --column NAME",
            Quoted(names.target())
        )),
    })
}

struct Object<'a, F> {
    names: &'a Names,
    ignore: F,
    /// `Some(None)` stands for null.
    values: Fields<Option<Option<Cow<'a, str>>>>,
    query: Option<&'a str>,
}

impl<'a, F: FnMut(&str)> Object<'a, F> {
    fn read(&mut self, text: &'a str) -> serde_json::Result<()> {
        let mut parser = serde_json::Deserializer::from_str(text);
        parser.deserialize_map(self).and_then(|()| parser.end())
    }
}

impl<'a, F: FnMut(&str)> Visitor<'a> for &mut Object<'a, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            let key = text(key).map_err(M::Error::custom)?.unwrap_or_default();
            let Some(field) = self.names.field(key.trim()) else {
                match key.eq_ignore_ascii_case("query") && value.get().starts_with('{') {
                    true => self.query = Some(value.get()),
                    false => (self.ignore)(&key),
                }
                continue;
            };
            let value = match multipliers(field, value) {
                Some(spelled) => Some(spelled),
                None => text(value).map_err(M::Error::custom)?,
            };
            if self.values[field as usize].replace(value).is_some() {
                return Err(M::Error::custom(format_args!("{field} is given twice")));
            }
        }
        Ok(())
    }
}

/// A string's content, `None` for null, and anything else as it is written.
fn text(value: &RawValue) -> serde_json::Result<Option<Cow<'_, str>>> {
    Ok(Some(match value.get() {
        "null" => return Ok(None),
        escaped if escaped.starts_with('"') && escaped.contains('\\') => {
            serde_json::from_str::<String>(escaped)?.into()
        }
        string if string.starts_with('"') => string[1..string.len() - 1].into(),
        // Its items may be strings, as 64-bit numbers often are.
        array if array.starts_with('[') => array.replace('"', "").into(),
        other => other.into(),
    }))
}

/// Spells the range `[2, 9]` or `{"min": 2, "max": 9}`, or the set `{"values": [2, 9]}`, as a flag
/// would.
fn multipliers(field: Field, value: &RawValue) -> Option<Cow<'_, str>> {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Range<'a> {
        #[serde(borrow)]
        min: &'a RawValue,
        max: &'a RawValue,
    }

    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Set<'a> {
        #[serde(borrow)]
        values: &'a RawValue,
    }

    match (field, value.get().bytes().next()?) {
        (Field::Range, b'[' | b'{') => {
            let Range { min, max } = serde_json::from_str(value.get()).ok()?;
            Some(format!("{}..{}", text(min).ok()??, text(max).ok()??).into())
        }
        (Field::Set, b'{') => text(serde_json::from_str::<Set>(value.get()).ok()?.values).ok()?,
        _ => None,
    }
}
