//! TLS for the indexes to which the proxy adds a login. All other connections pass through unopened.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, KeyUsagePurpose};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;

pub type Failure = Box<dyn Error + Send + Sync>;

/// A certificate authority for one sandbox. Its key never leaves the broker's memory, and only that broker's commands
/// trust it.
pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// The TLS config for our own connections, which trusts the certificates that the user trusts.
    pub client: ClientConfig,
    /// The certificates that the user trusts and this authority's own, as PEM.
    pub bundle: String,
}

impl Authority {
    /// Trusts the system's certificates, and any that `files` hold.
    pub fn new(files: &[PathBuf]) -> Result<Self, Failure> {
        let mut trusted = rustls_native_certs::load_native_certs().certs;
        let files = files.iter().filter(|path| path.metadata().is_ok_and(|it| it.is_file() && it.len() < 2_000_000));
        trusted.extend(files.flat_map(CertificateDer::pem_file_iter).flat_map(|all| all.map_while(Result::ok)));
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "dsh-concierge sandbox");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;
        let bundle = trusted.iter().map(|it| as_pem(it)).chain([issuer.pem()]).collect();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted);
        Ok(Self { issuer, client: client(roots)?, bundle })
    }

    pub fn acceptor(&self, host: &str) -> Result<TlsAcceptor, Failure> {
        let mut names = vec![host.trim_matches(['[', ']']).to_owned()];
        names.extend((host == "localhost").then(|| "127.0.0.1".into()));
        let mut params = CertificateParams::new(names)?;
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let chain = vec![params.signed_by(&key, &self.issuer)?.into()];
        let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        let config =
            ServerConfig::builder_with_provider(default_provider().into()).with_safe_default_protocol_versions()?;
        Ok(Arc::new(config.with_no_client_auth().with_single_cert(chain, key)?).into())
    }
}

pub fn client(roots: RootCertStore) -> Result<ClientConfig, Failure> {
    let config =
        ClientConfig::builder_with_provider(default_provider().into()).with_safe_default_protocol_versions()?;
    Ok(config.with_root_certificates(roots).with_no_client_auth())
}

fn as_pem(certificate: &[u8]) -> String {
    let lines: Vec<_> = certificate.chunks(48).map(|line| STANDARD.encode(line)).collect();
    format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
}
