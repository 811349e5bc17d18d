//! The tools that give a worker something to do.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{Ask, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::ticket::Priority;
use concierge_ports::why;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use strum::VariantNames;

use super::advice;
use super::arguments::{filled, positive, ticket};
use super::shown::{Cut, Cuts};
use super::tool::{Entry, Tool};
use crate::wire::to_engine::{ChatFiles, News, ToolOutcome};

pub const TOOLS: &[Entry] = &[Entry::of::<AskTool>(), Entry::of::<SendTool>()];

/// A worker's first request, with its system prompt and its tools, takes about this many tokens.
const SMALLEST_BUDGET: u64 = 5000;

const ONCE_FILED: Cuts = &[
    ("", Cut::Without(&["batch"])),
    ("/overview", Cut::Only(&["projects", "undelivered", "dropped", "open", "open_total", "attention"])),
    ("/overview/open", Cut::First(5)),
    ("/overview/open", Cut::Only(&["id", "status", "holds"])),
];

/// Hand one job to a worker, who sees nothing of this chat. It opens a Ticket, or joins the open one about the same file or issue. Beyond text, project, files and continues, give only what the operator asked for.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AskTool {
    /// The operator's words, whole, with the context that they rely on.
    text: String,
    title: Option<String>,
    /// Those that the operator names: paths in their folder, or earlier attachments. Not a project's own files.
    files: Option<Vec<String>>,
    /// false leaves out this message's attachments, which otherwise go along.
    attach: Option<bool>,
    #[serde(skip)]
    chosen: Vec<FileSource>,
    /// Join this open Ticket, or change its model or not_before.
    ticket_id: Option<String>,
    /// Always open a new Ticket.
    new: Option<bool>,
    /// Build on this closed Ticket, or send its waiting result back.
    continues: Option<String>,
    budget_tokens: Option<f64>,
    /// The repository to work on.
    project: Option<String>,
    /// The branch, tag or commit to start from.
    base: Option<String>,
    /// Start when these Tickets are done, from their results.
    after: Option<Vec<String>>,
    #[schemars(with = "Option<String>", extend("enum" = Priority::VARIANTS))]
    priority: Option<Priority>,
    /// Have a second model review it.
    review: Option<bool>,
    /// Make it a goal, whose plan the operator approves. Also for one change across many parts, but not for ordinary or unrelated jobs.
    plan: Option<bool>,
    /// A name, "cheapest", or several with commas, tried from cheap to strong.
    model: Option<String>,
    /// YYYY-MM-DDTHH:MM with the offset of [Now], or a delay of <N>m or <N>h.
    not_before: Option<String>,
}

impl Tool for AskTool {
    const NAME: &str = "superagent_ask";
    const AUDIENCE: Audience = Audience::Routers;

    fn choose_files(&mut self, chat: &ChatFiles) -> Result<(), Error> {
        chat.choose(self.attach, self.files.take()).map(|chosen| self.chosen = chosen)
    }

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let budget_tokens = positive(self.budget_tokens);
        if let Some(tokens) = budget_tokens.filter(|tokens| *tokens < SMALLEST_BUDGET) {
            return Err(Error::Invalid(why::budget_below_one_call(tokens, SMALLEST_BUDGET)));
        }
        let ask = Ask {
            text: self.text,
            files: self.chosen.clone(),
            title: self.title,
            ticket_id: ticket(self.ticket_id),
            new: self.new.unwrap_or_default(),
            continues: ticket(self.continues),
            comments: Vec::new(),
            budget_tokens,
            project: filled(self.project).map(|name| name.trim().into()),
            base: filled(self.base).map(|name| name.trim().into()),
            after: self.after.into_iter().flatten().filter_map(|id| ticket(Some(id))).collect(),
            priority: self.priority,
            review: self.review.unwrap_or_default(),
            plan: self.plan.unwrap_or_default(),
            land: false,
            model: filled(self.model),
            not_before: filled(self.not_before),
        };
        let mut asked = tools.ask(caller, ask).await?;
        if let Routed::UnknownTicket { message } = &mut asked.routed {
            *message = advice::added_to(message.clone());
        }
        let news = match &asked.routed {
            Routed::NewTicket { ticket_id, .. } => Some(News::Filed(ticket_id.clone())),
            Routed::Thread { ticket_id, .. } => Some(News::Joined(ticket_id.clone())),
            Routed::Duplicate { .. } | Routed::UnknownTicket { .. } | Routed::ClosedTicket { .. } => None,
        };
        let is_filed = news.is_some();
        let outcome = ToolOutcome { news, ..ToolOutcome::plain(asked) };
        Ok(outcome.with_attached(if is_filed { &self.chosen } else { &[] }))
    }

    /// A model that has named the wrong Ticket needs the whole overview to find the right one.
    fn cuts(answer: &Value) -> Cuts {
        if matches!(answer["routed"].as_str(), Some("unknown-ticket" | "closed-ticket")) { &[] } else { ONCE_FILED }
    }
}

/// Send a change or an answer to an open Ticket. files and attach are as in superagent_ask.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SendTool {
    ticket_id: String,
    text: String,
    files: Option<Vec<String>>,
    attach: Option<bool>,
    #[serde(skip)]
    chosen: Vec<FileSource>,
}

impl Tool for SendTool {
    const NAME: &str = "superagent_send";
    const AUDIENCE: Audience = Audience::Routers;

    fn choose_files(&mut self, chat: &ChatFiles) -> Result<(), Error> {
        chat.choose(self.attach, self.files.take()).map(|chosen| self.chosen = chosen)
    }

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let sent = tools.send(caller, &self.ticket_id.trim().into(), &self.text, &self.chosen).await?;
        let news = Some(News::Joined(sent.ticket.id.clone()));
        Ok(ToolOutcome { news, ..ToolOutcome::ok(sent) }.with_attached(&self.chosen))
    }
}
