//! `--store`, through the real binary: one suite for a file and for Redis. `file` and `shared`
//! have what applies to only one.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod file;
mod leases;
#[path = "../programs/mod.rs"]
mod programs;
mod shared;

use dashu_int::UBig;
use mulgame::proto::{Outcome, Query, Source, Verdict};
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition};
use rustix::process::Signal;
use tempfile::NamedTempFile;

use common::calls::{reason, solve, with_budget, with_factorization};
use common::numbers::{prime, prime_pair, semiprime, unfactorable};
use common::{Finished, Server, eventually, finish, mulgame, run};
use programs::Redis;

/// A semiprime of this size takes far longer than the work that comes before the store.
const COSTLY_BITS: usize = 140;

/// A place for a store, read and written as `docs/store.md` describes it.
trait Site {
    fn location(&self) -> String;
    fn record(&self, target: &UBig) -> String;
    fn set_record(&self, target: &UBig, text: &str);
    fn set_format(&self, version: u64);

    async fn serve(&self) -> Server {
        Server::start(&["--store", &self.location()]).await
    }

    fn effort(&self, target: &UBig) -> u32 {
        self.record(target).split(' ').next().unwrap().parse().unwrap()
    }
}

const META: TableDefinition<&str, u64> = TableDefinition::new("mulgame");
const RECORDS: TableDefinition<&[u8], &[u8]> = TableDefinition::new("newer");

impl Site for NamedTempFile {
    fn location(&self) -> String {
        self.path().to_str().unwrap().to_owned()
    }

    fn record(&self, target: &UBig) -> String {
        let database = Database::open(self).unwrap();
        let records = database.begin_read().unwrap().open_table(RECORDS).unwrap();
        let record = records.get(target.to_string().as_bytes()).unwrap().unwrap();
        String::from_utf8(record.value().to_vec()).unwrap()
    }

    fn set_record(&self, target: &UBig, text: &str) {
        let (database, key) = (Database::open(self).unwrap(), target.to_string());
        let transaction = database.begin_write().unwrap();
        transaction.open_table(RECORDS).unwrap().insert(key.as_bytes(), text.as_bytes()).unwrap();
        transaction.commit().unwrap();
    }

    fn set_format(&self, version: u64) {
        let database = Database::open(self).unwrap();
        let transaction = database.begin_write().unwrap();
        transaction.open_table(META).unwrap().insert("format", version).unwrap();
        transaction.commit().unwrap();
    }
}

impl Site for Redis {
    fn location(&self) -> String {
        self.url()
    }

    fn record(&self, target: &UBig) -> String {
        self.run(&["GET", &format!("mulgame:1:{target}")])
    }

    fn set_record(&self, target: &UBig, text: &str) {
        self.run(&["SET", &format!("mulgame:1:{target}"), text])
    }

    fn set_format(&self, version: u64) {
        self.run(&["SET", "mulgame:format", &version.to_string()])
    }
}

async fn ask(server: &Server, target: &UBig) -> Verdict {
    solve(&server.client().await, with_budget(60_000, Query::exact(target))).await.unwrap()
}

/// Checks the verdict on a semiprime, and returns where its factors came from.
async fn source_of(server: &Server, semiprime: &UBig) -> Source {
    let verdict = ask(server, semiprime).await;
    assert_eq!((verdict.outcome(), verdict.plies), (Outcome::SecondPlayerWins, 2));
    verdict.source()
}

async fn stop(mut server: Server, signal: Signal) {
    server.signal(signal);
    server.exit_code().await;
}

fn assert_refused(finished: &Finished, cause: &str) {
    assert!(finished.code != Some(0) && finished.stdout.is_empty(), "{finished:?}");
    assert!(
        finished.stderr.contains(cause) && finished.stderr.lines().count() == 1,
        "{finished:?}"
    );
}

async fn a_costly_result_survives_a_stop_and_a_kill(site: impl Site) {
    for (seed, signal) in [(1, Signal::TERM), (2, Signal::KILL)] {
        let target = semiprime(COSTLY_BITS, seed);
        let server = site.serve().await;
        assert_eq!(source_of(&server, &target).await, Source::Computed);
        stop(server, signal).await;

        let server = site.serve().await;
        assert_eq!(source_of(&server, &target).await, Source::Store);
        assert_eq!(source_of(&server, &target).await, Source::Cache);
        assert_eq!(server.stats().await.store_hits, 1);
    }
}

async fn a_partial_factorization_carries_over(site: impl Site) {
    let (findable, rest) = (prime(56, 1), unfactorable(1));
    let target = &findable * &rest;
    assert_eq!(ask(&site.serve().await, &target).await.outcome(), Outcome::Tie);

    let server = site.serve().await;
    let verdict = ask(&server, &target).await;
    assert_eq!((verdict.outcome(), verdict.source()), (Outcome::Tie, Source::Store));
    let query = with_budget(1, with_factorization(Query::exact(&target)));
    let known = solve(&server.client().await, query).await.unwrap().factorization.unwrap();
    assert_eq!(known.factors[0].prime, findable.to_string());
    assert_eq!(known.unfactored, rest.to_string());
}

async fn fruitless_effort_carries_over(site: impl Site) {
    let target = unfactorable(2);
    let effort_after = async |budget_ms| {
        let server = site.serve().await;
        let query = with_budget(budget_ms, Query::exact(&target));
        let status = solve(&server.client().await, query).await.unwrap_err();
        assert_eq!(reason(&status), "BUDGET_EXHAUSTED");
        stop(server, Signal::TERM).await;
        site.effort(&target)
    };
    let first = effort_after(3000).await;
    // A server that started afresh would not get this far on a third of the budget. Much less might
    // all go on the structured methods, which do start afresh.
    eventually("the effort grows", async || (effort_after(1000).await > first).then_some(())).await;
}

async fn cheap_queries_leave_it_alone(site: impl Site) {
    let server = site.serve().await;
    for target in [12u8.into(), semiprime(64, 1), prime(200, 1), unfactorable(1) * 6u8] {
        ask(&server, &target).await;
    }
    solve(&server.client().await, Query::reach(unfactorable(1))).await.unwrap();
    assert_eq!(server.metric("mulgame_store_reads_total", &[]).await, 0.0);
    assert_eq!(server.metric("mulgame_store_writes_total", &[]).await, 0.0);
}

async fn a_false_divisor_is_logged_counted_and_replaced(site: impl Site) {
    let [p, q] = prime_pair(COSTLY_BITS, 3);
    let target = &p * &q;
    drop(site.serve().await);
    site.set_record(&target, &format!("0 {} {q}", &p + 2u8));

    let server = site.serve().await;
    assert_eq!(source_of(&server, &target).await, Source::Computed);
    server.logged("damaged store record").await;
    assert_eq!(server.metric("mulgame_store_damaged_records_total", &[]).await, 1.0);
    drop(server);
    assert!(site.record(&target).ends_with(&format!(" {p} {q}")));
}

async fn a_composite_divisor_is_not_taken_for_a_prime(site: impl Site) {
    let (composite, prime) = (semiprime(COSTLY_BITS, 4), prime(100, 4));
    let target = &composite * &prime;
    drop(site.serve().await);
    site.set_record(&target, &format!("0 {prime} {composite}"));

    // Were both prime, the second player would win.
    let verdict = ask(&site.serve().await, &target).await;
    assert_eq!((verdict.outcome(), verdict.source()), (Outcome::Tie, Source::Store));
}

async fn a_newer_format_is_refused(site: impl Site) {
    drop(site.serve().await);
    site.set_format(2);
    let finished = run(&["serve", "--listen", "127.0.0.1:0", "--store", &site.location()], "");
    assert_refused(&finished, "format version 2 is newer");
}

async fn the_factor_command_writes_to_it(site: impl Site) {
    let [p, q] = prime_pair(COSTLY_BITS, 5);
    let target = &p * &q;
    let factored = run(&["factor", "--store", &site.location()], target.to_string());
    assert_eq!(factored.stdout, format!("{target}: {p} {q}\n"));
    assert!(site.record(&target).ends_with(&format!(" {p} {q}")));
}

async fn the_solve_command_reads_from_it(site: impl Site) {
    // Nobody can factor this, so only the store can answer.
    let [p, q] = prime_pair(512, 5);
    let target = &p * &q;
    drop(site.serve().await);
    site.set_record(&target, &format!("0 {p} {q}"));

    let (store, target) = (site.location(), target.to_string());
    let solved = run(&["solve", "--game", "exact", "--store", &store, &target], "");
    assert!(solved.code == Some(0) && solved.stdout.contains("second player wins"), "{solved:?}");
}

macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn in_a_file() {
                super::$test(tempfile::NamedTempFile::new().unwrap()).await;
            }

            #[tokio::test]
            #[ignore = "needs redis-server"]
            async fn in_redis() {
                super::$test(super::Redis::start(&[])).await;
            }
        }
    )*};
}

on_both_stores![
    a_costly_result_survives_a_stop_and_a_kill,
    a_partial_factorization_carries_over,
    fruitless_effort_carries_over,
    cheap_queries_leave_it_alone,
    a_false_divisor_is_logged_counted_and_replaced,
    a_composite_divisor_is_not_taken_for_a_prime,
    a_newer_format_is_refused,
    the_factor_command_writes_to_it,
    the_solve_command_reads_from_it,
];
