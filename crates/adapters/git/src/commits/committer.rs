//! Making commits in the project's repository under the operator's identity, signed where their git signs.

use std::path::Path;

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;
use tokio::process::Command;

use super::signer::Signer;
use crate::git::{Git, require_success, unusable};
use crate::source_repository::{SourceRepository, is_true};
use crate::working_copy::settings::DEFAULTS;

pub struct Author {
    pub name: String,
    pub email: String,
    pub date: String,
}

pub struct NewCommit<'a> {
    pub tree: &'a str,
    pub parents: &'a [&'a CommitId],
    pub message: &'a str,
    /// Unset if the operator is the author.
    pub author: Option<&'a Author>,
}

pub struct Committer<'a> {
    git: Git<'a>,
    /// Git's options for the settings that a commit needs.
    options: Vec<String>,
    /// Unset if the operator's git does not sign, or has failed to.
    signer: Option<Signer>,
    requires_signature: bool,
}

impl<'a> Committer<'a> {
    /// Reads the operator's settings. A temporary folder may be made beside the path `beside`.
    pub fn new(git: Git<'a>, source: &SourceRepository, beside: &Path) -> Result<Self, RepositoryError> {
        let lacking = DEFAULTS.into_iter().filter(|(key, _)| source.setting(key).is_none());
        let settings = lacking.chain([("i18n.commitEncoding", "UTF-8")]);
        let options = settings.flat_map(|(key, value)| ["-c".to_owned(), format!("{key}={value}")]).collect();
        Ok(Self { git, options, signer: Signer::of(source, beside)?, requires_signature: false })
    }

    /// Reads the operator's settings for commits that go to `branch`. `clone` is the path of the Ticket's clone.
    pub async fn open(site: CloneSite<'a>, branch: &str, clone: &Path) -> Result<Self, RepositoryError> {
        let git = Git::of(site);
        let source = SourceRepository::open(git).await?;
        // The forge makes the commit that lands a pull request, and applies its own rules to that.
        let requires_signature = site.checkout.pull_request.is_none() && verifies_signatures(&source, branch);
        Ok(Self { requires_signature, ..Self::new(git, &source, clone)? })
    }

    pub fn is_to_sign(&self) -> bool {
        self.signer.is_some() || self.requires_signature
    }

    /// Makes the commit, under no ref. It is unsigned if signing fails, unless the repository requires a signature.
    pub async fn commit(&mut self, new: &NewCommit<'_>) -> Result<CommitId, RepositoryError> {
        let repository = self.git.directory.display().to_string();
        match self.commit_signed(new).await {
            Ok(Some(commit)) => return Ok(commit),
            Ok(None) if self.requires_signature => return Err(unusable(why::signing_is_off(repository))),
            Err(error) if self.requires_signature => {
                return Err(unusable(why::signature_required(repository, error.why())));
            }
            // Signing is not tried for the further commits, since each try may take the whole time limit.
            Ok(None) | Err(_) => self.signer = None,
        }
        let mut command = self.command(new, &[], "--no-gpg-sign").await?;
        let printed = require_success(self.git.execute(&mut command, new.message.as_bytes()).await?)?;
        Ok(commit_in(&printed))
    }

    /// Makes the commit with a signature, under no ref. Returns `None` if the operator's git does not sign.
    pub async fn commit_signed(&self, new: &NewCommit<'_>) -> Result<Option<CommitId>, RepositoryError> {
        let Some(signer) = &self.signer else { return Ok(None) };
        let command = self.command(new, &signer.options, "--gpg-sign").await?;
        let printed = signer.run(self.git, command, new.message.as_bytes()).await?;
        Ok(Some(commit_in(&printed)))
    }

    async fn command(
        &self,
        new: &NewCommit<'_>,
        options: &[String],
        signing: &str,
    ) -> Result<Command, RepositoryError> {
        let mut args = [self.options.as_slice(), options].concat();
        args.extend(["commit-tree", signing, new.tree].map(String::from));
        args.extend(new.parents.iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]));
        let mut command = self.git.command(&args).await?;
        if let Some(Author { name, email, date }) = new.author {
            command.envs([("GIT_AUTHOR_NAME", name), ("GIT_AUTHOR_EMAIL", email), ("GIT_AUTHOR_DATE", date)]);
        }
        Ok(command)
    }
}

/// Whether the operator's `git merge` accepts only a signed commit on that branch.
fn verifies_signatures(source: &SourceRepository, branch: &str) -> bool {
    let options = source.setting(&format!("branch.{branch}.mergeoptions")).unwrap_or_default();
    let is_in_options = options.split_whitespace().any(|option| option == "--verify-signatures");
    is_in_options || source.setting("merge.verifysignatures").is_some_and(is_true)
}

pub fn commit_in(printed: &[u8]) -> CommitId {
    String::from_utf8_lossy(printed).trim().into()
}
