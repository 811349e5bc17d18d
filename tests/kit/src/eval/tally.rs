//! The score of a run.

use std::fmt::{self, Display};

use anyhow::Result;

#[derive(Default)]
pub struct Tally {
    right: usize,
    pub scored: usize,
    unscored: usize,
}

impl Tally {
    /// Counts a case by what was wrong in it, and returns its line. An error says nothing about the model's choices, so
    /// that case is left out of the score.
    pub fn count(&mut self, id: &str, outcome: Result<Option<String>>) -> String {
        self.right += usize::from(matches!(outcome, Ok(None)));
        self.scored += usize::from(outcome.is_ok());
        self.unscored += usize::from(outcome.is_err());
        match outcome {
            Ok(None) => format!("right  {id}"),
            Ok(Some(fault)) => format!("WRONG  {id}: {fault}"),
            Err(error) => format!("NO SCORE  {id}: {error:#}"),
        }
    }
}

impl Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} of {}", self.right, self.scored)?;
        if self.unscored > 0 {
            write!(formatter, ", and {} with no score", self.unscored)?;
        }
        Ok(())
    }
}
