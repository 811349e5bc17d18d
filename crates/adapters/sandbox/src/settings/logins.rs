//! The user's credentials for package indexes. The proxy adds them to downloads, so that no command ever holds them.

use std::collections::BTreeMap;
use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use netrc::Netrc;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::settings::entries::pair;
use crate::user::User;

#[derive(Clone, PartialEq, Eq)]
pub struct Login {
    /// The URL below which the login is sent. It ends with a slash.
    pub prefix: Url,
    /// The URL below which the login is sent for archives. It may be above `prefix`, since GitLab and GitHub keep
    /// archives apart from the listing.
    pub archives: Url,
    /// The value of the `Authorization` header.
    pub header: String,
    /// The name of the Cargo registry, if this is one. Cargo sends no request to it without a token, so commands get a
    /// dummy token.
    pub cargo_registry: Option<String>,
}

impl Login {
    /// Whether the URL is a download from the index. The index's other routes get no login, since they can list tokens
    /// or create new ones.
    pub fn covers(&self, url: &Url) -> bool {
        let path = percent_decode_str(url.path()).decode_utf8_lossy().to_lowercase();
        let is_plain = !path.contains(['%', ';', '\\']) && path.split('/').all(|part| part != "." && part != "..");
        let below = |folder: &Url| {
            let rest = path.strip_prefix(&*percent_decode_str(folder.path()).decode_utf8_lossy().to_lowercase());
            rest.filter(|_| url.origin() == folder.origin())
        };
        let is_service = |first: &str| ["-", "api", "auth", "v2", "service"].contains(&first);
        let is_listing = |rest: &str| !rest.split('/').find(|part| !part.is_empty()).is_some_and(is_service);
        let is_archive =
            |rest: &str| rest.ends_with(".tgz") || rest.ends_with("/download") || rest.starts_with("download/");
        is_plain && (below(&self.prefix).is_some_and(is_listing) || below(&self.archives).is_some_and(is_archive))
    }
}

pub fn find<'a>(user: &User, files: impl Iterator<Item = &'a str>, indexes: &[Url]) -> Vec<Login> {
    let lines: Vec<String> = files.flat_map(str::lines).map(|line| expand(user, line)).collect();
    let pairs = lines.iter().filter_map(|line| pair(line));
    let mut values: BTreeMap<_, _> = pairs.map(|(key, value)| (key.to_owned(), value)).collect();
    let of_npm =
        |(name, value): (&String, &'_ String)| Some((name.strip_prefix("npm_config_")?.to_owned(), value.clone()));
    let from_variables: Vec<_> = user.variables.iter().filter_map(of_npm).collect();
    values.extend(from_variables.iter().map(|(key, value)| (key.clone(), value.as_str())));
    let netrc = user.path("$NETRC").unwrap_or_else(|| user.home.join(".netrc"));
    let netrc = Netrc::from_file(&netrc).unwrap_or_default();
    let mut logins = of_cargo(user, &lines);
    for index in indexes {
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let in_url = (!index.username().is_empty())
            .then(|| basic(&decoded(index.username()), &decoded(index.password().unwrap_or_default())));
        let in_netrc = || netrc.hosts.get(index.host_str()?).map(|entry| basic(&entry.login, &entry.password));
        let login = match npm_login(&values, index) {
            Some(login) => Some(login),
            None => in_url.or_else(in_netrc).and_then(|header| login(index, header)),
        };
        logins.extend(login.filter(|login| !logins.contains(login)));
    }
    logins
}

/// Finds npm's login for a registry. As npm does, it takes the entry with the longest path that the registry lies
/// under.
fn npm_login(values: &BTreeMap<String, &str>, index: &Url) -> Option<Login> {
    let mut prefix = folder(index);
    loop {
        let place = prefix.as_str().split_once(':')?.1;
        let value =
            |key: &str| [place, place.trim_end_matches('/')].iter().find_map(|it| values.get(&format!("{it}:{key}")));
        let by_password =
            || Some(basic(value("username")?, str::from_utf8(&STANDARD.decode(value("_password")?).ok()?).ok()?));
        let header = value("_authToken").map(|token| format!("Bearer {token}"));
        if let Some(header) = header.or_else(|| value("_auth").map(|pair| format!("Basic {pair}"))).or_else(by_password)
        {
            return Some(Login { prefix: folder(index), archives: prefix, header, cargo_registry: None });
        }
        prefix = prefix.join("..").ok().filter(|parent| *parent != prefix)?;
    }
}

fn of_cargo(user: &User, settings: &[String]) -> Vec<Login> {
    let home = user.path("$CARGO_HOME").unwrap_or_else(|| user.home.join(".cargo"));
    let tokens = fs::read_to_string(home.join("credentials.toml")).unwrap_or_default();
    let mut values = BTreeMap::new();
    let mut registry = None;
    for line in settings.iter().map(String::as_str).chain(tokens.lines()).map(str::trim) {
        if line.starts_with('[') {
            let name = line.strip_prefix("[registries.").map(|name| name.trim_matches([']', '"']));
            registry = name.map(|name| name.to_uppercase().replace('-', "_"));
        } else if let Some((name, (key, value))) = registry.as_ref().zip(pair(line)) {
            values.insert(format!("CARGO_REGISTRIES_{name}_{}", key.to_uppercase()), value.to_owned());
        }
    }
    values.extend(user.variables.clone());
    let logins = values.iter().filter_map(|(key, index)| {
        let name = key.strip_prefix("CARGO_REGISTRIES_")?.strip_suffix("_INDEX")?;
        let token = values.get(&format!("CARGO_REGISTRIES_{name}_TOKEN"))?;
        let login = login(&Url::parse(index.strip_prefix("sparse+")?).ok()?, token.clone())?;
        Some(Login { cargo_registry: Some(name.into()), ..login })
    });
    logins.collect()
}

/// Makes the login for an index. Python's and Cargo's indexes keep their files beside the listing, so the login covers
/// the folder above it.
fn login(index: &Url, header: String) -> Option<Login> {
    let listing = folder(index);
    let is_listing = ["/simple/", "/+simple/", "/index/"].iter().any(|name| listing.path().ends_with(name));
    let prefix = if is_listing { listing.join("..").ok()? } else { listing };
    Some(Login { archives: prefix.clone(), prefix, header, cargo_registry: None })
}

fn folder(index: &Url) -> Url {
    let written = format!("{}{}/", index.origin().ascii_serialization(), index.path().trim_end_matches('/'));
    Url::parse(&written).unwrap_or_else(|_| index.clone())
}

fn basic(name: &str, password: &str) -> String {
    format!("Basic {}", STANDARD.encode(format!("{name}:{password}")))
}

/// Replaces each `${NAME}` with that variable, as npm and Yarn do.
pub fn expand(user: &User, line: &str) -> String {
    let mut parts = line.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let (name, rest) = part.split_once('}').unwrap_or(("", part));
        text + user.variable(name.trim_end_matches('?')).unwrap_or_default() + rest
    })
}
