//! Opening a Ticket's pull request, and closing one that nobody wants any more.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::forge::{NewPullRequest, Proposal, PullRequestState};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::outbound::source_kind::SourceKind;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::checkout::{Checkout, Project, PullRequest, Pushed, TheirPullRequest};
use concierge_ports::records::ids::{CommitId, ThreadKey, TicketId};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Effect;
use concierge_ports::why::{self, Why};

use crate::change::outbox;
use crate::concierge::{Concierge, retrying};
use crate::projects::description;
use crate::text;

const TITLE_CHARS: usize = 200;
const BODY_CHARS: usize = 60_000;
/// For this long after a cancellation, a request to open the pull request may still be on its way.
const IN_FLIGHT: Duration = Duration::from_secs(30);

impl Concierge {
    /// The Source through which the project's pull requests are opened and followed, or why there is none.
    pub(crate) async fn forge(
        &self,
        site: CloneSite<'_>,
    ) -> Result<Result<(&dyn SourceKind, Access), Why>, RepositoryError> {
        Ok(match self.forge_of(site.project).await? {
            Ok((kind, source)) => self.access(source).await.map(|access| (kind, access)),
            Err(why) => Err(why),
        })
    }

    /// As `forge`, without reading the Source's secret.
    pub async fn forge_of(&self, project: &Project) -> Result<Result<(&dyn SourceKind, Source), Why>, Error> {
        let repository = project.github.as_deref().unwrap_or_default();
        for source in self.store().sources().await?.into_iter().filter(|source| source.enabled) {
            if let Ok(kind) = self.kind(&source.kind)
                && kind.hosts_repository(&source, repository)
            {
                return Ok(Ok((kind, source)));
            }
        }
        Ok(Err(why::no_forge(repository)))
    }

    /// Whether commits on that branch would reach an open pull request, and not pass by the merge queue.
    async fn takes_commits(&self, site: CloneSite<'_>, theirs: &TheirPullRequest) -> Result<bool, RepositoryError> {
        if !theirs.may_push || theirs.fork.is_none() && site.project.base.as_ref() == Some(&theirs.branch) {
            return Ok(false);
        }
        Ok(matches!(self.pull_request_state(site, &theirs.thread).await?, Some(PullRequestState::Open { .. })))
    }

    /// Asks the forge for a pull request's state. It is `None` if the forge cannot answer, and a retry would not help.
    pub(crate) async fn pull_request_state(
        &self,
        site: CloneSite<'_>,
        thread: &ThreadKey,
    ) -> Result<Option<PullRequestState>, RepositoryError> {
        let (kind, access) = self.forge(site).await?.map_err(RepositoryError::Failed)?;
        let Some((forge, thread)) = kind.forge().zip(Source::thread_name(thread)) else { return Ok(None) };
        match forge.pull_request_state(&access, thread).await {
            Err(SendFailure::Later { why, .. }) => Err(RepositoryError::Failed(why)),
            state => Ok(state.ok()),
        }
    }

    /// Pushes the commit. If it may not go to somebody else's pull request, the link is the URL from which they can
    /// pull it.
    pub(super) async fn publish(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Pushed, RepositoryError> {
        let git = &self.ports.remotes;
        let Some(theirs) = &site.checkout.theirs else { return git.push(site, commit).await };
        let allowed = TheirPullRequest { may_push: self.takes_commits(site, theirs).await?, ..theirs.clone() };
        let checkout = Checkout { theirs: Some(allowed), ..site.checkout.clone() };
        let is_on_theirs = git.push(CloneSite { checkout: &checkout, ..site }, commit).await?.is_on_theirs;
        // Our branch is on `origin`, which may be a fork.
        let place = theirs.clone_url.rsplitn(3, '/').last().zip(git.origin_name(site).await?);
        Ok(Pushed {
            is_on_theirs,
            link: place.filter(|_| !is_on_theirs).map(|(host, name)| format!("{host}/{name}.git")),
        })
    }

    async fn proposal(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
        kind: &dyn SourceKind,
        access: &Access,
    ) -> Result<Proposal, RepositoryError> {
        let id = &ticket.id;
        let git = &self.ports.remotes;
        let screen = self.screen_for(id).await?;
        let title = self.title_for_outside(&screen, id, &description::title(ticket)).await?;
        let body = description::body(ticket, site.checkout, git.pull_request_template(site).await?.as_deref());
        let new = NewPullRequest {
            repository: site.project.github.clone().unwrap_or_default(),
            branch: site.checkout.branch.clone(),
            base: site.checkout.base.as_ref().map(|base| base.name.clone()).unwrap_or_default(),
            title: text::summarize(&title, TITLE_CHARS),
            body: text::clip(&self.for_outside(&screen, Some(id), &body).await?, BODY_CHARS),
        };
        let mut answers =
            ticket.state.reply_to.as_ref().filter(|to| to.source == access.source.id).map(|to| to.address.clone());
        // The issue that a pull request closes shows that pull request to its own readers.
        if let Some(address) = &answers {
            match self.forbidden_place(kind, access, address).await? {
                Ok(None) => {}
                Err(SendFailure::Later { why, .. }) => return Err(RepositoryError::Failed(why)),
                _ => answers = None,
            }
        }
        Ok(Proposal { new, origin: git.origin_name(site).await?, is_draft: site.project.draft, answers })
    }

    pub(super) async fn open_pull_request(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
    ) -> Result<PullRequest, RepositoryError> {
        let (kind, access) = self.forge(site).await?.map_err(RepositoryError::Failed)?;
        let unable = || RepositoryError::Unusable(why::source_has_no_pull_requests());
        let forge = kind.forge().ok_or_else(unable)?;
        let proposal = self.proposal(ticket, site, kind, &access).await?;
        match forge.propose(&access, &proposal).await {
            Ok(opened) => Ok(PullRequest {
                thread: access.source.thread_key(&opened.thread),
                url: opened.url,
                leaves_issue_open: opened.leaves_issue_open,
            }),
            Err(SendFailure::Gone(why)) => Err(RepositoryError::Unusable(why)),
            Err(SendFailure::Rejected(why)) => Err(RepositoryError::Refused(why)),
            Err(SendFailure::Later { why, .. }) => Err(RepositoryError::Failed(why)),
        }
    }

    /// Returns the URL of the pull request, if it had one.
    async fn close_pull_request(&self, ticket: &Ticket) -> Result<Option<String>, RepositoryError> {
        let Ok(Some(site)) = self.clone_site(ticket) else { return Ok(None) };
        let Ok((kind, access)) = self.forge(site).await? else { return Ok(None) };
        let Some(forge) = kind.forge() else { return Ok(None) };
        match forge.withdraw(&access, &self.proposal(ticket, site, kind, &access).await?).await {
            Ok(closed) => Ok(closed.map(|closed| closed.url)),
            // A forge that refuses us has no pull request of ours to close.
            Err(SendFailure::Gone(_) | SendFailure::Rejected(_)) => Ok(None),
            Err(SendFailure::Later { why, .. }) => Err(RepositoryError::Failed(why)),
        }
    }

    pub(crate) async fn withdraw(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let asked_at = self.ports.clock.now();
        let closed = self.close_pull_request(&self.ticket(id).await?).await;
        retrying(|| async {
            let mut draft = self.draft();
            match &closed {
                _ if !self.is_next(effect).await? => {}
                Err(error) => outbox::defer(&mut draft, effect, &error.why()),
                Ok(None) if asked_at.since(effect.created_at) < IN_FLIGHT => {
                    outbox::postpone(&mut draft, effect, IN_FLIGHT / 3)
                }
                Ok(url) => {
                    if let Some(url) = url {
                        draft.log(LogKind::ProjectWithdrawn, id, Why::quote(url));
                    }
                    outbox::settle(&mut draft, effect);
                }
            }
            self.commit(draft).await
        })
        .await
    }
}
