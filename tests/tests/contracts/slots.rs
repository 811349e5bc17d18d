//! The slots that bound how many workers run.

use std::sync::Arc;

use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreError;
use concierge_ports::store::traits::Store;

use crate::records::*;

/// Sorted, because the port promises no order.
async fn holders(store: &Arc<dyn Store>, host: &str) -> String {
    let mut holders = store.slots(&host.into()).await.unwrap();
    holders.sort();
    words(Ok(holders), |id| id)
}

fn free_slot(ticket: &str, round: u32) -> Write {
    Write::FreeSlot { ticket: ticket.into(), round }
}

pub async fn each_host_has_its_own_limit(store: Arc<dyn Store>) {
    commit(&store, ["a", "b", "c", "d"].map(|id| insert(ticket(id, 1)))).await;
    commit(&store, [take_slot(HERE, "a", 1, 2), take_slot(HERE, "b", 1, 2), take_slot(THERE, "c", 1, 1)]).await;
    assert_eq!(attempt(&store, [take_slot(HERE, "d", 1, 2)]).await, Err(StoreError::Conflict));
    commit(&store, [free_slot("a", 1), take_slot(HERE, "d", 1, 2)]).await;
    assert_eq!([holders(&store, HERE).await, holders(&store, THERE).await], ["b d", "c"]);
}

pub async fn an_earlier_round_frees_nothing(store: Arc<dyn Store>) {
    commit(&store, [insert(ticket("a", 1))]).await;
    for (round, left) in [(3, ""), (2, ""), (1, "a")] {
        commit(&store, [take_slot(HERE, "a", 2, 1)]).await;
        commit(&store, [free_slot("a", round), free_slot("slotless", round)]).await;
        assert_eq!(holders(&store, HERE).await, left, "freed by round {round}");
    }
}

pub async fn a_race_never_exceeds_the_limit(store: Arc<dyn Store>) {
    let ids: Vec<_> = ('a'..='t').map(String::from).collect();
    commit(&store, ids.iter().map(|id| insert(ticket(id, 1)))).await;
    let outcomes = race(&store, ids.iter().map(|id| vec![take_slot(HERE, id, 1, 3)])).await;
    let winners: Vec<_> = ids.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok()).collect();
    assert_eq!(winners.len(), 3);
    assert_eq!(holders(&store, HERE).await, words(Ok(winners), |(id, _)| id));
}
