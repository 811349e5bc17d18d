//! Which model a Ticket works with. Its worker has one and its reviewer another, and each keeps its own.

use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;

fn is_with_reviewer(ticket: &Ticket) -> bool {
    ticket.life.submission().is_some()
}

/// The model of whoever works on the Ticket now or next: its worker or its reviewer.
pub fn current(ticket: &Ticket) -> Option<&String> {
    if is_with_reviewer(ticket) { &ticket.state.review.model } else { &ticket.state.model }.as_ref()
}

/// The names in a list of models, from cheap to strong. One name is a list too.
pub fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '，']).map(str::trim).filter(|name| !name.is_empty())
}

/// The model of a list with which the Ticket goes on. Each reviewer that has failed moves its successor up.
pub fn first_for(ticket: &Ticket, list: &str) -> String {
    let failures = ticket.life.submission().map_or(0, |submission| submission.failures as usize);
    names(list).take(failures + 1).last().unwrap_or_default().into()
}

/// Sets the model of whoever works next. Of a list, a worker keeps the rest for later.
pub fn set_current(ticket: &mut Ticket, list: Option<String>) {
    let name = list.as_ref().map(|list| first_for(ticket, list));
    if is_with_reviewer(ticket) {
        ticket.state.review.model = name;
    } else if ticket.state.model != list {
        set_workers(ticket, list.as_deref());
    }
}

fn set_workers(ticket: &mut Ticket, list: Option<&str>) {
    let mut all = names(list.unwrap_or_default()).map(String::from);
    ticket.state.model = list.map(|_| all.next().unwrap_or_default());
    ticket.state.stronger_models = all.collect();
}

/// Sets the worker's models as an explicit choice. `list` must come from `choose_model`.
pub fn choose(ticket: &mut Ticket, list: String) {
    set_workers(ticket, Some(&list));
    ticket.state.is_model_chosen = true;
}

/// The model that the config names for a Ticket that has none yet.
pub fn configured<'a>(settings: &'a Settings, ticket: &Ticket) -> Option<&'a String> {
    if is_with_reviewer(ticket) {
        return settings.review_model.as_ref();
    }
    let project = ticket.state.checkout.as_ref().and_then(|checkout| settings.projects.get(&checkout.project));
    project.and_then(|project| project.model.as_ref()).or(settings.worker_model.as_ref())
}

/// Each config key that names a model, with that model.
pub fn all_configured(settings: &Settings) -> impl Iterator<Item = (String, &String)> {
    let general = [("workerModel".into(), &settings.worker_model), ("reviewModel".into(), &settings.review_model)];
    let of_projects = settings.projects.iter().map(|(name, it)| (format!("projects.{name}.model"), &it.model));
    general.into_iter().chain(of_projects).filter_map(|(key, model)| Some((key, model.as_ref()?)))
}

/// Whether the Ticket's model is only a default and has never answered it, so that switching loses nothing.
pub fn is_tentative(ticket: &Ticket) -> bool {
    let has_answered = current(ticket).is_some_and(|name| ticket.state.spend.by_model.contains_key(name));
    !has_answered
        && (is_with_reviewer(ticket) || !ticket.state.is_model_chosen && ticket.state.earlier_models.is_empty())
}

/// Passes an explicit choice of model on to a Ticket that builds on this one and has no model yet.
pub fn inherit_choice(ticket: &mut Ticket, predecessor: &Ticket) {
    if let Some(name) = predecessor.state.model.clone()
        && predecessor.state.is_model_chosen
        && ticket.state.model.is_none()
    {
        choose(ticket, name);
        ticket.state.stronger_models.clone_from(&predecessor.state.stronger_models);
    }
}

/// The Ticket's whole list: the models that have given way, its worker's, and those that would take over.
pub fn all(ticket: &Ticket) -> impl Iterator<Item = &str> {
    let state = &ticket.state;
    state.earlier_models.iter().chain(&state.model).chain(&state.stronger_models).map(String::as_str)
}
