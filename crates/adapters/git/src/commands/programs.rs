//! Programs that run other files, and how each finds those.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// It runs a script whose commands we can read.
    Shell,
    /// It runs a script in another language.
    Interpreter,
    /// It runs the entries that it is given, of a table in one of these files.
    Entries { manifests: &'static [Manifest], settings: &'static [&'static str] },
    /// It runs the targets that it is given, of one of these files of rules.
    Rules(&'static [&'static str]),
    /// These files say what it runs, in a form that we do not read.
    Opaque(&'static [&'static str]),
    /// Like `Opaque`, and so does all that is under this key of a manifest's table.
    Configured { files: &'static [&'static str], manifest: Manifest, key: &'static str },
    /// It runs the command that follows.
    Wrapper,
}

/// The name of a JSON or TOML file, and a JSON pointer to its table of commands. A `*` there stands for any environment.
pub type Manifest = (&'static str, &'static str);

const PACKAGE: Manifest = ("package.json", "/scripts");
/// Each can name the shell in which the scripts run.
const PACKAGE_SETTINGS: &[&str] = &[".npmrc", ".yarnrc", ".yarnrc.yml"];
pub const PACKAGE_SCRIPTS: Program = Program::Entries { manifests: &[PACKAGE], settings: PACKAGE_SETTINGS };

/// Its name without a folder, a version or `.exe`.
pub fn name(word: &str) -> &str {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe");
    file.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.')
}

impl Program {
    pub fn of(word: &str) -> Option<Self> {
        let entries = |manifests| Self::Entries { manifests, settings: &[] };
        Some(match name(word) {
            "sh" | "bash" | "dash" | "zsh" | "source" => Self::Shell,
            "python" | "node" | "tsx" | "ts-node" | "ruby" | "perl" | "php" | "pwsh" | "powershell" => {
                Self::Interpreter
            }
            "npm" | "npx" | "pnpm" | "yarn" | "bun" | "npm-run-all" | "run-s" | "run-p" | "turbo" | "lerna" | "nx" => {
                PACKAGE_SCRIPTS
            }
            "deno" => entries(&[("deno.json", "/tasks"), ("deno.jsonc", "/tasks"), PACKAGE]),
            "composer" => entries(&[("composer.json", "/scripts")]),
            "poe" => entries(&[("pyproject.toml", "/tool/poe/tasks")]),
            "pdm" => entries(&[("pyproject.toml", "/tool/pdm/scripts")]),
            "hatch" => entries(&[("pyproject.toml", "/tool/hatch/envs/*/scripts"), ("hatch.toml", "/envs/*/scripts")]),
            "pipenv" => entries(&[("Pipfile", "/scripts")]),
            "make" | "gmake" => Self::Rules(&["GNUmakefile", "makefile", "Makefile"]),
            "just" => Self::Rules(&["justfile", "Justfile", ".justfile"]),
            "task" => Self::Opaque(&["Taskfile.yml", "Taskfile.yaml"]),
            "rake" => Self::Opaque(&["Rakefile"]),
            "tox" => {
                Self::Configured { files: &["tox.ini", "tox.toml"], manifest: ("pyproject.toml", "/tool"), key: "tox" }
            }
            "nox" => Self::Opaque(&["noxfile.py"]),
            "pre-commit" => Self::Opaque(&[".pre-commit-config.yaml"]),
            // An alias or a `runner` there takes the place of the tests.
            "cargo" => Self::Opaque(&[".cargo/config.toml", ".cargo/config"]),
            "env" | "exec" | "command" | "time" | "timeout" | "nice" | "xargs" | "xvfb-run" | "cross-env"
            | "dotenv" | "concurrently" | "uv" | "poetry" | "bundle" => Self::Wrapper,
            _ => return None,
        })
    }

    /// The files that it reads though the command does not name them.
    pub fn files(self) -> Vec<&'static str> {
        match self {
            Self::Entries { manifests, settings } => {
                manifests.iter().map(|(file, _)| *file).chain(settings.iter().copied()).collect()
            }
            Self::Rules(files) | Self::Opaque(files) => files.into(),
            Self::Configured { files, manifest: (file, _), .. } => [files, &[file]].concat(),
            Self::Shell | Self::Interpreter | Self::Wrapper => Vec::new(),
        }
    }
}

/// Whether it runs a script that it is given. `bun` and `deno` do so besides running a manifest's entries.
pub fn is_interpreter(word: &str) -> bool {
    matches!(Program::of(word), Some(Program::Shell | Program::Interpreter)) || ["bun", "deno"].contains(&name(word))
}
