//! Flags that several commands share, and the parsers of their values.

use std::env;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use bytesize::ByteSize;

use crate::engine::{Config, Engine, Kernel, Location, Store};

/// What every command that runs an engine takes.
#[derive(clap::Args)]
pub struct EngineArgs {
    /// Threads for each kind of work [default: one for each core]
    #[arg(long, env = "MULGAME_WORKERS", value_name = "N", value_parser = workers)]
    workers: Option<NonZeroUsize>,

    /// Keep costly factorizations in this file, or in Redis at redis://HOST or rediss://HOST.
    /// MULGAME_STORE_PASSWORD may hold the password
    #[arg(long, env = "MULGAME_STORE", hide_env_values = true, value_name = "PATH|URL")]
    store: Option<OsString>,

    /// How large the store's file may grow
    #[arg(long, env = "MULGAME_STORE_SIZE", value_name = "SIZE", value_parser = size)]
    #[arg(default_value_t = ByteSize(Store::DEFAULT_MAX_FILE_BYTES))]
    store_size: ByteSize,
}

impl EngineArgs {
    pub fn config(&self) -> Result<Config> {
        let defaults = Config::new(Kernel::from_env()?);
        Ok(Config { workers: self.workers.unwrap_or(defaults.workers), ..defaults })
    }

    pub async fn open(&self, config: Config) -> Result<Arc<Engine>> {
        #[cfg(unix)]
        survive_file_size_limit().context("cannot handle signals")?;
        let store = self.open_store().await.context("--store")?;
        Ok(Engine::new(config, store))
    }

    async fn open_store(&self) -> Result<Option<Store>> {
        let Some(text) = self.store.as_ref().filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let password =
            env::var("MULGAME_STORE_PASSWORD").ok().filter(|password| !password.is_empty());
        Ok(Some(Store::open(&Location::new(text, password)?, self.store_size.as_u64()).await?))
    }
}

/// Makes a write past `ulimit -f` an error, where it would end the process. The handler stays
/// for the life of the process.
#[cfg(unix)]
fn survive_file_size_limit() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw())).map(drop)
}

fn workers(text: &str) -> Result<NonZeroUsize, String> {
    Ok(NonZeroUsize::new(count_up_to::<1024>(text)?).unwrap_or(NonZeroUsize::MIN))
}

/// A limit on how many of something there may be.
pub fn count(text: &str) -> Result<usize, String> {
    count_up_to::<{ i32::MAX as usize }>(text)
}

pub fn count_up_to<const MAX: usize>(text: &str) -> Result<usize, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=MAX).contains(count));
    count.ok_or_else(|| format!("it must be a whole number from 1 to {MAX}"))
}

pub fn size(text: &str) -> Result<ByteSize, String> {
    // bytesize rounds what is too large down to the largest size.
    let size = text.trim().parse().ok().filter(|size: &ByteSize| size.as_u64() < 1 << 60);
    size.ok_or_else(|| {
        "it must be a size below 1EiB, such as 4096, 512KiB, 256MiB or 1GB".to_owned()
    })
}

/// gRPC cannot carry a message of 4 GiB.
pub fn message_size(text: &str) -> Result<ByteSize, String> {
    let fits = |size: &ByteSize| (ByteSize::kib(1)..=ByteSize::gib(1)).contains(size);
    size(text).ok().filter(fits).ok_or_else(|| "it must be a size from 1KiB to 1GiB".to_owned())
}

/// Bounded, so that adding it to a clock's time cannot overflow.
pub fn duration(text: &str) -> Result<humantime::Duration, String> {
    const MAX: Duration = Duration::from_secs(30 * 24 * 3600);
    let time = humantime::parse_duration(text).ok().filter(|time| *time <= MAX);
    time.map(Into::into)
        .ok_or_else(|| "it must be a time of up to 30 days, such as 250ms, 10s or 5m".to_owned())
}

pub fn positive_duration(text: &str) -> Result<humantime::Duration, String> {
    match duration(text)? {
        time if *time < Duration::from_millis(1) => Err("it must be at least 1ms".to_owned()),
        time => Ok(time),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_mean_what_they_say() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let n = rng.u64(1..=40_000);
            assert_eq!(count(&n.to_string()), Ok(n as usize));
            for (unit, bytes) in
                [("", 1), ("KiB", 1 << 10), (" MiB", 1 << 20), ("gb", 1_000_000_000)]
            {
                assert_eq!(size(&format!("{n}{unit}")), Ok(ByteSize(n * bytes)));
            }
            for (unit, millis) in [("ms", 1), ("s", 1000), ("m", 60_000)] {
                assert_eq!(
                    positive_duration(&format!("{n}{unit}")).map(|time| time.as_millis() as u64),
                    Ok(n * millis)
                );
            }
        }
    }

    #[test]
    fn any_text_is_refused_or_within_bounds() {
        const PIECES: [&str; 14] = [
            "0",
            "1",
            "9999999999",
            "18446744073709551615",
            ".",
            "-",
            "+",
            " ",
            "e",
            "s",
            "ns",
            "y",
            "EiB",
            "é",
        ];
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..50_000 {
            let text: String =
                (0..rng.usize(..6)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
            assert!(workers(&text).map_or(true, |n| n.get() <= 1024), "{text}");
            assert!(
                size(&text).map_or(true, |n| n.as_u64() < 1 << 60 && !text.contains('-')),
                "{text}"
            );
            assert!(message_size(&text).map_or(true, |n| n.as_u64() >= 1024), "{text}");
            assert!(
                positive_duration(&text)
                    .map_or(true, |time| (1..=2_592_000_000).contains(&time.as_millis())),
                "{text}"
            );
        }
    }
}
