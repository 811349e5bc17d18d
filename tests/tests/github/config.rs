//! Flags, stored rows, scope and links.

use anyhow::Result;
use concierge_github::GitHub;
use concierge_ports::outbound::source_kind::{Scope, SourceKind};
use concierge_testkit::http_client;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn flags_become_the_originals_config() -> Result<()> {
    let kind = GitHub::new(http_client()?);
    let plain = kind.configure(&flags(&[("account", " @Acme-Bot\r\n")])).unwrap();
    assert_eq!(plain.bot_id, "Acme-Bot");
    assert_eq!(
        Value::from(plain.config),
        json!({
            "account": "Acme-Bot", "repositories": [], "pollSeconds": 60, "apiBase": "https://api.github.com",
            "reasons": ["mention", "review_requested", "assign", "comment", "subscribed", "state_change"],
            "sendTimeoutMs": 15000,
        })
    );
    let base = ("api-base", "https://git.example/api/v3//");
    let given =
        [("account", "bot"), ("repo", "a/b"), ("repo", "c/d.js"), ("reason", "Mention"), ("poll-seconds", "15"), base];
    assert_eq!(
        Value::from(kind.configure(&flags(&given)).unwrap().config),
        json!({
            "account": "bot", "repositories": ["a/b", "c/d.js"], "reasons": ["mention"], "pollSeconds": 15,
            "apiBase": "https://git.example/api/v3", "sendTimeoutMs": 15000,
        })
    );
    Ok(())
}

#[test]
fn a_wrong_flag_is_named_and_a_secret_in_it_is_not_repeated() -> Result<()> {
    let kind = GitHub::new(http_client()?);
    assert_holds(&kind.configure(&flags(&[])).unwrap_err(), "--account is required");
    let wrong = [
        ("account", "two words"),
        ("repo", "widgets"),
        ("repo", "acme/.."),
        ("repo", "https://hunter2@git.example/acme/widgets"),
        ("reason", "mentioned"),
        ("poll-seconds", "14"),
        ("poll-seconds", "3601"),
        ("poll-seconds", "soon"),
        ("api-base", "git.example"),
        ("api-base", "ftp://git.example"),
        ("api-base", "https://me:hunter2@git.example"),
        ("api-base", "https://git.example?token=hunter2"),
    ];
    for (name, value) in wrong {
        let error = kind.configure(&flags(&[(name, value), ("account", "bot")])).unwrap_err();
        assert!(error.starts_with(&format!("--{name} must be")) && !error.contains("hunter2"), "{error}");
    }
    Ok(())
}

#[test]
fn scope_is_the_listed_repositories_and_a_damaged_list_is_not_all_of_them() -> Result<()> {
    let kind = GitHub::new(http_client()?);
    let is_in = |repositories: Value, name: &str| {
        let source = source(json!({ "account": "bot", "repositories": repositories }));
        let scope = kind.scope(&source, &json!({ "repository": name }));
        assert!([Scope::All, Scope::Out("repository_not_listed")].contains(&scope));
        assert_eq!(kind.hosts_repository(&source, name), scope == Scope::All);
        scope == Scope::All
    };
    assert!(is_in(json!([]), REPO) && is_in(Value::Null, REPO) && is_in(json!(["ACME/Widgets", "junk", 7]), REPO));
    assert!(!is_in(json!([REPO]), "acme/widgets-2") && !is_in(json!([]), "../user"));
    for damaged in [json!(["junk"]), json!([7]), json!(REPO)] {
        assert!(!is_in(damaged.clone(), REPO));
        let error = kind.check(&source(json!({ "account": "bot", "repositories": damaged }))).unwrap_err();
        assert_holds(&error.english(), "concierge source add");
    }
    assert_holds(&kind.check(&source(Value::Null)).unwrap_err().english(), "account is required");
    Ok(())
}

#[test]
fn links_count_only_on_this_host_and_in_scope() -> Result<()> {
    let kind = GitHub::new(http_client()?);
    let text = "See https://github.com/Acme/Widgets/issues/12, (https://www.GitHub.com/acme/widgets/pull/3/files#r1) \
        和https://github.com/acme/widgets/issues/4。 Again: https://github.com/acme/widgets/issues/12#issuecomment-9 \
        https://github.com/acme/other/issues/5 https://github.com.example/acme/widgets/issues/6 \
        https://github.com/acme/widgets/issues/7x https://github.com/acme/widgets/discussions/8 \
        https://git.example:8443/acme/widgets/pull/9 https://git.example/acme/widgets/pull/10 \
        https://acme.ghe.com/acme/widgets/issues/11";
    let found = |base: Option<&str>| {
        kind.threads_in(&source(json!({ "account": "bot", "repositories": [REPO], "apiBase": base })), text)
    };
    assert_eq!(found(None), ["acme/widgets#12", "acme/widgets#3", "acme/widgets#4"]);
    assert_eq!(found(Some("https://git.example:8443/api/v3")), ["acme/widgets#9"]);
    assert_eq!(found(Some("https://api.acme.ghe.com")), ["acme/widgets#11"]);
    Ok(())
}
