//! The token, and answers that are not as they should be.

use anyhow::Result;
use concierge_ports::records::channel::SendFailure;
use concierge_testkit::GitHubMock;
use serde_json::json;
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::*;

#[tokio::test]
async fn an_odd_answer_is_a_clear_problem_and_loses_nothing() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    github.open_issue(REPO, "alice", "Squeak", "@concierge-bot");
    let other = MockServer::start().await;
    let redirect = |to: &str| ResponseTemplate::new(302).insert_header("location", to);
    let link = format!("<{}/api/v3/notifications?page=2>; rel=\"next\"", other.uri());
    let echo = json!({ "message": format!("Bad token {} at {}/help", GitHubMock::TOKEN, other.uri()) });
    let cases = [
        (redirect(&other.uri()), "outside --api-base"),
        (redirect("/api/v3-other/notifications"), "outside --api-base"),
        (redirect("/api/v3/../notifications"), "outside --api-base"),
        (ResponseTemplate::new(200).set_body_json(json!([])).insert_header("link", link), "outside --api-base"),
        (redirect("/api/v3/notifications"), "redirected more than 5 times"),
        (ResponseTemplate::new(200).set_body_string("<html>Log in</html>"), "not the JSON of GitHub's API"),
        (ResponseTemplate::new(200).set_body_json(GitHubMock::TOKEN), "not the JSON of GitHub's API"),
        (ResponseTemplate::new(200).set_body_string("[".repeat(100_000)), "not the JSON of GitHub's API"),
        (ResponseTemplate::new(200).set_body_bytes(vec![b' '; (64 << 20) + 1]), "larger than 64 MiB"),
        (ResponseTemplate::new(400).set_body_json(echo), "GitHub answered 400: Bad token at"),
    ];
    for (answer, expected) in cases {
        let times = if expected.starts_with("redirected") { 6 } else { 1 };
        Mock::given(path("/api/v3/notifications"))
            .respond_with(answer)
            .up_to_n_times(times)
            .mount(github.server())
            .await;
        let problem = instance.poll().await.problem.unwrap().english();
        assert_holds(&problem, expected);
        assert!(!problem.contains(GitHubMock::TOKEN) && !problem.contains("://"), "{problem}");
    }
    assert_eq!(other.received_requests().await.map(|requests| requests.len()), Some(0));
    assert_eq!(requests(&github.calls()), ["200 /user"]);
    assert_eq!(instance.events().await.len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_token_that_is_wrong_or_somebody_elses_reads_and_writes_nothing() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "@concierge-bot");
    let cases = [
        (None, US, "needs a token"),
        (Some("expired"), US, "GitHub answered 401: Bad credentials"),
        (Some("two\nlines"), US, "characters that a header cannot hold"),
        (Some(GitHubMock::TOKEN), "other-bot", "the token belongs to concierge-bot, but --account is other-bot"),
    ];
    for (token, account, expected) in cases {
        instance.access.secret = token.map(Into::into);
        instance.access.source.config["account"] = account.into();
        let problem = instance.poll().await.problem.unwrap();
        assert_holds(&problem.english(), expected);
        assert_eq!(instance.send(&key, "reply-1", "Oiled").await, Err(SendFailure::Rejected(problem)));
    }
    assert!(github.calls().iter().all(|call| call.path == "/user"));
    instance.access.source.config["account"] = "Concierge-BOT".into();
    assert_eq!(instance.events().await.len(), 1);
    Ok(())
}
