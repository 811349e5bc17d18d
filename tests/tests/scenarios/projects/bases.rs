//! The base that an ask chooses: who inherits it, and what it keeps apart.

use concierge_ports::inbound::tools::ControlAction::Cancel;
use concierge_ports::inbound::tools::{Ask, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_tests::{ROUTER, World, session};
use serde_json::json;

use super::{claim, file, on, world};

fn at(base: &str, ask: Ask) -> Ask {
    Ask { base: Some(base.into()), ..ask }
}

async fn checkout(world: &World, ticket: &TicketId) -> Checkout {
    world.ticket(ticket).await.state.checkout.unwrap()
}

#[tokio::test]
async fn later_work_stays_on_it_unless_it_chooses_another() {
    let world = world(9).await;
    let first = file(&world, at("release", on("tool", "Fix"))).await;
    world.report(&first, ReportState::Failed, "No").await.unwrap();
    let first = world.reopen(&session(ROUTER), &first).await.unwrap();
    claim(&world, &first, "fix").await;

    let continues = Ask { text: "More".into(), continues: Some(first.clone()), new: true, ..Ask::default() };
    let after = Ask { continues: None, after: vec![first.clone()], ..continues.clone() };
    for ask in [continues, after] {
        for same in [ask.clone(), at("release", ask.clone())] {
            let later = file(&world, same).await;
            let Checkout { asked_base, from, .. } = checkout(&world, &later).await;
            assert_eq!((asked_base.unwrap(), from.unwrap().ticket), ("release".into(), first.clone()));
            // While a Ticket revises the result, the next ask would join that Ticket or wait for it.
            world.control(&session(ROUTER), Cancel, Some(&later)).await.unwrap();
        }
        let backport = file(&world, at("older", ask)).await;
        assert_eq!(checkout(&world, &backport).await.from, None);
        let at_hand = &world.brief(&backport)["project"]["earlier_branches_on_another_base"];
        assert_eq!(*at_hand, json!([format!("concierge/{first}")]));
    }
}

#[tokio::test]
async fn the_same_words_on_another_base_are_another_job_and_a_wrong_base_is_refused() {
    let world = world(3).await;
    let ask = on("tool", "Mend acme/site#12");
    let first = file(&world, ask.clone()).await;
    assert!(matches!(world.route(&session(ROUTER), at("release", ask.clone())).await, Routed::NewTicket { .. }));
    for (wrong, why) in [
        (at("--all", ask.clone()), "base must be a branch, tag or commit"),
        (at("a b", ask.clone()), "base must be a branch, tag or commit"),
        (at("v1", Ask { project: None, ..ask.clone() }), "base needs a project"),
        (at("v1", Ask { ticket_id: Some(first), ..ask }), "cannot change"),
    ] {
        let refusal = world.core.ask(&session(ROUTER), wrong).await.unwrap_err().to_string();
        assert!(refusal.contains(why), "{refusal}");
    }
}
