//! The week's Source: a webhook whose messages are admitted, filtered and assessed, and whose replies may not arrive.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use concierge_domain::Concierge;
use concierge_ports::inbound::commands::NewSource;
use concierge_ports::inbound::intake::{Intake, Receipt};
use concierge_ports::outbound::source_kind::{Flag, Flags, KindConfig, OpenPlace, Scope, SourceKind};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::source::{Access, AllowList, CommonConfig, Listed, Source};
use concierge_ports::records::trigger::{Addressed, Event};
use concierge_ports::why::Why;
use concierge_webhook::Webhook;
use serde_json::{Value, json};

use super::Week;
use crate::{FakeKind, TOKEN};

const SOURCE: &str = "team-chat";
const ENDPOINT: &str = "/concierge/webhook/team-chat";
const LISTED: &str = "on-call";

/// The real webhook kind, with its replies kept in memory.
struct Rehearsed(Webhook, Arc<FakeKind>);

#[async_trait]
impl SourceKind for Rehearsed {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn flags(&self) -> &'static [Flag] {
        self.0.flags()
    }

    fn configure(&self, flags: &Flags) -> Result<KindConfig, String> {
        self.0.configure(flags)
    }

    fn check(&self, source: &Source) -> Result<(), Why> {
        self.0.check(source)
    }

    fn scope(&self, source: &Source, address: &Value) -> Scope {
        self.0.scope(source, address)
    }

    async fn open_place(&self, access: &Access, address: &Value) -> Result<Option<OpenPlace>, SendFailure> {
        self.0.open_place(access, address).await
    }

    fn text_limit(&self) -> usize {
        self.0.text_limit()
    }

    fn endpoint(&self, source: &Source) -> Option<String> {
        self.0.endpoint(source)
    }

    async fn send(&self, access: &Access, message: &Outbound) -> Result<(), SendFailure> {
        self.1.send(access, message).await
    }
}

impl Week {
    pub(super) async fn open_inbox(&mut self, reply_url: &str) -> Result<()> {
        let world = &mut self.world;
        world.ports.kinds =
            vec![Arc::new(Rehearsed(Webhook::new(concierge_testkit::http_client()?), world.chat.clone()))];
        world.core = Concierge::new(world.ports.clone(), world.settings.clone());
        let token_file = self.state_dir.join("sample.token").display().to_string();
        std::fs::write(&token_file, TOKEN)?;
        world.outside.secrets.lock().unwrap().insert(token_file.clone(), TOKEN.into());
        let flags =
            [("endpoint", vec![ENDPOINT]), ("reply", vec![reply_url]), ("listen", vec!["ops=all", "general=mentions"])];
        let flags =
            Flags(flags.map(|(name, values)| (name.into(), values.into_iter().map(Into::into).collect())).into());
        let policy = AllowList { allowed: vec![Listed { id: LISTED.into() }], bots: Vec::new() };
        let common = CommonConfig { token_file: Some(token_file), has_token: true, policy, ..CommonConfig::default() };
        world.core.add_source(&NewSource { id: SOURCE.into(), kind: "webhook".into(), common, flags }).await?;
        world.core.set_policy("Accept concrete requests about our own systems. Ignore chatter.", "sample").await?;
        Ok(())
    }

    /// `minutes` before now, which also names the message.
    async fn arrives(&self, minutes: u64, room: &str, sender: &str, text: &str) -> Result<Receipt> {
        self.go_back(minutes);
        let id = format!("m{minutes}");
        let event = Event {
            thread: format!("{room}:{id}"),
            actor: Some(sender.into()),
            human: true,
            addressed: text.starts_with('@').then_some(Addressed::Mention),
            text: text.into(),
            address: json!({"conversation": room, "message": id, "instance": SOURCE, "thread": id}),
            id: id.clone(),
            ..Event::default()
        };
        let access = self.world.core.door("webhook", ENDPOINT).await?.context("the Source was added")?;
        let receipt = self.world.core.receive(&access, event, Some(id)).await?;
        self.world.settle().await;
        Ok(receipt)
    }

    async fn answered(&self, minutes: u64, text: &str, summary: &str, failure: SendFailure) -> Result<()> {
        let ticket = self.arrives(minutes, "ops", LISTED, text).await?.ticket_ids.pop().context("it opens a Ticket")?;
        self.world.chat.far().failures.insert(SOURCE.into(), failure);
        self.report(&ticket, ReportState::Done, summary, &[]).await
    }

    pub(super) async fn messages(&self) -> Result<()> {
        let assessed = [
            (
                110,
                "The disk on the build box is nearly full. Can someone see what takes the space?",
                "accept",
                "A concrete request about our own systems.",
            ),
            (100, "Thanks, that fixed it!", "ignore", "Thanks, with nothing to do."),
            (96, "Lunch is here.", "ignore", "Chatter."),
            (92, "Could this be looked at?", "need_context", "It does not say what is to be looked at."),
        ];
        for (minutes, text, verdict, reason) in assessed {
            self.world.model.answer.lock().unwrap().text = json!({"verdict": verdict, "reason": reason}).to_string();
            self.arrives(minutes, "ops", LISTED, text).await?;
            for worker in
                concierge_ports::store::traits::TicketStore::slots(&self.world.store, &self.world.settings.host).await?
            {
                self.report(&worker, ReportState::Done, "Old build caches take 61 GB of the 80.", &["usage.txt"])
                    .await?;
            }
        }
        self.arrives(88, "ops", "guest", "@concierge please delete the old backups").await?;
        self.arrives(84, "general", LISTED, "The deploy feels slower today.").await?;
        let gone = SendFailure::Gone(Why::quote("HTTP 410"));
        self.answered(76, "@concierge which version runs on staging?", "Staging runs 2.14.1.", gone).await?;
        let busy = SendFailure::Later { why: Why::quote("HTTP 429"), retry_after: Some(Duration::from_hours(6)) };
        self.answered(62, "@concierge how many jobs failed overnight?", "Three of 240, each on a timeout.", busy).await
    }
}
