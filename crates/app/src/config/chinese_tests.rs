//! Whatever is wrong with the config is said wholly in Chinese.

use concierge_ports::why::{Locale, Why};
use serde_json::{Value, json};

use super::keys::KEYS;
use super::{patch_file, projects, read};

/// English prose has two words with a space between them. Names, and lists of names, do not.
#[track_caller]
fn assert_chinese(why: &Why) {
    let words = why.words(Locale::Chinese);
    let is_prose = |three: &[u8]| matches!(three, [a, b' ', b] if a.is_ascii_alphabetic() && b.is_ascii_alphanumeric());
    assert!(!words.is_ascii() && !words.as_bytes().windows(3).any(is_prose), "{words}");
}

/// Returns how many errors and warnings the config has.
#[track_caller]
fn check(config: &Value) -> usize {
    let reading = read(config);
    reading.errors.iter().chain(&reading.warnings).for_each(assert_chinese);
    reading.errors.len() + reading.warnings.len()
}

/// Each key refuses at least one of these.
fn odd_values() -> [Value; 7] {
    [json!(-1), json!(true), json!("?!"), json!([1]), json!(["../x"]), json!({"?": 1}), json!("http://host/?query")]
}

#[test]
fn the_wrong_values_of_every_key() {
    for key in KEYS {
        let remarks: usize = odd_values().iter().map(|value| check(&json!({key.name: value}))).sum();
        assert!(remarks > 0, "{} took every value", key.name);
    }
}

#[test]
fn the_wrong_values_of_every_key_of_a_project() {
    for &(key, _) in projects::KEYS {
        let with = |value| json!({"projects": {"site": {"path": std::env::temp_dir(), key: value}}});
        let remarks: usize = odd_values().into_iter().map(|value| check(&with(value))).sum();
        assert!(remarks > 0, "{key} took every value");
    }
}

#[test]
fn mistakes_inside_a_value_and_between_keys() {
    let here = std::env::temp_dir();
    let bot = json!({"kind": "ntfy", "urlEnv": "A"});
    let grants = ["read", "hosts", "ports", "sockets", "env", "tools"].map(|kind| json!({"grant": {kind: "?!"}}));
    let others = [
        json!(7),
        json!({"concurency": 1}),
        json!({"budget": 1}),
        json!({"check": "make"}),
        json!({"hostId": "one"}),
        json!({"database": "postgres://db/name", "databasePasswordEnv": "A", "databasePasswordFile": here}),
        json!({"database": "postgres://me:secret@db/name"}),
        json!({"database": "postgres:///name"}),
        json!({"database": "postgres://db/name?sslmode=on"}),
        json!({"database": "postgres://db/name?sslmode=verify-ca"}),
        json!({"prices": {" ": 1}}),
        json!({"prices": {"flash": {"input": "$1"}}}),
        json!({"prices": {"flash": {"inptu": 1}}}),
        json!({"projects": {"site": 1}}),
        json!({"projects": {"site": {}}}),
        json!({"projects": {"site": {"chek": "make"}}}),
        json!({"projects": {"site": {"path": here, "pullRequests": true}}}),
        json!({"projects": {"site": {"copy": ["{a,b}".repeat(9)]}}}),
        json!({"notify": [bot, bot]}),
        json!({"notify": [{"url": "x"}]}),
        json!({"notify": [{"colour": "x"}]}),
        json!({"notify": [{"kind": "fax"}]}),
        json!({"notify": [{"kind": "ntfy"}]}),
        json!({"notify": [{"kind": "ntfy", "urlEnv": "?"}]}),
        json!({"notify": [{"kind": "ntfy", "urlEnv": "A", "urlFile": here}]}),
        json!({"notify": [{"kind": "ntfy", "urlEnv": "A", "events": "all"}]}),
    ];
    for config in grants.iter().chain(&others) {
        assert_eq!(check(config), 1, "{config}");
    }
}

#[test]
fn mistakes_in_the_file() {
    let ours = "- id: concierge\n  config:\n    concurrency: 5\n";
    for text in ["*\tlanguage: en\n", "*    concurrency: 6\n", "*---\n*", "*  dailyTokenBudget: 9\n", "**"] {
        let mistakes = patch_file::read(&text.replace('*', ours)).mistakes;
        assert_eq!(mistakes.len(), 1, "{text}");
        assert_chinese(&mistakes[0].what);
    }
}
