//! Whether a request knows the Source's secret.

use aws_lc_rs::hmac;
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::Value;
use standardwebhooks::{HEADER_WEBHOOK_TIMESTAMP, Webhook};
use subtle::ConstantTimeEq;

/// A signer for the secret, unless its key is empty. The library accepts an empty key, with which anyone could sign.
pub fn signer(secret: Option<&SecretString>) -> Option<Webhook> {
    Webhook::new(secret?.expose_secret().strip_prefix("whsec_").filter(|key| !key.is_empty())?).ok()
}

/// The signing key is the base64 after `whsec_`, or else the secret's own bytes.
pub fn key(secret: &SecretString) -> Option<Webhook> {
    signer(Some(secret)).or_else(|| Webhook::from_bytes(secret.expose_secret().into()).ok())
}

/// A header in which a sender proves the secret in a way of its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    header: String,
    scheme: Scheme,
    /// What comes before the value, such as `sha256=`.
    #[serde(default)]
    prefix: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Scheme {
    /// The header holds the secret itself.
    Token,
    /// The header holds the body's HMAC, in hex or base64.
    HmacSha256,
}

impl Signature {
    pub fn proves(&self, secret: &SecretString, headers: &HeaderMap, raw: &[u8]) -> bool {
        let value = headers.get(&self.header).and_then(|value| str::from_utf8(value.as_bytes()).ok());
        let Some(value) = value.and_then(|value| value.trim().strip_prefix(&self.prefix)) else { return false };
        let secret = secret.expose_secret().as_bytes();
        match self.scheme {
            Scheme::Token => value.as_bytes().ct_eq(secret).into(),
            Scheme::HmacSha256 => {
                let tag = hex::decode(value).ok().or_else(|| BASE64_STANDARD.decode(value).ok());
                tag.is_some_and(|tag| hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, secret), raw, &tag).is_ok())
            }
        }
    }
}

/// The secret may be in the body, in a bearer header, or behind a Standard Webhooks signature.
pub fn is_authorized(secret: &SecretString, headers: &HeaderMap, raw: &[u8], body: &Value) -> bool {
    let header =
        headers.get(AUTHORIZATION).and_then(|value| std::str::from_utf8(value.as_bytes()).ok()?.split_once(' '));
    let bearer = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
    let mut offered = [bearer, body["token"].as_str(), body["authorization"].as_str()].into_iter().flatten();
    let expected = secret.expose_secret().as_bytes();
    offered.any(|token| token.trim().as_bytes().ct_eq(expected).into()) || is_signed(secret, headers, raw)
}

/// Whether the request has a Standard Webhooks signature. Any sender may use one in place of its own way.
pub fn is_signed(secret: &SecretString, headers: &HeaderMap, raw: &[u8]) -> bool {
    // The library's arithmetic overflows on a time far below zero.
    let is_dated = headers.get(HEADER_WEBHOOK_TIMESTAMP).is_some_and(|time| !time.as_bytes().starts_with(b"-"));
    is_dated && key(secret).is_some_and(|key| key.verify(raw, headers).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_as_the_specification_does() {
        let key = signer(Some(&"whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw".into())).unwrap();
        let signature = key.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, br#"{"test": 2432232314}"#).unwrap();
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
        assert!(signer(Some(&"whsec_".into())).is_none());
    }
}
