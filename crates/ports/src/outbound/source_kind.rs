//! A kind of Source, such as webhooks or GitHub. It translates; the core decides who may start work.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::outbound::conversation::Conversation;
use crate::outbound::forge::Forge;
use crate::outbound::listener::Listener;
use crate::records::channel::{Outbound, SendFailure};
use crate::records::ids::CommitId;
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

    /// Returns the flag's first value, trimmed. A blank value counts as unset.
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
    /// The name under which we ourselves post on that service.
    pub bot_id: String,
}

/// What a Source's config says about a place, such as a conversation or a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    /// Only messages that address us count.
    Mentions,
    /// The place is not watched. It holds the reason's code, such as `conversation_not_listed`.
    Out(&'static str),
}

/// A place that outsiders can read, such as a public repository or a channel that is shared with another company.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenPlace {
    /// The place's name, as the operator writes it after `--answer-in`.
    pub name: String,
    /// A clause for the operator, such as "acme/site is a public repository".
    pub why: Why,
}

/// A Thread that is read whatever else the Source's config says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Followed {
    /// The Thread's key, without the Source's prefix.
    pub thread: String,
    /// For a pull request of ours: the commit that we last pushed, whose checks matter.
    pub head: Option<CommitId>,
}

/// What one poll found. The core stores the events and closures in the order of their times, and then the checkpoint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Round {
    /// The events, oldest first within each Thread. Returning an event twice is harmless.
    pub events: Vec<Event>,
    pub closures: Vec<Closure>,
    /// The next poll gets this as `source.polling.checkpoint`. It must not move past an event that is missing from this
    /// round.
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
    /// Turns the flags into a config. An error names the flag and what is allowed.
    fn configure(&self, flags: &Flags) -> Result<KindConfig, String>;
    /// Whether a stored config can be used. An error says how to mend it.
    fn check(&self, source: &Source) -> Result<(), Why>;
    /// Says whether the Source watches the `address` of one of its events. A config that cannot be read puts everything
    /// out of scope.
    fn scope(&self, source: &Source, address: &Value) -> Scope;
    /// Returns the place of that address, if outsiders can read it now and the Source's own flags do not name it. The
    /// core posts there only if it is the repository of a project, or the operator has allowed it.
    async fn open_place(&self, access: &Access, address: &Value) -> Result<Option<OpenPlace>, SendFailure>;
    /// The most characters that one message may have.
    fn text_limit(&self) -> usize;
    /// Posts a message. It may be called again for a message that has already arrived, so it must use `message.id` as
    /// the service's key.
    async fn send(&self, access: &Access, message: &Outbound) -> Result<(), SendFailure>;

    /// Converts an id from `--allow` or `--bot-allow` to the form that the kind's events use.
    fn listed_id<'a>(&self, written: &'a str) -> &'a str {
        written
    }

    /// Why flags that are valid may not do what was meant.
    fn warning(&self, _flags: &Flags) -> Option<&'static str> {
        None
    }

    /// The flags that name a file. `configure` gets the file's text in place of its name.
    fn documents(&self) -> &'static [&'static str] {
        &[]
    }

    /// The bots that the flags allow without `--bot-allow`. Choosing a monitoring tool's format allows that tool, for
    /// example.
    fn implied_bots(&self, _flags: &Flags) -> Vec<String> {
        Vec::new()
    }

    /// The secrets that a Source has besides its token, by name. The core reads them, and keeps them out of all text.
    fn secrets(&self, _source: &Source) -> Vec<(&'static str, SecretPlace)> {
        Vec::new()
    }

    /// Converts a posted body into events without storing them, for `concierge source try`.
    fn sample(&self, _source: &Source, _body: &[u8], _headers: &[(String, String)]) -> Result<Vec<Event>, String> {
        Err("nothing is posted to this kind of Source".into())
    }

    /// For a kind that is posted to: the path on the Harness's port. Only such a kind may be without a secret.
    fn endpoint(&self, _source: &Source) -> Option<String> {
        None
    }

    /// The largest body that may be posted to the Source's endpoint.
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

    fn forge(&self) -> Option<&dyn Forge> {
        None
    }

    /// A kind that has a listener must poll too, for the events that it missed while it was not connected.
    fn listener(&self) -> Option<&dyn Listener> {
        None
    }

    fn conversation(&self) -> Option<&dyn Conversation> {
        None
    }
}
