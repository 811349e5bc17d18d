//! The programs on the user's `PATH`, with what they need to run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::user::User;

/// Folders on `PATH` that are not scanned. They hold hundreds of links, which all point into the system's own folders.
const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];
/// A folder that contains one of these is an installation of Python, conda, Go or Java, and holds nothing else.
const MARKERS: [&str; 4] = ["pyvenv.cfg", "conda-meta", "go.env", "jmods"];
const BESIDE_PROGRAMS: [&str; 7] = ["lib", "lib64", "libexec", "include", "share", "boot", "conf"];

pub fn on_path(user: &User) -> Vec<PathBuf> {
    let mut found = BTreeSet::new();
    let folders = env::split_paths(user.variable("PATH").unwrap_or_default());
    for folder in
        folders.filter(|folder| folder.is_absolute() && !SYSTEM_FOLDERS.iter().any(|it| folder == Path::new(it)))
    {
        found.extend(installation(user, &folder));
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        for link in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
            let Ok(program) = dunce::canonicalize(link.path()) else { continue };
            let home_of_program = program.parent().filter(|parent| parent.ends_with("bin"));
            found.extend(home_of_program.into_iter().flat_map(|parent| installation(user, parent)));
            // The target is added as the link writes it, so that any further links on the way are kept too.
            found.extend(fs::read_link(link.path()).ok().filter(|_| program.is_file()).map(|it| folder.join(it)));
        }
    }
    let is_elsewhere = |path: &PathBuf| dunce::canonicalize(path).is_ok_and(|real| !real.starts_with("/usr"));
    found.into_iter().filter(is_elsewhere).collect()
}

fn installation(user: &User, programs: &Path) -> Vec<PathBuf> {
    let mut paths = vec![programs.to_owned()];
    let is_home = |prefix: &Path| dunce::canonicalize(prefix).is_ok_and(|real| real == user.home);
    if let Some(prefix) = programs.parent().filter(|prefix| programs.ends_with("bin") && !is_home(prefix)) {
        match MARKERS.iter().any(|mark| prefix.join(mark).exists()) {
            true => paths.push(prefix.into()),
            false => paths.extend(BESIDE_PROGRAMS.map(|name| prefix.join(name))),
        }
    }
    paths
}
