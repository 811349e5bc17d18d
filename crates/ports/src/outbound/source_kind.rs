//! A kind of Source, such as webhooks or GitHub. It translates; the core decides who may start work.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::outbound::conversation::Conversation;
use crate::outbound::forge::{Forge, NewPullRequest, OpenedPullRequest};
use crate::outbound::listener::Listener;
use crate::records::channel::{Outbound, SendFailure};
use crate::records::source::{Access, SecretPlace, Source};
use crate::records::trigger::{Closure, Event};
use crate::why::Why;

/// The largest body that may be posted to a Source's endpoint, unless its kind takes more.
pub const EVENT_BYTES: usize = 1_000_000;

/// An option of `concierge source add`, which takes a value. One whose name ends in `-file` is given an absolute path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flag {
    pub name: &'static str,
    pub help: &'static str,
    pub repeatable: bool,
}

/// The values that were given for a kind's flags, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub BTreeMap<String, Vec<String>>);

impl Flags {
    pub fn all(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// Trimmed, and unset if blank.
    pub fn one(&self, name: &str) -> Option<&str> {
        self.all(name).first().map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// Where a further secret is, from the flags `NAME-file` and `NAME-env`.
    pub fn secret(&self, name: &str) -> Result<SecretPlace, String> {
        match (self.one(&format!("{name}-file")), self.one(&format!("{name}-env"))) {
            (Some(path), None) => Ok(SecretPlace::File(path.into())),
            (None, Some(variable)) => Ok(SecretPlace::Variable(variable.into())),
            _ => Err(format!("give either --{name}-file or --{name}-env")),
        }
    }
}

/// What a kind makes of its flags.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KindConfig {
    pub config: Map<String, Value>,
    /// The name under which we ourselves write there.
    pub bot_id: String,
}

/// What a Source's config says about a place, such as a conversation or a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    /// Only messages that address us count.
    Mentions,
    /// With the reason's code, such as `conversation_not_listed`.
    Out(&'static str),
}

/// A place that outsiders can read, such as a public repository or a channel that is shared with another company.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenPlace {
    /// As the operator writes it after `--answer-in`.
    pub name: String,
    /// A clause for the operator, such as "acme/site is a public repository".
    pub why: Why,
}

/// A Thread that is read whatever else the Source's config says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Followed {
    /// Its key, without the Source's prefix.
    pub thread: String,
    /// For a pull request of ours: the commit that we last pushed, whose checks matter.
    pub head: Option<String>,
}

/// What one poll found. The core stores the events and closures in the order of their times, and then the checkpoint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Round {
    /// Oldest first within each Thread. Giving one again is harmless.
    pub events: Vec<Event>,
    pub closures: Vec<Closure>,
    /// Comes back as `source.polling.checkpoint`. It must not pass anything that is missing from this round.
    pub checkpoint: Value,
    pub cursor: Option<String>,
    /// How many changed Threads were announced.
    pub notifications: usize,
    /// How long until the next poll.
    pub wait: Duration,
    /// Why the round is incomplete, if it is.
    pub problem: Option<Why>,
}

#[async_trait]
pub trait SourceKind: Send + Sync {
    /// The value of `--kind`.
    fn name(&self) -> &'static str;
    fn flags(&self) -> &'static [Flag];
    /// An error names the flag and what is allowed.
    fn configure(&self, flags: &Flags) -> Result<KindConfig, String>;
    /// Whether a stored config can be used. An error says how to mend it.
    fn check(&self, source: &Source) -> Result<(), Why>;
    /// `address` is that of one of the kind's events. A config that cannot be read puts everything out of scope.
    fn scope(&self, source: &Source, address: &Value) -> Scope;
    /// The place of that address, if outsiders can read it now and the Source's own flags do not name it. The core
    /// posts there only if it is the repository of a project, or the operator has allowed it.
    async fn open_place(&self, access: &Access, address: &Value) -> Result<Option<OpenPlace>, SendFailure>;
    /// The most characters that one message may have.
    fn text_limit(&self) -> usize;
    /// May be called again for a message that has arrived, so it must carry `message.id` as its key.
    async fn send(&self, access: &Access, message: &Outbound) -> Result<(), SendFailure>;

    /// The id in `--allow` or `--bot-allow`, as the kind's events have it.
    fn listed_id<'a>(&self, written: &'a str) -> &'a str {
        written
    }

    /// Why flags that are valid may not do what was meant.
    fn warning(&self, _flags: &Flags) -> Option<&'static str> {
        None
    }

    /// The flags that name a file, whose text `configure` is given in the place of its name.
    fn documents(&self) -> &'static [&'static str] {
        &[]
    }

    /// The bots that the flags list by themselves, as a monitoring tool is listed by choosing its format.
    fn implied_bots(&self, _flags: &Flags) -> Vec<String> {
        Vec::new()
    }

    /// The secrets that a Source has besides its token, by name. The core reads them, and keeps them out of all text.
    fn secrets(&self, _source: &Source) -> Vec<(&'static str, SecretPlace)> {
        Vec::new()
    }

    /// What a kind that is posted to makes of that body, for `concierge source try`.
    fn sample(&self, _source: &Source, _body: &[u8], _headers: &[(String, String)]) -> Result<Vec<Event>, String> {
        Err("nothing is posted to this kind of Source".into())
    }

    /// For a kind that is posted to: the path on the Harness's port. Only such a kind may be without a secret.
    fn endpoint(&self, _source: &Source) -> Option<String> {
        None
    }

    /// The largest body that may be posted to that endpoint.
    fn body_limit(&self, _source: &Source) -> usize {
        EVENT_BYTES
    }

    /// Whether the core is to call `poll`.
    fn polls(&self) -> bool {
        false
    }

    async fn poll(&self, _access: &Access, _followed: &[Followed]) -> Round {
        Round::default()
    }

    /// The Threads in the Source's scope to which the text links, without the Source's prefix.
    fn threads_in(&self, _source: &Source, _text: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether the Source watches that `owner/name` and can open pull requests there.
    fn hosts_repository(&self, _source: &Source, _repository: &str) -> bool {
        false
    }

    /// For a kind with no [`Forge`], as in version 1.0.0. Its pull requests cannot be merged or withdrawn.
    async fn open_pull_request(
        &self,
        _access: &Access,
        _new: &NewPullRequest,
    ) -> Result<OpenedPullRequest, SendFailure> {
        Err(SendFailure::Gone("this kind of Source has no pull requests".into()))
    }

    fn forge(&self) -> Option<&dyn Forge> {
        None
    }

    /// Such a kind polls too, for what it missed while it was not connected.
    fn listener(&self) -> Option<&dyn Listener> {
        None
    }

    fn conversation(&self) -> Option<&dyn Conversation> {
        None
    }
}
