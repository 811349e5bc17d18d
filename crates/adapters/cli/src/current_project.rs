//! Which project a folder is in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use concierge_ports::records::checkout::Project;

use crate::output::listed;

/// The project whose folder, or one of whose worktrees, is the nearest to hold `folder`.
pub fn of(folder: &Path, projects: &BTreeMap<String, Project>) -> Result<Option<String>> {
    let Ok(folder) = folder.canonicalize() else { return Ok(None) };
    for top in folder.ancestors() {
        let mut names = named(projects, |path| path.canonicalize().is_ok_and(|path| path == top));
        if let Some(shared) = shared_git_directory(top).filter(|_| names.is_empty()) {
            names = named(projects, |path| shared_git_directory(path).as_ref() == Some(&shared));
        }
        if names.len() > 1 {
            bail!("this folder is in the projects {}. Choose one with --project, or give --no-project", listed(names));
        }
        if let Some(name) = names.pop() {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

fn named(projects: &BTreeMap<String, Project>, fits: impl Fn(&Path) -> bool) -> Vec<String> {
    projects.iter().filter(|(_, project)| fits(Path::new(&project.path))).map(|(name, _)| name.clone()).collect()
}

/// The git directory that all worktrees of a repository have in common. It is read from the files, since git would
/// apply the config of whatever repository the folder is in.
fn shared_git_directory(top: &Path) -> Option<PathBuf> {
    let dot_git = top.join(".git");
    let own = match fs::read_to_string(&dot_git) {
        Ok(pointer) => top.join(pointer.strip_prefix("gitdir:")?.trim()),
        Err(_) => dot_git,
    };
    let common = fs::read_to_string(own.join("commondir")).unwrap_or_default();
    own.join(common.trim()).canonicalize().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subfolder_and_a_worktree_are_inside_and_the_nearest_project_wins() -> Result<()> {
        let root = tempfile::tempdir()?;
        let at = |path: &str| root.path().join(path);
        for folder in ["site/.git/worktrees/copy", "site/src", "site/inner/.git", "copy/src", "site-two"] {
            fs::create_dir_all(at(folder))?;
        }
        fs::write(at("copy/.git"), "gitdir: ../site/.git/worktrees/copy\n")?;
        fs::write(at("site/.git/worktrees/copy/commondir"), "../..\n")?;
        let project = |path: &str| Project { path: at(path).display().to_string(), ..Project::default() };
        let mut projects = BTreeMap::from([("site".into(), project("site")), ("inner".into(), project("site/inner"))]);
        for (folder, expected) in [
            ("site", Some("site")),
            ("site/src", Some("site")),
            ("copy/src", Some("site")),
            ("site/inner", Some("inner")),
            ("site-two", None),
        ] {
            assert_eq!(of(&at(folder), &projects)?.as_deref(), expected, "{folder}");
        }

        projects.insert("twin".into(), project("site"));
        assert!(of(&at("site/src"), &projects).unwrap_err().to_string().contains("site, twin"));
        Ok(())
    }
}
