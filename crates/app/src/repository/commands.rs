//! The commands that a repository's files suggest for `setup`, `check` and `preview`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use concierge_cli::user_file;
use serde_json::Value;

use super::node_server;

const MANIFEST_BYTES: u64 = 1_000_000;
/// It also stands in for a package manager that is not installed, and then leaves no second lockfile.
const NPM_WITHOUT_LOCK: (&str, &str) = ("npm", "install --no-package-lock");

/// A repository in several languages gets the commands of each.
#[derive(Debug, Default, PartialEq)]
pub struct Commands {
    pub setup: Vec<String>,
    pub check: Vec<String>,
    pub preview: Option<String>,
    /// The build outputs to keep between checks. Only tools that detect stale outputs themselves qualify.
    pub keep: Vec<&'static str>,
    /// The programs that the files call for, and that are not installed.
    pub missing: BTreeSet<&'static str>,
}

struct Folder<'a> {
    path: &'a Path,
    is_installed: &'a dyn Fn(&str) -> bool,
}

impl Folder<'_> {
    fn first_of(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.path.join(name).exists())
    }

    fn text(&self, name: &str) -> Result<String> {
        user_file::at(&self.path.join(name), MANIFEST_BYTES)
    }
}

pub fn guess(path: &Path, is_installed: &dyn Fn(&str) -> bool) -> Result<Commands> {
    let (folder, mut commands) = (Folder { path, is_installed }, Commands::default());
    commands.node(&folder)?;
    commands.python(&folder)?;
    commands.static_site(&folder);
    for (file, program, setup, check, keep) in [
        ("Cargo.toml", "cargo", Some("cargo fetch"), "cargo test --workspace", &["target"][..]),
        ("go.mod", "go", Some("go mod download"), "go vet ./... && go test ./...", &[]),
        ("gradlew", "java", None, "./gradlew --no-daemon check", &[".gradle", "**/build"]),
        // Maven's downloads go into a folder that is kept from one check to the next.
        ("pom.xml", "mvn", None, "mvn --batch-mode -Dmaven.repo.local=.git/concierge/maven verify", &[]),
    ] {
        if folder.first_of(&[file]).is_some() && commands.can_use(&folder, program) {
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
        let target = target.filter(|_| commands.can_use(&folder, "make"));
        commands.check.extend(target.map(|name| format!("make {name}")));
    }
    Ok(commands)
}

impl Commands {
    /// Whether the program is installed. One that is not is noted as missing.
    fn can_use(&mut self, folder: &Folder, program: &'static str) -> bool {
        let is_installed = (folder.is_installed)(program);
        if !is_installed {
            self.missing.insert(program);
        }
        is_installed
    }

    fn node(&mut self, folder: &Folder) -> Result<()> {
        let Some(file) = folder.first_of(&["package.json"]) else { return Ok(()) };
        let manifest: Value = serde_json::from_str(&folder.text(file)?).context("package.json is not JSON")?;
        let lock = folder.first_of(&["pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json"]);
        let preferred = match lock {
            Some("pnpm-lock.yaml") => ("pnpm", "install --frozen-lockfile"),
            Some("yarn.lock") if folder.first_of(&[".yarnrc.yml"]).is_some() => ("yarn", "install --immutable"),
            Some("yarn.lock") => ("yarn", "install --frozen-lockfile"),
            Some("package-lock.json") => ("npm", "ci"),
            Some(_) => ("bun", "install --frozen-lockfile"),
            None => NPM_WITHOUT_LOCK,
        };
        let usable = [preferred, NPM_WITHOUT_LOCK].into_iter().find(|(manager, _)| self.can_use(folder, manager));
        let Some((manager, install)) = usable else { return Ok(()) };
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
        if folder.first_of(&["uv.lock"]).is_some() && self.can_use(folder, "uv") {
            self.setup.push("uv sync --frozen".into());
            self.check.push("uv run --frozen --with pytest pytest".into());
            self.keep.push(".venv");
            self.django(folder, "uv run --frozen python");
            return Ok(());
        }
        let file = folder.first_of(&["pyproject.toml", "setup.py", "requirements.txt"]);
        let Some(file) = file.filter(|_| self.can_use(folder, "python3")) else { return Ok(()) };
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
            self.preview = Some(format!("{python} {file} runserver --noreload $PORT"));
        }
    }

    fn static_site(&mut self, folder: &Folder) {
        if folder.first_of(&["index.html"]).is_some() && self.preview.is_none() && self.can_use(folder, "python3") {
            self.preview = Some("python3 -m http.server --bind 127.0.0.1 $PORT".into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guessed(files: &[(&str, &str)]) -> Result<Commands> {
        guessed_without(&[], files)
    }

    fn guessed_without(missing: &[&str], files: &[(&str, &str)]) -> Result<Commands> {
        let folder = tempfile::tempdir()?;
        files.iter().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text))?;
        guess(folder.path(), &|program| !missing.contains(&program))
    }

    fn of(files: &[(&str, &str)]) -> Result<[String; 2]> {
        guessed(files).map(|Commands { setup, check, .. }| [setup.join("; "), check.join("; ")])
    }

    #[test]
    fn only_installed_tools_are_proposed() {
        let manifest = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
        let files = [manifest, ("yarn.lock", ""), ("uv.lock", ""), ("pyproject.toml", "[project]"), ("go.mod", "")];
        let commands = guessed_without(&["yarn", "uv", "go"], &files).unwrap();
        assert_eq!(commands.setup[0], "npm install --no-package-lock");
        assert_eq!(commands.check, ["npm run test", ".venv/bin/python -m pytest"]);
        assert_eq!(Vec::from_iter(commands.missing), ["go", "uv", "yarn"]);
        let commands = guessed_without(&["yarn", "npm", "uv", "python3", "go"], &files).unwrap();
        assert!(commands.setup.is_empty() && commands.check.is_empty());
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
