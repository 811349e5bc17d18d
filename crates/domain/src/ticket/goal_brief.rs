//! What a brief says of a goal: to its planner, to the workers of its steps, and to whoever finishes the whole.

use concierge_ports::records::goal::FiledStep;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;
use serde_json::{Value, json};

use crate::reference::Reference;
use crate::text;
use crate::ticket::goal;

/// `of_goal` is the goal that the Ticket works for, and `projects` are those that its steps may name.
pub fn compose(ticket: &Ticket, of_goal: Option<&Ticket>, projects: &[String]) -> Option<Value> {
    let locale = text::ticket_locale(ticket);
    if let Some((part, whole)) = ticket.state.part_of.as_ref().zip(of_goal) {
        let plan = whole.state.goal.as_ref()?;
        let note = if goal::is_step(ticket) { why::brief_step() } else { why::brief_whole() };
        let line = |step: &FiledStep| json!({"id": step.id, "title": step.title, "after": step.after});
        let mut brief = json!({"note": note.words(locale), "summary": plan.summary, "your_step": part.step, "steps": Vec::from_iter(plan.steps.iter().map(line))});
        match whole.spilled_intent() {
            Some(blob) => brief["read_request"] = Reference::Blob(blob).to_string().into(),
            None => brief["request"] = whole.intent.clone().into(),
        }
        return Some(brief);
    }
    // A clone that could not get the steps has only the request to go by.
    let own = ticket.state.goal.as_ref().filter(|own| !own.is_gathered || ticket.state.left_behind.is_none())?;
    let note = match (own.is_gathered, goal::is_planning(ticket)) {
        (true, _) if ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.keeps_commits) => {
            why::brief_whole()
        }
        (true, _) => why::goal_last_step(),
        (false, false) => why::brief_plan_or_work(),
        (false, true) if own.proposed.is_none() && own.steps.is_empty() => why::brief_plan(),
        (false, true) => why::brief_plan_again(),
    };
    let line = |step: &FiledStep| {
        let read = [Reference::Report(step.ticket.clone(), None), Reference::Diff(step.ticket.clone())]
            .map(|it| it.to_string());
        json!({"id": step.id, "title": step.title, "after": step.after, "state": step.state, "read": read})
    };
    let mut brief = json!({"note": note.words(locale)});
    if !own.is_gathered {
        brief["projects"] = projects.into();
    }
    if !own.steps.is_empty() {
        brief["steps"] = own.steps.iter().map(line).collect();
    }
    if own.proposed.is_some() {
        brief["read_plan"] = Reference::Report(ticket.id.clone(), Some(own.plan_report)).to_string().into();
    }
    Some(brief)
}
