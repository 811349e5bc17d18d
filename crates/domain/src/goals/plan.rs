//! What makes a plan valid, and the order of its steps.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::goal::{Plan, PlanStep};
use concierge_ports::why::{self, Locale, Why};

use crate::{limits, text};

fn quoted(id: &str) -> String {
    format!("{:?}", text::clip(id, limits::STEP_ID_CHARS))
}

/// Checks sizes and ids, before anything is looked up.
pub fn validate(plan: &Plan) -> Result<(), Error> {
    if plan.steps.len() > limits::STEPS {
        return Err(Error::Invalid(why::plan_too_long(plan.steps.len(), limits::STEPS)));
    }
    if plan.steps.is_empty() {
        return Err(Error::Invalid(why::plan_has_no_steps()));
    }
    limits::required_text("summary", &plan.summary)?;
    limits::at_most("summary", &plan.summary, limits::STEP_CHARS)?;
    for (index, step) in plan.steps.iter().enumerate() {
        let is_plain = step.id.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter));
        if step.id.is_empty() || !is_plain || text::exceeds(&step.id, limits::STEP_ID_CHARS) {
            return Err(Error::Invalid(why::step_id_invalid(quoted(&step.id), limits::STEP_ID_CHARS)));
        }
        if plan.steps[..index].iter().any(|earlier| earlier.id == step.id) {
            return Err(Error::Invalid(why::step_id_repeated(quoted(&step.id))));
        }
        for (field, value, most) in
            [("title", &step.title, limits::TITLE_CHARS), ("text", &step.text, limits::STEP_CHARS)]
        {
            limits::required_text(why::step_field(field, &step.id), value)?;
            limits::at_most(why::step_field(field, &step.id), value, most)?;
        }
    }
    Ok(())
}

/// Puts each step after all that it waits for, and otherwise keeps the planner's order. `done` are the ids of the
/// steps that are in already.
pub fn put_in_order(plan: &mut Plan, done: &[String]) -> Result<(), Error> {
    for step in &mut plan.steps {
        step.after.sort();
        step.after.dedup();
    }
    for step in &plan.steps {
        if done.contains(&step.id) {
            return Err(Error::Invalid(why::step_is_done(quoted(&step.id))));
        }
        let is_known = |id: &&String| done.contains(id) || plan.steps.iter().any(|other| other.id == **id);
        if let Some(unknown) = step.after.iter().find(|id| !is_known(id)) {
            return Err(Error::Invalid(why::step_after_unknown(quoted(&step.id), quoted(unknown))));
        }
    }
    let (ordered, rest) = in_order(std::mem::take(&mut plan.steps), |step, other| step.after.contains(&other.id));
    if !rest.is_empty() {
        return Err(Error::Invalid(why::steps_in_circle(circle(&rest).join(" → "))));
    }
    plan.steps = ordered;
    Ok(())
}

/// Sorts items so that each follows all that it waits for. Returns apart those that are in or behind a circle.
pub fn in_order<T>(mut rest: Vec<T>, waits_for: impl Fn(&T, &T) -> bool) -> (Vec<T>, Vec<T>) {
    let mut ordered = Vec::new();
    while let Some(free) = rest.iter().position(|item| !rest.iter().any(|other| waits_for(item, other))) {
        ordered.push(rest.remove(free));
    }
    (ordered, rest)
}

/// One circle among steps that all wait for another of them, with its first step again at the end.
fn circle(steps: &[PlanStep]) -> Vec<&str> {
    let mut path = Vec::new();
    let mut next = steps.first();
    while let Some(step) = next {
        let start = path.iter().position(|id| *id == step.id);
        path.push(step.id.as_str());
        if let Some(start) = start {
            return path.split_off(start);
        }
        next = steps.iter().find(|other| step.after.contains(&other.id));
    }
    path
}

/// Takes steps out of the plan. What came after one of them comes after what it came after.
pub fn drop_steps(plan: &mut Plan, ids: &[String]) -> Result<(), Error> {
    let known: Vec<_> = plan.steps.iter().map(|step| step.id.as_str()).collect();
    if let Some(unknown) = ids.iter().find(|id| !known.contains(&id.as_str())) {
        return Err(Error::Invalid(why::no_such_step(quoted(unknown), known.join(", "))));
    }
    while let Some(index) = plan.steps.iter().position(|step| ids.contains(&step.id)) {
        let dropped = plan.steps.remove(index);
        for later in plan.steps.iter_mut().filter(|later| later.after.contains(&dropped.id)) {
            later.after.retain(|id| *id != dropped.id);
            later.after.extend(dropped.after.clone());
        }
    }
    Ok(())
}

/// A step's id, title, project, model and order, on one line.
pub fn heading(step: &PlanStep, locale: Locale) -> String {
    let after = (!step.after.is_empty()).then(|| why::plan_step_after(step.after.join(", ")).words(locale));
    let facts = Vec::from_iter([step.project.clone(), step.model.clone(), after].into_iter().flatten()).join("; ");
    let line = Why::Quote(format!("{}. {}", step.id, step.title));
    if facts.is_empty() { line } else { why::with_remark(line, facts) }.words(locale)
}

/// As `as_text`, but every step is named first, so that none is hidden where a long message is cut.
pub fn with_contents(plan: &Plan, locale: Locale) -> String {
    let contents: String = plan.steps.iter().map(|step| format!("- {}\n", heading(step, locale))).collect();
    format!("{contents}\n{}", as_text(plan, locale))
}

/// The whole plan as Markdown.
pub fn as_text(plan: &Plan, locale: Locale) -> String {
    let steps = plan.steps.iter().map(|step| format!("\n\n**{}**\n{}", heading(step, locale), step.text));
    plan.summary.clone() + &steps.collect::<String>()
}
