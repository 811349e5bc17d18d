//! What a host knows of its own sandbox, and whether outside Tickets may run there.

use serde::{Deserialize, Serialize};

use crate::outbound::sandbox::{Canary, CanaryRun, Mechanism};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Isolation {
    /// The latest, or why it could not be made.
    pub run: Option<Result<CanaryRun, String>>,
    /// The one whose gaps the operator has accepted.
    pub accepted: Option<CanaryRun>,
}

impl Isolation {
    /// The run, if it has shown that something is not enforced.
    pub fn incomplete(&self) -> Option<&CanaryRun> {
        let run = self.run.as_ref()?.as_ref().ok()?;
        (run.mechanism != Mechanism::Namespaces || !run.reached.is_empty()).then_some(run)
    }

    /// An acceptance does not cover another mechanism, or a canary that was hidden then.
    pub fn is_accepted(&self) -> bool {
        self.incomplete().zip(self.accepted.as_ref()).is_some_and(|(run, accepted)| {
            let is_known = |canary: &Canary| accepted.reached.contains(canary);
            run.mechanism == accepted.mechanism && run.reached.iter().all(is_known)
        })
    }

    /// Where no command can run at all, nothing is held for this reason: the sandbox refuses each one.
    pub fn holds_outside_work(&self) -> bool {
        self.incomplete().is_some() && !self.is_accepted()
    }
}
