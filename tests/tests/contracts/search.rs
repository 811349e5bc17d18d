//! Finding Tickets.

use std::sync::Arc;

use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::content::Blob;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::ticket::{Hold, Need, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::board::Slice;
use concierge_ports::store::change::Write;
use concierge_ports::store::search::{Search, SearchOrder};
use concierge_ports::store::traits::Store;
use serde_json::json;

use crate::records::*;

fn everything() -> Search {
    Search { slice: Slice { offset: 0, limit: ALL }, ..Search::default() }
}

async fn ids(store: &Arc<dyn Store>, search: Search) -> String {
    words(store.search(search).await.map(|found| found.tickets), |ticket| ticket.id)
}

pub async fn each_word_is_plain_text_in_any_field(store: Arc<dyn Store>) {
    let long = |id, content: &str| Write::InsertBlob(Blob { content: content.into(), ..blob(id) });
    let reported = |report: serde_json::Value| Some(report.to_string());
    commit(&store, [long("blob-1", "a long Request 100%"), long("blob-2", "a long 报告")]).await;
    let tickets = [
        Ticket {
            intent: "blob:blob-1".into(),
            title: "Alpha".into(),
            life: life(Status::Done, Timestamp(1)),
            ..ticket("a", 1)
        },
        Ticket {
            last_report: reported(json!({"summary": "a lo", "read": "blob:blob-2"})),
            life: life(Status::Done, Timestamp(1)),
            ..ticket("b", 2)
        },
        Ticket { last_report: reported(json!({"summary": "alpha_1"})), life: failed("it's broken"), ..ticket("c", 3) },
        Ticket { last_report: Some("{not json".into()), life: life(Status::Done, Timestamp(1)), ..ticket("d", 4) },
    ];
    commit(&store, tickets.map(insert)).await;
    for (text, expected) in [
        ("long", "b a"),
        ("ALPHA", "c a"),
        ("alpha 100", "a"),
        ("报告", "b"),
        ("it's alpha", "c"),
        ("%", "a"),
        ("a_1", "c"),
        ("summary", ""),
        ("blob", ""),
    ] {
        let search = Search { words: text.split(' ').map(Into::into).collect(), ..everything() };
        assert_eq!(ids(&store, search).await, expected, "{text}");
    }
}

/// Enough of them close for a store to index them, and some are left over.
pub async fn closed_tickets_are_found_like_open_ones(store: Arc<dyn Store>) {
    let title =
        |number: i64| format!("Job {number}; {}", ["oil the Gate", "修理大门", "paint\0it"][number as usize % 3]);
    let mut tickets: Vec<_> =
        (0..50).map(|number| Ticket { title: title(number), ..ticket(&format!("t{number}"), number) }).collect();
    commit(&store, tickets.iter().cloned().map(insert)).await;
    for (number, ticket) in tickets.iter_mut().enumerate().take(45) {
        (ticket.life, ticket.last_report, ticket.revision) = (
            life(Status::Done, Timestamp(1)),
            Some(json!({"read": format!("blob:b{number}")}).to_string()),
            ticket.revision + 1,
        );
        let content = format!("{} kumquat{number}.", "x".repeat(if number == 7 { 200_000 } else { 1 }));
        let report = Write::InsertBlob(Blob { content, ..blob(&format!("b{number}")) });
        commit(&store, [Write::UpdateTicket(Box::new(ticket.clone())), report]).await;
    }
    let amended = Ticket { life: failed("Amended"), revision: tickets[3].revision + 1, ..tickets[3].clone() };
    commit(&store, [Write::UpdateTicket(Box::new(amended))]).await;

    let search = |text: &str| Search { words: text.split(' ').map(Into::into).collect(), ..everything() };
    for (text, expected) in [
        ("KUMQUAT5.", "t5"),
        ("kumquat7.", "t7"),
        ("kumquat44.", "t44"),
        ("49; 门", "t49"),
        ("amended", "t3"),
        ("3; kumquat3.", "t3"),
        ("oil 大门", ""),
        ("aardvark", ""),
    ] {
        assert_eq!(ids(&store, search(text)).await, expected, "{text}");
    }
    for (text, expected) in [("gate", 17), ("大门", 17), ("t\0it", 16), ("j", 50), ("kumquat", 45)] {
        assert_eq!(
            store.search(Search { wants_ids: true, ..search(text) }).await.unwrap().ids.len(),
            expected,
            "{text}"
        );
    }
}

pub async fn filters_order_and_counts(store: Arc<dyn Store>) {
    let with =
        |id, at, status| Ticket { life: life(status, Timestamp(at)), updated_at: Timestamp(at), ..ticket(id, at) };
    let mut on_project = with("running", 2, Status::Running);
    on_project.state.checkout = Some(Checkout { project: "site".into(), ..Checkout::default() });
    let tickets = [
        Ticket { needs: Some(Need::Failed), ..with("failed", 1, Status::Failed) },
        on_project,
        Ticket { life: blocked([Blocker::Paused]), ..with("paused", 3, Status::Queued) },
        Ticket { life: life(Status::Done, Timestamp(9)), ..with("late", 4, Status::Done) },
        with("done", 5, Status::Done),
    ];
    commit(&store, tickets.map(insert)).await;
    for (search, expected) in [
        (everything(), "failed running paused late done"),
        (Search { order: SearchOrder::Newest, ..everything() }, "done late paused running failed"),
        (Search { statuses: vec![Status::Queued, Status::Running], ..everything() }, "running paused"),
        (Search { only_needy: true, ..everything() }, "failed"),
        (Search { hold: Some(Hold::Paused), ..everything() }, "paused"),
        (Search { project: Some("site".into()), ..everything() }, "running"),
        (Search { since: Some(Timestamp(9)), ..everything() }, "late"),
        (Search { until: Some(Timestamp(3)), ..everything() }, "failed running"),
    ] {
        assert_eq!(ids(&store, search.clone()).await, expected, "{search:?}");
    }
    let found = store.search(Search { slice: Slice { offset: 1, limit: 2 }, ..everything() }).await.unwrap();
    assert_eq!((found.by_status.values().sum::<u64>(), found.by_status[&Status::Done], found.needy), (5, 2, 1));
    assert_eq!(words(Ok(found.tickets), |ticket| ticket.id), "running paused");
}
