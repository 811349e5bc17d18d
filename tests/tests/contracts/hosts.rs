//! Hosts, and the Tickets that each of them may take.

use std::sync::Arc;

use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::content::Edge;
use concierge_ports::records::host::{Host, HostState};
use concierge_ports::records::life::Blocker;
use concierge_ports::records::ticket::{Status, Ticket, TicketState};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::{Store, TicketQuery};
use concierge_ports::why::Why;

use crate::records::*;

fn host(id: &str, revision: u64) -> Host {
    let projects = [(ODD_TEXT.into(), None)].into();
    let state =
        HostState { home: ODD_TEXT.into(), expires_at: Timestamp(revision as i64), projects, ..Default::default() };
    Host { id: id.into(), revision, state }
}

fn put(id: &str, revision: u64) -> Write {
    Write::PutHost(host(id, revision))
}

pub async fn revisions_guard_a_host(store: Arc<dyn Store>) {
    commit(&store, [put("b", 1), put("a", 1), put("Z", 1), put("a", 2)]).await;
    assert_eq!(store.hosts().await, Ok(vec![host("Z", 1), host("a", 2), host("b", 1)]));
    assert_each_conflicts(&store, [put("a", 1), put("a", 2), put("a", 4), put("new", 2)]).await;
    for write in [put("b", 2), put("new", 1)] {
        assert_one_winner(race(&store, (0..10).map(|_| vec![write.clone()])).await);
    }
}

pub async fn a_host_finds_what_is_bound_to_it_or_free_to_take(store: Arc<dyn Store>) {
    let on = |host: Option<&str>, project: Option<&str>, ticket| {
        let checkout = project.map(|project| Checkout { project: project.into(), ..Checkout::default() });
        let state = TicketState { checkout, left_behind: Some(Why::quote(ODD_TEXT)), ..TicketState::default() };
        Ticket { host: host.map(Into::into), state, ..ticket }
    };
    let tickets = [
        on(None, None, ticket("plain", 1)),
        on(None, Some("web"), ticket("web", 2)),
        on(None, Some("api"), ticket("api", 3)),
        on(Some(HERE), Some("web"), ticket("bound", 4)),
        on(Some(HERE), None, Ticket { life: blocked([Blocker::Answer(None)]), ..ticket("held", 5) }),
        on(Some(HERE), None, Ticket { life: life(Status::Running, Timestamp(1)), ..ticket("running", 6) }),
        on(Some(HERE), None, Ticket { life: life(Status::Done, Timestamp(1)), ..ticket("done", 7) }),
        on(Some(THERE), None, ticket("away", 8)),
    ];
    commit(&store, tickets.into_iter().rev().map(insert)).await;
    let ready = |host: &str, elsewhere: &[&str]| {
        TicketQuery::Ready(host.into(), elsewhere.iter().map(ToString::to_string).collect())
    };
    for (query, expected) in [
        (ready(HERE, &[]), "plain web api bound"),
        (ready(HERE, &["web"]), "plain api bound"),
        (ready(THERE, &["web", "api"]), "plain away"),
        (TicketQuery::BoundTo(HERE.into()), "bound held running"),
        (TicketQuery::BoundTo("nobody".into()), ""),
    ] {
        assert_eq!(words(store.tickets(query.clone(), ALL).await, |ticket| ticket.id), expected, "{query:?}");
    }
    assert_eq!(store.ping().await.map(|pulse| pulse.tickets), Ok(8));
}

pub async fn a_check_of_the_installation_is_ordered_against_a_change(store: Arc<dyn Store>) {
    let logged = |write, kind| vec![Write::Log(entry(Some("order"), kind, 1)), write];
    for revision in 0..10 {
        let change = |n| match n {
            5 => logged(put_installation(revision + 1), "changed"),
            _ => logged(Write::CheckInstallation(revision), "checked"),
        };
        assert_eq!(race(&store, (0..11).map(change)).await[5], Ok(()));
        assert_eq!(words(store.log(&"order".into(), 1).await, |entry| entry.kind), "changed");
    }
}

pub async fn long_keys_are_kept_and_a_race_makes_one_edge(store: Arc<dyn Store>) {
    // Random, so that it cannot be compressed.
    let mut rng = fastrand::Rng::with_seed(1);
    let mut noise = |bytes| std::iter::repeat_with(|| rng.alphanumeric()).take(bytes).collect::<String>();
    let (from, to, url) = (noise(2400), noise(2400), noise(20_000));
    let link = Write::Link(Edge { from: from.clone(), to: to.clone(), kind: "cites".into(), created_at: Timestamp(1) });
    assert!(race(&store, (0..10).map(|_| vec![link.clone()])).await.iter().all(Result::is_ok));
    assert_eq!(store.edges_from(&from, ALL).await.map(|edges| edges.len()), Ok(1));
    assert_eq!(store.is_linked(&from, &to).await, Ok(true));

    commit(&store, [insert(ticket("a", 1)), file_under("a", &[&url, &url])]).await;
    assert_eq!(words(store.tickets(TicketQuery::WithArtefact(vec![url]), ALL).await, |ticket| ticket.id), "a");
}
