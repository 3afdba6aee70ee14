//! Redis's refusals and outages.

use futures_util::FutureExt;

use super::programs::{Redis, free_port};
use super::*;

impl Site for Redis {
    fn new() -> Self {
        Self::start(&[])
    }

    fn location(&self) -> impl AsRef<OsStr> {
        self.url()
    }

    fn set_record(&self, target: &Number, text: &str) {
        self.run(&["SET", &format!("mulgame:1:{target}"), text])
    }

    fn set_format(&self, version: u64) {
        self.run(&["SET", "mulgame:format", &version.to_string()])
    }

    fn contents(&self) -> Vec<u8> {
        let mut keys: Vec<String> = self.run(&["KEYS", "*"]);
        keys.sort();
        keys.iter().flat_map(|key| self.run::<Vec<u8>>(&["DUMP", key])).collect()
    }
}

async fn assert_recovers(store: &Store) {
    eventually(async || {
        store.save(&knowing(&[61], 9)).await;
        store.load(&target()).await.is_some()
    })
    .await;
    assert!(store.stats().healthy);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_missing_or_wrong_password_is_refused() {
    let redis = Redis::start(&["--requirepass", "hunter2"]);
    let with_password = |password| format!("redis://:{password}@127.0.0.1:{}", redis.port());
    assert!(refusal(redis.url()).await.ends_with("it needs a password"));
    let wrong = refusal(with_password("hunter3")).await;
    assert!(wrong.ends_with("it rejected the user name or password") && !wrong.contains("hunter"));
    assert!(open(with_password("hunter2")).await.unwrap().stats().healthy);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn an_untrusted_certificate_is_refused() {
    let (port, directory) = (free_port(), tempfile::tempdir().unwrap());
    let _redis = Redis::start_with_tls(port, directory.path());
    assert!(refusal(format!("rediss://127.0.0.1:{port}")).await.contains("certificate"));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_key_of_another_type_is_a_damaged_record() {
    let redis = Redis::new();
    let () = redis.run(&["LPUSH", &format!("mulgame:1:{}", target()), "1"]);
    let store = redis.open().await;
    assert_eq!(store.load(&target()).await, None);
    assert_eq!(store.stats().damaged, 1);
    store.save(&knowing(&[31], 1)).await;
    assert_holds(&store, &knowing(&[31], 1)).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_server_that_is_down_at_start_is_used_once_it_is_up() {
    let mut redis = Redis::new();
    redis.stop();
    let store = redis.open().await;
    store.save(&knowing(&[31], 1)).await;
    assert_eq!(store.stats(), StoreStats { failures: 1, ..StoreStats::default() });
    redis.restart();
    assert_recovers(&store).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_server_that_comes_back_with_a_newer_format_is_left_alone() {
    let mut redis = Redis::new();
    let store = redis.open().await;
    redis.set_format(2);
    let () = redis.run(&["SAVE"]);
    redis.restart();
    store.save(&knowing(&[31], 1)).await;
    assert!(!store.stats().healthy);
    assert_eq!(redis.run::<Vec<String>>(&["KEYS", "*"]), ["mulgame:format"]);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_connection_closed_while_idle_costs_nothing() {
    let redis = Redis::new();
    let store = redis.open().await;
    assert_eq!(redis.run::<u32>(&["CLIENT", "KILL", "TYPE", "normal"]), 1);
    store.save(&knowing(&[31], 1)).await;
    assert_holds(&store, &knowing(&[31], 1)).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_stalled_server_is_waited_for_only_once() {
    let mut redis = Redis::new();
    let store = redis.open().await;
    let () = redis.run(&["CLIENT", "PAUSE", "600000"]);
    assert_eq!(store.load(&target()).await, None);
    assert_eq!(store.load(&target()).now_or_never(), Some(None));
    assert_eq!(store.stats(), StoreStats { failures: 2, ..StoreStats::default() });
    redis.restart();
    assert_recovers(&store).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_full_server_is_still_read() {
    let redis = Redis::new();
    let store = redis.open().await;
    store.save(&knowing(&[31], 1)).await;
    let () = redis.run(&["CONFIG", "SET", "maxmemory", "1"]);
    store.save(&knowing(&[13], 1)).await;
    assert_holds(&store, &knowing(&[31], 1)).await;
    assert!(!store.stats().healthy);
    let () = redis.run(&["CONFIG", "SET", "maxmemory", "0"]);
    assert_recovers(&store).await;
}

async fn granted(store: &Store) -> Option<Lease> {
    match store.claim(&target()).await {
        Claim::Granted(lease) => Some(lease),
        Claim::HeldElsewhere => None,
    }
}

fn lease_key() -> String {
    format!("mulgame:lease:{}", target())
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_lease_is_renewed_until_it_is_given_up_under_the_documented_acl() {
    let redis = Redis::new();
    let acl = "ACL SETUSER me on >hunter2 ~mulgame:* +get +setnx +getrange +set +eval +select";
    let () = redis.run(&acl.split(' ').collect::<Vec<_>>());
    let url = format!("redis://me:hunter2@127.0.0.1:{}/0", redis.port());
    let (first, second) = (open(&url).await.unwrap(), open(&url).await.unwrap());

    let lease = granted(&first).await.unwrap();
    let expiry = || redis.run::<i64>(&["PEXPIRETIME", &lease_key()]);
    let first_expiry = expiry();
    assert!((1..=3000).contains(&redis.run::<i64>(&["PTTL", &lease_key()])));
    eventually(async || expiry() > first_expiry).await;
    assert!(granted(&second).await.is_none());
    assert!(matches!(second.claim(&mersenne(521)).await, Claim::Granted(_)));

    lease.release().await;
    drop(granted(&second).await.unwrap());
    eventually(async || granted(&first).await.is_some()).await;
    assert!(first.stats().healthy && second.stats().healthy);
    assert_eq!(redis.run::<Vec<redis::Value>>(&["ACL", "LOG"]), []);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_holder_that_lost_its_lease_leaves_the_next_one_alone() {
    let redis = Redis::new();
    let lease = granted(&redis.open().await).await.unwrap();
    let () = redis.run(&["SET", &lease_key(), "another"]);
    lease.release().await;
    assert_eq!(redis.run::<String>(&["GET", &lease_key()]), "another");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_lease_is_granted_in_an_outage_and_taken_after_it() {
    let mut redis = Redis::new();
    let store = redis.open().await;
    redis.stop();
    let _lease = granted(&store).await.unwrap();
    redis.restart();
    eventually(async || redis.run(&["EXISTS", &lease_key()])).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_database_that_does_not_exist_or_is_forbidden_is_refused() {
    let redis = Redis::new();
    assert!(refusal(redis.url() + "/16").await.contains("rejected the database number"));
    open(redis.url() + "/15").await.unwrap().save(&knowing(&[31], 1)).await;
    assert!(redis.run::<String>(&["INFO", "keyspace"]).contains("db15:keys=2"));
    let () = redis.run(&["ACL", "SETUSER", "default", "-select"]);
    assert!(refusal(redis.url() + "/15").await.contains("rejected the database number"));
}
