//! What a server must prove about itself, as libpq's `sslmode` has it.

use std::error::Error;
use std::io;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{
    WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature,
    verify_tls13_signature_with_raw_key,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::der::{Decode, Encode};
use x509_cert::spki::SubjectPublicKeyInfoOwned;
use x509_cert::{Certificate, Version};

const ADVICE: &str = "A server on another machine must show a certificate for its name. If that comes from an authority of \
    your own or of your provider, add sslrootcert=FILE to the URL. To do without the check, add sslmode=require, or \
    sslmode=disable for a server with no TLS";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// The traffic is encrypted, but the server could be anyone.
    None,
    /// Its certificate comes from one of the roots.
    Issuer,
    /// And it is for the name that we called.
    Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tls {
    pub proof: Proof,
    /// A PEM file, in place of the system's roots.
    pub roots: Option<String>,
    /// Whether the URL has no `sslmode`, and the proof is asked for because the server is on another machine.
    pub is_implied: bool,
}

impl Tls {
    /// What to do about a failure to connect, if a proof that the operator did not ask for may be its cause.
    pub fn advice(&self, error: &tokio_postgres::Error) -> Option<&'static str> {
        let cause = error.source().filter(|_| self.is_implied && error.as_db_error().is_none())?;
        // The driver gives a server's lack of TLS no type of its own, but every failure of the network is an `io::Error`.
        let is_of_tls = |error: &io::Error| error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>());
        cause.downcast_ref().is_none_or(is_of_tls).then_some(ADVICE)
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect, Box<dyn Error>> {
        let provider = aws_lc_rs::default_provider();
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
        let roots = self.roots.as_deref().filter(|_| self.proof != Proof::None);
        let roots = roots.map(|path| read(path).map_err(|error| format!("sslrootcert {path}: {error}"))).transpose()?;
        let builder = match (self.proof, roots) {
            (Proof::Name, Some(roots)) => builder.with_root_certificates(roots),
            (Proof::Name, None) => builder.with_platform_verifier()?,
            (_, roots) => builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyName { roots, algorithms })),
        };
        Ok(MakeRustlsConnect::new(builder.with_no_client_auth()))
    }
}

fn read(path: &str) -> Result<RootCertStore, Box<dyn Error>> {
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(path)? {
        roots.add(certificate?)?;
    }
    if roots.is_empty() { Err("it holds no certificate".into()) } else { Ok(roots) }
}

/// rustls reads only X.509 v3, but `openssl x509 -req` before 3.2 makes v1. The handshake needs no more than its key.
fn key_of_v1(certificate: &CertificateDer) -> Option<SubjectPublicKeyInfoOwned> {
    let content = Certificate::from_der(certificate).ok()?.tbs_certificate;
    (content.version == Version::V1).then_some(content.subject_public_key_info)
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
        let Some(key) = key_of_v1(certificate) else {
            return verify_tls12_signature(message, certificate, signature, &self.algorithms);
        };
        // For TLS 1.2, rustls has no check against a bare key.
        let of_scheme = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signature.scheme);
        let is_valid = of_scheme.flat_map(|(_, algorithms)| *algorithms).any(|algorithm| {
            algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature.signature()).is_ok()
        });
        if is_valid { Ok(HandshakeSignatureValid::assertion()) } else { Err(CertificateError::BadSignature.into()) }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match key_of_v1(certificate).and_then(|key| key.to_der().ok()) {
            Some(key) => verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms),
            None => verify_tls13_signature(message, certificate, signature, &self.algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
