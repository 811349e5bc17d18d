//! A goal from a Source, whose plan is shown and approved on its Thread.

use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::outbound::sandbox::Subject;
use concierge_tests::mention;

use super::*;

const THREAD: &str = "ops:1";

async fn planned_on_thread() -> (World, TicketId) {
    let world = world().await;
    world.add_source("chat", "team", &["alice"]).await;
    let goal = world.request("team", mention("request", THREAD, "alice", REQUEST)).await;
    propose(&world, &goal, "a b").await.unwrap();
    (world, goal)
}

async fn say(world: &World, id: &str, actor: &str, text: &str) {
    world.post("team", mention(id, THREAD, actor, text)).await;
}

fn posted(world: &World, words: &str) -> usize {
    world.chat.far().posted.iter().filter(|message| message.text.contains(words)).count()
}

#[tokio::test]
async fn a_listed_person_approves_once_and_the_steps_are_from_outside() {
    let (world, goal) = planned_on_thread().await;
    assert_eq!([posted(&world, "`approve 1`"), posted(&world, "All about b")], [1, 1]);
    say(&world, "first", "alice", "@concierge Approve 1.").await;
    say(&world, "again", "alice", "approve 1").await;
    assert_eq!((world.state(&goal).await, ticket_count(&world).await), ("steps".into(), 3));
    assert_eq!(posted(&world, "The plan is approved"), 1);
    let ticket = step(&world, &goal, "a").await;
    assert_eq!(world.brief(&ticket)["external_input"], true);
    assert!(world.core.sandbox(&Subject { ticket, command: None }).await.unwrap().is_outside);
}

#[tokio::test]
async fn neither_a_stranger_nor_a_listed_bot_approves() {
    for actor in ["mallory", "robot"] {
        let (world, goal) = planned_on_thread().await;
        say(&world, "word", actor, "approve 1").await;
        assert_eq!((steps(&world, &goal).await, ticket_count(&world).await), ("a:proposed b:proposed".into(), 1));
    }
}

#[tokio::test]
async fn other_words_go_to_the_planner_and_an_old_revision_is_turned_down() {
    let (world, goal) = planned_on_thread().await;
    say(&world, "but", "alice", "approve 1 but in blue").await;
    assert_eq!((world.state(&goal).await, world.told(&goal, "but in blue")), ("running".into(), 1));
    let elsewhere = propose(&world, &goal, "blue@library").await.unwrap_err().to_string();
    assert!(elsewhere.contains("stays in its own project"), "{elsewhere}");
    propose(&world, &goal, "blue").await.unwrap();
    say(&world, "old", "alice", "approve 1").await;
    assert_eq!((world.state(&goal).await, posted(&world, "cannot be approved now")), ("plan".into(), 1));
    say(&world, "new", "alice", "批准 2").await;
    assert_eq!(steps(&world, &goal).await, "blue:working");
}
