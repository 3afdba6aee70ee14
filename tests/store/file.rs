//! What only a file can do, or suffer.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

use super::*;
use crate::common::PATIENCE;

#[tokio::test]
async fn a_file_that_is_in_use_or_no_store_is_refused_untouched() {
    let (in_use, notes) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
    let _user = in_use.serve().await;
    fs::write(&notes, "Buy milk.\n").unwrap();
    for (file, cause) in [(&in_use, "in use by another process"), (&notes, "not a mulgame store")] {
        let before = fs::read(file).unwrap();
        assert_refused(&run(&["factor", "--store", &file.location(), "12"], ""), cause);
        assert!(fs::read(file).unwrap() == before);
    }
}

#[test]
fn an_address_is_not_taken_for_a_new_file() {
    let folder = TempDir::new().unwrap();
    let factor = || {
        finish(mulgame().args(["factor", "--store", "127.0.0.1:6379"]).current_dir(&folder), "12")
    };
    assert_refused(&factor(), "redis://");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    fs::write(folder.path().join("127.0.0.1:6379"), "").unwrap();
    assert_eq!(factor().stdout, "12: 2 2 3\n");
}

#[test]
fn a_kill_while_the_file_is_first_made_is_survived() {
    let folder = TempDir::new().unwrap();
    for round in 0..20 {
        let path = folder.path().join(round.to_string());
        let mut factor = mulgame();
        factor.arg("factor").arg("--store").arg(&path);
        let mut first = factor.stdin(Stdio::piped()).spawn().unwrap();
        let began = Instant::now();
        while !path.metadata().is_ok_and(|file| file.len() > 0) && began.elapsed() < PATIENCE {
            std::thread::yield_now();
        }
        first.kill().unwrap();
        first.wait().unwrap();

        let second = finish(&mut factor, "12");
        assert_eq!((&*second.stdout, &*second.stderr), ("12: 2 2 3\n", ""));
    }
}

#[tokio::test]
async fn a_limit_on_file_size_is_an_outage() {
    let file = NamedTempFile::new().unwrap();
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -f 64 && exec "$@""#, "sh"]).arg(mulgame().get_program());
    let server = Server::spawn(limited.args(["serve", "--store", &file.location()])).await;
    server.logged("going on without the store").await;
    assert_eq!(source_of(&server, &semiprime(COSTLY_BITS, 1)).await, Source::Computed);
    assert_eq!(server.metric("mulgame_store_up", &[]).await, 0.0);
    drop(server);
    assert_eq!(file.serve().await.metric("mulgame_store_up", &[]).await, 1.0);
}
