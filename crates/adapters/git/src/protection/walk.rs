//! Following commands to the files that they run. A file that is only read, compiled or tested does not count.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::entries::{self, Entry};
use super::rules::Rules;
use crate::commands::programs::{self, Manifest, PACKAGE_SCRIPTS, Program};
use crate::commands::{after_variable, normalized, syntax};

const KEYWORDS: [&str; 10] = ["if", "then", "elif", "else", "while", "until", "do", "!", "{", "eval"];
/// Programs and arguments that make a manifest's entry run in every package of the repository.
const IN_ALL_PACKAGES: [&str; 13] = [
    "turbo",
    "lerna",
    "nx",
    "workspace",
    "workspaces",
    "--workspace",
    "--workspaces",
    "-w",
    "-ws",
    "-r",
    "--recursive",
    "--filter",
    "-F",
];
const FOLDER_OPTIONS: [&str; 5] = ["-C", "--directory", "--prefix", "--dir", "--cwd"];
const PRELOAD_OPTIONS: [&str; 4] = ["-r", "--require", "--import", "--preload"];
const SCRIPT_FOLDERS: [&str; 5] = ["scripts", "script", "tools", "ci", "bin"];
const TEST_FOLDERS: [&str; 5] = ["test", "tests", "spec", "__tests__", "e2e"];
/// How many possible working directories are tracked for one script.
const MAX_FOLDERS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Executable,
    Link,
}

/// A commit's files, and the text of those that have been read.
pub struct Tree {
    pub files: BTreeMap<String, Kind>,
    pub texts: BTreeMap<String, Option<String>>,
}

/// The files and manifest entries that the commands run. A path counts even if the commit lacks it, since adding it
/// would change what runs.
#[derive(Default)]
pub struct Protected {
    pub files: BTreeSet<String>,
    /// The entries that are run, by the path of their manifest.
    pub entries: BTreeMap<String, BTreeSet<Entry>>,
}

/// Every folder that may be a command's working directory. Earlier folders stay after a `cd`, since it may have been in
/// a subshell.
type Folders = BTreeSet<String>;

struct Walk<'a> {
    tree: &'a Tree,
    protected: Protected,
    unread: BTreeSet<String>,
    /// The scripts that are still to be followed, each with its folders and its `is_direct`.
    waiting: Vec<(String, Folders, bool)>,
    /// Whether the current command is written in `setup` or `check` itself. A file that such a command runs is never
    /// treated as a test.
    is_direct: bool,
}

/// Returns what the commands run, and the files whose text is needed but not yet in `tree`.
pub fn from<'a>(tree: &Tree, commands: impl Iterator<Item = &'a str>) -> (Protected, BTreeSet<String>) {
    let waiting = commands.map(|command| (command.to_owned(), Folders::from([String::new()]), true)).collect();
    let mut walk = Walk { tree, protected: Protected::default(), unread: BTreeSet::new(), waiting, is_direct: true };
    let mut seen = BTreeSet::new();
    while let Some((script, mut folders, is_direct)) = walk.waiting.pop() {
        walk.is_direct = is_direct;
        folders.retain(|folder| seen.insert((script.clone(), folder.clone(), is_direct)));
        if !folders.is_empty() {
            syntax::calls(&script).iter().for_each(|call| walk.call(call, &mut folders));
        }
    }
    (walk.protected, walk.unread)
}

fn paths(word: &str, folders: &Folders) -> BTreeSet<String> {
    let word = after_variable(word).unwrap_or(word);
    let sandbox = folders.iter().filter(|_| !word.starts_with(['/', '~', '$']));
    sandbox.map(|folder| normalized(&Path::new(folder).join(word)).to_string_lossy().replace('\\', "/")).collect()
}

fn folder_of(path: &str) -> Folders {
    [path.rsplit_once('/').map_or("", |(folder, _)| folder).into()].into()
}

/// The values of those options, written with `=` or as the next word.
fn values<'a>(arguments: &'a [String], options: &[&str]) -> Vec<&'a str> {
    let joined = arguments.iter().filter_map(|word| word.split_once('='));
    let apart = arguments.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str()));
    joined.chain(apart).filter(|(option, _)| options.contains(option)).map(|(_, value)| value).collect()
}

/// Whether the file is a test. A script that runs the tests, such as `test.sh`, `tests/run.py` or `scripts/test.js`, is
/// not a test itself.
fn is_test(path: &str, is_shell: bool) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let parts: Vec<_> = name.split(['.', '_', '-']).collect();
    let is_among_tests = folder.split('/').any(|part| TEST_FOLDERS.contains(&part));
    let says_so = parts.iter().any(|part| ["test", "tests", "spec"].contains(part));
    let is_runner = parts.iter().any(|part| part.starts_with("run"))
        || folder.split('/').any(|part| SCRIPT_FOLDERS.contains(&part));
    !is_runner && if is_shell { is_among_tests && says_so } else { is_among_tests || says_so }
}

/// Whether one of the words may be a program, such as a test runner. The words after it would then be that program's
/// operands.
fn has_program(words: &[String]) -> bool {
    words.iter().enumerate().any(|(at, word)| {
        let is_value = at > 0 && words[at - 1].starts_with('-') && words[at - 1] != "--";
        let is_setting = word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) || word.contains('=');
        !is_value && !is_setting && !["run", "exec"].contains(&word.as_str())
    })
}

impl<'a> Walk<'a> {
    fn text(&mut self, path: &str) -> Option<&'a str> {
        if self.tree.files.contains_key(path) && !self.tree.texts.contains_key(path) {
            self.unread.insert(path.into());
        }
        self.tree.texts.get(path)?.as_deref()
    }

    fn has(&self, word: &str, folders: &Folders, is_wanted: impl Fn(Kind) -> bool) -> bool {
        paths(word, folders).iter().any(|path| self.tree.files.get(path).is_some_and(|kind| is_wanted(*kind)))
    }

    fn enter(&self, word: &str, folders: &mut Folders) {
        let is_folder = |path: &String| {
            let start = format!("{path}/");
            path.is_empty()
                || self.tree.files.range(start.clone()..).next().is_some_and(|(file, _)| file.starts_with(&start))
        };
        let room = MAX_FOLDERS.saturating_sub(folders.len());
        folders.extend(paths(word, folders).into_iter().filter(is_folder).take(room));
    }

    fn call(&mut self, words: &[String], folders: &mut Folders) {
        let start = words.iter().position(|word| !KEYWORDS.contains(&word.as_str()) && !word.contains('='));
        let Some([first, arguments @ ..]) = start.and_then(|start| words.get(start..)) else { return };
        if first.contains('/') {
            self.script(first, folders, false, self.is_direct);
        }
        let mut within = folders.clone();
        values(arguments, &FOLDER_OPTIONS).iter().for_each(|folder| self.enter(folder, &mut within));
        match (first.as_str(), Program::of(first)) {
            ("cd" | "pushd", _) => arguments.iter().for_each(|folder| self.enter(folder, folders)),
            ("echo" | "printf" | "for" | "which" | "type", _) => {}
            (".", _) | (_, Some(Program::Shell)) => self.interpreted(arguments, folders, true),
            (_, Some(Program::Interpreter)) => self.interpreted(arguments, folders, false),
            (_, Some(Program::Entries { manifests, settings })) => {
                self.protect(settings, &within);
                self.entries(manifests, first, arguments, &within);
                let runs_files = !programs::is_interpreter(first) || self.after_verb(arguments, &within);
                self.wrapped(arguments, &mut within, runs_files);
            }
            (_, Some(Program::Rules(files))) => self.rules(files, arguments, &within),
            (_, Some(Program::Opaque(files))) => self.protect(files, &within),
            (_, Some(Program::Configured { files, manifest: (file, table), key })) => {
                self.protect(files, &within);
                for path in paths(file, &within).into_iter().filter(|path| self.tree.files.contains_key(path)) {
                    self.text(&path);
                    self.protected.entries.entry(path).or_default().insert((table, key.into()));
                }
            }
            (_, Some(Program::Wrapper)) => self.wrapped(arguments, &mut within, true),
            // An unknown program may wrap a known one, as in `nyc npm test`.
            (_, None) => self.wrapped(arguments, folders, false),
        }
    }

    fn protect(&mut self, files: &[&str], folders: &Folders) {
        self.protected.files.extend(files.iter().flat_map(|file| paths(file, folders)));
    }

    /// `bun` and `deno` run a file that is their first word or follows `run`. Returns whether a command may follow.
    fn after_verb(&mut self, arguments: &[String], folders: &Folders) -> bool {
        let taken = [values(arguments, &FOLDER_OPTIONS), values(arguments, &PRELOAD_OPTIONS)].concat();
        let verb = arguments.iter().position(|word| !word.starts_with('-') && !taken.contains(&word.as_str()));
        let Some(at) = verb else { return false };
        match arguments[at].as_str() {
            "test" => return false,
            "x" | "exec" => return true,
            "run" => self.interpreted(&[&arguments[..at], &arguments[at + 1..]].concat(), folders, false),
            _ => self.interpreted(&arguments[..=at], folders, false),
        }
        arguments[at] == "run"
    }

    /// Follows the first argument that begins a command. A file among the arguments counts as run only with
    /// `runs_files`, which is set for known wrappers.
    fn wrapped(&mut self, arguments: &[String], folders: &mut Folders, runs_files: bool) {
        for (at, word) in arguments.iter().enumerate() {
            let is_executable =
                || runs_files && word.contains('/') && self.has(word, folders, |kind| kind != Kind::Plain);
            let follows_run = runs_files && at > 0 && arguments[at - 1] == "run";
            if is_executable() || !word.contains('/') && Program::of(word).is_some() {
                // The rest is queued as a script of its own, so that any number of wrappers needs no recursion.
                let rest: Vec<_> = arguments.iter().skip(at).map(|word| crate::sandboxed::quoted(word)).collect();
                let is_direct = self.is_direct && !(word.contains('/') && has_program(&arguments[..at]));
                return self.waiting.push((rest.join(" "), folders.clone(), is_direct));
            } else if follows_run && self.has(word, folders, |_| true) {
                return self.script(word, folders, false, self.is_direct && !has_program(&arguments[..at]));
            } else if runs_files && (word.contains(' ') || word.starts_with("npm:")) {
                // `concurrently` takes whole commands.
                self.waiting.push((word.replacen("npm:", "npm run ", 1), folders.clone(), self.is_direct));
            }
        }
    }

    fn interpreted(&mut self, arguments: &[String], folders: &Folders, is_shell: bool) {
        for (at, word) in arguments.iter().enumerate() {
            let next = arguments.get(at + 1);
            let rest = arguments.get(at + 1..).unwrap_or_default();
            match word.as_str() {
                flags if is_shell && flags.starts_with('-') && !flags.starts_with("--") && flags.contains('c') => {
                    return self.waiting.extend(next.map(|script| (script.clone(), folders.clone(), self.is_direct)));
                }
                "-c" | "-e" | "-p" | "--eval" | "--check" | "--test" if !is_shell => return,
                "--run" if let Program::Entries { manifests, .. } = PACKAGE_SCRIPTS => {
                    return self.entries(manifests, "node", rest, folders);
                }
                "-m" if let Some(module) = next.filter(|_| !is_shell) => {
                    let path = module.replace('.', "/");
                    [".py", "/__main__.py"]
                        .iter()
                        .for_each(|end| self.script(&format!("{path}{end}"), folders, false, self.is_direct));
                    return self.wrapped(arguments.get(at + 1..).unwrap_or_default(), &mut folders.clone(), false);
                }
                option if option.starts_with('-') => {}
                operand => {
                    self.script(operand, folders, is_shell, self.is_direct && !has_program(&arguments[..at]));
                    // An option's value may come before the script, and may be a file that is loaded first.
                    let is_preloaded = at > 0 && PRELOAD_OPTIONS.contains(&arguments[at - 1].as_str());
                    if !is_preloaded && self.has(operand, folders, |_| true) {
                        return;
                    }
                }
            }
        }
    }

    fn script(&mut self, word: &str, folders: &Folders, is_shell: bool, is_direct: bool) {
        let mut waiting = Vec::from_iter(paths(word, folders));
        let mut seen = BTreeSet::new();
        while let Some(path) = waiting.pop() {
            if path.is_empty() || !seen.insert(path.clone()) {
                continue;
            }
            let text = self.text(&path).unwrap_or_default();
            if self.tree.files.get(&path) == Some(&Kind::Link) {
                waiting.extend(paths(text, &folder_of(&path)));
                self.protected.files.insert(path);
                continue;
            }
            let names_shell =
                |line: &str| line.split_whitespace().any(|word| Program::of(word) == Some(Program::Shell));
            let is_shell = is_shell
                || match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
                    Some(line) => names_shell(line),
                    None => Path::new(&path).extension().is_none_or(|ending| ending == "sh"),
                };
            if !is_direct && is_test(&path, is_shell) {
                continue;
            }
            if is_shell && !text.contains('\0') {
                self.waiting.push((text.into(), folders | &folder_of(&path), false));
            }
            self.protected.files.insert(path);
        }
    }

    /// Follows the manifest entries that a call names. Every argument is treated as a possible name, which is simpler
    /// than knowing each program's grammar.
    fn entries(&mut self, manifests: &[Manifest], program: &str, arguments: &[String], folders: &Folders) {
        let own = Vec::from_iter(arguments.iter().map(String::as_str).take_while(|word| *word != "--"));
        let mut names = Vec::from_iter(own.iter().copied().filter(|word| !word.starts_with('-')));
        match names.first() {
            Some(&"t") => names.push("test"),
            None | Some(&("ci" | "i" | "install" | "rebuild")) => names.extend(["install", "prepare", "prepublish"]),
            Some(_) => {}
        }
        let is_for_all = names.contains(&"install")
            || own
                .iter()
                .chain([&program])
                .any(|word| IN_ALL_PACKAGES.contains(&word.split('=').next().unwrap_or(word)));
        for (file, table) in manifests {
            let with_hooks =
                |name: &&str| ["", "pre", "post", "pre_", "post_"].map(|when| (*table, format!("{when}{name}")));
            let wanted: BTreeSet<Entry> = names.iter().flat_map(with_hooks).collect();
            let mut found = paths(file, folders);
            found.retain(|path| self.tree.files.contains_key(path));
            if found.is_empty() {
                self.protect(&[file], folders);
            }
            let is_package = |path: &&String| is_for_all && Path::new(path).ends_with(file) && !is_test(path, false);
            found.extend(self.tree.files.keys().filter(is_package).cloned());
            for path in found {
                for command in entries::commands(&path, &wanted, self.text(&path).unwrap_or_default()) {
                    // Composer and Poe name another entry in place of a command.
                    if !command.contains(char::is_whitespace) {
                        let name = crate::sandboxed::quoted(command.trim_start_matches('@'));
                        self.waiting.push((format!("{} {name}", programs::name(program)), folder_of(&path), false));
                    }
                    self.waiting.push((command, folder_of(&path), false));
                }
                self.protected.entries.entry(path).or_default().extend(wanted.iter().cloned());
            }
        }
    }

    /// Follows the targets of a Makefile or a justfile. Any line of that file can change what a target runs, so the
    /// whole file is protected.
    fn rules(&mut self, usual: &[&str], arguments: &[String], folders: &Folders) {
        let named = values(arguments, &["-f", "--file", "--makefile", "--justfile"]);
        for folder in folders {
            let here = Folders::from([folder.clone()]);
            let files = if named.is_empty() { usual } else { &named };
            let mut waiting = Vec::from_iter(files.iter().flat_map(|file| paths(file, &here)));
            let mut rules = Rules::default();
            let mut seen = BTreeSet::new();
            while let Some(path) = waiting.pop() {
                if seen.insert(path.clone()) {
                    rules.add(self.text(&path).unwrap_or_default());
                    waiting.extend(rules.included.drain(..).flat_map(|file| paths(&file, &here)));
                }
            }
            self.protected.files.append(&mut seen);
            self.waiting.extend(rules.commands(arguments).into_iter().map(|command| (command, here.clone(), false)));
        }
    }
}
