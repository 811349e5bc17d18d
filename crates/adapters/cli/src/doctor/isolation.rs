//! Whether the sandbox holds, by a real command against canaries.

use concierge_ports::outbound::sandbox::Mechanism;
use concierge_ports::records::ticket::Permission;

use super::{Findings, Level};
use crate::{Installation, isolation};

pub async fn check(installation: &Installation, findings: &mut Findings) -> anyhow::Result<()> {
    let (known, is_fresh) = isolation::test_now(installation).await?;
    let when = if is_fresh { "" } else { " This is from the engine's last try." };
    let (level, detail) = match &known.run {
        _ if installation.core.config().worker_permission == Permission::DangerFullAccess => (
            Level::Warning,
            "with workerPermission: danger-full-access, workers can read and send all that you can".into(),
        ),
        None => (Level::Warning, "it has not been tried yet. Start the Harness, and ask again".into()),
        Some(Err(why)) => (Level::Problem, format!("no command can run in the sandbox: {why}.{when}")),
        Some(Ok(run)) => {
            let (level, outside) = match known.incomplete() {
                None => (Level::Ok, ""),
                Some(_) if known.is_accepted() => (Level::Warning, " You have accepted this for Tickets from outside."),
                Some(_) => (
                    if run.mechanism == Mechanism::Namespaces { Level::Problem } else { Level::Warning },
                    " Tickets from outside wait until you run `concierge accept-isolation`.",
                ),
            };
            (level, format!("{}{outside}{when}", isolation::describe(run)))
        }
    };
    findings.add("isolation", level, detail);
    Ok(())
}
