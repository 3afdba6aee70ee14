//! JSON Lines. Values are taken as text, so that a big number never passes through a double.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::cli::solve::number::Comma;
use crate::cli::solve::row::{Field, Fields, Row};

pub const ADVICE: &str = "JSON must have one object a line, as `jq -c '.[]'` prints an array";

/// `ignore` hears of each key that means nothing.
pub fn row(text: &str, line: u64, ignore: impl FnMut(&str)) -> Row {
    let mut parser = serde_json::Deserializer::from_str(text.strip_suffix(',').unwrap_or(text));
    match parser.deserialize_map(Object { ignore }).and_then(|texts| parser.end().map(|()| texts)) {
        Ok(texts) => Row::new(
            line,
            texts.each_ref().map(|text| text.as_deref().unwrap_or("")),
            Comma::Groups,
        ),
        Err(error) => {
            // serde_json counts lines from this one.
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            Row::malformed(line, "", format_args!("{cause} ({ADVICE})"))
        }
    }
}

struct Object<F> {
    ignore: F,
}

impl<'a, F: FnMut(&str)> Visitor<'a> for Object<F> {
    type Value = Fields<Option<Cow<'a, str>>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut texts = Self::Value::default();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            let key = text(key).map_err(M::Error::custom)?;
            let Ok(field) = key.trim().parse::<Field>() else {
                (self.ignore)(&key);
                continue;
            };
            let value = match bounds(field, value) {
                Some(range) => range.into(),
                None => text(value).map_err(M::Error::custom)?,
            };
            if texts[field as usize].replace(value).is_some() {
                return Err(M::Error::custom(format_args!("{field} is given twice")));
            }
        }
        Ok(texts)
    }
}

/// A string's content, nothing for null, and anything else as it is written.
fn text(value: &RawValue) -> serde_json::Result<Cow<'_, str>> {
    Ok(match value.get() {
        "null" => "".into(),
        escaped if escaped.starts_with('"') && escaped.contains('\\') => {
            serde_json::from_str::<String>(escaped)?.into()
        }
        string if string.starts_with('"') => string[1..string.len() - 1].into(),
        // Its items may be strings, as 64-bit numbers often are.
        array if array.starts_with('[') => array.replace('"', "").into(),
        other => other.into(),
    })
}

/// Spells a range of the form `[2, 9]` or `{"min": 2, "max": 9}` as a flag would.
fn bounds(field: Field, value: &RawValue) -> Option<String> {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Bounds<'a> {
        #[serde(borrow)]
        min: &'a RawValue,
        max: &'a RawValue,
    }

    if field != Field::Range || !value.get().starts_with(['[', '{']) {
        return None;
    }
    let Bounds { min, max } = serde_json::from_str(value.get()).ok()?;
    Some(format!("{}..{}", text(min).ok()?, text(max).ok()?))
}
