//! Secrets and `notifyUrl`, as the test last said.

use std::collections::BTreeMap;
use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::{Notifier, Outbound, Secrets, SendFailure};
use secrecy::SecretString;

#[derive(Default)]
pub struct FakeOutside {
    /// By the name of their file or variable.
    pub secrets: Mutex<BTreeMap<String, String>>,
    pub notified: Mutex<Vec<Outbound>>,
}

#[async_trait]
impl Secrets for FakeOutside {
    async fn in_file(&self, path: &str) -> Result<SecretString, String> {
        self.secrets.lock().unwrap().get(path).map(|secret| secret.as_str().into()).ok_or(format!("{path} is missing"))
    }

    async fn in_variable(&self, name: &str) -> Result<SecretString, String> {
        self.in_file(name).await
    }
}

#[async_trait]
impl Notifier for FakeOutside {
    async fn notify(&self, _: &str, message: &Outbound) -> Result<(), SendFailure> {
        self.notified.lock().unwrap().push(message.clone());
        Ok(())
    }
}
