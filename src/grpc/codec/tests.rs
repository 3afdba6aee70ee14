//! The bounded decoder against prost's own.

use fastrand::Rng;
use prost::Message;

use super::Request;
use super::bounded::Decoded;
use crate::grpc::wire::proto::{self, query};
use crate::grpc::wire::{FactorTargets, RequestLimits};

const LIMITS: RequestLimits =
    RequestLimits { batch_targets: 3, set_values: 3, known_factors: 3, id_bytes: 3 };

/// Fields of any number, type and order, some of them nested and some of them cut short.
fn random_fields(rng: &mut Rng, depth: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    for _ in 0..rng.usize(..6) {
        let number = [1, 1, 1, 2, 4, 5, 5, 7, 7, 12][rng.usize(..10)];
        if rng.u8(..5) == 0 {
            bytes.extend([number << 3, rng.u8(..100)]);
            continue;
        }
        let value = match depth > 0 && rng.bool() {
            true => random_fields(rng, depth - 1),
            false => vec![8; 2 * rng.usize(..4)],
        };
        bytes.push(number << 3 | 2);
        prost::encode_length_delimiter(value.len(), &mut bytes).unwrap();
        bytes.extend(value);
    }
    if rng.u8(..30) == 0 {
        bytes.pop();
    }
    bytes
}

fn agrees_with_prost<M: Request + PartialEq + std::fmt::Debug>(cut_lists: impl Fn(&mut M)) {
    let (mut rng, mut decoded) = (Rng::with_seed(1), 0);
    for _ in 0..30_000 {
        let bytes = random_fields(&mut rng, 2);
        let bounded = M::decode_within(&bytes, &LIMITS);
        if let Ok(mut expected) = M::decode(&bytes[..]) {
            cut_lists(&mut expected);
            assert_eq!(bounded, Ok(expected), "{bytes:?}");
            decoded += 1;
        }
    }
    assert!(decoded > 3000);
}

fn cut_query(query: &mut proto::Query) {
    query.known_factors.truncate(4);
    if let Some(query::Multipliers::Set(set)) = &mut query.multipliers {
        set.values.truncate(4);
    }
}

#[test]
fn a_request_is_what_prost_decodes_but_for_the_tails_of_long_lists() {
    agrees_with_prost(cut_query);
    agrees_with_prost(|set: &mut proto::MultiplierSet| set.values.truncate(4));
    agrees_with_prost(|it: &mut proto::SolveRequest| it.query.iter_mut().for_each(cut_query));
    agrees_with_prost(|it: &mut proto::SolveStreamRequest| it.query.iter_mut().for_each(cut_query));
    agrees_with_prost(|survey: &mut proto::SurveyRequest| {
        if let Some(proto::survey_request::Multipliers::Set(set)) = &mut survey.multipliers {
            set.values.truncate(4);
        }
    });
    agrees_with_prost(|batch: &mut proto::BatchSolveRequest| {
        if let Some(proto::batch_solve_request::Multipliers::Set(set)) = &mut batch.multipliers {
            set.values.truncate(4);
        }
    });
}

#[test]
fn the_targets_to_factor_are_those_that_prost_decodes() {
    const TEXTS: [&str; 8] =
        ["12", "007", "18446744073709551615", "18446744073709551616", "0", "+1", " 6", ""];
    let (mut rng, mut decoded) = (Rng::with_seed(2), 0);
    for _ in 0..30_000 {
        let targets = (0..rng.usize(..6)).map(|_| TEXTS[rng.usize(..TEXTS.len())].into()).collect();
        let mut bytes = proto::FactorRequest { targets, budget_ms: rng.u32(..2) }.encode_to_vec();
        bytes.extend(random_fields(&mut rng, 1));
        if rng.u8(..4) == 0 {
            bytes.truncate(rng.usize(..=bytes.len()));
        }
        let bounded = FactorTargets::decode_within(&bytes, &LIMITS);
        match proto::FactorRequest::decode(&bytes[..]) {
            Ok(mut expected) => {
                expected.targets.truncate(4);
                assert_eq!(bounded, Ok(expected.into()), "{bytes:?}");
                decoded += 1;
            }
            // What is past the limit is skipped unchecked, and the call is refused for its size.
            Err(_) => assert!(bounded.ok().is_none_or(|it| it.words.len() == 4), "{bytes:?}"),
        }
    }
    assert!(decoded > 3000);
}

#[test]
fn a_list_of_a_million_takes_no_more_memory_than_its_limit() {
    let query = proto::Query {
        known_factors: vec![String::new(); 1 << 20],
        multipliers: Some(query::Multipliers::Set(proto::MultiplierSet {
            values: vec![2; 1 << 20],
        })),
        ..proto::Query::default()
    };
    let bytes = proto::SolveRequest { query: Some(query) }.encode_to_vec();
    let query = proto::SolveRequest::decode_within(&bytes, &LIMITS).unwrap().query.unwrap();
    let Some(query::Multipliers::Set(set)) = query.multipliers else { panic!("no set") };
    assert_eq!((query.known_factors.len(), set.values.len()), (4, 4));
    assert!(query.known_factors.capacity() <= 8 && set.values.capacity() <= 8);
}
