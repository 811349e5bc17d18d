//! A sandbox's file rules, resolved to the canonical paths that they mean on this machine now.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::sandbox::{FileAccess, FileRule};
use glob::Pattern;

use crate::user::User;

/// The kernel's folders, which get no rules. The runner makes its own `/dev` and `/proc`, and leaves `/sys` as it is.
/// The Harness's tools may not read them.
pub const KERNEL_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Given,
    Hidden,
    Secret,
    Sealed,
    /// A command reads this text in place of the file's.
    Replaced(String),
}

impl Access {
    pub fn is_readable(&self) -> bool {
        matches!(self, Self::Read | Self::Given)
    }
}

#[derive(Debug, Default)]
pub struct View {
    /// The access for each canonical path. A folder sorts before its contents.
    pub rules: BTreeMap<PathBuf, Access>,
    /// The links that lead to readable paths, each with its canonical target.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

impl View {
    pub fn apply(&mut self, user: &User, rules: &[FileRule]) {
        let mut reads = Vec::new();
        for FileRule { path: written, access } in rules {
            for path in expand(user, written) {
                let access = match access {
                    FileAccess::ReadUnlessLink if path.is_symlink() => {
                        self.note_links(&path);
                        continue;
                    }
                    // A toolchain's variable that points to the user's home, or above it, must not make the whole home
                    // readable.
                    FileAccess::Read if written.starts_with('$') && user.home.starts_with(&path) => continue,
                    FileAccess::Read | FileAccess::ReadUnlessLink => Access::Read,
                    FileAccess::Given => Access::Given,
                    FileAccess::Hidden => Access::Hidden,
                    FileAccess::Secret => Access::Secret,
                    FileAccess::Sealed => Access::Sealed,
                };
                if access == Access::Read {
                    reads.extend(dunce::canonicalize(&path));
                }
                self.set(&path, access);
            }
        }
        for path in reads {
            if self.rules.get(&path) == Some(&Access::Read) && self.is_sealed(&path) {
                self.rules.remove(&path);
            }
        }
    }

    /// Sets the access for a path. A path that does not exist gets no rule.
    pub fn set(&mut self, path: &Path, access: Access) {
        let Ok(real) = dunce::canonicalize(path) else { return };
        let is_pointless = matches!(access, Access::Replaced(_)) && self.is_sealed(&real);
        if is_pointless || is_kernel_path(&real) || self.rules.get(&real) == Some(&Access::Sealed) {
            return;
        }
        if real != path && !matches!(access, Access::Hidden | Access::Secret | Access::Sealed) {
            self.note_links(path);
        }
        self.rules.insert(real, access);
    }

    /// Shows a path that the user's own settings name. It never shows a credential, the home, or a folder that has its
    /// own rule.
    pub fn show_unless_secret(&mut self, user: &User, path: &Path) {
        let Ok(real) = dunce::canonicalize(path) else { return };
        let is_wide = user.home.starts_with(&real) || (real.is_dir() && self.rules.contains_key(&real));
        match self.access(&real) {
            Access::Hidden if !is_wide && !self.is_sealed(&real) => self.set(path, Access::Read),
            Access::Read if real != path => self.note_links(path),
            _ => {}
        }
    }

    /// Returns the access for a path, which must be canonical.
    pub fn access(&self, path: &Path) -> &Access {
        let rule = path.ancestors().find_map(|each| self.rules.get(each));
        // Windows has one root for each drive, and `/` names only the current one.
        let of_root = || self.rules.iter().find(|(path, _)| path.parent().is_none()).map(|(_, access)| access);
        if is_kernel_path(path) { &Access::Secret } else { rule.or_else(of_root).unwrap_or(&Access::Hidden) }
    }

    pub fn is_named_readable(&self, path: &Path) -> bool {
        dunce::canonicalize(path).is_ok_and(|real| self.rules.get(&real).is_some_and(Access::is_readable))
    }

    pub fn is_sealed(&self, real: &Path) -> bool {
        real.ancestors().any(|each| self.rules.get(each) == Some(&Access::Sealed))
    }

    fn note_links(&mut self, path: &Path) {
        for link in path.ancestors().filter(|each| each.is_symlink()) {
            let place = link.parent().and_then(|parent| dunce::canonicalize(parent).ok()).zip(link.file_name());
            if let (Some((parent, name)), Ok(target)) = (place, dunce::canonicalize(link)) {
                let next = fs::read_link(link).map(|written| parent.join(written));
                if self.links.insert(parent.join(name), target).is_none()
                    && let Ok(next) = next
                {
                    self.note_links(&next);
                }
            }
        }
    }
}

fn is_kernel_path(path: &Path) -> bool {
    KERNEL_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

fn expand(user: &User, written: &str) -> Vec<PathBuf> {
    let Some((mut paths, rest)) = user.roots(written) else { return vec![written.into()] };
    for part in rest.split('/').filter(|part| !part.is_empty()) {
        let pattern = Pattern::new(part).ok().filter(|_| part.contains('*'));
        let in_folder = |folder: PathBuf| match &pattern {
            None => vec![folder.join(part)],
            Some(pattern) => {
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                entries.filter(|it| pattern.matches(&it.file_name().to_string_lossy())).map(|it| it.path()).collect()
            }
        };
        paths = paths.into_iter().flat_map(in_folder).collect();
    }
    paths
}
