//! The commands that a repository's files suggest for `setup`, `check` and `preview`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::node_server;
use crate::user_file;

const MANIFEST_BYTES: u64 = 1_000_000;

/// A repository in several languages gets the commands of each.
#[derive(Debug, Default, PartialEq)]
pub struct Commands {
    pub setup: Vec<String>,
    pub check: Vec<String>,
    pub preview: Option<String>,
    /// The build outputs to keep between checks. Only tools that detect stale outputs themselves qualify.
    pub keep: Vec<&'static str>,
    /// The files from which they were guessed.
    pub found: Vec<&'static str>,
}

struct Folder<'a>(&'a Path);

impl Folder<'_> {
    fn first_of(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.0.join(name).exists())
    }

    fn text(&self, name: &str) -> Result<String> {
        user_file::at(&self.0.join(name), MANIFEST_BYTES)
    }
}

pub fn guess(repository: &Path) -> Result<Commands> {
    let (folder, mut commands) = (Folder(repository), Commands::default());
    commands.node(&folder)?;
    commands.python(&folder)?;
    commands.static_site(&folder);
    for (files, setup, check, keep) in [
        (&["Cargo.toml"][..], Some("cargo fetch"), "cargo test --workspace", &["target"][..]),
        (&["go.mod"], Some("go mod download"), "go vet ./... && go test ./...", &[]),
        (&["gradlew"], None, "./gradlew --no-daemon check", &[".gradle", "**/build"]),
        // Maven's downloads go into a folder that is kept from one check to the next.
        (&["pom.xml"], None, "mvn --batch-mode -Dmaven.repo.local=.git/concierge/maven verify", &[]),
    ] {
        if let Some(file) = folder.first_of(files) {
            commands.found.push(file);
            commands.setup.extend(setup.map(Into::into));
            commands.check.push(check.into());
            commands.keep.extend(keep);
        }
    }
    if let Some(file) = folder.first_of(&["Makefile", "makefile", "GNUmakefile"]).filter(|_| commands.check.is_empty())
    {
        let rules = folder.text(file)?;
        let target =
            ["check", "test"].into_iter().find(|name| rules.lines().any(|line| line.split(':').next() == Some(name)));
        commands.found.push(file);
        commands.check.extend(target.map(|name| format!("make {name}")));
    }
    Ok(commands)
}

impl Commands {
    fn node(&mut self, folder: &Folder) -> Result<()> {
        let Some(file) = folder.first_of(&["package.json"]) else { return Ok(()) };
        let manifest: Value = serde_json::from_str(&folder.text(file)?).context("package.json is not JSON")?;
        let lock = folder.first_of(&["pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json"]);
        let (manager, install) = match lock {
            Some("pnpm-lock.yaml") => ("pnpm", "install --frozen-lockfile"),
            Some("yarn.lock") if folder.first_of(&[".yarnrc.yml"]).is_some() => ("yarn", "install --immutable"),
            Some("yarn.lock") => ("yarn", "install --frozen-lockfile"),
            Some("package-lock.json") => ("npm", "ci"),
            Some(_) => ("bun", "install --frozen-lockfile"),
            None => ("npm", "install --no-package-lock"),
        };
        self.found.extend([file].into_iter().chain(lock));
        self.setup.push(format!("{manager} {install}"));
        // `npm init` writes a test script that always fails.
        let is_real = |name: &&str| {
            manifest["scripts"][name].as_str().is_some_and(|script| !script.contains("no test specified"))
        };
        self.check.extend(
            ["lint", "typecheck", "test"].into_iter().filter(is_real).map(|name| format!("{manager} run {name}")),
        );
        self.preview = node_server::command(&manifest, manager);
        Ok(())
    }

    fn python(&mut self, folder: &Folder) -> Result<()> {
        let Some(file) = folder.first_of(&["uv.lock", "pyproject.toml", "setup.py", "requirements.txt"]) else {
            return Ok(());
        };
        self.found.push(file);
        if file == "uv.lock" {
            self.setup.push("uv sync --frozen".into());
            self.check.push("uv run --frozen --with pytest pytest".into());
            self.keep.push(".venv");
            self.django(folder, "uv run --frozen python");
            return Ok(());
        }
        let is_package = folder.first_of(&["setup.py"]).is_some()
            || file == "pyproject.toml"
                && folder.text(file)?.lines().any(|line| ["[project]", "[build-system]"].contains(&line.trim()));
        let lists = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"]
            .into_iter()
            .filter_map(|name| folder.first_of(&[name]));
        let wanted: String =
            lists.map(|name| format!(" -r {name}")).chain(is_package.then(|| " -e .".into())).collect();
        self.setup.push(format!("python3 -m venv .venv && .venv/bin/pip install pytest{wanted}"));
        self.check.push(".venv/bin/python -m pytest".into());
        self.django(folder, ".venv/bin/python");
        Ok(())
    }

    /// Django serves the pages, even where Node builds their scripts. No migration is proposed, since the settings may
    /// name the operator's own database.
    fn django(&mut self, folder: &Folder, python: &str) {
        if let Some(file) = folder.first_of(&["manage.py"]) {
            self.found.push(file);
            self.preview = Some(format!("{python} {file} runserver --noreload $PORT"));
        }
    }

    fn static_site(&mut self, folder: &Folder) {
        if let Some(file) = folder.first_of(&["index.html"]).filter(|_| self.preview.is_none()) {
            self.found.push(file);
            self.preview = Some("python3 -m http.server --bind 127.0.0.1 $PORT".into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guessed(files: &[(&str, &str)]) -> Result<Commands> {
        let folder = tempfile::tempdir()?;
        files.iter().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text))?;
        guess(folder.path())
    }

    fn of(files: &[(&str, &str)]) -> Result<[String; 2]> {
        guessed(files).map(|Commands { setup, check, .. }| [setup.join("; "), check.join("; ")])
    }

    #[test]
    fn only_a_tool_that_tracks_staleness_keeps_its_outputs() {
        let files =
            [("Cargo.toml", ""), ("uv.lock", ""), ("package.json", "{}"), ("pom.xml", ""), ("Makefile", "test:")];
        assert_eq!(guessed(&files).unwrap().keep, [".venv", "target"]);
    }

    #[test]
    fn a_project_that_serves_pages_gets_a_preview() {
        let vite = ("package.json", r#"{"scripts": {"dev": "vite"}}"#);
        for (files, expected) in [
            (&[vite, ("index.html", "")][..], Some("npm run dev -- --port $PORT --strictPort")),
            (
                &[vite, ("requirements.txt", ""), ("manage.py", "")],
                Some(".venv/bin/python manage.py runserver --noreload $PORT"),
            ),
            (&[("index.html", "")], Some("python3 -m http.server --bind 127.0.0.1 $PORT")),
            (&[("Cargo.toml", "")], None),
        ] {
            assert_eq!(guessed(files).unwrap().preview.as_deref(), expected);
        }
    }

    #[test]
    fn each_kind_of_repository_gets_its_own_commands() {
        let scripts = "\u{feff}{\"scripts\": {\"test\": \"vitest run\", \"lint\": \"oxlint\"}}\r\n";
        let fresh = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        for (files, expected) in [
            (
                &[("package.json", scripts), ("pnpm-lock.yaml", "")][..],
                ["pnpm install --frozen-lockfile", "pnpm run lint; pnpm run test"],
            ),
            (
                &[("package.json", fresh), ("Makefile", "all:\r\ntest: all\r\n")],
                ["npm install --no-package-lock", "make test"],
            ),
            (
                &[("pyproject.toml", "[tool.ruff]"), ("requirements.txt", "")],
                [
                    "python3 -m venv .venv && .venv/bin/pip install pytest -r requirements.txt",
                    ".venv/bin/python -m pytest",
                ],
            ),
            (
                &[("Cargo.toml", ""), ("uv.lock", ""), ("Makefile", "test:")],
                ["uv sync --frozen; cargo fetch", "uv run --frozen --with pytest pytest; cargo test --workspace"],
            ),
            (&[("README.md", "")], ["", ""]),
        ] {
            assert_eq!(of(files).unwrap(), expected);
        }
        assert_eq!(of(&[("package.json", "{")]).unwrap_err().to_string(), "package.json is not JSON");
    }
}
