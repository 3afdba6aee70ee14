//! Writes a large message as JSON, a piece at a time.
//!
//! Whole, a `DynamicMessage` of many small messages takes fifty times their size, and holds a
//! worker for as long as it takes. But any run of a message's records is a message too, so each run
//! is converted alone, and the results are joined.

use std::collections::BTreeMap;
use std::ops::Range;

use bytes::Bytes;
use prost::encoding::{DecodeContext, decode_key, decode_varint, skip_field};
use prost_reflect::{DynamicMessage, Kind, MessageDescriptor};

const PIECE_BYTES: usize = 512;
const OUR_OWN: &str = "the server encoded this message itself";

pub enum Piece {
    /// Such as `"bands":[`.
    Open(String),
    /// Records of one field. Their JSON loses so many bytes at its start and at its end.
    Records {
        parent: MessageDescriptor,
        bytes: Bytes,
        trim: (usize, usize),
    },
    Close(u8),
}

impl Piece {
    pub fn write(self, json: &mut Vec<u8>) {
        let mut append = |text: &[u8]| {
            if !text.is_empty() && json.last().is_some_and(|last| !b"[{".contains(last)) {
                json.push(b',');
            }
            json.extend_from_slice(text);
        };
        match self {
            Self::Open(text) => append(text.as_bytes()),
            Self::Records { parent, bytes, trim: (start, end) } => {
                let text = to_json(parent, &bytes);
                append(text.get(start..text.len() - end).unwrap_or_default());
            }
            Self::Close(bracket) => json.push(bracket),
        }
    }
}

pub fn to_json(descriptor: MessageDescriptor, message: &[u8]) -> Vec<u8> {
    let message = DynamicMessage::decode(descriptor, message).expect(OUR_OWN);
    serde_json::to_vec(&message).expect(OUR_OWN)
}

pub fn split(descriptor: &MessageDescriptor, message: Bytes) -> Vec<Piece> {
    let mut pieces = vec![Piece::Open("{".to_owned())];
    add_members(descriptor, &message, &mut pieces);
    pieces
}

/// Closes the object too.
fn add_members(parent: &MessageDescriptor, message: &Bytes, pieces: &mut Vec<Piece>) {
    for (number, runs) in runs_by_field(message) {
        let field = parent.get_field(number).expect(OUR_OWN);
        let open = |bracket| format!("\"{}\":{bracket}", field.json_name());
        let records = |trim| {
            runs.iter().map(move |run| {
                let bytes = message.slice(run.clone());
                Piece::Records { parent: parent.clone(), bytes, trim }
            })
        };
        if field.is_list() || field.is_map() {
            let (open, close) = if field.is_map() { (open('{'), b'}') } else { (open('['), b']') };
            let trim = (1 + open.len(), 2);
            pieces.push(Piece::Open(open));
            pieces.extend(records(trim));
            pieces.push(Piece::Close(close));
        } else if let Kind::Message(child) = field.kind() {
            let mut record = message.slice(runs[0].clone());
            decode_key(&mut record).and_then(|_| decode_varint(&mut record)).expect(OUR_OWN);
            pieces.push(Piece::Open(open('{')));
            add_members(&child, &record, pieces);
        } else {
            pieces.extend(records((1, 1)));
        }
    }
    pieces.push(Piece::Close(b'}'));
}

/// Where each field's records are. A field that does not repeat has only one.
fn runs_by_field(message: &[u8]) -> BTreeMap<u32, Vec<Range<usize>>> {
    let mut fields = BTreeMap::<_, Vec<Range<_>>>::new();
    let mut rest = message;
    while !rest.is_empty() {
        let start = message.len() - rest.len();
        let (number, wire_type) = decode_key(&mut rest).expect(OUR_OWN);
        skip_field(wire_type, number, &mut rest, DecodeContext::default()).expect(OUR_OWN);
        let (runs, end) = (fields.entry(number).or_default(), message.len() - rest.len());
        match runs.last_mut() {
            Some(run) if run.end == start && run.len() < PIECE_BYTES => run.end = end,
            _ => runs.push(start..end),
        }
    }
    fields
}
