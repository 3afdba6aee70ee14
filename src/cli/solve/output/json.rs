//! Results as JSON Lines. Numbers that may be big are strings, so that no reader rounds them.

use std::io;

use serde::ser::{SerializeMap, Serializer};
use serde_json::{Value, json};

use super::{Detail, keyword};
use crate::cli::solve::row::Row;
use crate::grpc::wire::proto::{Factorization, PrimePower, Run, Verdict};

pub fn print(
    out: &mut Vec<u8>,
    row: &Row,
    result: Result<&Verdict, &str>,
    details: &[Detail],
) -> io::Result<()> {
    let verdict = result.ok();
    let mut serializer = serde_json::Serializer::new(&mut *out);
    let mut object = serializer.serialize_map(None)?;
    object.serialize_entry("id", &unless_empty(&row.id))?;
    object.serialize_entry("target", &unless_empty(&row.target))?;
    object.serialize_entry("outcome", &verdict.map(|verdict| keyword(verdict.outcome())))?;
    object.serialize_entry(
        "best_move",
        &verdict.and_then(|verdict| unless_empty(&verdict.best_move)),
    )?;
    object.serialize_entry("plies", &verdict.map(|verdict| verdict.plies))?;
    object.serialize_entry("error", &result.err())?;
    for &detail in details {
        object.serialize_entry(
            <&str>::from(detail),
            &verdict.map(|verdict| value(verdict, detail)),
        )?;
    }
    object.end()?;
    out.push(b'\n');
    Ok(())
}

fn unless_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

fn value(verdict: &Verdict, detail: Detail) -> Value {
    match detail {
        Detail::Moves => verdict.moves.iter().map(run).collect(),
        Detail::Bands => verdict.bands.iter().map(run).collect(),
        Detail::Line => json!(verdict.line),
        Detail::Explanation => json!(verdict.explanation),
        Detail::ProbablePrime => json!(verdict.rests_on_probable_prime),
        Detail::Grundy => json!(verdict.grundy),
        Detail::Factorization => verdict.factorization.as_ref().map(factorization).into(),
    }
}

fn run(run: &Run) -> Value {
    json!({ "min": run.min, "max": run.max, "outcome": keyword(run.outcome()), "plies": run.plies })
}

fn factorization(Factorization { factors, unfactored }: &Factorization) -> Value {
    let power = |PrimePower { prime, exponent }: &PrimePower| json!({ "prime": prime, "exponent": exponent });
    json!({ "factors": factors.iter().map(power).collect::<Value>(), "unfactored": unless_empty(unfactored) })
}
