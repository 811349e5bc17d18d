//! Letting the operator try a result before they decide: as a running preview, or in a worktree of their own.

use std::time::Duration;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::views::answers::Controlled;
use concierge_ports::outbound::previews::PreviewStatus;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::preview::{Preview, PreviewState};
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::store::effect::Effect;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, outbox, preview, prompts};
use crate::concierge::{Concierge, retrying};
use crate::projects::{claim_outcome, project};
use crate::results::selection;
use crate::ticket::view;

const IDLE_MINUTES: u64 = 30;
/// How often a running preview is looked at.
const INTERVAL: Duration = Duration::from_secs(15);
const LOG_CHARS: usize = 3_000;

/// What a look at a preview has found.
enum Sight {
    Running(String),
    Stopped(Why),
    Failed(Why),
}

impl Concierge {
    /// The Ticket that stands for the result now: an open one, or the one that has its record.
    async fn shown_ticket(&self, id: &TicketId) -> Result<Ticket, Error> {
        let ticket = self.ticket(id).await?;
        if ticket.is_open() { Ok(ticket) } else { self.last_holder(&ticket).await }
    }

    /// Asks for a preview of the newest revision, unless one is running. The answer has the Ticket that shows its state.
    pub async fn start_preview(&self, caller: &Caller, id: &TicketId) -> Result<Controlled, Error> {
        let through = self.for_operator(caller, &why::to_preview()).await?;
        retrying(|| async {
            let mut ticket = self.shown_ticket(id).await?;
            let mut draft = self.draft();
            let nothing = || Refusal::new(Reason::NoResult, why::nothing_to_preview(&ticket.id));
            let commit = preview::commit(&ticket).ok_or_else(nothing)?.clone();
            let host = ticket
                .state
                .landing
                .as_ref()
                .map_or_else(|| prompts::host(&draft, &ticket), |it| it.offer.host.clone());
            let name = project::name(&ticket).unwrap_or_default();
            if host == self.settings.host && project::named(&self.settings.projects, name)?.1.preview.is_none() {
                return Err(Error::Invalid(why::preview_not_configured(name)));
            }
            if !preview::is_active(&ticket) || preview::is_outdated(&ticket) {
                let asked =
                    Preview { state: PreviewState::Starting, commit, host, url: None, why: None, asked_through: None };
                ticket.state.preview = Some(asked.into());
                preview::look_now(&mut draft, &ticket);
            }
            let mut message = format!("The preview of {} is starting. Its link follows.", ticket.id);
            if let Some(preview) = &mut ticket.state.preview {
                preview.asked_through = through.clone().or(preview.asked_through.take());
                if let Some(url) = &preview.url {
                    message = format!("The preview of {} runs at {url}", ticket.id);
                }
            }
            draft.save(&mut ticket);
            self.commit(draft).await?;
            Ok(Controlled { message, ticket: Some(view::ticket(&self.settings, &ticket)) })
        })
        .await
    }

    pub async fn stop_preview(&self, id: &TicketId) -> Result<Controlled, Error> {
        let id = self.shown_ticket(id).await?.id;
        let stopped = self.change_ticket(&id, |draft, ticket| {
            if preview::is_active(ticket) {
                record(draft, ticket, &Sight::Stopped(why::preview_stopped()));
                preview::look_now(draft, ticket);
            }
            Ok(())
        });
        let ticket = view::ticket(&self.settings, &stopped.await?.0);
        Ok(Controlled { message: format!("No preview of {id} is running now."), ticket: Some(ticket) })
    }

    pub(crate) async fn run_preview(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let sight = self.look_at_preview(&self.ticket(id).await?).await?;
        let is_running = matches!(sight, Some(Sight::Running(_)));
        if !is_running {
            self.ports.previews.stop(id).await;
        }
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            let mut draft = self.draft();
            if !self.is_next(effect).await? {
                return Ok(());
            }
            if is_running {
                outbox::postpone(&mut draft, effect, INTERVAL)
            } else {
                outbox::settle(&mut draft, effect)
            }
            if let Some(sight) = &sight {
                record(&mut draft, &mut ticket, sight);
            }
            self.commit(draft).await
        })
        .await
    }

    /// Starts the preview if it is due to start. Returns nothing if it is known to have ended.
    async fn look_at_preview(&self, ticket: &Ticket) -> Result<Option<Sight>, Error> {
        let Some(asked) = ticket.state.preview.as_ref().filter(|preview| preview.is_active()) else { return Ok(None) };
        if preview::is_outdated(ticket) {
            return Ok(Some(Sight::Stopped(why::preview_decided())));
        }
        let author = self.author_of(ticket).await?;
        let status = async {
            let site = self.landing_site(&author)?;
            if site.project.preview.is_none() {
                return Err(RepositoryError::Unusable(why::preview_not_configured(&site.checkout.project)));
            }
            match asked.state {
                PreviewState::Starting => self.ports.previews.start(&ticket.id, site, &asked.commit).await,
                _ => Ok(self.ports.previews.status(&ticket.id).await),
            }
        };
        Ok(Some(match status.await {
            Ok(PreviewStatus::Running { url, idle }) if idle < Duration::from_mins(IDLE_MINUTES) => Sight::Running(url),
            Ok(PreviewStatus::Running { .. }) => Sight::Stopped(why::preview_idle(IDLE_MINUTES)),
            Ok(PreviewStatus::Gone) => Sight::Stopped(why::preview_gone()),
            Ok(PreviewStatus::Ended(mut ran, advice)) => {
                let screen = self.screen_for(&author.id).await?;
                screen.blank(&mut ran.stdout);
                screen.blank(&mut ran.stderr);
                Sight::Failed(
                    advice
                        .into_iter()
                        .fold(why::preview_command(claim_outcome::describe(&ran, LOG_CHARS)), why::two_lines),
                )
            }
            Err(error) => Sight::Failed(self.scrubbed_why(&error.why()).await?),
        }))
    }

    /// `concierge ticket checkout`. Returns the worktree's path.
    pub async fn check_out_for_operator(&self, id: &TicketId, directory: Option<&str>) -> Result<String, Error> {
        let ticket = self.shown_ticket(id).await?;
        let nothing = || Error::from(Refusal::new(Reason::NoResult, why::nothing_to_check_out(&ticket.id)));
        let site = self.clone_site(&ticket)?.ok_or_else(nothing)?;
        let of_result =
            ticket.state.landing.as_ref().map(|landing| landing.landed_at().unwrap_or(&landing.offer.commit));
        let so_far = site.checkout.so_far.as_ref().filter(|_| ticket.has(Hold::Answer));
        let commit = of_result.or(so_far).or(selection::last_commit(site.checkout)).ok_or_else(nothing)?;
        let added = self.ports.clones.add_worktree(site.project, &ticket.id, commit, directory).await;
        added.map_err(|error| Error::Unavailable(error.why()))
    }
}

fn record(draft: &mut Draft, ticket: &mut Ticket, sight: &Sight) {
    let (state, kind, url, why) = match sight {
        Sight::Running(url) => (PreviewState::Running, LogKind::PreviewStarted, Some(url), None),
        Sight::Stopped(why) => (PreviewState::Stopped, LogKind::PreviewStopped, None, Some(why)),
        Sight::Failed(why) => (PreviewState::Failed, LogKind::PreviewFailed, None, Some(why)),
    };
    let Some(preview) = ticket.state.preview.as_mut().filter(|preview| preview.state != state) else { return };
    // A Router that has promised the link hears how the start went, and nothing after that.
    let router = preview.asked_through.take().filter(|_| preview.state == PreviewState::Starting);
    preview.state = state;
    preview.url = url.cloned();
    preview.why = why.cloned();
    draft.log(kind, &ticket.id, why.cloned().unwrap_or_default());
    draft.save(ticket);
    let body = NoticeBody::Preview {
        subject: (&*ticket).into(),
        preview: state,
        url: url.map(String::as_str),
        error: why.map(Why::english),
    };
    notice::post_to(draft, router.as_slice(), &format!("preview:{}:{}", ticket.id, ticket.revision), &body);
}
