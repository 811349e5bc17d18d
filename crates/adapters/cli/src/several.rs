//! Commands that take several ids. An id that fails stops none of the others.

use anyhow::Result;
use concierge_ports::inbound::commands::Commands;
use concierge_ports::records::ids::TicketId;
use serde::Serialize;
use serde_json::json;

use crate::advice;
use crate::follow::Outcome;
use crate::output::{Output, without_controls};

/// Each id as it was written, with how the command went for it.
pub type Answers<T> = Vec<(String, Result<T>)>;

pub async fn each<T>(core: &dyn Commands, ids: Vec<String>, act: impl AsyncFn(TicketId) -> Result<T>) -> Answers<T> {
    let mut answers = Vec::new();
    for written in ids {
        let answer = match core.resolve_id(&written).await {
            Ok(id) => act(id).await,
            Err(error) => Err(error.into()),
        };
        answers.push((written, answer));
    }
    answers
}

/// Prints one answer as it is, and several as a list in the order of their ids.
pub fn print<T: Serialize>(mut answers: Answers<T>, output: Output, as_text: impl Fn(&T) -> String) -> Result<Outcome> {
    if answers.len() == 1 {
        let (_, only) = answers.remove(0);
        return output.print(&only?, as_text).map(|()| Outcome::Succeeded);
    }
    let mut outcome = Outcome::Succeeded;
    let mut values = Vec::new();
    let mut texts = Vec::new();
    for (id, answer) in answers {
        match answer {
            Ok(answer) => {
                values.push(serde_json::to_value(&answer)?);
                texts.push(as_text(&answer));
            }
            Err(error) => {
                let error = advice::worded(&error);
                eprintln!("{}", without_controls(&format!("concierge: {id}: {error}")));
                values.push(json!({"id": id, "error": error}));
                outcome = Outcome::Failed;
            }
        }
    }
    output.print(&values, |_| texts.join("\n")).map(|()| outcome)
}
