//! Charges a call to its caller's share of the workers, the queue and the memory.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

use http::HeaderMap;
use parking_lot::Mutex;
use tonic::Status;

use crate::engine::Engine;
use crate::engine::{Call, Caller, Held};
use crate::grpc::refusals;
use crate::server::access::Identity;
use crate::server::peer::Peer;

/// What any call takes: its task, its HTTP/2 stream, and a small request and response.
const CALL_BYTES: usize = 8 << 10;
/// What a header takes besides its text.
const HEADER_BYTES: usize = 128;

pub struct Accounts {
    engine: Arc<Engine>,
    /// A caller lasts as long as one of its calls or connections.
    callers: Mutex<HashMap<Identity, Weak<Caller>>>,
}

pub struct Account {
    pub call: Call,
    _caller: Arc<Caller>,
    _held: Held,
}

impl Accounts {
    pub fn new(engine: Arc<Engine>) -> Self {
        Self { engine, callers: Mutex::default() }
    }

    pub fn open(
        &self,
        peer: &Peer,
        identity: Option<Identity>,
        headers: &HeaderMap,
        deadline: Option<Instant>,
    ) -> Account {
        let caller = self.caller(peer, identity);
        let call = caller.call(deadline);
        let metadata = headers.iter().map(|(name, value)| name.as_str().len() + value.len());
        let held = call.hold(CALL_BYTES + headers.len() * HEADER_BYTES + metadata.sum::<usize>());
        Account { call, _caller: caller, _held: held }
    }

    fn caller(&self, peer: &Peer, identity: Option<Identity>) -> Arc<Caller> {
        let Some(identity) = identity else {
            return Arc::clone(peer.own_caller.get_or_init(|| Arc::new(self.engine.caller(None))));
        };
        match &mut *peer.last_caller.lock() {
            Some((last, caller)) if *last == identity => Arc::clone(caller),
            other => {
                let caller = self.find_or_add(&identity);
                Arc::clone(&other.insert((identity, caller)).1)
            }
        }
    }

    fn find_or_add(&self, identity: &Identity) -> Arc<Caller> {
        let mut callers = self.callers.lock();
        if let Some(caller) = callers.get(identity).and_then(Weak::upgrade) {
            return caller;
        }
        if callers.len() == callers.capacity() {
            callers.retain(|_, caller| caller.strong_count() > 0);
        }
        let caller = Arc::new(self.engine.caller(identity.name()));
        callers.insert(identity.clone(), Arc::downgrade(&caller));
        caller
    }
}

impl Account {
    /// Completes if the call is chosen to end, to keep the server's memory within its bound.
    pub async fn evicted(&self) -> Status {
        self.call.evicted().await;
        refusals::too_much_buffered()
    }
}
