//! What the config asks for, and this operating system may not give.

use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Permission;

use super::{Findings, Level};

/// `os` is as in [`std::env::consts::OS`].
pub fn check(os: &str, settings: &Settings, findings: &mut Findings) {
    if os != "windows" {
        return;
    }
    if !settings.projects.is_empty() && settings.worker_permission != Permission::DangerFullAccess {
        let advice = "the Harness's sandbox on Windows lets no program open a named pipe, which git's sh and many build \
                      tools need, so work on projects is likely to fail. Run the Harness on Linux, which may be WSL 2, \
                      or on macOS. With workerPermission: danger-full-access there is no sandbox";
        findings.add("platform", Level::Warning, advice);
    }
    for (name, project) in &settings.projects {
        let mut commands = [&project.setup, &project.check].into_iter().flatten();
        if commands.any(|command| command.contains("&&") || command.contains("||")) {
            let advice = format!(
                "the setup or check of {name} has && or ||. On Windows those run in PowerShell, and need version 7"
            );
            findings.add("platform", Level::Warning, advice);
        }
    }
}

#[cfg(test)]
mod tests {
    use concierge_ports::records::checkout::Project;

    use super::*;

    fn warnings(os: &str, worker_permission: Permission, check: Option<&str>) -> Vec<String> {
        let project = |check: &str| ("site".into(), Project { check: Some(check.into()), ..Project::default() });
        let projects = check.map(project).into_iter().collect();
        let mut findings = Findings::default();
        super::check(os, &Settings { worker_permission, projects, ..Settings::default() }, &mut findings);
        findings.checks.into_iter().map(|check| check.detail).collect()
    }

    #[test]
    fn only_projects_on_windows_are_warned_of() {
        let (confined, free) = (Permission::WorkspaceWrite, Permission::DangerFullAccess);
        assert!(warnings("macos", confined, Some("a && b")).is_empty());
        assert!(warnings("windows", confined, None).is_empty());
        assert!(warnings("windows", free, Some("npm test")).is_empty());
        assert!(matches!(&warnings("windows", confined, Some("npm test"))[..], [only] if only.contains("named pipe")));
        assert!(matches!(&warnings("windows", free, Some("a && b"))[..], [only] if only.contains("PowerShell")));
    }
}
