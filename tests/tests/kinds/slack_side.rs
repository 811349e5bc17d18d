//! The Slack mock, as a far side. Nothing listens here, so all comes by catching up.

use std::sync::Arc;

use concierge_ports::outbound::source_kind::SourceKind;
use concierge_ports::records::source::Access;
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

#[tokio::test]
async fn under_an_alert_the_worker_gets_what_a_person_sees_and_the_threads_files() {
    let rig = Rig::<SlackMock>::start().await;
    let mrkdwn = |text: &str| json!({"type": "mrkdwn", "text": text});
    let plain = |text: &str| json!({"type": "plain_text", "text": text, "emoji": true});
    let blocks = json!([
        {"type": "header", "block_id": "a", "text": plain("Checkout is down")},
        {"type": "section", "block_id": "b", "text": mrkdwn("p99 &gt; 3 s"), "fields": [mrkdwn("Region eu-1")]},
        {"type": "actions", "elements": [{"type": "button", "text": plain("Runbook"), "url": "https://wiki.example/r"}]},
    ]);
    let attachments = json!([
        {"id": 1, "fallback": "[no preview available]", "blocks": [{"type": "section", "text": mrkdwn("Pool exhausted")}]},
        {"id": 2, "title": "Details", "fields": [{"title": "Host", "value": "db-7", "short": true}]},
    ]);
    let alert = json!({"subtype": "bot_message", "bot_id": "B1", "text": "Only a preview", "blocks": blocks, "attachments": attachments});
    let root = rig.far.add("C1", alert);
    let thread = format!("C1:{root}");
    rig.far.say(&thread, "BOB", "", &[("trace.txt", b"at pool.rs")]);
    rig.far.add("C1", json!({"user": "BOB", "thread_ts": root, "files": [{"id": "F9", "name": "gone.txt"}]}));
    let result = json!([{"type": "markdown", "text": "Our whole result"}]);
    rig.far.add("C1", json!({"user": "U0BOT", "bot_id": "B0BOT", "thread_ts": root, "text": "Our…", "blocks": result}));
    rig.far.say(&thread, "ALICE", "<@U0BOT> look into this", &[]);
    rig.catch_up().await;

    let brief = rig.world.brief(&rig.tickets().await[0].id);
    let all = brief.to_string();
    for seen in [
        "Checkout is down",
        "p99 > 3 s",
        "Region eu-1",
        "Runbook (https://wiki.example/r)",
        "Pool exhausted",
        "Host: db-7",
        "Our whole result",
        ".attached/trace.txt",
        "could not be fetched",
    ] {
        assert!(all.contains(seen), "{seen} is missing from {all}");
    }
    assert!(!all.contains("Only a preview") && !all.contains("no preview available"), "{all}");
    assert!(!brief["task"].to_string().contains("gone.txt"), "{all}");
}

#[tokio::test]
async fn a_pasted_table_is_part_of_the_message() {
    let rig = Rig::<SlackMock>::start().await;
    let (thread, ticket) = rig.request("Set the prices").await;
    let rich = |text: &str| json!({"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}]});
    let raw = |text: &str| json!({"type": "raw_text", "text": text});
    let table = json!({"type": "table", "rows": [[rich("Item"), rich("Price")], [raw("Oil"), raw("12")]]});
    let attachments = json!([{"id": 1, "fallback": "[no preview available]", "blocks": [table]}]);
    let root = thread.split_once(':').unwrap().1;
    let reply = json!({"user": "ALICE", "thread_ts": root, "text": "These", "blocks": [rich("These")], "attachments": attachments});
    rig.far.add("C1", reply);
    rig.catch_up().await;
    assert_eq!(["| Item | Price |", "| Oil | 12 |"].map(|row| rig.world.told(&ticket, row)), [1, 1]);
}

#[tokio::test]
async fn a_result_that_is_too_long_for_one_message_is_split_and_each_part_comes_once() {
    let rig = Rig::<SlackMock>::start().await;
    let (thread, ticket) = rig.request("Write it up").await;
    let result = Vec::from_iter((0..590).map(|number| format!("Finding number {number:04}"))).join("\n");
    rig.finish(&ticket, &result).await;
    let parts = rig.far.replies(&thread);
    assert_eq!((parts.len(), parts.join("\n")), (2, result.clone()));

    // The engine ends between the two parts of another message.
    let mut message = rig.last_reply().await;
    message.id = "cm-other".into();
    message.text = result;
    let source = rig.world.store.sources().await.unwrap().remove(0);
    let access = Access { source, secret: Some(SlackMock::BOT_TOKEN.into()) };
    rig.far.kind().send(&access, &message).await.unwrap();
    rig.far.lose_last_message();
    rig.far.kind().send(&access, &message).await.unwrap();
    assert_eq!(rig.far.replies(&thread)[2..], parts);
}

#[tokio::test]
async fn the_health_names_token_rotation() {
    let rig = Rig::<SlackMock>::start().await;
    rig.use_secret(SlackMock::EXPIRED_TOKEN);
    rig.catch_up().await;
    let health = rig.world.store.sources().await.unwrap().remove(0).health.unwrap();
    assert!(health.detail.english().contains("with token rotation, a token ends after 12 hours"), "{health:?}");
}
