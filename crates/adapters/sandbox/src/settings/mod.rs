//! The user's settings for package managers and git, so that mirrors work in the sandbox as they do outside it.

mod entries;
pub mod logins;
pub mod redaction;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::path::PathBuf;
use std::{env, fs};

use concierge_ports::outbound::sandbox::Variables;
use url::Url;

use crate::settings::entries::Entry;
use crate::settings::logins::Login;
use crate::user::User;
use crate::{names, variables};

/// Each settings file's path in a home, and the other places where the user may keep it. The first that exists is used.
const HOME_FILES: &[(&str, &[&str])] = &[
    (".npmrc", &["$NPM_CONFIG_USERCONFIG"]),
    (".yarnrc", &[]),
    (".yarnrc.yml", &[]),
    (".bunfig.toml", &[]),
    (".config/pnpm/rc", &["$XDG_CONFIG_HOME/pnpm/rc"]),
    (".config/pip/pip.conf", &["$PIP_CONFIG_FILE", "$XDG_CONFIG_HOME/pip/pip.conf"]),
    (".pip/pip.conf", &["~/Library/Application Support/pip/pip.conf"]),
    (".config/uv/uv.toml", &["$UV_CONFIG_FILE", "$XDG_CONFIG_HOME/uv/uv.toml"]),
    (".condarc", &[]),
    (".cargo/config.toml", &["$CARGO_HOME/config.toml", "$CARGO_HOME/config", "~/.cargo/config"]),
    (".config/go/env", &["$GOENV", "$XDG_CONFIG_HOME/go/env"]),
    (".m2/settings.xml", &[]),
    (".gemrc", &[]),
    (".gitconfig", &["$GIT_CONFIG_GLOBAL"]),
    (".config/git/config", &["$XDG_CONFIG_HOME/git/config"]),
];
const SYSTEM_FILES: &[&str] = &[
    "/etc/npmrc",
    "/usr/etc/npmrc",
    "/usr/local/etc/npmrc",
    "/etc/pip.conf",
    "/etc/xdg/pip/pip.conf",
    "/etc/uv/uv.toml",
    "/etc/maven/settings.xml",
    "/etc/gitconfig",
];
/// The settings files of an installation, relative to the parent of a folder on `PATH`.
const INSTALLATION_FILES: &[&str] = &["etc/npmrc", "pip.conf", ".condarc", "conf/settings.xml"];
/// A URL is a package index if one of these words is in its key, its parent key or its section.
const INDEX_WORDS: &[&str] =
    &["channel", "find-links", "goproxy", "gosumdb", "index", "mirror", "registr", "scopes", "source", "url"];
/// Settings whose value is a path that the program reads.
const PATH_KEYS: &[&str] = &[
    "hookspath",
    "excludesfile",
    "attributesfile",
    "template",
    "templatedir",
    "cafile",
    "cainfo",
    "sslcainfo",
    "cert",
    "find-links",
    "local-registry",
];

pub struct File {
    pub path: PathBuf,
    /// The path of the file's copy in the sandbox's home, if it gets one.
    pub in_home: Option<PathBuf>,
    pub text: String,
    /// The text without its credentials. It is set only if the file holds something that a worker must not read.
    pub redacted: Option<String>,
}

#[derive(Default)]
pub struct Settings {
    pub files: Vec<File>,
    /// The files and folders that the settings point to, such as certificates and git's hooks.
    pub named_paths: Vec<PathBuf>,
    /// The URLs of the package indexes, including any user name and password.
    pub indexes: Vec<Url>,
    pub logins: Vec<Login>,
    pub proxy: Proxy,
}

/// The proxy that the user has set in these files, as opposed to one in a variable.
#[derive(Default)]
pub struct Proxy {
    pub url: Option<String>,
    /// The hosts that are reached without the proxy, separated by commas.
    pub direct: String,
}

impl Settings {
    pub fn read(user: &User, rules: &Variables) -> Self {
        let mut settings = Self::default();
        for (in_home, others) in HOME_FILES {
            let mut places = others.iter().filter_map(|place| user.path(place)).chain([user.home.join(in_home)]);
            if let Some(path) = places.find(|path| path.is_file()) {
                settings.add(user, path, Some(in_home.into()), in_home.contains("git"));
            }
        }
        SYSTEM_FILES.iter().for_each(|path| settings.add(user, path.into(), None, path.contains("git")));
        let on_path = user.roots("$PATH").into_iter().flat_map(|(folders, _)| folders);
        let named = ["$MAVEN_HOME", "$M2_HOME", "$VIRTUAL_ENV", "$CONDA_PREFIX"].iter().filter_map(|it| user.path(it));
        for prefix in on_path.filter_map(|folder| Some(folder.parent()?.to_owned())).chain(named) {
            INSTALLATION_FILES.iter().for_each(|name| settings.add(user, prefix.join(name), None, false));
        }
        for (name, value) in user.variables.iter().filter(|(name, _)| variables::is_allowed(rules, name)) {
            settings.indexes.extend(urls(value));
            let is_list = name.ends_with("PATH") && name != "PATH";
            let paths = env::split_paths(value).filter(|path| path.is_absolute() && (is_list || path.is_file()));
            settings.named_paths.extend(paths);
        }
        settings.logins = logins::find(user, settings.files.iter().map(|file| file.text.as_str()), &settings.indexes);
        settings
    }

    fn add(&mut self, user: &User, path: PathBuf, in_home: Option<PathBuf>, is_git_config: bool) {
        let Some(bytes) = fs::read(&path).ok().filter(|_| self.files.iter().all(|file| file.path != path)) else {
            return;
        };
        let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
        self.files.push(File { path, in_home, redacted: redaction::redact(&text), text: text.clone() });
        self.proxy.url = self.proxy.url.take().or_else(|| entries::maven_proxy(&text));
        for Entry { section, parent, key, value } in entries::of(&text) {
            let path = user.path(&value);
            if names::is_proxy(&key) && key.starts_with("no") {
                self.proxy.direct += &format!("{value},");
            } else if names::is_proxy(&key) || names::is_proxy(&parent) {
                // A proxy in git's `[http "URL"]` section applies to only one host, so it is skipped.
                let is_general = !section.contains('"') && !value.is_empty();
                self.proxy.url = self.proxy.url.take().or(is_general.then_some(value));
            } else if PATH_KEYS.contains(&key.as_str()) && path.is_some() {
                self.named_paths.extend(path);
            } else if is_git_config {
                if let Some(included) = path.filter(|_| key == "path") {
                    let in_home = included.strip_prefix(&user.home).ok().map(Into::into);
                    self.add(user, included, in_home, true);
                }
            // Cargo's `[source.crates-io]` names what a mirror replaces.
            } else if section != "source.crates-io" && !key.contains("author") {
                let is_index =
                    INDEX_WORDS.iter().any(|word| [&section, &parent, &key].iter().any(|it| it.contains(word)));
                self.indexes.extend(urls(&logins::expand(user, &value)).filter(|_| is_index));
            }
        }
    }
}

fn urls(text: &str) -> impl Iterator<Item = Url> {
    let words = text.split(|ch: char| ch.is_whitespace() || "\"'<>,|".contains(ch));
    words.filter_map(|word| Url::parse(word.get(word.find("https://").or(word.find("http://"))?..)?).ok())
}
