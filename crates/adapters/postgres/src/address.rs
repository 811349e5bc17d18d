//! A `postgres://` URL without a password, and the session that it leads to.

use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use concierge_ports::why::{self, Why, WhyError};
use secrecy::{ExposeSecret, SecretString};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use url::{Position, Url};

use crate::tls::{Tls, Verification};

/// The settings of each connection. A host that freezes inside a transaction loses the transaction and its locks before
/// another host's wait for them times out. `schema::fence` reads the first setting and the last. They are not sent as
/// startup options, which PgBouncer refuses.
pub const SESSION: &str = "SET search_path = concierge; SET synchronous_commit = on; SET jit = off;
    SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = '5s';
    SET lock_timeout = '10s'; SET statement_timeout = '15s'; SET tcp_keepalives_idle = 30;
    SET concierge.checks_format = 'on'";
const NETWORK_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    url: String,
    config: Box<Config>,
    pub(crate) tls: Tls,
}

/// An error never quotes the text, which may hold a password.
impl FromStr for Address {
    type Err = WhyError;

    fn from_str(text: &str) -> Result<Self, WhyError> {
        let (text, servers) = without_server_list(text.trim());
        let url = Url::parse(&text).ok().filter(|url| ["postgres", "postgresql"].contains(&url.scheme()));
        let url = url.ok_or_else(why::database_url_malformed)?;
        let written = |url: &Url| match servers {
            Some(servers) => format!("{}{servers}{}", &url[..Position::BeforeHost], &url[Position::AfterPort..]),
            None => url.to_string(),
        };
        if url.password().is_some() || url.query_pairs().any(|(key, _)| key.to_lowercase().contains("password")) {
            return Err(why::database_url_has_password().into());
        }
        let value = |name| url.query_pairs().filter(|(key, _)| key == name).last().map(|(_, value)| value.into_owned());
        let roots = value("sslrootcert").filter(|roots| roots != "system");

        // The driver does not support all values of `sslmode` and `sslrootcert`, so we handle both.
        let is_ours = |pair: &&str| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert=");
        let others = url.query().unwrap_or_default().split('&').filter(|pair| !is_ours(pair)).collect::<Vec<_>>();
        let mut plain = url.clone();
        plain.set_query(Some(others.join("&").as_str()).filter(|query| !query.is_empty()));
        let mut config = Config::from_str(&written(&plain)).map_err(|error| Why::quote(crate::sql::explain(&error)))?;
        // With a slash or a `#` in a password, the URL can parse as something else.
        if config.get_password().is_some() || url.path().contains('@') || url.fragment().is_some() {
            return Err(why::database_url_has_password().into());
        }
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            return Err(why::database_url_without_server().into());
        }
        let is_remote = !is_on_this_machine(&config);
        let wants_system_roots = roots.is_none() && value("sslrootcert").is_some();
        let default_mode = if is_remote || wants_system_roots { "verify-full" } else { "prefer" };
        let (mode, verification) = match value("sslmode").as_deref().unwrap_or(default_mode) {
            "disable" => (SslMode::Disable, Verification::None),
            "allow" | "prefer" => (SslMode::Prefer, Verification::None),
            "require" if roots.is_none() => (SslMode::Require, Verification::None),
            "verify-ca" if roots.is_none() => return Err(why::verify_ca_without_roots().into()),
            "require" | "verify-ca" => (SslMode::Require, Verification::Issuer),
            "verify-full" => (SslMode::Require, Verification::Name),
            _ => return Err(why::unknown_sslmode().into()),
        };
        config.ssl_mode(mode);
        let is_implied = is_remote && value("sslmode").is_none();
        Ok(Self { url: written(&url), config: Box::new(config), tls: Tls { verification, roots, is_implied } })
    }
}

/// Whether every server is a Unix socket or on loopback, both by its name and by its address.
fn is_on_this_machine(config: &Config) -> bool {
    let is_loopback = |address: &IpAddr| address.to_canonical().is_loopback();
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|it| is_loopback(&it)),
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(is_loopback)
}

/// `Url` takes one server, where libpq takes a list. Returns the text with one name in the list's place, and the list.
fn without_server_list(text: &str) -> (String, Option<&str>) {
    let Some((scheme, rest)) = text.split_once("://") else { return (text.into(), None) };
    let (authority, tail) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let (user, servers) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
    if servers.contains(',') { (format!("{scheme}://{user}servers{tail}"), Some(servers)) } else { (text.into(), None) }
}

impl std::fmt::Display for Address {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.url.fmt(formatter)
    }
}

impl Address {
    /// Each server as `host:port`. One on a Unix socket usually listens on that port of this machine too.
    pub fn servers(&self) -> Vec<String> {
        let named = self.config.get_hosts().iter().map(|host| match host {
            Host::Tcp(name) => name.clone(),
            #[cfg(unix)]
            Host::Unix(_) => "localhost".into(),
        });
        let ports = self.config.get_ports();
        let with_port = |(index, host): (usize, String)| {
            let port = ports.get(index).or(ports.first()).unwrap_or(&5432);
            if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
        };
        named
            .enumerate()
            .chain(self.config.get_hostaddrs().iter().map(IpAddr::to_string).enumerate())
            .map(with_port)
            .collect()
    }

    pub(crate) fn config(&self, password: Option<&SecretString>) -> Config {
        let (given, mut config) = (&self.config, Config::clone(&self.config));
        // The servers are tried in order, all within the time of one call. A standby is skipped, since we need to
        // write.
        let servers = given.get_hosts().len().max(given.get_hostaddrs().len());
        if servers > 1 && given.get_target_session_attrs() == TargetSessionAttrs::Any {
            config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        config
            .application_name(given.get_application_name().unwrap_or("dsh-concierge"))
            .connect_timeout(*given.get_connect_timeout().unwrap_or(&NETWORK_TIMEOUT.div_f32(servers as f32)))
            .tcp_user_timeout(*given.get_tcp_user_timeout().unwrap_or(&NETWORK_TIMEOUT))
            .keepalives_idle(given.get_keepalives_idle().min(NETWORK_TIMEOUT));
        if let Some(password) = password {
            config.password(password.expose_secret());
        }
        config
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_refused_and_never_quoted() {
        for url in [
            "postgres://me:hunter2@db/name",
            "postgres://me@db/name?password=hunter2",
            "postgres://me@db/name?pass%77ord=hunter2",
            "postgres://me:12/hunter2@db/name",
            "postgres://me:12#hunter2@db/name",
            "postgres://me:hunter2/x@db/name",
            "postgres://me:hunter2@one:5432,two:5432/name",
            "postgres://me:1,hunter2/x@db/name",
            "host=db password=hunter2",
        ] {
            assert!(!url.parse::<Address>().unwrap_err().to_string().contains("hunter2"), "{url}");
        }
    }

    #[test]
    fn several_servers_are_kept_in_order() {
        let url = "postgres://me@one:5433,[::1]:5434,three/name?sslmode=require";
        let address: Address = url.parse().unwrap();
        assert_eq!((address.to_string().as_str(), address.config.get_ports()), (url, &[5433, 5434, 5432][..]));
        assert_eq!((address.config.get_user(), address.config.get_dbname()), (Some("me"), Some("name")));
    }

    #[test]
    fn only_a_server_on_this_machine_is_unchecked_by_default() {
        let (checked, unchecked) = ((SslMode::Require, Verification::Name), (SslMode::Prefer, Verification::None));
        for (rest, expected) in [
            ("db/name", checked),
            ("192.0.2.1/name", checked),
            ("localhost.example/name", checked),
            ("localhost,db/name", checked),
            ("localhost/name?host=db", checked),
            ("localhost/name?hostaddr=192.0.2.1", checked),
            ("db/name?sslrootcert=/ca.pem", checked),
            ("localhost/name", unchecked),
            ("127.0.0.2:5433,[::1]/name", unchecked),
            #[cfg(unix)]
            ("%2Frun%2Fpostgresql/name", unchecked),
        ] {
            let address: Address = format!("postgres://me@{rest}").parse().unwrap();
            assert_eq!((address.config.get_ssl_mode(), address.tls.verification), expected, "{rest}");
        }
    }

    #[test]
    fn sslmode_means_what_it_does_to_libpq() {
        for (query, mode, verification) in [
            ("?sslmode=prefer", SslMode::Prefer, Verification::None),
            ("?sslmode=disable", SslMode::Disable, Verification::None),
            ("?sslmode=require&connect_timeout=3", SslMode::Require, Verification::None),
            ("?sslmode=require&sslrootcert=/ca.pem", SslMode::Require, Verification::Issuer),
            ("?sslrootcert=/ca.pem&sslmode=verify-ca", SslMode::Require, Verification::Issuer),
            ("?sslmode=verify-full", SslMode::Require, Verification::Name),
            ("?sslrootcert=system", SslMode::Require, Verification::Name),
        ] {
            let address: Address = format!("postgresql://me@db:5433/name{query}").parse().unwrap();
            assert_eq!((address.config.get_ssl_mode(), address.tls.verification), (mode, verification), "{query}");
        }
        for wrong in ["postgres://db?sslmode=on", "postgres://db?colour=red", "postgres:///name", "mysql://db"] {
            assert!(wrong.parse::<Address>().is_err(), "{wrong}");
        }
    }
}
