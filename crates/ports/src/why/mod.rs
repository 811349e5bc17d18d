//! Reasons as values, and the one catalogue that words them in English and Chinese.
//!
//! A reason is stored as its code and its arguments, and is put into words only where it is shown. The compiler checks
//! that each entry has both languages, and that both use every argument. Codes and the names of arguments are stored
//! data, so they are never renamed. An English noun follows its number as in `{count} step{count:#}`.

mod edges;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt::Display;

pub use edges::{InEnglish, WhyError};
use serde::{Deserialize, Serialize};

/// Declares the entries of one subject. Each becomes a function that makes its [`Why`].
macro_rules! catalogue {
    ($($(#[$meta:meta])* $code:ident($($argument:ident),*) { en: $english:literal, zh: $chinese:literal $(,)? })*) => {
        $(
            $(#[$meta])*
            #[doc = ""]
            #[doc = $english]
            pub fn $code($($argument: impl super::Argument),*) -> super::Why {
                let args = [$((stringify!($argument).into(), super::Argument::into_why($argument))),*];
                super::Why::Coded { code: stringify!($code).into(), args: args.into() }
            }
        )*

        /// The words for a code, if it is one of this subject's.
        pub(super) fn words(code: &str, locale: super::Locale, argument: &dyn Fn(&str) -> String) -> Option<String> {
            Some(match (code, locale) {
                $(
                    (stringify!($code), super::Locale::English) => {
                        format!($english, $($argument = super::Worded(argument(stringify!($argument)))),*)
                    }
                    (stringify!($code), super::Locale::Chinese) => {
                        format!($chinese, $($argument = super::Worded(argument(stringify!($argument)))),*)
                    }
                )*
                _ => return None,
            })
        }
    };
}

/// Declares the catalogue's files. Their entries share one namespace, so a code that two of them have is an error.
macro_rules! subjects {
    ($($subject:ident),* $(,)?) => {
        $(
            mod $subject;
            pub use $subject::*;
        )*

        fn look_up(code: &str, locale: Locale, argument: &dyn Fn(&str) -> String) -> Option<String> {
            None$(.or_else(|| $subject::words(code, locale, argument)))*
        }
    };
}

subjects! {
    added_projects,
    advice,
    attachments,
    brief,
    cleanup,
    config,
    decisions,
    deliveries,
    flags,
    forge,
    general,
    github,
    goals,
    handover,
    hosts,
    inbox,
    landing,
    machine,
    messages,
    models,
    notes,
    notifications,
    outages,
    panel,
    previews,
    projects,
    proof,
    queue,
    reading,
    reports,
    repositories,
    requests,
    results,
    reverts,
    reviewer,
    schedules,
    secrets,
    serving,
    slack,
    sources,
    startup,
    stats,
    supervision,
    threads,
    tickets,
    webhooks,
    worktrees,
}

/// An argument in words. With `#`, it prints the ending of the English noun that it counts.
struct Worded(String);

impl Display for Worded {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (formatter.alternate(), self.0.as_str()) {
            (false, text) => formatter.write_str(text),
            (true, "1") => Ok(()),
            (true, _) => formatter.write_str("s"),
        }
    }
}

/// A language in which a reason can be worded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
pub enum Locale {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh")]
    Chinese,
}

/// Why something is so, or what is wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Why {
    /// Text that is shown as it is: a name, a number, somebody else's words, or a sentence that an older version stored.
    Quote(String),
    /// An entry of the catalogue.
    Coded {
        code: String,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        args: BTreeMap<String, Why>,
    },
}

impl Default for Why {
    fn default() -> Self {
        Self::Quote(String::new())
    }
}

impl Why {
    /// Whether it says nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn quote(text: impl Display) -> Self {
        Self::Quote(text.to_string())
    }

    /// Makes one reason of a list, with an entry such as [`two_clauses`]. It joins halves, so that a long list does not
    /// nest deeper than JSON can be read.
    pub fn join(reasons: &[Self], pair: fn(Self, Self) -> Self) -> Option<Self> {
        if reasons.len() < 2 {
            return reasons.first().cloned();
        }
        let (first, second) = reasons.split_at(reasons.len() / 2);
        Some(pair(Self::join(first, pair)?, Self::join(second, pair)?))
    }

    pub fn argument(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Quote(_) => None,
            Self::Coded { args, .. } => args.get(name),
        }
    }

    pub fn words(&self, locale: Locale) -> String {
        match self {
            Self::Quote(text) => text.clone(),
            Self::Coded { code, args } => {
                let argument = |name: &str| args.get(name).map(|value| value.words(locale)).unwrap_or_default();
                // A newer version on another host may have stored a code that this one lacks.
                let unknown =
                    || format!("{code} ({})", Vec::from_iter(args.keys().map(|name| argument(name))).join(", "));
                look_up(code, locale, &argument).unwrap_or_else(unknown)
            }
        }
    }

    /// For models, the command line and logs.
    pub fn english(&self) -> String {
        self.words(Locale::English)
    }

    /// The same reason with each quoted text edited, as for scrubbing or shortening.
    pub fn map_quotes(&self, edit: &dyn Fn(&str) -> String) -> Self {
        match self {
            Self::Quote(text) => Self::Quote(edit(text)),
            Self::Coded { code, args } => {
                let args = args.iter().map(|(name, value)| (name.clone(), value.map_quotes(edit))).collect();
                Self::Coded { code: code.clone(), args }
            }
        }
    }
}

/// What an entry takes: another reason, or anything that is quoted as it displays.
pub trait Argument {
    fn into_why(self) -> Why;
}

impl<T: Display> Argument for T {
    fn into_why(self) -> Why {
        Why::quote(self)
    }
}

impl Argument for Why {
    fn into_why(self) -> Why {
        self
    }
}

impl Argument for &Why {
    fn into_why(self) -> Why {
        self.clone()
    }
}

impl From<&Why> for Why {
    fn from(why: &Why) -> Self {
        why.clone()
    }
}
