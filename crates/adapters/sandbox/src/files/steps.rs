//! Turning a view into the ordered steps that build it from the machine's files.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::view::{Access, KERNEL_FOLDERS, View};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    Hide(PathBuf),
    Show(PathBuf),
    Replace(PathBuf, String),
    Link { path: PathBuf, target: PathBuf },
}

impl Step {
    pub fn path(&self) -> &Path {
        match self {
            Self::Hide(path) | Self::Show(path) | Self::Replace(path, _) | Self::Link { path, .. } => path,
        }
    }
}

pub fn steps(view: &View) -> Vec<Step> {
    // Nothing can be mounted over the root, so each of its entries is hidden instead.
    let is_root = |path: &Path| path.parent().is_none();
    let is_shown = |folder: &Path| is_root(folder) || view.access(folder).is_readable();
    let is_in_shown = |path: &Path| path.parent().is_some_and(is_shown);
    let mut steps = Vec::new();
    if !view.access(Path::new("/")).is_readable() {
        let has_no_rule =
            |path: &PathBuf| !view.rules.contains_key(path) && !KERNEL_FOLDERS.iter().any(|it| path == Path::new(it));
        steps.extend(entries(Path::new("/")).filter(has_no_rule).map(Step::Hide));
    }
    for (path, access) in view.rules.iter().filter(|(path, _)| !is_root(path)) {
        // Steps travel as JSON, so a path that is not UTF-8 gets no step. It has the same access as its folder.
        if path.to_str().is_some() {
            steps.extend(match access {
                Access::Replaced(text) => Some(Step::Replace(path.clone(), text.clone())),
                Access::Read | Access::Given => (!is_in_shown(path)).then(|| Step::Show(path.clone())),
                _ => is_in_shown(path).then(|| Step::Hide(path.clone())),
            });
        }
    }
    let missing =
        view.links.iter().filter(|(path, target)| !is_in_shown(path) && path.to_str().and(target.to_str()).is_some());
    steps.extend(missing.map(|(path, target)| Step::Link { path: path.clone(), target: target.clone() }));
    steps
}

/// Returns the fewest paths that cover all that is readable and nothing else. Landlock needs this, since it can only
/// allow paths.
pub fn readable(view: &View) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for (path, _) in view.rules.iter().filter(|(_, access)| access.is_readable()) {
        if !path.parent().is_some_and(|parent| view.access(parent).is_readable()) {
            cover(view, path, &mut found);
        }
    }
    found.retain(|path| path.to_str().is_some());
    found
}

fn cover(view: &View, path: &Path, found: &mut Vec<PathBuf>) {
    let mut below = view.rules.range(path.to_owned()..).take_while(|(each, _)| each.starts_with(path));
    if below.all(|(_, access)| access.is_readable()) {
        return found.push(path.into());
    }
    for entry in entries(path).filter(|entry| view.access(entry).is_readable()) {
        cover(view, &entry, found);
    }
}

/// Lists a folder without its links, since the target of a link has a rule of its own.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink())).map(|entry| entry.path())
}
