//! Acting as a GitHub App: its private key signs a JWT, which is exchanged for a token that lasts an hour.

use std::time::Duration;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use concierge_ports::why;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use super::Failure;

/// How long an installation token is reused. GitHub lets it expire after an hour.
pub const TOKEN_LIFE: Duration = Duration::from_mins(50);

pub fn jwt(app_id: &str, pem: &SecretString) -> Result<SecretString, Failure> {
    let key = match PrivateKeyDer::from_pem_slice(pem.expose_secret().as_bytes()) {
        Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
        Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
        _ => None,
    };
    let unusable = || Failure::Unusable(why::github_needs_app_key());
    let (key, now) = (key.ok_or_else(unusable)?, jiff::Timestamp::now().as_second());
    // GitHub accepts a JWT that lasts at most ten minutes, and its clock may differ from ours.
    let parts = [json!({ "alg": "RS256", "typ": "JWT" }), json!({ "iat": now - 60, "exp": now + 480, "iss": app_id })];
    let (signed, mut signature) =
        (parts.map(|part| BASE64.encode(part.to_string())).join("."), vec![0; key.public_modulus_len()]);
    key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature).map_err(|_| unusable())?;
    Ok(format!("{signed}.{}", BASE64.encode(signature)).into())
}
