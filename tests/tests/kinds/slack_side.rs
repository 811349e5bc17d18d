//! The Slack mock, as a far side. Nothing listens here, so all comes by catching up.

use std::sync::Arc;

use concierge_ports::outbound::source_kind::SourceKind;
use concierge_ports::store::traits::SourceStore;
use concierge_slack::Slack;
use concierge_testkit::{SlackMock, http_client, until};
use serde_json::json;

use crate::rig::Rig;
use crate::{FarSide, Place};

impl FarSide for SlackMock {
    async fn start() -> Self {
        Self::start().await.unwrap()
    }

    fn kind(&self) -> Arc<dyn SourceKind> {
        Arc::new(Slack::new(http_client().unwrap()))
    }

    fn flags(&self) -> Vec<(&'static str, String)> {
        vec![("app-token-file", "token".into()), ("api-base", self.api_base()), ("channel", "C1=all".into())]
    }

    fn secret(&self) -> &'static str {
        Self::BOT_TOKEN
    }

    fn write(&self, place: Place, author: &str, text: &str) -> String {
        let place = match place {
            Place::Watched => "C1",
            Place::Unwatched => "C2",
            Place::Thread(thread) => thread,
        };
        let markup = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        self.say(place, &author.to_uppercase(), &format!("{} {markup}", Self::MENTION), &[])
    }

    fn replies(&self, thread: &str) -> Vec<String> {
        self.replies(thread)
    }

    fn fail_replies(&self, status: Option<u16>) {
        self.fail_posts(status);
    }

    fn shift_clock(&self, seconds: i64) {
        self.shift_clock(seconds);
    }
}

#[tokio::test]
async fn slacks_own_sdk_can_use_the_mock() {
    let slack = SlackMock::start().await.unwrap();
    let (seen, thread) = tokio::join!(slack.run_sdk(), async {
        until("the SDK to connect", async || Ok(slack.is_connected())).await.unwrap();
        slack.say("C1", "U1", "<@U0BOT> hello", &[])
    });
    assert_eq!(seen.unwrap().trim(), r#"["<@U0BOT> hello",1,2,3]"#);
    assert_eq!((slack.replies(&thread), slack.has_reaction(&thread)), (vec!["From the SDK".into()], true));
    assert_eq!(slack.uploads(&thread).iter().map(|(name, _)| name).collect::<Vec<_>>(), ["a.txt"]);
}

#[tokio::test]
async fn a_result_with_too_many_headings_arrives_as_plain_text() {
    let (rig, result) = (Rig::<SlackMock>::start().await, "# A heading\nSome words\n".repeat(200));
    let (thread, ticket) = rig.request("Write it up").await;
    rig.finish(&ticket, result.trim()).await;
    assert_eq!(rig.far.replies(&thread), [result.trim()]);
}

#[tokio::test]
async fn catching_up_goes_on_where_the_rate_limit_stopped_it_and_comes_to_an_end() {
    let rig = Rig::<SlackMock>::start().await;
    for channel in ["C1", "C1", "C1", "C1", "C1", "D1", "D2"] {
        let thread = rig.far.say(channel, "MALLORY", "Hello", &[]);
        rig.far.say(&thread, "ALICE", "<@U0BOT> see to this", &[]);
    }
    for _ in 0..6 {
        rig.far.limit_reads(Some(3));
        rig.catch_up().await;
        if rig.world.store.sources().await.unwrap()[0].polling.checkpoint["stopped_at"].is_null() {
            return assert_eq!(rig.tickets().await.len(), 7);
        }
    }
    panic!("the pass has not ended");
}

#[tokio::test]
async fn a_forwarded_text_is_background_and_a_lost_file_is_named() {
    let rig = Rig::<SlackMock>::start().await;
    let (attachments, files) =
        (json!([{"title": "Disk full", "fallback": "db-1"}]), json!([{"id": "F9", "name": null}]));
    rig.far.add("D1", json!({"user": "ALICE", "text": "Look", "attachments": attachments, "files": files}));
    rig.catch_up().await;
    let brief = rig.world.brief(&rig.tickets().await[0].id);
    assert!(brief["task"].as_str().unwrap().contains("could not be fetched: Slack answered file_not_found"), "{brief}");
    assert!(brief["recent_messages"].to_string().contains("Disk full\\ndb-1"), "{brief}");
}
