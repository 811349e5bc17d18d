//! The names of variables, settings and tools.

/// Whether the name matches the pattern, in which a final `*` stands for any ending.
pub fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |beginning| name.starts_with(beginning))
}

/// Whether a setting or variable of this name may hold a credential, or say how to get one.
pub fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase().replace('-', "_");
    let name = if name.contains("authoriz") { name } else { name.replace("author", "") };
    let parts =
        ["auth", "client_cert", "cookie", "credential", "header", "helper", "key", "pass", "pwd", "secret", "token"];
    parts.iter().any(|part| name.contains(part)) || name.ends_with("_pat")
}

/// Whether a setting or variable of this name sets a proxy. Go's `GOPROXY` does not, since it names a package index.
pub fn is_proxy(name: &str) -> bool {
    let name = name.to_lowercase();
    (name.ends_with("proxy") || name == "proxy_servers") && !["goproxy", "gonoproxy"].contains(&name.as_str())
}
