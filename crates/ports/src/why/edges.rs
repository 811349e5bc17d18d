//! A reason where it leaves the core: in a table's columns, in JSON for tools and the command line, and as an error.

use serde::Serializer;
use serde_with::SerializeAs;

use super::Why;

impl Why {
    /// For the column that stands beside the English text. A quote has no value there, since the text says it all.
    pub fn to_coded(&self) -> Option<String> {
        match self {
            Self::Quote(_) => None,
            Self::Coded { .. } => serde_json::to_string(self).ok(),
        }
    }

    /// Reads the two columns. The text is never parsed, so that nobody's words can pose as a coded value.
    pub fn from_columns(text: String, coded: Option<&str>) -> Self {
        coded.and_then(|json| serde_json::from_str(json).ok()).unwrap_or(Self::Quote(text))
    }
}

/// Serializes a reason as its English words.
pub struct InEnglish;

impl SerializeAs<Why> for InEnglish {
    fn serialize_as<S: Serializer>(why: &Why, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&why.english())
    }
}

/// Carries a reason through code that wants a standard error. It displays in English.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.english())]
pub struct WhyError(pub Why);

impl From<Why> for WhyError {
    fn from(why: Why) -> Self {
        Self(why)
    }
}
