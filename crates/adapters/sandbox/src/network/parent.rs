//! The user's own proxy, to which the sandbox's connections are forwarded.

use std::io;

use hyper::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::net::TcpStream;
use tower::ServiceExt;

use crate::network::rules::Endpoint;
use crate::settings::Proxy;
use crate::user::User;

pub struct ParentProxy(Matcher);

impl Default for ParentProxy {
    fn default() -> Self {
        Self(Matcher::builder().build())
    }
}

impl ParentProxy {
    pub fn new(user: &User, in_settings: &Proxy) -> Self {
        let named = |name| user.variable(name).unwrap_or_default();
        let all = user.variable("all_proxy").or(in_settings.url.as_deref()).unwrap_or_default();
        let direct = format!("{},{}", named("no_proxy"), in_settings.direct);
        Self(Matcher::builder().all(all).http(named("http_proxy")).https(named("https_proxy")).no(direct).build())
    }

    pub fn for_endpoint(&self, endpoint: &Endpoint, is_plain_http: bool) -> Option<Intercept> {
        self.0.intercept(&uri(endpoint, is_plain_http).filter(|_| !endpoint.is_local())?)
    }

    /// Returns where the user's proxy listens. A command that reached it directly would escape every rule.
    pub fn endpoints(&self) -> Vec<Endpoint> {
        let proxies = [true, false].map(|is_plain| self.for_endpoint(&Endpoint::new("any.invalid", 1), is_plain));
        let endpoint = |proxy: Intercept| {
            let usual = if is_socks(&proxy) { 1080 } else { 80 };
            Some(Endpoint::new(proxy.uri().host()?, proxy.uri().port_u16().unwrap_or(usual)))
        };
        proxies.into_iter().flatten().filter_map(endpoint).collect()
    }
}

pub async fn connect(proxy: &Intercept, endpoint: &Endpoint) -> io::Result<TcpStream> {
    let target = uri(endpoint, false).ok_or(io::ErrorKind::InvalidInput)?;
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let stream = if is_socks(proxy) {
        let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
        if let Some((name, password)) = proxy.raw_auth() {
            socks = socks.with_auth(name.into(), password.into());
        }
        socks.oneshot(target).await.map_err(io::Error::other)?
    } else {
        let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp);
        if let Some(login) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(login.clone());
        }
        tunnel.oneshot(target).await.map_err(io::Error::other)?
    };
    Ok(stream.into_inner())
}

pub fn for_requests(proxy: &Intercept) -> reqwest::Result<reqwest::Proxy> {
    let plain = reqwest::Proxy::all(proxy.uri().to_string())?;
    Ok(match (proxy.basic_auth(), proxy.raw_auth()) {
        (Some(login), _) => plain.custom_http_auth(login.clone()),
        (_, Some((name, password))) => plain.basic_auth(name, password),
        _ => plain,
    })
}

fn is_socks(proxy: &Intercept) -> bool {
    proxy.uri().scheme_str().is_some_and(|scheme| scheme.starts_with("socks"))
}

fn uri(endpoint: &Endpoint, is_plain_http: bool) -> Option<Uri> {
    format!("{}://{}", if is_plain_http { "http" } else { "https" }, endpoint.host_and_port()).parse().ok()
}
