//! System packages that the Harness or a suite needs.

use std::process::Command;

use anyhow::Result;
use concierge_testkit::process;

use crate::cross::tools::from_conda;

#[derive(Clone, Copy, PartialEq)]
pub struct Need {
    /// Debian's name for it.
    pub package: &'static str,
    /// A command that succeeds once it is installed.
    probe: &'static [&'static str],
}

pub const SANDBOX: Need = Need { package: "bubblewrap", probe: &["bwrap", "--version"] };
pub const POSTGRES: Need =
    Need { package: "postgresql", probe: &["sh", "-c", "command -v initdb || ls /usr/lib/postgresql/*/bin/initdb"] };
pub const POOLER: Need = Need { package: "pgbouncer", probe: &["/usr/sbin/pgbouncer", "--version"] };
pub const PROCESS_TOOLS: Need = Need { package: "procps", probe: &["ps", "--version"] };
pub const CURL: Need = Need { package: "curl", probe: &["curl", "--version"] };
pub const GIT_LFS: Need = Need { package: "git-lfs", probe: &["git", "lfs", "version"] };
pub const ALERTMANAGER: Need =
    Need { package: "prometheus-alertmanager", probe: &["prometheus-alertmanager", "--version"] };
pub const OPENSSL: Need = Need { package: "openssl", probe: &["openssl", "version"] };
pub const QEMU: Need = Need { package: "qemu-user", probe: &["qemu-aarch64", "--version"] };
pub const WINE: Need = Need { package: "wine", probe: &["wine", "--version"] };
pub const BROWSER: Need = Need { package: "chromium", probe: &["chromium", "--version"] };

/// Installs what is missing when run as root. Otherwise prints the line that would, and returns what is missing.
pub fn provide(needs: &[Need]) -> Result<Vec<Need>> {
    // Other systems bring their own sandbox and process tools.
    let missing: Vec<_> =
        needs.iter().copied().filter(|need| cfg!(target_os = "linux") && !works(need.probe)).collect();
    if missing.is_empty() {
        return Ok(missing);
    }
    let packages: Vec<_> = missing.iter().map(|need| need.package).collect();
    let is_root = process::output(Command::new("id").arg("-u"))?.trim() == "0";
    if !is_root || !works(&["apt-get", "--version"]) {
        println!("Some system packages are missing. To install them: sudo apt-get install {}", packages.join(" "));
        return Ok(missing);
    }
    println!("Installing {}", packages.join(", "));
    process::run(apt_get().arg("update"))?;
    process::run(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(packages))?;
    Ok(Vec::new())
}

/// Whether there is a git that takes hooks from its config. The tests look for it under `target/cross`, and else use
/// the one on `PATH`. Version 2.54 is the hardest case, since it can switch such hooks off only by name.
pub fn provide_new_git() -> bool {
    let knows_them = |printed: String| printed.lines().any(|key| key.starts_with("hook.") && key.ends_with(".event"));
    process::output(Command::new("git").args(["help", "--config"])).is_ok_and(knows_them)
        || from_conda("git", &["git=2.54.0"]).inspect_err(|error| println!("No git 2.54: {error:#}")).is_ok()
}

pub fn works(command: &[&str]) -> bool {
    command.split_first().is_some_and(|(program, args)| process::output(Command::new(program).args(args)).is_ok())
}

fn apt_get() -> Command {
    let mut command = Command::new("apt-get");
    command.arg("-qq").env("DEBIAN_FRONTEND", "noninteractive");
    command
}
