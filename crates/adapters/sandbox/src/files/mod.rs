//! Which files a sandbox shows.

mod repositories;
pub mod steps;
pub mod system;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod toolchains;
pub mod view;

use std::path::PathBuf;

use concierge_ports::outbound::sandbox::Sandbox;

use crate::files::view::{Access, View};
use crate::settings::Settings;
use crate::user::User;

/// The facts about this machine's files that take too long to look up for each command.
pub struct SystemScan {
    programs: Vec<PathBuf>,
    private_to_root: Vec<PathBuf>,
    of_other_users: Vec<PathBuf>,
}

impl SystemScan {
    pub fn new(user: &User) -> Self {
        let (private_to_root, of_other_users) =
            if user.is_root { (system::private_to_root(), system::of_other_users()) } else { Default::default() };
        Self { programs: toolchains::on_path(user), private_to_root, of_other_users }
    }
}

/// Builds the sandbox's view of the files. `also` names single files that the Harness has made for this worker.
pub fn view(user: &User, scan: &SystemScan, settings: &Settings, sandbox: &Sandbox, also: &[PathBuf]) -> View {
    let mut view = View::default();
    scan.private_to_root.iter().for_each(|path| view.set(path, Access::Secret));
    scan.of_other_users.iter().for_each(|path| view.set(path, Access::Hidden));
    view.apply(user, &sandbox.files);
    for path in scan.programs.iter().chain(&settings.named_paths) {
        view.show_unless_secret(user, path);
    }
    for file in &settings.files {
        match &file.redacted {
            // A grant that names exactly this file shows it unredacted.
            Some(_) if view.is_named_readable(&file.path) => {}
            Some(text) => view.set(&file.path, Access::Replaced(text.clone())),
            None => view.show_unless_secret(user, &file.path),
        }
    }
    repositories::add(&mut view, sandbox);
    // Our own program must be readable, since the canary test runs it in the sandbox.
    also.iter().chain(&std::env::current_exe().ok()).for_each(|path| view.set(path, Access::Given));
    let granted: Vec<_> = sandbox.sockets.iter().filter_map(|it| dunce::canonicalize(user.path(it)?).ok()).collect();
    for socket in system::sockets().iter().filter_map(|path| dunce::canonicalize(path).ok()) {
        let is_its_own = socket.starts_with(&sandbox.directory) || socket.starts_with(&sandbox.home);
        if !is_its_own && view.access(&socket).is_readable() && !granted.iter().any(|it| socket.starts_with(it)) {
            view.set(&socket, Access::Hidden);
        }
    }
    view
}
