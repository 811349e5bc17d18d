//! Which model a Ticket works with. Its worker has one and its reviewer another, and each keeps its own.

use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;

fn is_reviewers_turn(ticket: &Ticket) -> bool {
    ticket.life.submission().is_some()
}

/// That of whoever works on it now, or does next.
pub fn kept(ticket: &Ticket) -> Option<&String> {
    if is_reviewers_turn(ticket) { &ticket.state.review.model } else { &ticket.state.model }.as_ref()
}

pub fn keep(ticket: &mut Ticket, name: Option<String>) {
    *if is_reviewers_turn(ticket) { &mut ticket.state.review.model } else { &mut ticket.state.model } = name;
}

/// `name` is as `choose_model` gave it.
pub fn choose(ticket: &mut Ticket, name: String) {
    (ticket.state.model, ticket.state.is_model_chosen) = (Some(name), true);
}

/// What the config names for a Ticket that has none yet.
pub fn configured<'a>(settings: &'a Settings, ticket: &Ticket) -> Option<&'a String> {
    if is_reviewers_turn(ticket) {
        return settings.review_model.as_ref();
    }
    let project = ticket.state.checkout.as_ref().and_then(|checkout| settings.projects.get(&checkout.project));
    project.and_then(|project| project.model.as_ref()).or(settings.worker_model.as_ref())
}

/// Each model that the config names, after its key.
pub fn all_configured(settings: &Settings) -> impl Iterator<Item = (String, &String)> {
    let general = [("workerModel".into(), &settings.worker_model), ("reviewModel".into(), &settings.review_model)];
    let of_projects = settings.projects.iter().map(|(name, it)| (format!("projects.{name}.model"), &it.model));
    general.into_iter().chain(of_projects).filter_map(|(key, model)| Some((key, model.as_ref()?)))
}

/// Whether nobody chose its model and that has never answered it, so that nothing is lost by taking another.
pub fn is_tentative(ticket: &Ticket) -> bool {
    let has_answered = kept(ticket).is_some_and(|name| ticket.state.spend.by_model.contains_key(name));
    !has_answered && (is_reviewers_turn(ticket) || !ticket.state.is_model_chosen)
}

/// A choice holds for all that builds on the Ticket, unless that has its own.
pub fn inherit_choice(ticket: &mut Ticket, predecessor: &Ticket) {
    if let Some(name) = predecessor.state.model.clone()
        && predecessor.state.is_model_chosen
        && ticket.state.model.is_none()
    {
        choose(ticket, name);
    }
}
