//! Opening and closing our pull requests. GitHub has no idempotency key, so each is looked for first.

use concierge_ports::outbound::forge::{OpenedPullRequest, Proposal};
use concierge_ports::text::clip;
use concierge_ports::why;
use reqwest::StatusCode;
use serde_json::json;

use crate::api::{Api, Failure};
use crate::names::is_repository;
use crate::place::{ISSUE, Place};
use crate::wire::{PullRequest, RepositoryDetail};
use crate::write::BODY_CHARS;

const TITLE_CHARS: usize = 256;

/// Where a pull request goes, and where its branch is.
struct Sides<'a> {
    api: &'a Api,
    repository: &'a str,
    fork: Option<String>,
    branch: &'a str,
}

pub async fn open(api: &Api, proposal: &Proposal) -> Result<OpenedPullRequest, Failure> {
    let sides = Sides::of(api, proposal).await?;
    let pull = match sides.existing().await? {
        Some(pull) => pull,
        None => sides.create(proposal).await?,
    };
    sides.opened(proposal, pull)
}

pub async fn close(api: &Api, proposal: &Proposal) -> Result<Option<OpenedPullRequest>, Failure> {
    let sides = Sides::of(api, proposal).await?;
    let Some(pull) = sides.existing().await? else { return Ok(None) };
    if pull.state == "open" {
        api.patch(&format!("repos/{}/pulls/{}", sides.repository, pull.number), &json!({ "state": "closed" })).await?;
    }
    sides.opened(proposal, pull).map(Some)
}

/// The issue that the pull request answers.
fn issue_of(proposal: &Proposal) -> Option<Place> {
    proposal.answers.as_ref().filter(|address| address["kind"] == ISSUE).and_then(Place::of_address)
}

impl<'a> Sides<'a> {
    async fn of(api: &'a Api, Proposal { new, origin, .. }: &'a Proposal) -> Result<Self, Failure> {
        let unlisted = || Failure::Unusable(why::github_not_watched(clip(&new.repository, 200)));
        let repository = api.config.watched(&new.repository).ok_or_else(unlisted)?;
        api.confirm_account().await?;
        let fork = match origin.as_ref().filter(|name| is_repository(name) && !name.eq_ignore_ascii_case(repository)) {
            None => None,
            Some(name) => match api.get(&format!("repos/{name}")).await {
                Ok(answer) => Some(answer.json::<RepositoryDetail>()?).filter(|it| it.fork).map(|it| it.full_name),
                // The URL of a mirror only looks like that of a repository on GitHub.
                Err(failure) if failure.has_status(StatusCode::NOT_FOUND) => None,
                Err(failure) => return Err(failure),
            },
        };
        Ok(Self { api, repository, fork, branch: &new.branch })
    }

    fn head(&self) -> String {
        let owner = self.fork.as_deref().unwrap_or(self.repository).split('/').next().unwrap_or_default();
        format!("{owner}:{}", self.branch)
    }

    fn opened(&self, proposal: &Proposal, pull: PullRequest) -> Result<OpenedPullRequest, Failure> {
        let place =
            Place::new(self.repository, pull.number).ok_or_else(|| Failure::Broken(why::github_gave_no_number()))?;
        // GitHub heeds `Closes` only in a pull request to the default branch.
        let default_branch = pull.base.repo.as_ref().and_then(|repository| repository.default_branch.as_ref());
        let leaves_issue_open = issue_of(proposal).is_some() && default_branch != Some(&pull.base.name);
        Ok(OpenedPullRequest { thread: place.to_string(), url: pull.html_url, leaves_issue_open })
    }

    async fn create(&self, proposal @ Proposal { new, is_draft, .. }: &Proposal) -> Result<PullRequest, Failure> {
        let closes = issue_of(proposal).map(|issue| match issue.repository().eq_ignore_ascii_case(self.repository) {
            true => format!("Closes #{}\n\n", issue.number()),
            false => format!("Closes {issue}\n\n"),
        });
        let (title, body) =
            (clip(&new.title, TITLE_CHARS), clip(&(closes.unwrap_or_default() + &new.body), BODY_CHARS));
        let mut request =
            json!({ "title": title, "body": body, "head": self.branch, "base": new.base, "draft": is_draft });
        if let Some(fork) = &self.fork {
            // GitHub needs the fork's name when one owner has both repositories.
            (request["head"], request["head_repo"]) = (self.head().into(), fork.as_str().into());
        }
        match self.api.create(&format!("repos/{}/pulls", self.repository), &request).await {
            // An earlier attempt may have arrived since we looked.
            Err(failure) if failure.has_status(StatusCode::UNPROCESSABLE_ENTITY) => {
                self.existing().await?.ok_or(failure)
            }
            created => created?.json(),
        }
    }

    /// The branch's open pull request, or else its newest. Another repository's branch of the same name is not ours.
    async fn existing(&self) -> Result<Option<PullRequest>, Failure> {
        let path = format!("repos/{}/pulls", self.repository);
        let pulls: Vec<PullRequest> = self.api.list(&path, &[("head", &self.head()), ("state", "all")]).await?.items;
        let ours =
            pulls.into_iter().filter(|pull| pull.head.name == self.branch && pull.fork() == self.fork.as_deref());
        Ok(ours.max_by_key(|pull| (pull.state == "open", pull.number)))
    }
}
