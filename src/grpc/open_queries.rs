//! The queries that a stream has read and not yet answered, and the order in which their replies go.

use std::collections::VecDeque;

use super::wire::Encoded;
use crate::engine::{Answer, Error};

pub enum Reply {
    Quick(Result<Answer, Error>),
    Slow(Box<Result<Encoded, Error>>),
}

/// Identifies an open query.
pub struct Ticket {
    pub id: String,
    pub weight: usize,
    /// Its number among those that go in order, unless it has `any_order`.
    pub number: Option<u64>,
}

#[derive(Default)]
pub struct OpenQueries {
    in_order: VecDeque<Option<(Ticket, Reply)>>,
    first_number: u64,
    /// Only those with a reply.
    any_order: VecDeque<(Ticket, Reply)>,
    pub weight: usize,
}

impl OpenQueries {
    pub fn add(&mut self, id: String, weight: usize, any_order: bool) -> Ticket {
        self.weight += weight;
        let number = (!any_order).then(|| {
            self.in_order.push_back(None);
            self.first_number + self.in_order.len() as u64 - 1
        });
        Ticket { id, weight, number }
    }

    /// Whether a query that goes in order would have to wait for another.
    #[inline]
    pub fn has_any_in_order(&self) -> bool {
        !self.in_order.is_empty()
    }

    pub fn reply(&mut self, ticket: Ticket, reply: Reply) {
        match ticket.number {
            Some(it) => self.in_order[(it - self.first_number) as usize] = Some((ticket, reply)),
            None => self.any_order.push_back((ticket, reply)),
        }
    }

    #[inline]
    pub fn take_ready(&mut self) -> Option<(Ticket, Reply)> {
        let ready = self.any_order.pop_front().or_else(|| {
            let ready = self.in_order.pop_front_if(|first| first.is_some())?;
            self.first_number += 1;
            ready
        })?;
        self.weight -= ready.0.weight;
        Some(ready)
    }
}
