//! Showing this host's projects.

use concierge_ports::inbound::projects::{ProjectView, ProjectsView, TrialState};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::project_folders::ProjectKeys;
use concierge_ports::records::checkout::Project;

use crate::concierge::Concierge;
use crate::projects::{keys, project};

/// `added` has the keys of a project that is not in the config.
pub(super) fn view(name: &str, project: &Project, added: Option<&ProjectKeys>) -> ProjectView {
    let shown = |command: &Option<String>| command.clone().filter(|_| added.is_some());
    ProjectView {
        name: name.into(),
        path: project.path.clone(),
        is_in_config: added.is_none(),
        setup: shown(&project.setup),
        check: shown(&project.check),
        preview: shown(&project.preview),
        keep: project.keep.clone(),
        yaml: added.map(|added| keys::yaml(name, added)),
        tried: None,
        advice: None,
    }
}

impl Concierge {
    pub(super) async fn list_projects(&self, only: Option<&str>) -> Result<ProjectsView, Error> {
        let added = self.refresh_projects().await?;
        let all = &self.settings.projects;
        let listed = match only {
            Some(name) => vec![project::named(all, name)?],
            None => all.iter().collect(),
        };
        let mut projects = Vec::new();
        for (name, project) in listed {
            let mut shown = view(name, project, added.by_name.get(name).filter(|_| !all.is_configured(name)));
            if self.is_trial_pending(name).await? {
                shown.tried = Some(TrialState::Pending);
            } else if let Some(trial) = self.latest_trial(name).await? {
                let failed = trial.steps.iter().filter(|step| !step.ok);
                let lines = failed.map(|step| format!("{}: {}", step.step, step.detail)).chain(trial.advice);
                shown.advice = Some(lines.collect::<Vec<_>>().join("\n")).filter(|advice| !advice.is_empty());
                shown.tried = Some(if trial.ok { TrialState::Passed } else { TrialState::Failed });
            }
            projects.push(shown);
        }
        Ok(ProjectsView { projects, ..ProjectsView::default() })
    }
}
