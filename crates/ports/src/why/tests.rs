//! How a reason is worded, stored and scrubbed.

use serde_json::json;

use super::*;

fn nested() -> Why {
    source_unusable("ops", variable_not_set("TOKEN"))
}

#[test]
fn arguments_are_worded_too_and_quotes_stay_as_they_are() {
    assert_eq!(nested().english(), "Source ops cannot be used: environment variable TOKEN is not set");
    assert_eq!(nested().words(Locale::Chinese), "来源 ops 无法使用：环境变量 TOKEN 未设置");
    let with_quote = source_unusable("{reason}", "it is empty");
    assert_eq!(with_quote.words(Locale::Chinese), "来源 {reason} 无法使用：it is empty");
}

#[test]
fn it_is_stored_as_its_code_and_arguments() {
    let inner = json!({"code": "variable_not_set", "args": {"name": "TOKEN"}});
    for (why, stored) in [
        (nested(), json!({"code": "source_unusable", "args": {"id": "ops", "reason": inner}})),
        (secret_is_empty(), json!({"code": "secret_is_empty"})),
        (Why::quote("an old sentence"), json!("an old sentence")),
    ] {
        assert_eq!(json!(why), stored);
        assert_eq!(serde_json::from_value::<Why>(stored).unwrap(), why);
    }
}

#[test]
fn text_is_never_taken_for_a_coded_value() {
    let lookalike = Why::quote(r#"{"code":"secret_is_empty"}"#);
    assert_eq!(lookalike.to_coded(), None);
    assert_eq!(Why::from_columns(lookalike.english(), None), lookalike);
    assert_eq!(serde_json::from_value::<Why>(json!(lookalike)).unwrap(), lookalike);
}

#[test]
fn a_damaged_value_gives_way_to_the_text_beside_it() {
    assert_eq!(Why::from_columns("the text".into(), nested().to_coded().as_deref()), nested());
    assert_eq!(Why::from_columns("the text".into(), Some("{")), Why::quote("the text"));
}

#[test]
fn a_code_of_a_later_version_is_shown_with_its_arguments() {
    let later = json!({"code": "later_code", "args": {"a": "t-1", "b": secret_is_empty()}});
    let later: Why = serde_json::from_value(later).unwrap();
    assert_eq!(later.english(), "later_code (t-1, it is empty)");
    assert_eq!(later.words(Locale::Chinese), "later_code (t-1, 内容为空)");
}

#[test]
fn scrubbing_reaches_every_quote_and_no_code() {
    let scrubbed = source_unusable("source", variable_not_set("a source")).map_quotes(&|it| it.replace("source", "*"));
    assert_eq!(scrubbed, source_unusable("*", variable_not_set("a *")));
}

#[test]
fn a_long_list_keeps_its_order_and_can_be_read_back() {
    let numbers: Vec<_> = (0..1000).map(|number| number.to_string()).collect();
    let joined = Why::join(&Vec::from_iter(numbers.iter().map(Why::quote)), two_clauses).unwrap();
    assert_eq!(joined.english(), numbers.join("; "));
    assert_eq!(Why::from_columns(String::new(), joined.to_coded().as_deref()), joined);
    assert_eq!(Why::join(&[], two_clauses), None);
}

#[test]
fn an_english_noun_follows_its_number() {
    for (limit, expected) in [(1, "1 Ticket within"), (0, "0 Tickets within"), (11, "11 Tickets within")] {
        assert!(source_hourly_limit("ops", limit).english().contains(expected), "{expected}");
    }
}
