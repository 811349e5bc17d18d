//! The variables of a command.

use concierge_ports::outbound::sandbox::{Sandbox, Variables};
use concierge_ports::outbound::shell::Environment;

use crate::names;
use crate::settings::redaction;
use crate::user::User;

/// The variables that name a certificate bundle. Different programs read different ones.
const CERTIFICATE_FILES: [&str; 8] = [
    "SSL_CERT_FILE",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "npm_config_cafile",
    "PIP_CERT",
    "CARGO_HTTP_CAINFO",
    "GIT_SSL_CAINFO",
];
const LOCAL: &str = "localhost,.localhost,127.0.0.1,0.0.0.0,::1";

/// What a command must know to use the sandbox's network.
pub struct Connection<'a> {
    pub proxy: &'a str,
    pub certificates: Option<&'a str>,
    pub cargo_registries: Vec<&'a str>,
}

pub fn is_allowed(rules: &Variables, name: &str) -> bool {
    let upper = name.to_uppercase();
    // A pattern such as `PIP_*` also matches credentials, and paths that the sandbox's own home replaces. Those pass
    // only if they are allowed by their exact name.
    let is_place = ["CACHE", "CONFIG_FILE", "USERCONFIG", "GLOBALCONFIG", "PREFIX"].iter().any(|it| upper.contains(it));
    let is_left_out = is_place || names::is_secret(name) || names::is_proxy(name);
    let allows = |pattern: &String| *pattern == upper || (names::matches(pattern, &upper) && !is_left_out);
    !is_our_secret(rules, name) && rules.allowed.iter().any(allows)
}

pub fn is_granted(rules: &Variables, name: &str) -> bool {
    !is_our_secret(rules, name) && rules.granted.iter().any(|pattern| names::matches(pattern, name))
}

pub fn is_our_secret(rules: &Variables, name: &str) -> bool {
    rules.secret.iter().any(|secret| secret == name) || name.starts_with("DEEPSEEK_")
}

pub fn of_command(user: &User, sandbox: &Sandbox, connection: &Connection) -> Environment {
    let rules = &sandbox.variables;
    let allowed = user.variables.iter().filter(|(name, _)| is_allowed(rules, name));
    let mut all: Environment = allowed.map(|(name, value)| (name.clone(), redaction::without_logins(value))).collect();
    let mut set = |name: &str, value: &str| {
        all.retain(|other, _| !other.eq_ignore_ascii_case(name) || names::is_proxy(name));
        all.insert(name.into(), value.into());
    };
    for name in ["HOME", "USERPROFILE"].iter().take(1 + usize::from(cfg!(windows))) {
        set(name, &sandbox.home);
    }
    // Java ignores `HOME` and asks the user database, so Maven is told the home.
    if !sandbox.home.contains(char::is_whitespace) {
        set("MAVEN_OPTS", &format!("-Duser.home={}", sandbox.home));
    }
    // `~/go` may be a read-only link to the user's own, and Go must write its checksums under `GOPATH`.
    set("GOPATH", &format!("{}/.go", sandbox.home));
    // Without its capabilities, root cannot give files to the owners that an archive names.
    if user.is_root {
        set("TAR_OPTIONS", "--no-same-owner");
    }
    // Linux's sandbox has a `/tmp` of its own. The other runners let a command write to the user's.
    for name in ["TMPDIR", "TEMP", "TMP"].iter().filter(|_| !cfg!(target_os = "linux")) {
        if let Some(folder) = user.variable(name) {
            set(name, folder);
        }
    }
    for name in ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"] {
        set(name, connection.proxy);
    }
    ["no_proxy", "NO_PROXY"].iter().for_each(|name| set(name, LOCAL));
    set("NODE_USE_ENV_PROXY", "1");
    if let Some(file) = connection.certificates {
        CERTIFICATE_FILES.iter().for_each(|name| set(name, file));
    }
    for registry in &connection.cargo_registries {
        set(&format!("CARGO_REGISTRIES_{registry}_TOKEN"), "added-by-the-proxy");
        set("CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS", "cargo:token");
    }
    all.extend(user.variables.clone().into_iter().filter(|(name, _)| is_granted(rules, name)));
    all.extend(rules.set.clone());
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::user::testing::user;

    #[test]
    fn only_listed_and_granted_variables_reach_a_command() {
        let (_root, user) = user(
            &[],
            &[
                ("GH_PAT", "CANARY"),
                ("PIP_INDEX_URL", "https://me:CANARY@m.test/simple"),
                ("UV_PUBLISH_TOKEN", "CANARY"),
                ("npm_config_//m.test/:_authToken", "CANARY"),
                ("npm_config_https_proxy", "http://CANARY.test"),
                ("MY_HOOK", "CANARY"),
                ("MY_TOKEN", "granted"),
            ],
        );
        let list = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        let variables = Variables {
            allowed: list(&["PIP_*", "UV_*", "NPM_CONFIG_*"]),
            secret: list(&["MY_HOOK"]),
            granted: list(&["MY_*"]),
            set: [("MODE".into(), "test".into())].into(),
        };
        let sandbox = Sandbox { variables, home: "/own".into(), ..Sandbox::default() };
        let connection = Connection { proxy: "http://127.0.0.1:1", certificates: None, cargo_registries: Vec::new() };
        let all = of_command(&user, &sandbox, &connection);
        assert!(!format!("{all:?}").contains("CANARY"), "{all:?}");
        let shown = ["PIP_INDEX_URL", "MY_TOKEN", "MODE", "HOME"].map(|name| all[name].as_str());
        assert_eq!(shown, ["https://m.test/simple", "granted", "test", "/own"]);
    }
}
