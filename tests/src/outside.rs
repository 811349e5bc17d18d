//! Secrets and the operator's destinations, as the test last said.

use std::collections::BTreeMap;
use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::outbound::notifier::{Bulletin, News, Notifier, Recipient};
use concierge_ports::outbound::secrets::{CopiedFile, Secrets};
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::checkout::Project;
use concierge_ports::why::Why;
use secrecy::{ExposeSecret, SecretString};

#[derive(Default)]
pub struct FakeOutside {
    /// By the name of their file or variable.
    pub secrets: Mutex<BTreeMap<String, String>>,
    /// The content of each file of `copy`, by the project's path or the clone's directory, and then by its name.
    pub copied: Mutex<BTreeMap<(String, String), String>>,
    /// Each with its URL.
    pub bulletins: Mutex<Vec<(String, Bulletin)>>,
    /// By URL, or by the title of an item for which the whole bulletin is refused.
    pub refusals: Mutex<BTreeMap<String, SendFailure>>,
}

impl FakeOutside {
    /// The items of all bulletins, in the order in which they were sent.
    pub fn news(&self) -> Vec<News> {
        self.bulletins.lock().unwrap().iter().flat_map(|(_, bulletin)| bulletin.items.clone()).collect()
    }
}

#[async_trait]
impl Secrets for FakeOutside {
    async fn in_file(&self, path: &str) -> Result<SecretString, Why> {
        self.secrets
            .lock()
            .unwrap()
            .get(path)
            .map(|secret| secret.as_str().into())
            .ok_or(Why::quote(format!("{path} is missing")))
    }

    async fn in_variable(&self, name: &str) -> Result<SecretString, Why> {
        self.in_file(name).await
    }

    async fn copied_from(&self, project: &Project) -> Result<Vec<CopiedFile>, Why> {
        self.copied_into(&project.path).await
    }

    async fn copied_into(&self, directory: &str) -> Result<Vec<CopiedFile>, Why> {
        let copied = self.copied.lock().unwrap();
        let there = copied.iter().filter(|((place, _), _)| place == directory);
        Ok(there
            .map(|((_, path), content)| CopiedFile { path: path.clone(), content: content.clone().into() })
            .collect())
    }
}

#[async_trait]
impl Notifier for FakeOutside {
    async fn tell(&self, to: &Recipient, bulletin: &Bulletin) -> Result<String, SendFailure> {
        let url = to.url.expose_secret();
        for key in bulletin.items.iter().map(|item| item.title.as_str()).chain([url]) {
            self.refusals.lock().unwrap().get(key).cloned().map_or(Ok(()), Err)?;
        }
        self.bulletins.lock().unwrap().push((url.into(), bulletin.clone()));
        Ok("HTTP 200".into())
    }
}
