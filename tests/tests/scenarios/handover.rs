//! What the worker of a reopened Ticket is told of the last one.

use concierge_ports::records::report::ReportState;
use concierge_tests::{ROUTER, World, session};

async fn handover(world: &World, request: &str, failure: &str) -> String {
    let old = world.file(request).await;
    for name in [".git", ".venv", "notes.md"] {
        world.directories.write(&old, name);
    }
    world.report(&old, ReportState::Failed, failure).await.unwrap();
    let new = world.reopen(&session(ROUTER), &old).await.unwrap();
    world.brief(&new)["task"].as_str().unwrap().into()
}

#[tokio::test]
async fn a_handover_is_in_the_language_of_the_request_and_gives_the_failure_and_the_output() {
    let world = World::new().await;
    for (request, failure, heading, is_english) in [
        ("Mend the roof", "The ladder broke", "## Why the last worker stopped", true),
        ("修好屋顶", "梯子断了", "## 上一 worker 停止的原因", false),
    ] {
        let text = handover(&world, request, failure).await;
        let (task, rest) = text.split_once(heading).unwrap();
        assert!(task.contains(request) && rest.contains(failure), "{text}");
        assert!(rest.contains("- notes.md") && !text.contains(".git") && !text.contains(".venv"), "{text}");
        assert_eq!([text.is_ascii(), text.contains("Rules for delivery")], [is_english; 2], "{text}");
    }
}
