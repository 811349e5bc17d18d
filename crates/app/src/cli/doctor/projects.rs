//! Git, and each project.

use concierge_domain::Concierge;
use concierge_git::Problem;
use concierge_ports::records::checkout::{Base, Project};
use concierge_ports::records::landing::LandPolicy;

use super::{Findings, Level};

pub async fn check(core: &Concierge, findings: &mut Findings) -> anyhow::Result<()> {
    let projects = &core.settings().projects;
    match concierge_git::git_version().await {
        Ok(version) => findings.add("git", Level::Ok, version),
        Err(error) => {
            let level = if projects.is_empty() { Level::Warning } else { Level::Problem };
            findings.add("git", level, format!("{error}. Projects need a recent git on the Harness's PATH"));
            return Ok(());
        }
    }
    for (name, project) in projects {
        let no_forge = if project.pull_requests { core.forge_of(project).await?.err() } else { None };
        let base = concierge_git::base_of(project).await;
        let (level, detail) = match (&base, no_forge) {
            (Err(error), _) => {
                (Level::Problem, format!("{error}. Mend the repository, or projects.{name} in the config"))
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
            name_lacks(name, project, &base, findings).await;
        }
    }
    Ok(())
}

async fn name_lacks(name: &str, project: &Project, base: &Base, findings: &mut Findings) {
    let lacks = concierge_git::problems(project, &base.commit).await;
    for lack in lacks.unwrap_or_else(|error| vec![Problem::Fatal(error.to_string())]) {
        let (level, detail) = match lack {
            Problem::Fatal(detail) => (Level::Problem, detail),
            Problem::Partial(detail) => (Level::Warning, detail),
        };
        findings.add(&format!("clones of {name}"), level, detail);
    }
}
