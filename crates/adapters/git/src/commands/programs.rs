//! Programs that run other files, and how each program finds those files.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// A shell, whose scripts we can parse.
    Shell,
    /// An interpreter of another language, whose scripts we do not parse.
    Interpreter,
    /// A task runner such as npm, which runs named entries from a table in one of the `manifests`.
    Entries { manifests: &'static [Manifest], settings: &'static [&'static str] },
    /// A program such as make, which runs named targets from one of these files.
    Rules(&'static [&'static str]),
    /// A program whose commands are in these files, in a format that we do not parse.
    Opaque(&'static [&'static str]),
    /// Like `Opaque`, but the program also takes commands from under `key` in a manifest's table.
    Configured { files: &'static [&'static str], manifest: Manifest, key: &'static str },
    /// A program such as `env`, which runs the command in its arguments.
    Wrapper,
}

/// The name of a JSON or TOML file, and a JSON pointer to its table of commands. A `*` there stands for any environment.
pub type Manifest = (&'static str, &'static str);

const PACKAGE: Manifest = ("package.json", "/scripts");
/// The settings files of package managers. Each can choose the shell in which package scripts run.
const PACKAGE_SETTINGS: &[&str] = &[".npmrc", ".yarnrc", ".yarnrc.yml"];
pub const PACKAGE_SCRIPTS: Program = Program::Entries { manifests: &[PACKAGE], settings: PACKAGE_SETTINGS };

/// Returns a program's name without its folder, its version or `.exe`.
pub fn name(word: &str) -> &str {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe");
    file.trim_end_matches(|ch: char| ch.is_ascii_digit() || ch == '.')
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
            // An alias or a `runner` in Cargo's config can replace the tests with any command.
            "cargo" => Self::Opaque(&[".cargo/config.toml", ".cargo/config"]),
            "env" | "exec" | "command" | "time" | "timeout" | "nice" | "xargs" | "xvfb-run" | "cross-env"
            | "dotenv" | "concurrently" | "uv" | "poetry" | "bundle" => Self::Wrapper,
            _ => return None,
        })
    }

    /// Lists the files that the program reads even though the command does not name them.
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

/// Whether the program runs a script file that it is given. `bun` and `deno` do that as well as running a manifest's
/// entries.
pub fn is_interpreter(word: &str) -> bool {
    matches!(Program::of(word), Some(Program::Shell | Program::Interpreter)) || ["bun", "deno"].contains(&name(word))
}
