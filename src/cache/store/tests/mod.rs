//! One suite for both stores. What only one of them can do is tested in `file` and `shared`.

mod file;
#[path = "../../../../tests/programs/mod.rs"]
mod programs;
mod shared;

use std::ffi::OsStr;
use std::time::Duration;

use futures_util::future::join_all;

use super::{Claim, Lease, Location, OpenError, Store, StoreStats};
use crate::factor::{Factorization, Number};

/// The exponents of eight Mersenne primes.
const EXPONENTS: [usize; 8] = [13, 17, 19, 31, 61, 89, 107, 127];

/// A place for a store, with a way in that bypasses [`Store`].
trait Site {
    fn new() -> Self;
    fn location(&self) -> impl AsRef<OsStr>;
    fn set_record(&self, target: &Number, text: &str);
    fn set_format(&self, version: u64);
    /// Everything that is stored.
    fn contents(&self) -> Vec<u8>;

    async fn open(&self) -> Store {
        open(self.location()).await.unwrap()
    }
}

async fn open(location: impl AsRef<OsStr>) -> Result<Store, OpenError> {
    Store::open(&Location::new(location.as_ref(), None)?, Store::DEFAULT_MAX_FILE_BYTES).await
}

async fn refusal(location: impl AsRef<OsStr>) -> String {
    open(location).await.err().expect("the store is refused").to_string()
}

fn mersenne(exponent: usize) -> Number {
    (Number::ONE << exponent) - 1u8
}

fn target() -> Number {
    EXPONENTS.map(mersenne).iter().product()
}

/// The factorization of [`target`] by someone who has found these of its primes.
fn knowing(exponents: &[usize], effort: u32) -> Factorization {
    let mut known = Factorization::screen(target());
    for &exponent in exponents {
        known.learn(&mersenne(exponent));
    }
    known.resume(effort);
    known
}

/// Checks that the store teaches exactly these bases and this effort.
async fn assert_holds(store: &Store, expected: &Factorization) {
    let mut taught = Factorization::screen(expected.target().clone());
    store.load(expected.target()).await.expect("a record").teach(&mut taught);
    let powers = |known: &Factorization| -> Vec<_> {
        known.parts().iter().map(|part| (part.base.clone(), part.exponent)).collect()
    };
    assert_eq!(powers(&taught), powers(expected));
    assert_eq!(taught.effort(), expected.effort());
}

async fn eventually(mut condition: impl AsyncFnMut() -> bool) {
    let poll = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), poll).await.expect("the condition comes true");
}

async fn a_record_outlives_its_store(site: impl Site) {
    let store = site.open().await;
    assert_eq!(store.load(&target()).await, None);
    store.save(&knowing(&[31], 3)).await;
    let expected = StoreStats { reads: 1, writes: 1, healthy: true, ..StoreStats::default() };
    assert_eq!(store.stats(), expected);
    drop(store);

    assert_holds(&site.open().await, &knowing(&[31], 3)).await;
}

async fn a_record_only_gains(site: impl Site) {
    let store = site.open().await;
    store.save(&knowing(&[13], 5)).await;
    store.save(&knowing(&[17], 2)).await;
    assert_holds(&store, &knowing(&[13, 17], 5)).await;
}

async fn nothing_new_is_not_written(site: impl Site) {
    let store = site.open().await;
    store.save(&knowing(&[], 0)).await;
    assert_eq!(store.stats().writes, 0);
    store.save(&knowing(&[13, 17], 5)).await;
    store.save(&knowing(&[17], 4)).await;
    assert_eq!(store.stats().writes, 1);
}

async fn racing_writers_lose_nothing(site: impl Site) {
    let store = site.open().await;
    // The last prime is what the others leave, so each of them is needed.
    let findings: Vec<_> = EXPONENTS[..7].iter().map(|&exponent| knowing(&[exponent], 1)).collect();
    join_all(findings.iter().map(|known| store.save(known))).await;
    assert_holds(&store, &knowing(&EXPONENTS, 1)).await;
}

async fn a_damaged_record_is_counted_and_replaced(site: impl Site) {
    let too_long = "1".repeat(100_000);
    for text in ["9 8191 8193", "nonsense", &too_long] {
        drop(site.open().await);
        site.set_record(&target(), text);
        let store = site.open().await;
        assert_eq!(store.load(&target()).await, None);
        store.save(&knowing(&[31], 1)).await;
        assert_holds(&store, &knowing(&[31], 1)).await;
        assert_eq!((store.stats().damaged, store.stats().failures), (1, 0));
    }
}

async fn a_newer_format_is_refused_untouched(site: impl Site) {
    site.open().await.save(&knowing(&[31], 1)).await;
    site.set_format(2);
    let before = site.contents();
    assert!(refusal(site.location()).await.contains("format version 2 is newer"));
    assert!(site.contents() == before);
}

macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use super::Site;

            #[tokio::test]
            async fn in_a_file() {
                super::$test(super::file::TempFile::new()).await;
            }

            #[tokio::test]
            #[ignore = "needs redis-server"]
            async fn in_redis() {
                super::$test(super::programs::Redis::new()).await;
            }
        }
    )*};
}

on_both_stores![
    a_record_outlives_its_store,
    a_record_only_gains,
    nothing_new_is_not_written,
    racing_writers_lose_nothing,
    a_damaged_record_is_counted_and_replaced,
    a_newer_format_is_refused_untouched,
];
