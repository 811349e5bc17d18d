//! `concierge project try`: a project's `setup` and `check` on its base, with no Ticket and no model.
//!
//! Only the engine reaches the sandbox, so the CLI asks for it with an effect, and reads what that stores.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::tryouts::{ProjectTrial, TrialStep};
use concierge_ports::outbound::checks::CheckRun;
use concierge_ports::outbound::repositories::{CloneSite, Protection, RepositoryError, Trust};
use concierge_ports::records::checkout::{Base, Checkout, Project, Stage};
use concierge_ports::records::grant::Grant;
use concierge_ports::records::ids::HostId;
use concierge_ports::store::effect::{Action, Effect};
use concierge_ports::why;
use serde_json::json;

use crate::change::draft::Draft;
use crate::change::outbox;
use crate::concierge::Concierge;
use crate::projects::{claim_outcome, project};
use crate::ticket::grants;

const OUTPUT_CHARS: usize = 3_000;

fn key(host: &HostId, project: &str) -> String {
    format!("trial:{host}:{project}")
}

fn lane(project: &str) -> String {
    format!("try:{project}")
}

/// Asks the engine for a trial. The answer has only the request's id and the project.
pub(super) fn request(draft: &mut Draft, project: &str) -> ProjectTrial {
    let trial = ProjectTrial { request: draft.hex(16), project: project.into(), ..ProjectTrial::default() };
    let action = Action::TryProject { project: project.into(), request: trial.request.clone() };
    draft.enqueue(draft.settings.host.clone(), lane(project), action);
    trial
}

impl Concierge {
    /// Asks the engine for a trial. Pass the answer to [`Self::finished_trial`].
    pub async fn ask_for_trial(&self, name: &str) -> Result<ProjectTrial, Error> {
        let mut draft = self.draft();
        let trial = request(&mut draft, project::named(&self.settings.projects, name)?.0);
        self.commit(draft).await.map(|()| trial)
    }

    pub async fn finished_trial(&self, asked: &ProjectTrial) -> Result<Option<ProjectTrial>, Error> {
        let is_over = !self.is_trial_pending(&asked.project).await?;
        let stored = self.latest_trial(&asked.project).await?;
        // A later trial may have replaced it, and is as good.
        Ok(stored.filter(|stored| is_over || stored.request == asked.request))
    }

    pub(super) async fn is_trial_pending(&self, project: &str) -> Result<bool, Error> {
        Ok(self.store().lane_head(&self.settings.host, &lane(project)).await?.is_some())
    }

    pub(super) async fn latest_trial(&self, project: &str) -> Result<Option<ProjectTrial>, Error> {
        let stored = self.store().remembered(&key(&self.settings.host, project)).await?;
        Ok(stored.and_then(|text| serde_json::from_str(&text).ok()))
    }

    pub(crate) async fn try_project(&self, effect: &Effect, name: &str, request: &str) -> Result<(), Error> {
        let mut trial = ProjectTrial { request: request.into(), project: name.into(), ..ProjectTrial::default() };
        let tried = match project::named(&self.settings.projects, name) {
            Ok((_, project)) => self.run_trial(name, project).await.map(|tried| (project, tried)),
            Err(error) => Err(RepositoryError::Unusable(error.why())),
        };
        match tried {
            Ok((project, (base, run, protection))) => {
                trial.protected = protection.by_default;
                trial.unmatched = protection.unmatched;
                self.fill_in_access(&mut trial, &run).await?;
                fill_in(&mut trial, project, &base, run);
                if trial.steps.iter().any(|step| step.step == Stage::Check && !step.ok) {
                    let proposed = self.ports.project_folders.propose(&project.path).unwrap_or_default().keys;
                    trial.proposed_setup = proposed.get("setup").and_then(|setup| setup.as_str()).map(Into::into);
                }
            }
            Err(error) => {
                let detail = self.scrubbed(&error.to_string()).await?;
                trial.steps.push(TrialStep { step: Stage::Clone, ok: false, ms: 0, detail });
                trial.advice = Some(match self.settings.projects.is_configured(name) {
                    true => format!("Mend the repository, or projects.{name} in the config."),
                    false => format!("Mend the repository, or use `concierge project set {name}`."),
                });
            }
        }
        let mut draft = self.draft();
        if self.is_next(effect).await? {
            outbox::settle(&mut draft, effect);
            draft.remember(key(&self.settings.host, name), json!(trial).to_string());
        }
        self.commit(draft).await
    }

    async fn fill_in_access(&self, trial: &mut ProjectTrial, run: &CheckRun) -> Result<(), Error> {
        let name = trial.project.as_str();
        let known = match run.has_setup_failed {
            true => self.setup_hosts(name).await?.unwrap_or_default(),
            false => self.add_setup_hosts(name, &run.reached_by_setup).await?,
        };
        let line = |wanted: &Grant| grants::config_line(Some(name), wanted);
        let grantable = run.output.denied.iter().filter(|denial| denial.is_grantable);
        trial.refused = grantable.map(|denial| line(&denial.wanted)).collect();
        let is_open = |wanted: &Grant| {
            known.iter().chain(grants::configured(&self.settings, Some(name))).any(|it| grants::covers(it, wanted))
        };
        let by_check = run.output.reached.iter().filter(|_| !run.has_setup_failed);
        trial.refused_outside = by_check.filter(|reached| !is_open(reached)).map(line).collect();
        trial.hosts = known.iter().map(grants::endpoint).collect();
        Ok(())
    }

    async fn run_trial(&self, name: &str, project: &Project) -> Result<(Base, CheckRun, Protection), RepositoryError> {
        let site = CloneSite {
            ticket: &format!("try.{name}").into(),
            project,
            checkout: &Checkout { project: name.into(), ..Checkout::default() },
            permission: self.settings.worker_permission,
            trust: Trust::Base,
            claim: None,
            limit: self.settings.command_limit,
        };
        let secrets = self.secret_finder(site.ticket).await?;
        let base = self.ports.clones.current_base(site).await?;
        let run = self.check_base(site, &base.commit, &secrets).await?;
        let protection = self.ports.checks.protection(site, &base.commit).await?;
        Ok((base, run, protection))
    }
}

fn fill_in(trial: &mut ProjectTrial, project: &Project, base: &Base, run: CheckRun) {
    let detail = format!("{} at {}", base.name, base.commit.chars().take(12).collect::<String>());
    trial.steps.push(TrialStep { step: Stage::Clone, ok: true, ms: run.times.files.as_millis(), detail });
    let last = if run.has_setup_failed { Stage::Setup } else { Stage::Check };
    let commands = [(Stage::Setup, &project.setup, run.times.setup), (Stage::Check, &project.check, run.times.check)];
    for (step, command, took) in commands.into_iter().filter(|(step, ..)| *step <= last) {
        // The detail is stored and a command may have a secret in it, so the command is never quoted.
        let (ok, detail) = if command.is_none() {
            (true, "the project has none".into())
        } else if step == last && !run.output.succeeded() {
            (false, format!("it {}", claim_outcome::describe(&run.output, OUTPUT_CHARS).english()))
        } else if step == Stage::Check && !run.rewritten.is_empty() {
            (false, format!("it changes tracked files: {}", run.rewritten.join(", ")))
        } else {
            (true, String::new())
        };
        trial.steps.push(TrialStep { step, ok, ms: took.as_millis(), detail });
    }
    trial.ok = trial.steps.iter().all(|step| step.ok);
    trial.advice = advice(project, &run);
    trial.log = run.log;
}

fn advice(project: &Project, run: &CheckRun) -> Option<String> {
    let output = &run.output;
    let says = |words: &str| output.stdout.contains(words) || output.stderr.contains(words);
    let advice = match () {
        () if output.succeeded() && !run.rewritten.is_empty() => {
            "Commit what the check changes, or make it change nothing, such as with `--check` in place of `--fix`."
        }
        () if output.succeeded() => {
            return project.check.is_none().then(|| "Add a `check`, or no work is checked.".into());
        }
        () if output.timed_out => "Make it end by itself, as a watch mode does not, or raise `commandLimitMs`.",
        () if output.denied.iter().any(|denial| denial.is_grantable) => {
            "The sandbox has refused it something. If it needs that, add the line above to the config."
        }
        () if says("Read-only file system") || says("EROFS") => {
            "The sandbox lets it write only in the working copy, its own home and the temp directory. Have it \
             install and write there."
        }
        () if output.exit_code == Some(claim_outcome::BROKEN_PIPE) => return Some(why::broken_pipe_advice().english()),
        () if output.exit_code == Some(127) => "Have `setup` install that program, or put it on the Harness's PATH.",
        () if run.has_setup_failed => "Mend `setup`. If it needs an ignored file of yours, name that in `copy`.",
        () => {
            "If the check passes for you, it needs something that is not committed. `setup` must install that, or \
             `copy` name it. If not, mend the base."
        }
    };
    Some(advice.into())
}
