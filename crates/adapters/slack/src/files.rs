//! Files that people share with us, and those of a result.

use std::time::Duration;

use concierge_ports::outbound::conversation::{OfferedFile, SharedFile};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::why;
use reqwest::header::CONTENT_TYPE;
use secrecy::ExposeSecret;
use serde_json::json;
use url::Url;

use crate::workspace::Workspace;
use crate::write::{Address, signature};
use crate::{api, text};

const TRANSFER_TIMEOUT: Duration = Duration::from_mins(2);

/// Whether a file is on Slack's own servers. A file can also be a link to anywhere, and the token must go only to
/// Slack.
fn is_slacks(url: &Url, api: &Url) -> bool {
    let is_beneath = |(host, slack): (&str, &str)| host.strip_suffix(slack).is_some_and(|rest| rest.ends_with('.'));
    url.origin() == api.origin() || url.scheme() == "https" && url.domain().zip(api.domain()).is_some_and(is_beneath)
}

impl Workspace<'_> {
    pub async fn download(&self, file: &OfferedFile, most_bytes: u64) -> Result<Vec<u8>, SendFailure> {
        let about = self.api().call("files.info", &[("file", &file.id)]).await?;
        let too_large = || SendFailure::Rejected(why::slack_file_too_large(most_bytes));
        if about["file"]["size"].as_u64() > Some(most_bytes) {
            return Err(too_large());
        }
        let url = about["file"]["url_private_download"].as_str().and_then(|url| Url::parse(url).ok());
        let url = url.filter(|url| Url::parse(&self.config.api_base).is_ok_and(|api| is_slacks(url, &api)));
        let request = self.client.get(url.ok_or_else(|| SendFailure::Rejected(why::slack_file_elsewhere()))?);
        let mut response = api::send(request.bearer_auth(self.token.expose_secret()).timeout(TRANSFER_TIMEOUT)).await?;
        let mut content = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(api::unreachable)? {
            content.extend(chunk);
            if content.len() as u64 > most_bytes {
                return Err(too_large());
            }
        }
        Ok(content)
    }

    /// Uploads files, which all appear with the last call. Their comment can have no blocks to carry a key, so an
    /// earlier upload is recognised by the Ticket's id.
    pub async fn upload(&self, message: &Outbound, files: &[SharedFile]) -> Result<(), SendFailure> {
        let to = Address::of(&message.address)?;
        let key = format!("({})", signature(message));
        // Slack takes no empty file.
        let files: Vec<_> = files.iter().filter(|file| !file.content.is_empty()).collect();
        if files.is_empty() || self.posted(&to).await?.iter().any(|it| !it.files.is_empty() && it.text.ends_with(&key))
        {
            return Ok(());
        }
        let mut uploaded = Vec::new();
        for SharedFile { name, content, .. } in files {
            let arguments =
                [("filename", name.rsplit('/').next().unwrap_or(name)), ("length", &content.len().to_string())];
            let slot = self.api().call("files.getUploadURLExternal", &arguments).await?;
            let request = self.client.post(api::read::<String>(&slot["upload_url"])?).timeout(TRANSFER_TIMEOUT);
            api::send(request.header(CONTENT_TYPE, "application/octet-stream").body(content.clone())).await?;
            uploaded.push(json!({"id": slot["file_id"], "title": name}));
        }
        let (files, comment) = (json!(uploaded).to_string(), format!("{} {key}", text::escaped(&message.text)));
        let arguments = [
            ("files", &*files),
            ("channel_id", &to.channel),
            ("thread_ts", &to.thread.0),
            ("initial_comment", &comment),
        ];
        self.api().call("files.completeUploadExternal", &arguments).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_goes_only_to_slack() {
        let gets_it = |url: &str| is_slacks(&url.parse().unwrap(), &"https://slack.com/api".parse().unwrap());
        assert!(gets_it("https://files.slack.com/files-pri/T1-F1/download/a.png"));
        assert!(
            !["http://files.slack.com/a", "https://notslack.com/a", "https://slack.com.example/a"]
                .into_iter()
                .any(gets_it)
        );
    }
}
