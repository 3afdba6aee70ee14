//! The file's refusals, size limit, damage and fixture.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use redb::{BackendError, Database, StorageBackend, TableDefinition, WriteTransaction};
use tempfile::TempDir;

use super::*;
use crate::cache::store::file::{FORMAT_KEY, META, MIN_FILE_BYTES, NEWER};

const FIXTURE: &[u8] = include_bytes!("../../../../tests/fixtures/store-v1.redb");
/// One line per record of the fixture: the target, the effort and the divisors.
const FIXTURE_RECORDS: &str = include_str!("../../../../tests/fixtures/store-v1.txt");

pub struct TempFile {
    path: PathBuf,
    directory: TempDir,
}

impl TempFile {
    fn holding(contents: &[u8]) -> Self {
        let file = Self::new();
        fs::write(&file.path, contents).unwrap();
        file
    }

    /// Edits the file with plain redb, and returns it as a crash right after would have left it.
    fn edit(&self, change: impl FnOnce(&WriteTransaction)) -> Self {
        let database = Database::create(&self.path).unwrap();
        let transaction = database.begin_write().unwrap();
        change(&transaction);
        transaction.commit().unwrap();
        Self::holding(&self.contents())
    }

    async fn assert_refused_untouched(&self, cause: &str) {
        let before = self.contents();
        let expected = format!("cannot use the store {:?}: {cause}", self.path);
        let refusal = refusal(&self.path).await;
        assert!(refusal.starts_with(&expected), "{refusal}");
        assert!(self.contents() == before);
    }
}

impl Site for TempFile {
    fn new() -> Self {
        let directory = TempDir::new().unwrap();
        Self { path: directory.path().join("store.redb"), directory }
    }

    fn location(&self) -> impl AsRef<OsStr> {
        &self.path
    }

    fn set_record(&self, target: &Number, text: &str) {
        self.edit(|transaction| {
            let mut records = transaction.open_table(NEWER).unwrap();
            records.insert(target.to_string().as_bytes(), text.as_bytes()).unwrap();
        });
    }

    fn set_format(&self, version: u64) {
        self.edit(|transaction| set_format(transaction, version));
    }

    fn contents(&self) -> Vec<u8> {
        fs::read(&self.path).unwrap()
    }
}

fn set_format(transaction: &WriteTransaction, version: u64) {
    transaction.open_table(META).unwrap().insert(FORMAT_KEY, version).unwrap();
}

fn fixture_records() -> impl Iterator<Item = Factorization> {
    FIXTURE_RECORDS.lines().map(|line| {
        let mut fields = line.split(' ');
        let mut known = Factorization::screen(fields.next().unwrap().parse().unwrap());
        let effort = fields.next().unwrap().parse().unwrap();
        fields.for_each(|divisor| _ = known.learn(&divisor.parse().unwrap()));
        known.resume(effort);
        known
    })
}

#[tokio::test]
async fn the_fixture_of_format_1_opens_whole() {
    let file = TempFile::holding(FIXTURE);
    let store = file.open().await;
    for known in fixture_records() {
        assert_holds(&store, &known).await;
    }
    assert_eq!(store.stats().reads, 6);
}

#[tokio::test]
async fn a_saved_record_is_in_the_file_before_it_is_closed() {
    let file = TempFile::holding(b"");
    let store = file.open().await;
    store.save(&knowing(&[31], 1)).await;
    let crashed = TempFile::holding(&file.contents());
    assert_holds(&crashed.open().await, &knowing(&[31], 1)).await;
}

#[tokio::test]
async fn what_is_no_store_is_refused_untouched() {
    let foreign = TempFile::new();
    let crashed_foreign = foreign.edit(|transaction| {
        transaction.open_table(TableDefinition::<u8, u8>::new("theirs")).unwrap();
    });
    for file in [TempFile::holding(b"x"), TempFile::holding(&[7; 9000]), foreign, crashed_foreign] {
        file.assert_refused_untouched("it is not a mulgame store").await;
    }
    assert!(refusal(TempFile::new().directory.path()).await.ends_with("not a mulgame store"));
}

#[tokio::test]
async fn a_newer_store_that_needs_repair_is_refused_untouched() {
    let crashed = TempFile::new().edit(|transaction| set_format(transaction, 2));
    crashed.assert_refused_untouched("its format version 2 is newer").await;
}

#[tokio::test]
async fn a_store_in_use_is_refused_untouched() {
    let file = TempFile::new();
    let _user = file.open().await;
    file.assert_refused_untouched("it is in use by another process").await;
}

#[tokio::test]
async fn a_file_that_only_looks_unfinished_is_refused_untouched() {
    let mut with_data = vec![0; 73_728];
    with_data[5000] = 1;
    for contents in [with_data, vec![0; 1 << 20]] {
        TempFile::holding(&contents).assert_refused_untouched("it is not a mulgame store").await;
    }
}

/// Keeps what the file would hold after a crash at each step.
#[derive(Debug)]
struct Crashes(Arc<Mutex<Vec<Vec<u8>>>>);

impl Crashes {
    fn step(&self, change: impl FnOnce(&mut Vec<u8>)) -> Result<(), BackendError> {
        let mut states = self.0.lock();
        let mut next = states.last().unwrap().clone();
        change(&mut next);
        states.push(next);
        Ok(())
    }
}

impl StorageBackend for Crashes {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.lock().last().unwrap().len() as u64)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        out.copy_from_slice(&self.0.lock().last().unwrap()[offset as usize..][..out.len()]);
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.step(|file| file.resize(len as usize, 0))
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.step(|file| file[offset as usize..][..data.len()].copy_from_slice(data))
    }
}

#[tokio::test]
async fn a_crash_at_any_step_of_making_the_file_is_survived() {
    let states = Arc::new(Mutex::new(vec![Vec::new()]));
    drop(Database::builder().create_with_backend(Crashes(Arc::clone(&states))).unwrap());
    let states = states.lock().clone();
    assert!(states.len() > 3);
    for contents in states {
        let file = TempFile::holding(&contents);
        let store = file.open().await;
        store.save(&knowing(&[31], 1)).await;
        assert_holds(&store, &knowing(&[31], 1)).await;
    }
}

#[tokio::test]
async fn a_file_grants_every_claim() {
    let file = TempFile::new();
    let store = file.open().await;
    let claims = [store.claim(&target()).await, store.claim(&target()).await];
    assert!(matches!(claims, [Claim::Granted(_), Claim::Granted(_)]));
}

#[tokio::test]
async fn a_truncated_store_is_refused_untouched() {
    TempFile::holding(&FIXTURE[..5000]).assert_refused_untouched("it is damaged").await;
}

#[tokio::test]
async fn a_full_file_drops_its_oldest_records() {
    let file = TempFile::new();
    let location = Location::new(file.path.as_ref(), None).unwrap();
    assert!(Store::open(&location, MIN_FILE_BYTES - 1).await.is_err());
    let store = Store::open(&location, MIN_FILE_BYTES).await.unwrap();

    // Records of a little over a third of a page, in key order, waste the most space.
    let nth = |n: usize| {
        let mut known = Factorization::screen(mersenne(2281) * (1000 + n));
        known.resume(1);
        known
    };
    for n in 0..800 {
        store.save(&nth(n)).await;
        assert!(file.path.metadata().unwrap().len() <= MIN_FILE_BYTES);
    }
    let kept = 800 - store.stats().evictions as usize;
    assert!(kept >= 60, "{kept}");
    assert_holds(&store, &nth(800 - kept)).await;
    assert_eq!(store.load(nth(800 - kept - 1).target()).await, None);
}

#[tokio::test]
async fn damage_anywhere_in_the_file_is_survived() {
    let mut rng = fastrand::Rng::with_seed(6);
    let in_use: Vec<_> = (0..FIXTURE.len()).filter(|&at| FIXTURE[at] != 0).collect();
    let mut noticed = 0;
    for _ in 0..100 {
        let mut contents = FIXTURE.to_vec();
        let at = *rng.choice(&in_use).unwrap();
        contents[at..].iter_mut().take(rng.usize(1..16)).for_each(|byte| *byte = rng.u8(..));
        let file = TempFile::holding(&contents);
        let Ok(store) = open(&file.path).await else {
            noticed += 1;
            continue;
        };
        for known in fixture_records() {
            store.load(known.target()).await;
        }
        store.save(&knowing(&[31], 1)).await;
        noticed += store.stats().damaged + store.stats().failures;
    }
    assert!(noticed > 0);
}
