//! Adding, changing and removing a project, for the command line, a Router and the panel.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::projects::{ProjectAction, ProjectOrder, ProjectView, ProjectsView, TrialState};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::project_folders::{ProjectKeys, Proposal};
use concierge_ports::records::checkout::Project;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};
use serde_json::Value;

use crate::concierge::added_projects::AddedProjects;
use crate::concierge::{Concierge, retrying};
use crate::outages::incident;
use crate::projects::cases::{listing, trial};
use crate::projects::reach::{self, Via};
use crate::projects::{keys, project};
use crate::text;
use crate::ticket::holds;

/// A change of one of these keys is followed by a trial.
const TRIED_KEYS: [&str; 5] = ["path", "base", "setup", "check", "copy"];
const TICKETS_NAMED: usize = 10;

/// A project as an order would leave it.
struct Planned {
    name: String,
    keys: ProjectKeys,
    missing_tools: Vec<String>,
}

fn required(key: &str) -> Error {
    Error::Invalid(why::value_required(key))
}

impl Concierge {
    pub(crate) async fn take_project_order(
        &self,
        caller: &Caller,
        via: Via,
        order: &ProjectOrder,
    ) -> Result<ProjectsView, Error> {
        self.as_router(caller).await?;
        if order.action == ProjectAction::List {
            return self.list_projects(order.name.as_deref()).await;
        }
        holds::require_operator(caller.is_attended(), &why::to_change_projects())?;
        let mut changes = keys::parse(order.keys.as_deref().unwrap_or_default())?;
        reach::check_keys(via, &changes)?;
        if let Some(Value::String(path)) = changes.get_mut("path") {
            *path = reach::checked_path(&*self.ports.project_folders, &self.settings.own_places, via, path)?;
        }
        // The keys that say what workers get were set for the old repository, and must not follow to another.
        if order.action == ProjectAction::Set
            && let Some(path) = changes.get("path")
        {
            let added = self.refresh_projects().await?;
            let (_, before) = self.added_project(&added, order)?;
            if before.get("path") != Some(path) {
                reach::check_keys(via, before)?;
            }
        }
        let view = retrying(|| async {
            match order.action {
                ProjectAction::Remove => self.remove_project(order).await,
                _ => self.put_project(order, &changes).await,
            }
        });
        let view = view.await?;
        self.refresh_projects().await?;
        Ok(view)
    }

    async fn put_project(&self, order: &ProjectOrder, changes: &ProjectKeys) -> Result<ProjectsView, Error> {
        let mut added = self.refresh_projects().await?;
        let is_new = order.action == ProjectAction::Add;
        let Planned { name, keys, missing_tools } = match is_new {
            true => self.plan_new_project(order, changes)?,
            false => self.plan_changed_project(&added, order, changes).await?,
        };
        let project = self.checked_project(&name, &keys).await?;
        let base = self.ports.project_folders.base_name(&project).await.map_err(Error::Invalid)?;
        let shown = listing::view(&name, &project, Some(&keys));
        let message = |first: &Why| {
            let lacks_tools = (!missing_tools.is_empty()).then(|| why::project_lacks_tools(missing_tools.join(", ")));
            let lacks_check = project.check.is_none().then(why::project_lacks_check);
            let sentences = [Some(first), lacks_tools.as_ref(), lacks_check.as_ref()].into_iter().flatten();
            sentences.map(Why::english).collect::<Vec<_>>().join(" ")
        };
        if order.dry_run == Some(true) {
            let message = message(&why::project_left_alone());
            return Ok(ProjectsView { message, projects: vec![shown], trial_request: None });
        }

        let done = if is_new { why::project_added(&name, &base) } else { why::project_changed(&name, &base) };
        let mut installation = self.store().installation().await?;
        let mut draft = self.draft();
        added.by_name.insert(name.clone(), keys);
        self.save_projects(&mut draft, added).await?;
        incident::end_for_returned_projects(&mut draft, &mut installation, |it| it.eq_ignore_ascii_case(&name));
        let needs_trial = TRIED_KEYS.iter().any(|key| changes.contains_key(*key));
        let trial_request = needs_trial.then(|| trial::request(&mut draft, &name).request);
        draft.log_general(LogKind::ProjectChanged, done.clone());
        self.commit(draft).await?;
        let shown = ProjectView { tried: needs_trial.then_some(TrialState::Pending), ..shown };
        Ok(ProjectsView { message: message(&done), projects: vec![shown], trial_request })
    }

    fn plan_new_project(&self, order: &ProjectOrder, changes: &ProjectKeys) -> Result<Planned, Error> {
        let path = changes.get("path").and_then(Value::as_str).ok_or_else(|| required("path"))?;
        let name = order.name.as_deref().map_or_else(|| keys::name_of(path), |name| name.trim().into());
        // One repository may be two projects, but only under a name that the operator has chosen.
        let is_same = |(known, project): &(&String, &Project)| {
            known.eq_ignore_ascii_case(&name) || order.name.is_none() && project.path == path
        };
        if let Some((known, project)) = self.settings.projects.iter().find(is_same)
            && order.dry_run != Some(true)
        {
            return Err(Error::Invalid(why::project_exists(known, &project.path)));
        }
        let Proposal { keys: proposed, missing_tools } = match self.ports.project_folders.propose(path) {
            Err(_) if changes.contains_key("setup") && changes.contains_key("check") => Proposal::default(),
            proposal => proposal.map_err(Error::Invalid)?,
        };
        let keys = keys::overlaid(ProjectKeys::from_iter([("path".into(), path.into())]), &proposed);
        Ok(Planned { name, keys: keys::overlaid(keys, changes), missing_tools })
    }

    async fn plan_changed_project(
        &self,
        added: &AddedProjects,
        order: &ProjectOrder,
        changes: &ProjectKeys,
    ) -> Result<Planned, Error> {
        let (name, before) = self.added_project(added, order)?;
        if self.settings.projects.is_configured(name) {
            return Err(Error::Invalid(why::project_is_configured(name)));
        }
        if changes.is_empty() {
            return Err(Error::Invalid(why::project_key_malformed()));
        }
        let keys = keys::overlaid(before.clone(), changes);
        if keys.get("path") != before.get("path") {
            self.require_unneeded(name).await?;
        }
        Ok(Planned { name: name.clone(), keys, missing_tools: Vec::new() })
    }

    async fn checked_project(&self, name: &str, keys: &ProjectKeys) -> Result<Project, Error> {
        let project = self.ports.project_folders.read(name, keys).map_err(Error::Invalid)?;
        let mut screen = self.screen().await?;
        if !project.copy.is_empty() {
            for file in &self.ports.secrets.copied_from(&project).await.map_err(Error::Invalid)? {
                screen.copied.learn(file);
            }
        }
        keys::refuse_secrets(&screen, keys)?;
        Ok(project)
    }

    async fn remove_project(&self, order: &ProjectOrder) -> Result<ProjectsView, Error> {
        let mut added = self.refresh_projects().await?;
        let name = self.added_project(&added, order)?.0.clone();
        // Where the config has taken the project over, its Tickets do not need the added one.
        if !self.settings.projects.is_configured(&name) {
            self.require_unneeded(&name).await?;
            self.require_no_new_work(&name).await?;
        }
        if order.dry_run == Some(true) {
            return Ok(ProjectsView { message: why::project_left_alone().english(), ..ProjectsView::default() });
        }
        let done = why::project_removed(&name);
        let mut draft = self.draft();
        added.by_name.remove(&name);
        self.save_projects(&mut draft, added).await?;
        draft.log_general(LogKind::ProjectChanged, done.clone());
        self.commit(draft).await?;
        Ok(ProjectsView { message: done.english(), ..ProjectsView::default() })
    }

    fn added_project<'a>(
        &self,
        added: &'a AddedProjects,
        order: &ProjectOrder,
    ) -> Result<(&'a String, &'a ProjectKeys), Error> {
        let name = order.name.as_deref().ok_or_else(|| required("name"))?.trim();
        project::named(&added.by_name, name).or_else(|_| {
            project::named(&self.settings.projects, name)?;
            Err(Error::Invalid(why::project_is_configured(text::clip(name, 80))))
        })
    }

    /// Fails while a schedule or a Source would open Tickets on the project that no other host could take.
    async fn require_no_new_work(&self, name: &str) -> Result<(), Error> {
        let is_it = |project: &String| project.eq_ignore_ascii_case(name);
        let mut others = self.store().hosts().await?.into_iter().filter(|host| host.id != self.settings.host);
        if others.any(|host| host.state.projects.keys().any(is_it)) {
            return Ok(());
        }
        let (schedules, sources) = (self.store().schedules().await?, self.store().sources().await?);
        let schedules = schedules.iter().filter(|it| it.next_at.is_some() && it.state.plan.project.iter().any(is_it));
        let sources = sources.iter().filter(|it| it.enabled && it.common().project.iter().any(is_it));
        let names: Vec<_> = schedules.map(|it| it.id.as_str()).chain(sources.map(|it| it.id.as_str())).collect();
        if names.is_empty() { Ok(()) } else { Err(Error::Invalid(why::project_gets_work(name, names.join(", ")))) }
    }

    /// Fails while an open Ticket or a result that may still land needs the project on this host.
    async fn require_unneeded(&self, name: &str) -> Result<(), Error> {
        let unlanded =
            [LandingState::Waiting, LandingState::Landing, LandingState::BeingRevised].map(TicketQuery::Landing);
        let needs_it = |ticket: &Ticket| {
            let mut branches = ticket.state.goal.iter().filter(|_| ticket.is_open()).flat_map(|goal| &goal.branches);
            branches.any(|(it, branch)| it.eq_ignore_ascii_case(name) && branch.host == self.settings.host)
                || !self.is_elsewhere(ticket) && project::name(ticket).is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        let mut ids = Vec::new();
        for query in [TicketQuery::Open].into_iter().chain(unlanded) {
            let tickets = self.store().tickets(query, u32::MAX).await?;
            ids.extend(tickets.into_iter().filter(needs_it).map(|ticket| ticket.id.to_string()));
        }
        if ids.is_empty() {
            return Ok(());
        }
        ids.truncate(TICKETS_NAMED);
        Err(Error::Invalid(why::project_is_needed(name, ids.join(", "))))
    }
}
