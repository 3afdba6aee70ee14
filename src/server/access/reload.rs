//! Keeps what was loaded from files up to date. Bad files leave the old value in force.

use std::path::Path;

use anyhow::Result;
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use tracing::{error, info};

use super::files::read_bytes;
use super::identity::sha256;

/// Files that are loaded together.
pub trait Source {
    type Loaded;
    /// For the log.
    const WHAT: &str;

    fn paths(&self) -> Vec<&Path>;
    fn load(&self) -> Result<Self::Loaded>;
}

pub struct Reloadable<S: Source> {
    source: S,
    current: RwLock<S::Loaded>,
    seen: Mutex<Seen>,
}

/// A digest of each file, if it can be read.
type Contents = Vec<Option<[u8; 32]>>;

struct Seen {
    at_last_load: Contents,
    at_last_poll: Contents,
}

impl<S: Source> Reloadable<S> {
    pub fn load(source: S) -> Result<Self> {
        let contents = contents(&source);
        let seen = Seen { at_last_load: contents.clone(), at_last_poll: contents };
        Ok(Self { current: RwLock::new(source.load()?), source, seen: Mutex::new(seen) })
    }

    pub fn source(&self) -> &S {
        &self.source
    }

    pub fn current(&self) -> RwLockReadGuard<'_, S::Loaded> {
        self.current.read()
    }

    #[cfg_attr(not(unix), allow(dead_code, reason = "only SIGHUP asks for it"))]
    pub fn reload(&self) {
        let mut seen = self.seen.lock();
        seen.at_last_load = contents(&self.source);
        self.replace();
    }

    /// Waits for two polls that agree, so as not to load a file that is still being written, or a
    /// certificate whose key has yet to come.
    pub fn reload_if_changed(&self) {
        let mut seen = self.seen.lock();
        let now = contents(&self.source);
        if now == seen.at_last_poll && now != seen.at_last_load {
            seen.at_last_load.clone_from(&now);
            self.replace();
        }
        seen.at_last_poll = now;
    }

    fn replace(&self) {
        match self.source.load() {
            Ok(new) => {
                *self.current.write() = new;
                info!("reloaded the {}", S::WHAT);
            }
            Err(cause) => error!("kept the old {}: {cause:#}", S::WHAT),
        }
    }
}

fn contents(source: &impl Source) -> Contents {
    // A pipe can be read only once, and that is for the load.
    let read = |path: &Path| path.is_file().then(|| read_bytes(path).ok()).flatten();
    source.paths().into_iter().map(|path| read(path).map(|bytes| sha256(&bytes))).collect()
}
