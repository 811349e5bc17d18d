//! Real directories.
#![cfg(unix)]

mod attached;

use std::fs;
use std::os::unix::fs::symlink;

use concierge_files::Directories;
use concierge_ports::outbound::workspace::Workspace;

#[tokio::test]
async fn a_successor_gets_a_copy_once_and_links_are_not_followed() {
    let state = tempfile::tempdir().unwrap();
    let (directories, old, new) = (Directories::new(state.path()), "t-old".into(), "t-new".into());
    let at = |path: &str| state.path().join("agent").join(path);
    directories.prepare(&old, None).await.unwrap();
    fs::create_dir(at("t-old/深")).unwrap();
    fs::write(at("t-old/深/a.txt"), "first").unwrap();
    symlink(state.path(), at("t-old/out")).unwrap();

    directories.prepare(&new, Some(&old)).await.unwrap();
    assert_eq!(fs::read_to_string(at("t-new/深/a.txt")).unwrap(), "first");
    assert_eq!(fs::read_link(at("t-new/out")).unwrap(), state.path());

    fs::write(at("t-new/深/a.txt"), "second").unwrap();
    directories.prepare(&new, Some(&old)).await.unwrap();
    assert_eq!(fs::read_to_string(at("t-new/深/a.txt")).unwrap(), "second");
    assert_eq!(fs::read_dir(at("")).unwrap().count(), 2);
}

#[tokio::test]
async fn evidence_must_lie_inside() {
    let state = tempfile::tempdir().unwrap();
    let (directories, ticket) = (Directories::new(state.path()), "t-1".into());
    directories.prepare(&ticket, None).await.unwrap();
    let inside = state.path().join("agent/t-1/a.txt");
    fs::write(&inside, "").unwrap();
    fs::write(state.path().join("secret"), "").unwrap();
    symlink(state.path().join("secret"), state.path().join("agent/t-1/link")).unwrap();

    let names =
        ["a.txt", "./a.txt", inside.to_str().unwrap(), "b.txt", "../../secret", "link", "", "."].map(String::from);
    assert_eq!(directories.missing(&ticket, &names).await.unwrap(), names[3..]);
}

#[tokio::test]
async fn the_fingerprint_follows_a_change_at_any_depth() {
    let state = tempfile::tempdir().unwrap();
    let (directories, ticket) = (Directories::new(state.path()), "t-1".into());
    assert_eq!(directories.fingerprint(&ticket).await, Ok(0));
    let deep = state.path().join("agent/t-1/a/b/c");
    fs::create_dir_all(&deep).unwrap();
    symlink(state.path(), deep.join("loop")).unwrap();
    fs::write(deep.join("log"), "1").unwrap();
    let before = directories.fingerprint(&ticket).await;
    assert_eq!(directories.fingerprint(&ticket).await, before);
    fs::write(deep.join("log"), "12").unwrap();
    assert_ne!(directories.fingerprint(&ticket).await, before);
    assert_eq!(directories.names(&ticket).await.unwrap(), ["a"]);
}

#[tokio::test]
async fn an_annex_goes_with_its_directory_and_is_no_ticket() {
    let state = tempfile::tempdir().unwrap();
    let (directories, ticket) = (Directories::new(state.path()), "t-1".into());
    directories.prepare(&ticket, None).await.unwrap();
    let annex = directories.annex(&ticket);
    fs::create_dir_all(&annex).unwrap();
    fs::create_dir(state.path().join("agent/check.site.1")).unwrap();
    assert_eq!(directories.tickets().await.unwrap(), std::slice::from_ref(&ticket));

    directories.remove(&ticket).await.unwrap();
    assert!(directories.tickets().await.unwrap().is_empty() && !fs::exists(annex).unwrap());
}
