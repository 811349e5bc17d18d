//! Git, and each project.

use concierge_ports::inbound::commands::Commands;
use concierge_ports::records::checkout::{Base, Project};
use concierge_ports::records::landing::LandPolicy;

use super::{Findings, Level};
use crate::ports::{CloneProblem, Git};

pub async fn check(core: &dyn Commands, git: &dyn Git, findings: &mut Findings) -> anyhow::Result<()> {
    let projects = &core.config().projects;
    match git.version().await {
        Ok(version) => findings.add("git", Level::Ok, version),
        Err(error) => {
            let level = if projects.is_empty() { Level::Warning } else { Level::Problem };
            findings.add("git", level, format!("{error}. Projects need a recent git on the Harness's PATH"));
            return Ok(());
        }
    }
    for (name, project) in projects {
        let no_forge = if project.pull_requests { core.pull_request_problem(project).await? } else { None };
        let base = git.base_of(project).await;
        let (level, detail) = match (&base, no_forge) {
            (Err(error), _) => {
                let keys = match projects.is_configured(name) {
                    true => format!("projects.{name} in the config"),
                    false => format!("use `concierge project set {name}`"),
                };
                (Level::Problem, format!("{error}. Mend the repository, or {keys}"))
            }
            (Ok(_), Some(advice)) => (Level::Problem, advice),
            (Ok(Base { name: base, .. }), None) => (Level::Ok, format!("work starts from {base} in {}", project.path)),
        };
        findings.add(&format!("project {name}"), level, detail);
        if project.land == LandPolicy::Auto && project.check.is_none() && !project.review {
            let advice = format!(
                "with no check and no review its results are unchecked, so they wait for you despite `land: auto`. \
                 Set projects.{name}.check, or `review: true`"
            );
            findings.add(&format!("landing of {name}"), Level::Warning, advice);
        }
        if let Ok(base) = base {
            check_clones(git, name, project, &base, findings).await;
        }
    }
    Ok(())
}

async fn check_clones(git: &dyn Git, name: &str, project: &Project, base: &Base, findings: &mut Findings) {
    let problems = git.clone_problems(project, &base.commit).await;
    let problems = problems.unwrap_or_else(|error| vec![CloneProblem { is_fatal: true, detail: error.to_string() }]);
    for CloneProblem { is_fatal, detail } in problems {
        let level = if is_fatal { Level::Problem } else { Level::Warning };
        findings.add(&format!("clones of {name}"), level, detail);
    }
}
