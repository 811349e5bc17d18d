//! Files of a working tree that git itself runs, or reads settings from. A result that changes one would have a
//! worker's code run outside the sandbox, by the very checkout that brings it or by our next fetch.
//!
//! What a command runs cannot be known in general, so this errs towards finding too much: a merge by hand is the only cost.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_workdir::blocking;

use crate::commands::programs::{Program, is_interpreter};
use crate::commands::syntax::words;
use crate::commands::{after_variable, plain};
use crate::git::{Git, failed};
use crate::source_repository::setting;

/// How the keys begin and end whose commands our own git may start.
const COMMANDS: [(&str, &str); 12] = [
    ("filter.", ".smudge"),
    ("filter.", ".clean"),
    ("filter.", ".process"),
    ("core.", ".sshcommand"),
    ("core.", ".askpass"),
    ("core.", ".gitproxy"),
    ("core.", ".alternaterefscommand"),
    ("credential.", ".helper"),
    ("remote.", ".uploadpack"),
    ("remote.", ".receivepack"),
    ("lfs.customtransfer.", ""),
    ("lfs.extension.", ""),
];
const MOST_SCRIPTS: usize = 200;
const SCRIPT_BYTES: u64 = 200_000;

/// Why the working tree may not be moved between these commits of `objects`, if it may not.
pub async fn objection(
    tree: Git<'_>,
    objects: Git<'_>,
    from: &str,
    to: &str,
) -> Result<Option<String>, RepositoryError> {
    let settings = tree.records(&["config", "--list", "-z", "--show-origin"]).await?;
    let changed = objects.records(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]).await?;
    let top = tree.directory.to_owned();
    let find = move || {
        let live = LiveFiles::of(top.canonicalize()?, &settings);
        Ok(changed.into_iter().find(|path| live.includes(path)))
    };
    Ok(blocking(find).await.map_err(failed)?.map(|file| {
        format!(
            "It changes {file}, which your git filters or settings would run outside the sandbox. Read that, and merge \
             it by hand."
        )
    }))
}

/// Paths are below `top`, and in lower case, since many file systems ignore case.
struct LiveFiles {
    top: PathBuf,
    /// Each counts with all that is in it, if it is a folder.
    paths: BTreeSet<PathBuf>,
    /// Each counts with any extension, as the name of a module does.
    stems: BTreeSet<PathBuf>,
    scripts: BTreeSet<PathBuf>,
    unread: Vec<PathBuf>,
}

impl LiveFiles {
    /// `settings` are pairs of an origin and a setting.
    fn of(top: PathBuf, settings: &[String]) -> Self {
        let mut live =
            Self { top, paths: BTreeSet::new(), stems: BTreeSet::new(), scripts: BTreeSet::new(), unread: Vec::new() };
        for [origin, record] in settings.as_chunks().0 {
            let (key, value) = setting(record);
            let file = origin.strip_prefix("file:").map(|file| live.top.join(file));
            if let Some(file) = &file {
                live.add(file);
                // The file may not exist yet, or its condition may not hold yet.
                if key == "include.path" || key.starts_with("includeif.") {
                    live.add(&anchored(&file.with_file_name(""), &value));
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
        // A link in place of a folder changes all that lies behind it.
        self.paths.iter().any(|path| changed.starts_with(path) || path.starts_with(&changed))
            || self.stems.contains(&changed.with_extension(""))
    }

    fn add_command(&mut self, command: &str) {
        // The words after Git LFS, such as `clean`, are no paths.
        if words(command).next() == Some("git-lfs") && !command.contains([';', '|', '&']) {
            return;
        }
        let top = self.top.clone();
        let on_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        // Any word may then name a folder or a module.
        let is_interpreted = words(command).any(|word| word == "cd" || is_interpreter(word));
        for word in words(command) {
            // Other words are mostly subcommands, such as the `auth` of `gh auth git-credential`.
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

    /// A script's words are mostly no paths, so only files count among them, and no folders.
    fn add_calls_of(&mut self, script: &Path) {
        let mut content = Vec::new();
        let read = fs::File::open(script).and_then(|file| file.take(SCRIPT_BYTES).read_to_end(&mut content));
        if read.is_err() || content.contains(&0) {
            return;
        }
        let folders = [self.top.clone(), script.with_file_name("")];
        // A script from elsewhere imports no module of this tree.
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
            let path = anchored(folder, form);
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
            && self.scripts.len() < MOST_SCRIPTS
            && self.scripts.insert(real.clone())
        {
            self.unread.push(real);
        }
    }

    /// Both the path as it is written, and where its links lead.
    fn add(&mut self, path: &Path) {
        let in_real_folder = path.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(path.file_name()?)));
        for path in [Some(path.to_owned()), in_real_folder, path.canonicalize().ok()].into_iter().flatten() {
            self.paths.extend(self.below_top(&path));
        }
    }

    fn below_top(&self, path: &Path) -> Option<PathBuf> {
        let below = plain(path).strip_prefix(&self.top).ok()?.to_string_lossy().to_lowercase();
        (!below.is_empty()).then(|| below.into())
    }
}

fn is_path(word: &str) -> bool {
    word.contains(['/', '.'])
}

fn anchored(folder: &Path, path: &str) -> PathBuf {
    match path.strip_prefix("~/").zip(env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.join(path),
    }
}
