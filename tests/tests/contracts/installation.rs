//! What holds for the whole installation.

use std::sync::Arc;

use concierge_ports::records::installation::{Alert, Installation};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::{Spending, Tokens};
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreError;
use concierge_ports::store::traits::{SpendingQuery, Store};
use concierge_ports::why::{self, Why};

use crate::records::*;

pub async fn installation_row(store: Arc<dyn Store>) {
    assert_eq!(store.ping().await.map(|pulse| pulse.tickets), Ok(0));
    assert_eq!(attempt(&store, [put_installation(2)]).await, Err(StoreError::Conflict));
    assert_eq!(store.installation().await, Ok(Installation::default()));
    for revision in [1, 2] {
        commit(&store, [put_installation(revision)]).await;
        assert_eq!(store.installation().await.unwrap().revision, revision);
    }
    commit(&store, [Write::CheckInstallation(2)]).await;
    assert_each_conflicts(&store, [1, 3].map(Write::CheckInstallation)).await;
}

pub async fn daily_spend(store: Arc<dyn Store>) {
    let times = |n: u64| Tokens { input: 5_000_000_000 * n, output: 20 * n, cache_read: 3 * n };
    commit(&store, [1, 2, 1].map(|day| Write::AddDailySpend { day: Timestamp(day), tokens: times(1) })).await;
    for (day, expected) in [(1, times(2)), (2, times(1)), (3, times(0))] {
        assert_eq!(store.daily_spend(Timestamp(day)).await, Ok(expected));
    }
}

pub async fn spending(store: Arc<dyn Store>) {
    let row = |day, ticket: &str, model: &str, n: u64| Spending {
        day: Timestamp(day),
        ticket: (!ticket.is_empty()).then(|| ticket.into()),
        project: (model == "m").then(|| "site".into()),
        model: model.into(),
        tokens: Tokens { input: 5_000_000_000 * n, output: 20 * n, cache_read: 3 * n },
    };
    let rows =
        [row(1, "a", "m", 1), row(1, "a", "m", 2), row(1, "b", "m", 4), row(1, "", ODD_TEXT, 1), row(2, "a", "m", 8)];
    commit(&store, rows.map(Write::AddSpending)).await;
    let all = SpendingQuery::default;
    for (query, expected) in [
        (all(), vec![row(1, "", ODD_TEXT, 1), row(1, "", "m", 7), row(2, "", "m", 8)]),
        (SpendingQuery { tickets: Some(vec!["b".into(), "c".into()]), ..all() }, vec![row(1, "", "m", 4)]),
        (SpendingQuery { tickets: Some(Vec::new()), ..all() }, Vec::new()),
        (SpendingQuery { project: Some("site".into()), ..all() }, vec![row(1, "", "m", 7), row(2, "", "m", 8)]),
        (SpendingQuery { from: Some(Timestamp(2)), ..all() }, vec![row(2, "", "m", 8)]),
        (
            SpendingQuery { until: Some(Timestamp(2)), project: Some("site".into()), by_ticket: true, ..all() },
            vec![row(1, "a", "m", 3), row(1, "b", "m", 4)],
        ),
    ] {
        let mut found = store.spending(query).await.unwrap();
        found.sort_by_key(|row| row.tokens.input);
        assert_eq!(found, expected);
    }
}

pub async fn alerts(store: Arc<dyn Store>) {
    let alert = |id: &str, text: &str, at| Alert {
        id: id.into(),
        why: text.into(),
        detail: why::source_unusable(text, ODD_TEXT),
        raised_at: Timestamp(at),
    };
    commit(&store, [("b", 3), ("d", 2), ("a", 2), ("c", 1)].map(|(id, at)| Write::RaiseAlert(alert(id, "old", at))))
        .await;
    commit(&store, [Write::RaiseAlert(alert("d", "new", 9))]).await;
    let expected = vec![alert("c", "old", 1), alert("d", "new", 2), alert("a", "old", 2), alert("b", "old", 3)];
    assert_eq!(store.alerts().await, Ok(expected));

    commit(&store, ["c", "a", "missing"].map(|id| Write::ClearAlert(id.into()))).await;
    commit(&store, [Write::RaiseAlert(alert("c", "back", 9))]).await;
    // A quote leaves nothing of the coded value that it replaces, even if it looks like one.
    let quoted = Alert { detail: Why::quote(r#"{"code":"store_full"}"#), ..alert("c", "back", 9) };
    commit(&store, [Write::RaiseAlert(quoted.clone())]).await;
    assert_eq!(store.alert("c").await, Ok(Some(quoted)));
    assert_eq!(words(store.alerts().await, |alert| alert.id), "d b c");
}

pub async fn remembered_texts(store: Arc<dyn Store>) {
    commit(&store, [remember("a", "first"), remember("b", "007"), remember("a", ODD_TEXT)]).await;
    for (key, expected) in [("a", Some(ODD_TEXT)), ("b", Some("007")), ("missing", None)] {
        assert_eq!(store.remembered(key).await.unwrap().as_deref(), expected);
    }
}

pub async fn a_text_is_replaced_only_as_it_was_read(store: Arc<dyn Store>) {
    let replace = |key: &str, before: Option<&str>, value: &str| Write::Replace {
        key: key.into(),
        before: before.map(Into::into),
        value: value.into(),
    };
    assert_each_conflicts(&store, [replace("a", Some(""), "new")]).await;
    commit(&store, [replace("a", None, "first"), replace("b", None, "first")]).await;
    let stale = [None, Some(""), Some("First"), Some("first "), Some("%")];
    assert_each_conflicts(&store, stale.map(|before| replace("a", before, "new"))).await;

    for (before, value) in [("first", ODD_TEXT), (ODD_TEXT, ODD_TEXT), (ODD_TEXT, ""), ("", "last")] {
        commit(&store, [replace("a", Some(before), value)]).await;
        assert_eq!(store.remembered("a").await.unwrap().as_deref(), Some(value));
    }
    assert_eq!(store.remembered("b").await.unwrap().as_deref(), Some("first"));

    for (key, before) in [("a", Some("last")), ("new", None)] {
        let outcomes = race(&store, (0..20).map(|n| vec![replace(key, before, &n.to_string())])).await;
        let winner = outcomes.iter().position(Result::is_ok).map(|n| n.to_string());
        assert_one_winner(outcomes);
        assert_eq!(store.remembered(key).await.unwrap(), winner);
    }
}
