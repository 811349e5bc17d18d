//! The texts around a Ticket. A limit keeps the latest, and the list still reads oldest first.

use std::sync::Arc;

use concierge_ports::records::content::{Edge, LogEntry, Message};
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Store;
use concierge_ports::why::{self, Why};

use crate::records::*;

/// Rows are written in this order, which is neither that of their names nor that of their times.
const NAMES_AND_TIMES: [(&str, i64); 4] = [("b", 3), ("d", 2), ("a", 2), ("c", 1)];
const LATEST: [(u32, &str); 4] = [(ALL, "c d a b"), (2, "a b"), (1, "b"), (0, "")];

pub async fn messages(store: Arc<dyn Store>) {
    let spilled =
        Message { text: None, blob_id: Some("blob".into()), request_id: Some("ask".into()), ..message("x", "u", 9) };
    commit(&store, [insert(Ticket { thread_key: "own".into(), ..ticket("t", 1) }), insert(ticket("u", 1))]).await;
    commit(&store, NAMES_AND_TIMES.map(|(id, at)| Write::InsertMessage(message(id, "t", at)))).await;
    commit(&store, [Write::InsertMessage(spilled.clone())]).await;

    for (id, expected) in [("b", Some(message("b", "t", 3))), ("x", Some(spilled)), ("missing", None)] {
        assert_eq!(store.message(&id.into()).await, Ok(expected));
    }
    for (limit, expected) in LATEST {
        assert_eq!(words(store.messages(&"t".into(), limit).await, |message| message.id), expected);
    }
    for (thread, expected) in [("own", "c d a b"), ("thread-u", "x"), ("thread-t", "")] {
        assert_eq!(words(store.thread_messages(&thread.into()).await, |message| message.id), expected);
    }
}

pub async fn reports(store: Arc<dyn Store>) {
    let full = Report {
        state: ReportState::Blocked,
        retry_after_s: Some(60),
        title: None,
        quiet: true,
        summary: ODD_TEXT.into(),
        next: Some("下一步".into()),
        workspace: Some("work".into()),
        at: Timestamp(5),
        number: 1,
        read: Some("blob:blob-1".into()),
        evidence: vec!["a.md".into()],
    };
    commit(&store, [insert(ticket("t", 1)), insert(ticket("u", 1))]).await;
    commit(&store, [1, 9, 10].map(|number| insert_report("t", number))).await;
    commit(&store, [Write::InsertReport { ticket: "u".into(), report: full.clone() }]).await;

    assert_eq!(store.report(&"u".into(), 1).await, Ok(Some(full)));
    assert_eq!(store.report(&"u".into(), 9).await, Ok(None));
    for (limit, expected) in [(ALL, "1 9 10"), (2, "9 10"), (0, "")] {
        assert_eq!(words(store.reports(&"t".into(), limit).await, |report| report.number), expected);
    }
}

pub async fn blobs(store: Arc<dyn Store>) {
    commit(&store, [Write::InsertBlob(blob("b"))]).await;
    for (id, expected) in [("b", Some(blob("b"))), ("missing", None)] {
        assert_eq!(store.blob(&id.into()).await, Ok(expected.clone()));
        assert_eq!(store.blob_summary(&id.into()).await, Ok(expected.map(|blob| blob.summary)));
    }
}

pub async fn edges(store: Arc<dyn Store>) {
    let edge = |from: &str, to: &str, kind: &str, at| Edge {
        from: from.into(),
        to: to.into(),
        kind: kind.into(),
        created_at: Timestamp(at),
    };
    commit(&store, NAMES_AND_TIMES.map(|(to, at)| Write::Link(edge("t", to, "body", at)))).await;
    let (body, cited) = (edge("u", "a", "body", 1), edge("u", "a", "cited", 2));
    commit(&store, [body.clone(), cited.clone(), edge("u", "a", "body", 3)].map(Write::Link)).await;

    assert_eq!(store.edges_from("u", ALL).await, Ok(vec![body, cited]));
    assert_eq!(words(store.edges_to("a", ALL).await, |edge| edge.from), "t u u");
    assert_eq!(words(store.edges_to("a", 1).await, |edge| edge.from), "t");
    for (limit, expected) in LATEST {
        assert_eq!(words(store.edges_from("t", limit).await, |edge| edge.to), expected);
    }
    for (from, to, expected) in [("u", "a", true), ("a", "u", false), ("u", "b", false)] {
        assert_eq!(store.is_linked(from, to).await, Ok(expected), "{from} to {to}");
    }
}

pub async fn log(store: Arc<dyn Store>) {
    let detailed = LogEntry { detail: Some(Why::quote(ODD_TEXT)), ..entry(Some("u"), "x", 9) };
    let coded = LogEntry { detail: Some(why::destination_gone(ODD_TEXT)), ..detailed.clone() };
    commit(&store, [("c", 1), ("d", 2), ("a", 2), ("b", 3)].map(|(kind, at)| Write::Log(entry(Some("t"), kind, at))))
        .await;
    commit(&store, [detailed.clone(), detailed.clone(), coded.clone(), entry(None, "y", 9)].map(Write::Log)).await;

    assert_eq!(store.log(&"u".into(), ALL).await, Ok(vec![detailed.clone(), detailed, coded]));
    for (limit, expected) in LATEST {
        assert_eq!(words(store.log(&"t".into(), limit).await, |entry| entry.kind), expected);
    }
}
