//! What we tell a worker or a reviewer is in the language of the request.

use concierge_ports::inbound::tools::Ask;
use concierge_ports::outbound::sessions::{REVIEWER_PREFIX, TurnEnding};
use concierge_ports::records::checkout::Project;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{ROUTER, World, session};
use regex::Regex;

/// The worker's brief, a nudge and a send-back, the reviewer's brief, and the refusal of a report.
async fn told_about(request: &str) -> Vec<String> {
    let project = Project { check: Some("check".into()), review: true, ..Project::default() };
    let world = World::with(Settings { projects: [("tool".into(), project)].into(), ..Settings::default() }).await;
    let ask = Ask { text: request.into(), project: Some("tool".into()), ..Ask::default() };
    let ticket = world.open(&session(ROUTER), ask).await;
    let claim = async |commit: &str| {
        world.worker(&ticket, |worker| worker.step());
        world.repositories.commit(&ticket, commit);
        world.report(&ticket, ReportState::Done, "OK").await
    };

    world.worker(&ticket, |worker| worker.end_turn(TurnEnding::Completed));
    world.settle().await;
    world.repositories.failing.lock().unwrap().insert("check".into(), "FAIL".into());
    claim("c1").await.unwrap();
    world.repositories.failing.lock().unwrap().clear();
    claim("c2").await.unwrap();
    let refusal = claim("c2").await.unwrap_err().to_string();

    let reviewer = world.sessions.get(&format!("{REVIEWER_PREFIX}{ticket}-1").into()).unwrap();
    let prompts = world.worker(&ticket, |worker| worker.log.clone()).into_iter().chain(reviewer.log);
    let told: Vec<_> = prompts.map(|prompt| prompt.text).chain([refusal]).collect();
    assert_eq!(told.len(), 5, "{told:#?}");
    told
}

#[tokio::test]
async fn workers_and_reviewers_are_told_everything_in_the_language_of_the_request() {
    let chinese = Regex::new(r"\p{Han}").unwrap();
    let english = Regex::new("[A-Za-z]+ [A-Za-z]+ [A-Za-z]+").unwrap();
    // Commands and the marker line of a fence are the same in both languages.
    let fixed = Regex::new("`[^`]*`|External input: .*").unwrap();

    for text in told_about("把门刷成蓝色").await {
        assert!(chinese.is_match(&text), "{text}");
        assert_eq!(english.find(&fixed.replace_all(&text, "")).map(|words| words.as_str()), None, "{text}");
    }
    for text in told_about("Paint").await {
        assert!(english.is_match(&text) && !chinese.is_match(&text), "{text}");
    }
}
