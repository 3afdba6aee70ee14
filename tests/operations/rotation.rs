//! New certificates and tokens are taken up with no signal.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::common::{Server, eventually, mulgame};
use crate::folder::Folder;

/// As the kubelet does: each file is a link through `..data`, which is swapped in one rename.
fn publish(folder: &Folder, version: &str) {
    fs::create_dir(folder.path(version)).unwrap();
    folder.issue(&format!("{version}/"));
    folder.write(&format!("{version}/tokens"), format!("s3cret-{version} {version}\n"));
    symlink(version, folder.path("..data_tmp")).unwrap();
    fs::rename(folder.path("..data_tmp"), folder.path("..data")).unwrap();
}

#[tokio::test]
async fn a_secret_that_kubernetes_rotates_is_taken_up() {
    let folder = Folder::new();
    publish(&folder, "old");
    for name in ["ca", "cert", "key", "tokens"] {
        symlink(format!("..data/{name}"), folder.path(name)).unwrap();
    }
    let server =
        folder.serve("--tls-cert cert --tls-key key --tls-client-ca ca --token-file tokens").await;
    let admits = |trusted: &str, presented: &str, token: &str| {
        let line = format!(
            "stats --tls-ca {trusted}/ca --tls-cert {presented}/cert --tls-key {presented}/key \
             --token-file {token}/tokens"
        );
        folder.ask(&server, &line).code == Some(0)
    };
    assert!(admits("old", "old", "old"));

    publish(&folder, "new");
    eventually("all is new", async || admits("new", "new", "new").then_some(())).await;
    assert!(!admits("old", "new", "new"));
    assert!(!admits("new", "old", "new"));
    assert!(!admits("new", "new", "old"));
    assert!(
        !server.log().contains("ERROR") && !server.log().contains("s3cret"),
        "{}",
        server.log()
    );
}

#[tokio::test]
async fn a_bad_or_missing_file_is_logged_once_and_leaves_the_old_tokens() {
    let folder = Folder::new();
    for name in ["tokens", "old"] {
        folder.write(name, "s3cret-old");
    }
    let server = folder.serve("--token-file tokens").await;
    folder.write("tokens", "");
    server.logged("holds no token").await;
    fs::remove_file(folder.path("tokens")).unwrap();
    server.logged("cannot read --token-file").await;
    assert_eq!(folder.ask(&server, "stats --token-file old").code, Some(0));

    folder.write("tokens", "s3cret-new");
    server.logged("reloaded the tokens").await;
    assert_eq!(folder.ask(&server, "stats --token-file tokens").code, Some(0));
    assert_eq!(server.log().matches("kept the old tokens").count(), 2);
}

#[tokio::test]
async fn tokens_from_a_pipe_are_read_once() {
    let folder = Folder::new();
    folder.issue("");
    folder.write("token", "s3cret");
    let script = r#"mkfifo pipe; cat token >pipe & exec "$0" serve "$@" --token-file pipe"#;
    let mut piped = Command::new("sh");
    piped.args(["-c", script]).arg(mulgame().get_program()).current_dir(folder.path(""));
    let server = Server::spawn(piped.args(["--tls-cert", "cert", "--tls-key", "key"])).await;

    // A poll that waited on the pipe would never see this.
    folder.issue("");
    server.logged("reloaded the certificates").await;
    assert_eq!(folder.ask(&server, "stats --tls-ca ca --token-file token").code, Some(0));
}
