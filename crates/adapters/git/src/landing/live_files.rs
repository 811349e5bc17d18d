//! Finding the files of a working tree that git itself runs, or reads settings from. If a result changed one, the
//! checkout that brings it or our next fetch would run a worker's code outside the sandbox.
//!
//! What a command runs cannot be known in general, so this errs towards finding too much. A false match costs only a
//! merge by hand.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why::{self, Why};
use concierge_workdir::blocking;

use crate::commands::programs::{Program, is_interpreter};
use crate::commands::syntax::words;
use crate::commands::{after_variable, normalized};
use crate::git::{Git, failed};
use crate::source_repository::setting;

/// The prefix and the suffix of each config key whose value is a command that our own git may start.
const COMMANDS: [(&str, &str); 14] = [
    ("filter.", ".smudge"),
    ("filter.", ".clean"),
    ("filter.", ".process"),
    ("core.", ".sshcommand"),
    ("core.", ".askpass"),
    ("core.", ".gitproxy"),
    ("core.", ".alternaterefscommand"),
    ("credential.", ".helper"),
    ("gpg.", ".program"),
    ("gpg.", ".defaultkeycommand"),
    ("remote.", ".uploadpack"),
    ("remote.", ".receivepack"),
    ("lfs.customtransfer.", ""),
    ("lfs.extension.", ""),
];
const MAX_SCRIPTS: usize = 200;
const SCRIPT_BYTES: u64 = 200_000;

/// Returns why the working tree must not be moved from `from` to `to`, or `None` if that is safe. Both commits are read
/// in the repository `objects`.
pub async fn refusal_reason(
    tree: Git<'_>,
    objects: Git<'_>,
    from: &str,
    to: &str,
) -> Result<Option<Why>, RepositoryError> {
    Ok(first_changed(tree, objects, from, to).await?.map(why::changes_live_file))
}

/// Returns the first of the working tree's live files in which `to` differs from `from`.
pub async fn first_changed(
    tree: Git<'_>,
    objects: Git<'_>,
    from: &str,
    to: &str,
) -> Result<Option<String>, RepositoryError> {
    let settings = tree.records(&["config", "--list", "-z", "--show-origin"]).await?;
    let changed = objects.differing_paths(from, to).await?;
    let top = tree.directory.to_owned();
    let find = move || {
        let live = LiveFiles::of(top.canonicalize()?, &settings);
        Ok(changed.into_iter().find(|path| live.includes(path)))
    };
    blocking(find).await.map_err(failed)
}

/// The files that git may run or obey. Paths are relative to `top`, and in lower case, since many file systems ignore
/// case.
struct LiveFiles {
    top: PathBuf,
    /// Files and folders. A folder includes everything in it.
    paths: BTreeSet<PathBuf>,
    /// Paths that match with any extension, as the name of a module does.
    stems: BTreeSet<PathBuf>,
    scripts: BTreeSet<PathBuf>,
    unread: Vec<PathBuf>,
}

impl LiveFiles {
    /// `settings` are the records of `git config --show-origin`: an origin and a setting in turn.
    fn of(top: PathBuf, settings: &[String]) -> Self {
        let mut live =
            Self { top, paths: BTreeSet::new(), stems: BTreeSet::new(), scripts: BTreeSet::new(), unread: Vec::new() };
        for [origin, record] in settings.as_chunks().0 {
            let (key, value) = setting(record);
            let file = origin.strip_prefix("file:").map(|file| live.top.join(file));
            if let Some(file) = &file {
                live.add(file);
                // An included file counts even if it does not exist yet, or its condition does not hold yet.
                if key == "include.path" || key.starts_with("includeif.") {
                    live.add(&absolute(&file.with_file_name(""), &value));
                }
            }
            if COMMANDS.iter().any(|(start, end)| key.starts_with(start) && key.ends_with(end)) {
                live.add_command(&value);
            }
        }
        while let Some(script) = live.unread.pop() {
            live.add_calls_of(&script);
        }
        live
    }

    fn includes(&self, changed: &str) -> bool {
        let changed = PathBuf::from(changed.to_lowercase());
        // Replacing a folder with a link changes every path below it.
        self.paths.iter().any(|path| changed.starts_with(path) || path.starts_with(&changed))
            || self.stems.contains(&changed.with_extension(""))
    }

    fn add_command(&mut self, command: &str) {
        // The arguments of `git-lfs`, such as `clean`, are not paths.
        if words(command).next() == Some("git-lfs") && !command.contains([';', '|', '&']) {
            return;
        }
        let top = self.top.clone();
        let on_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        // In a command that has `cd` or an interpreter, any word may name a folder or a module.
        let is_interpreted = words(command).any(|word| word == "cd" || is_interpreter(word));
        for word in words(command) {
            // Otherwise only paths and existing files count. The other words are mostly subcommands, such as the `auth`
            // of `gh auth git-credential`.
            if is_interpreted || is_path(word) || top.join(word).is_file() {
                self.add_word(&top, word, true);
            }
            for folder in &on_path {
                let program = top.join(folder).join(word);
                if program.is_file() {
                    self.add_script(&program);
                }
            }
            for file in Program::of(word).into_iter().flat_map(Program::files) {
                self.add_script(&top.join(file));
            }
        }
    }

    /// Adds the files that a script names. Most words of a script are not paths, so a word that matches a folder does
    /// not count.
    fn add_calls_of(&mut self, script: &Path) {
        let mut content = Vec::new();
        let read = fs::File::open(script).and_then(|file| file.take(SCRIPT_BYTES).read_to_end(&mut content));
        if read.is_err() || content.contains(&0) {
            return;
        }
        let folders = [self.top.clone(), script.with_file_name("")];
        // A script outside the working tree imports no module from it, so only its paths count.
        let is_in_tree = self.below_top(script).is_some();
        let text = String::from_utf8_lossy(&content);
        for word in BTreeSet::from_iter(words(&text).filter(|word| is_in_tree || is_path(word))) {
            folders.iter().for_each(|folder| self.add_word(folder, word, false));
        }
    }

    fn add_word(&mut self, folder: &Path, word: &str, may_be_folder: bool) {
        let module = word.replace('.', "/");
        let forms = [Some(word), word.strip_prefix('/'), after_variable(word), Some(module.as_str())];
        let at_home = word.strip_prefix("$HOME").map(|rest| format!("~{rest}"));
        for form in forms.into_iter().chain([at_home.as_deref()]).flatten() {
            let path = absolute(folder, form);
            if path.is_file() {
                self.add_script(&path);
            } else if may_be_folder || !path.exists() && form == word && word.contains('/') {
                self.add(&path);
            }
            self.stems.extend(self.below_top(&path));
            for extension in ["py", "js", "mjs", "ts", "rb"] {
                let file = path.with_added_extension(extension);
                if self.below_top(&file).is_some() && file.is_file() {
                    self.add_script(&file);
                }
            }
        }
    }

    fn add_script(&mut self, path: &Path) {
        self.add(path);
        if let Ok(real) = path.canonicalize()
            && real.is_file()
            && self.scripts.len() < MAX_SCRIPTS
            && self.scripts.insert(real.clone())
        {
            self.unread.push(real);
        }
    }

    /// Adds both the path as it is written and the path with its links resolved.
    fn add(&mut self, path: &Path) {
        let in_real_folder = path.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(path.file_name()?)));
        for path in [Some(path.to_owned()), in_real_folder, path.canonicalize().ok()].into_iter().flatten() {
            self.paths.extend(self.below_top(&path));
        }
    }

    fn below_top(&self, path: &Path) -> Option<PathBuf> {
        let below = normalized(path).strip_prefix(&self.top).ok()?.to_string_lossy().to_lowercase();
        (!below.is_empty()).then(|| below.into())
    }
}

fn is_path(word: &str) -> bool {
    word.contains(['/', '.'])
}

fn absolute(folder: &Path, path: &str) -> PathBuf {
    match path.strip_prefix("~/").zip(env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.join(path),
    }
}
