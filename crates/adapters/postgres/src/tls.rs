//! What a server must prove about itself, as libpq's `sslmode` has it.

use std::error::Error;
use std::io;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

const CHECK_ADVICE: &str = "A server on another machine must show a certificate for its name. If that comes from an authority of \
    your own or of your provider, add sslrootcert=FILE to the URL. To do without the check, add sslmode=require, or \
    sslmode=disable for a server with no TLS";
const VERSION_ADVICE: &str = "The server's certificate is X.509 v1, which is not accepted. Renew it as v3: sign the request \
    again with `openssl x509 -req -extfile FILE`, where FILE has the line subjectAltName=DNS:NAME, and reload the server";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verification {
    /// The traffic is encrypted, but the server could be anyone.
    None,
    /// The certificate must come from one of the roots.
    Issuer,
    /// The certificate must also be for the name that we connected to.
    Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tls {
    pub verification: Verification,
    /// A PEM file, in place of the system's roots.
    pub roots: Option<String>,
    /// Whether the certificate is checked only because the URL has no `sslmode` and the server is on another machine.
    pub is_implied: bool,
}

impl Tls {
    /// What to do about a failure to connect, if its cause is an X.509 v1 certificate, or may be a check of the
    /// certificate that the operator did not ask for.
    pub fn advice(&self, error: &tokio_postgres::Error) -> Option<&'static str> {
        let cause = error.source().filter(|_| error.as_db_error().is_none())?;
        let io_error = cause.downcast_ref::<io::Error>();
        let tls_error = io_error.and_then(|error| error.get_ref()?.downcast_ref::<rustls::Error>());
        if tls_error.is_some_and(is_old_certificate) {
            return Some(VERSION_ADVICE);
        }
        // The driver gives a server's lack of TLS no type of its own, but every failure of the network is an `io::Error`.
        let is_about_tls = io_error.is_none() || tls_error.is_some();
        (self.is_implied && is_about_tls).then_some(CHECK_ADVICE)
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect, Box<dyn Error>> {
        let provider = aws_lc_rs::default_provider();
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
        let roots = self.roots.as_deref().filter(|_| self.verification != Verification::None);
        let roots = roots.map(|path| read(path).map_err(|error| format!("sslrootcert {path}: {error}"))).transpose()?;
        let builder = match (self.verification, roots) {
            (Verification::Name, Some(roots)) => builder.with_root_certificates(roots),
            (Verification::Name, None) => builder.with_platform_verifier()?,
            (_, roots) => builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyName { roots, algorithms })),
        };
        Ok(MakeRustlsConnect::new(builder.with_no_client_auth()))
    }
}

/// rustls reads only X.509 v3. Before OpenSSL 3.2, `openssl x509 -req` makes v1 unless it is given an extension.
fn is_old_certificate(error: &rustls::Error) -> bool {
    let rustls::Error::InvalidCertificate(CertificateError::Other(other)) = error else { return false };
    matches!(other.0.downcast_ref(), Some(webpki::Error::UnsupportedCertVersion))
}

fn read(path: &str) -> Result<RootCertStore, Box<dyn Error>> {
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(path)? {
        roots.add(certificate?)?;
    }
    if roots.is_empty() { Err("it holds no certificate".into()) } else { Ok(roots) }
}

/// Accepts a certificate for any name, and without roots one from any issuer.
#[derive(Debug)]
struct AnyName {
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyName {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, chain, now, self.algorithms.all)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
