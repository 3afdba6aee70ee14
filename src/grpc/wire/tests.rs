//! Seeded properties of the parsers.

use dashu_int::ops::BitTest;
use fastrand::Rng;
use prost::Message;

use super::{Quoted, RequestLimits, parse_number, proto};
use crate::engine::{Game, Multipliers, Number, Reason};

fn parse(text: &str) -> Result<Number, Reason> {
    parse_number(text, "target", Reason::InvalidTarget).map_err(|error| error.reason)
}

fn noise(rng: &mut Rng) -> String {
    const PIECES: [&str; 16] = [
        "0",
        "0",
        "1",
        "6",
        "12",
        "18446744073709551615",
        " ",
        "\n",
        "+",
        "-",
        ".",
        "_",
        "e",
        "x",
        "٣",
        "\u{a0}",
    ];
    (0..rng.usize(..5)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

#[test]
fn numbers_of_every_size_survive_padding() {
    let mut rng = Rng::with_seed(1);
    for bits in (1..=130).chain(4090..=4100) {
        let top = Number::ONE << (bits - 1);
        for number in [top.clone(), &top + Number::from(rng.u128(..)) % &top, (top << 1) - 1u8] {
            let padded = format!("\t{}{number} \r\n", "0".repeat(rng.usize(..2000)));
            let expected =
                if bits <= 4096 { Ok(number.clone()) } else { Err(Reason::NumberTooLarge) };
            assert_eq!((parse(&number.to_string()), parse(&padded)), (expected.clone(), expected));
        }
    }
}

#[test]
fn only_ascii_digits_make_a_number() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..50_000 {
        let text = noise(&mut rng);
        let digit = |sum: Number, digit: char| Some(sum * 10u8 + digit.to_digit(10)?);
        let expected =
            text.trim().chars().try_fold(Number::ZERO, digit).filter(|sum| !sum.is_zero());
        assert_eq!(parse(&text), expected.ok_or(Reason::InvalidTarget), "{text:?}");
    }
}

#[test]
fn quoted_text_is_short_and_has_no_control_characters() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..2000 {
        let text: String = (0..rng.usize(..100)).map(|_| rng.char('\0'..'\u{300}')).collect();
        let quoted = Quoted(&text).to_string();
        assert!(quoted.len() < 400 && !quoted.contains(char::is_control), "{quoted}");
    }
}

#[test]
fn a_query_that_is_accepted_keeps_the_promises_of_its_type() {
    let (mut rng, mut accepted) = (Rng::with_seed(4), 0);
    for _ in 0..100_000 {
        let multipliers = match rng.u8(..3) {
            0 => None,
            1 => Some(proto::query::Multipliers::Range(proto::MultiplierRange {
                min: rng.u64(..5),
                max: rng.u64(..9),
            })),
            _ => {
                let values = (0..rng.u8(..4)).map(|_| rng.u64(..9)).collect();
                Some(proto::query::Multipliers::Set(proto::MultiplierSet { values }))
            }
        };
        let mut bytes = proto::Query {
            game: rng.i32(0..4),
            target: noise(&mut rng),
            position: noise(&mut rng),
            multipliers,
            details: Some(proto::Details {
                bands: rng.bool(),
                grundy: rng.u8(..4) == 0,
                ..Default::default()
            }),
            known_factors: (0..rng.u8(..2)).map(|_| noise(&mut rng)).collect(),
            budget_ms: rng.u32(..2),
            misere: rng.bool(),
        }
        .encode_to_vec();
        if rng.bool() {
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.u8(..);
        }
        let Ok(query) =
            RequestLimits::DEFAULT.query(proto::Query::decode(&bytes[..]).ok().as_ref())
        else {
            continue;
        };
        accepted += 1;
        let puzzle = &query.puzzle;
        assert!(
            [&puzzle.target, &puzzle.position]
                .iter()
                .all(|number| (1..=4096).contains(&number.bit_len()))
        );
        assert!(query.known_factors.iter().all(|factor| (&puzzle.target % factor).is_zero()));
        assert!(!query.details.bands || puzzle.rules.game == Game::Reach);
        assert!(!query.details.grundy || puzzle.rules.game == Game::Reach && !puzzle.rules.misere);
        assert!(query.budget.is_none_or(|budget| !budget.is_zero()));
        match &puzzle.rules.multipliers {
            Multipliers::Default => {}
            Multipliers::Range { min, max } => assert!(2 <= *min && min <= max),
            Multipliers::Set(values) => {
                assert!(values[0] >= 2 && values.is_sorted_by(|a, b| a < b))
            }
        }
    }
    assert!(accepted > 150, "{accepted}");
}
