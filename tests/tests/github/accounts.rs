//! Fine-grained tokens, Apps and single sign-on.

use anyhow::Result;
use concierge_github::GitHub;
use concierge_ports::records::channel::SendFailure;
use concierge_testkit::{GitHubMock, http_client};

use crate::support::*;

async fn reads_its_repositories(github: &GitHubMock, gh: &mut Instance) -> Result<()> {
    github.keep_answers();
    github.open_issue(REPO, "alice", "Chatter", "Nothing for the bot");
    let key = github.open_issue(REPO, "alice", "A job", "");
    let id = github.comment(&key, "alice", "@concierge-bot go");
    let events = gh.events().await;
    assert_eq!(lines(&events), ["alice: A job", "alice mention: @concierge-bot go"]);
    assert_eq!((&events[1].id, &events[1].thread), (&format!("comment-{id}"), &key));

    for _ in 0..2 {
        assert_eq!(gh.send(&key, "cm-1", "Done").await, Ok(()));
    }
    github.shift_clock(2);
    assert!(matches!(&lines(&gh.events().await)[..], [own] if own.ends_with("!own_message: Done")));
    github.take_calls();
    assert_eq!(gh.events().await, []);
    assert_eq!(requests(&github.calls()), ["304 /repos/acme/widgets/issues"]);
    assert_eq!(github.replies(&key).len(), 1);
    github.validate_answers().map(drop)
}

#[tokio::test]
async fn a_fine_grained_token_polls_the_repositories() -> Result<()> {
    let (github, mut gh) = start(&[("repo", REPO)]).await?;
    gh.access.secret = Some(GitHubMock::FINE_GRAINED_TOKEN.into());
    reads_its_repositories(&github, &mut gh).await?;

    let keys = open_many(&github, 130);
    assert_eq!(threads(&gh.events().await), keys.into_iter().collect());
    let (pull, commit) = (github.open_pull_request(REPO, US, "oil", "Oil it", ""), "a".repeat(40));
    gh.follow(&pull, Some(&commit));
    github.failed_job(&commit, "test", "", "It still squeaks").await;
    let round = gh.poll().await;
    assert_eq!(round.problem, None, "it may read no check runs, but it may read jobs");
    assert_holds(&lines(&round.events).concat(), "It still squeaks");
    github.validate_answers()?;
    gh.access.source.config["repositories"] = serde_json::json!([]);
    assert_holds(&gh.poll().await.problem.unwrap_or_default().english(), "with --repo");
    Ok(())
}

#[tokio::test]
async fn an_app_buys_one_token_and_polls_the_repositories() -> Result<()> {
    let (github, mut gh) = start(&[("repo", REPO), ("app-id", GitHubMock::APP_ID)]).await?;
    assert_holds(&gh.poll().await.problem.unwrap_or_default().english(), "private key");
    let pem = tempfile::NamedTempFile::new()?;
    github.install_app(pem.path())?;
    gh.access.secret = Some(std::fs::read_to_string(&pem)?.replace('\n', "\r\n").into());
    reads_its_repositories(&github, &mut gh).await
}

#[tokio::test]
async fn a_token_without_single_sign_on_is_named() -> Result<()> {
    let (github, mut gh) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "A job", "");
    github.require_sso();
    for _ in 0..2 {
        assert_holds(&gh.poll().await.problem.unwrap_or_default().english(), "SAML");
    }
    assert!(
        matches!(gh.send(&key, "cm-1", "Done").await, Err(SendFailure::Rejected(why)) if why.english().contains("Configure SSO"))
    );
    Ok(())
}

#[tokio::test]
async fn a_wait_for_the_rate_limit_outlives_the_engine() -> Result<()> {
    let (github, mut gh) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "A job", "");
    github.limit_secondary(Some(600));
    assert!(gh.poll().await.wait.as_secs() > 590);
    gh.kind = GitHub::new(http_client()?);
    assert!(matches!(gh.send(&key, "cm-1", "Done").await, Err(SendFailure::Later { retry_after: Some(_), .. })));
    assert!(gh.poll().await.problem.is_some());
    assert_eq!(github.calls().len(), 1);
    Ok(())
}
