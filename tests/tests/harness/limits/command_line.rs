//! What the command line reads: its input, files and flags.

use std::fs;

use anyhow::Result;
use concierge_testkit::Harness;

use super::{capped, letters};
use crate::support::*;

/// Whether it succeeded, and all that it printed.
async fn run(harness: &Harness, arguments: &[&str], input: &str) -> Result<(bool, String)> {
    let output = capped(harness).args(arguments).stdin(fs::File::open(input)?).spawn()?.wait_with_output().await?;
    Ok((output.status.success(), String::from_utf8([output.stderr, output.stdout].concat())?))
}

#[tokio::test]
async fn at_each_limit_it_works_and_past_it_the_limit_is_named() -> Result<()> {
    let harness = Harness::scripted(&stock_workers().await?).install()?;
    let saved = |name: &str, text: String| {
        let path = harness.workspace().join(name);
        fs::write(&path, text).map(|()| path.to_string_lossy().into_owned())
    };
    let check = async |arguments: &[&str], input: &str, refusal: Option<&str>| {
        let (succeeded, said) = run(&harness, arguments, input).await?;
        assert_eq!(succeeded, refusal.is_none(), "{arguments:.80?}: {said:.400}");
        assert_mentions(&said, refusal.as_slice());
        anyhow::Ok(())
    };

    for (input, refusal) in [
        (saved("request", letters(1_000_000))?, None),
        (saved("long request", "a".repeat(1_000_001))?, Some("1000000 characters")),
        ("/dev/zero".into(), Some("4000000 bytes")),
    ] {
        check(&["ticket", "add", "-"], &input, refusal).await?;
    }
    for (file, refusal) in [
        (saved("policy", letters(20_000))?, None),
        (saved("long policy", "a".repeat(20_001))?, Some("20000 characters")),
        ("/dev/zero".into(), Some("80000 bytes")),
    ] {
        check(&["policy", "set", &file], "/dev/null", refusal).await?;
    }

    let (token, long_token) = (saved("token", "a".repeat(16_384))?, saved("long token", "a".repeat(16_385))?);
    let (id, path) = ("a".repeat(64), format!("/{}", "a".repeat(499)));
    for (id, path, token, refusal) in [
        (id.clone(), path.clone(), &*token, None),
        (id.clone() + "a", path.clone(), &token, Some("1 to 64")),
        (id.clone(), path.clone() + "a", &token, Some("500")),
        (id.clone(), path.clone(), &long_token, Some("16384 bytes")),
        (id, path, "/dev/zero", Some("not a regular file")),
    ] {
        let add = ["source", "add", &id, "--endpoint", &path, "--reply", "http://127.0.0.1/", "--token-file", token];
        check(&add, "/dev/null", refusal).await?;
    }
    for (seconds, refusal) in [("14", Some("15")), ("15", None), ("3600", None), ("3601", Some("3600"))] {
        let add =
            ["source", "add", "gh", "--kind=github", "--account=bot", "--token=secret", "--poll-seconds", seconds];
        check(&[&add[..], &["--replace"]].concat(), "/dev/null", refusal).await?;
    }
    assert_eq!(harness.cli().tickets().await?.len(), 1);
    Ok(())
}
