//! Decodes a request in memory that is in proportion to the limits.
//!
//! An empty string takes 2 bytes on the wire and 24 in memory, and a small number 1 and 8. So a list
//! of either keeps one value more than its limit, which is enough for `wire` to refuse it.

use prost::encoding::{
    DecodeContext, WireType, check_wire_type, decode_key, decode_varint, merge_loop, uint64,
};
use prost::{DecodeError, Message};

use crate::grpc::wire::proto::{self, batch_solve_request, query, survey_request};
use crate::grpc::wire::{FactorTargets, RequestLimits, plain_word};

type Merged = Result<(), DecodeError>;

/// A field whose value is next in `input`.
pub struct Field<'a, 'b> {
    number: u32,
    wire_type: WireType,
    input: &'a mut &'b [u8],
    limits: &'a RequestLimits,
}

/// A message that clients send. One that holds a list, at any depth, must bound it in `read`.
pub trait Request: Message + Default + 'static {
    #[inline]
    fn read(&mut self, field: Field<'_, '_>) -> Merged {
        field.merge_into(self)
    }
}

/// What the bytes of a request become.
pub trait Decoded: Sized + Send + 'static {
    fn decode_within(input: &[u8], limits: &RequestLimits) -> Result<Self, DecodeError>;

    /// Roughly the memory of its strings and lists.
    fn bytes(&self) -> usize;
}

impl<M: Request> Decoded for M {
    #[inline]
    fn decode_within(mut input: &[u8], limits: &RequestLimits) -> Result<Self, DecodeError> {
        let mut message = Self::default();
        while !input.is_empty() {
            message.read(Field::next(&mut input, limits)?)?;
        }
        Ok(message)
    }

    fn bytes(&self) -> usize {
        self.encoded_len()
    }
}

impl<'a, 'b> Field<'a, 'b> {
    #[inline]
    fn next(input: &'a mut &'b [u8], limits: &'a RequestLimits) -> Result<Self, DecodeError> {
        let (number, wire_type) = decode_key(input)?;
        Ok(Self { number, wire_type, input, limits })
    }

    #[inline]
    fn merge_into(self, message: &mut impl Message) -> Merged {
        message.merge_field(self.number, self.wire_type, self.input, DecodeContext::default())
    }

    fn skip(self) -> Merged {
        self.merge_into(&mut ())
    }

    /// Takes the value only if it is a string for which `parse` has a result.
    #[inline]
    fn take_parsed<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        check_wire_type(WireType::LengthDelimited, self.wire_type).ok()?;
        let mut input = *self.input;
        let length = decode_varint(&mut input).ok()?.try_into().ok()?;
        let (text, after) = input.split_at_checked(length)?;
        parse(str::from_utf8(text).ok()?).inspect(|_| *self.input = after)
    }

    /// The value is itself a message.
    #[inline]
    fn read_nested(self, nested: &mut impl Request) -> Merged {
        check_wire_type(WireType::LengthDelimited, self.wire_type)?;
        merge_loop(nested, self.input, DecodeContext::default(), |nested, input, _| {
            nested.read(Field::next(input, self.limits)?)
        })
    }
}

/// Reads the `set` of a message's `multipliers`. Each message has its own type for them.
macro_rules! read_set {
    ($message:ident, $field:ident, $module:ident) => {{
        let mut set = match $message.multipliers.take() {
            Some($module::Multipliers::Set(set)) => set,
            _ => proto::MultiplierSet::default(),
        };
        $field.read_nested(&mut set)?;
        $message.multipliers = Some($module::Multipliers::Set(set));
        Ok(())
    }};
}

impl Request for proto::MultiplierSet {
    fn read(&mut self, field: Field<'_, '_>) -> Merged {
        let (limit, context) = (field.limits.set_values, DecodeContext::default());
        let keep = |values: &mut Vec<u64>, value| {
            if values.len() <= limit {
                values.push(value);
            }
        };
        match (field.number, field.wire_type) {
            (1, WireType::LengthDelimited) => {
                merge_loop(&mut self.values, field.input, context, |values, input, _| {
                    decode_varint(input).map(|value| keep(values, value))
                })
            }
            (1, unpacked) => {
                let mut value = 0;
                uint64::merge(unpacked, &mut value, field.input, context)
                    .map(|()| keep(&mut self.values, value))
            }
            _ => field.merge_into(self),
        }
    }
}

impl Request for proto::Query {
    #[inline]
    fn read(&mut self, field: Field<'_, '_>) -> Merged {
        match field.number {
            5 => read_set!(self, field, query),
            7 if self.known_factors.len() > field.limits.known_factors => field.skip(),
            _ => field.merge_into(self),
        }
    }
}

impl Request for proto::SolveRequest {
    #[inline]
    fn read(&mut self, field: Field<'_, '_>) -> Merged {
        match field.number {
            1 => field.read_nested(self.query.get_or_insert_default()),
            _ => field.merge_into(self),
        }
    }
}

impl Request for proto::SolveStreamRequest {
    #[inline]
    fn read(&mut self, field: Field<'_, '_>) -> Merged {
        match field.number {
            1 => field.read_nested(self.query.get_or_insert_default()),
            _ => field.merge_into(self),
        }
    }
}

/// Its targets take as many bytes on the wire as in memory.
impl Request for proto::BatchSolveRequest {
    fn read(&mut self, field: Field<'_, '_>) -> Merged {
        match field.number {
            4 => read_set!(self, field, batch_solve_request),
            _ => field.merge_into(self),
        }
    }
}

impl Request for proto::SurveyRequest {
    fn read(&mut self, field: Field<'_, '_>) -> Merged {
        match field.number {
            5 => read_set!(self, field, survey_request),
            _ => field.merge_into(self),
        }
    }
}

impl Request for proto::GetStatsRequest {}

impl Decoded for FactorTargets {
    fn decode_within(mut input: &[u8], limits: &RequestLimits) -> Result<Self, DecodeError> {
        let Self { mut words, mut rest } = Self::default();
        while !input.is_empty() {
            let mut field = Field::next(&mut input, limits)?;
            match field.number {
                1 if words.len() > limits.batch_targets => field.skip()?,
                1 => match field.take_parsed(plain_word) {
                    Some(word) => words.push(word),
                    None => field.merge_into(&mut rest).map(|()| words.push(0))?,
                },
                _ => field.merge_into(&mut rest)?,
            }
        }
        Ok(Self { words, rest })
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + self.rest.encoded_len()
    }
}
