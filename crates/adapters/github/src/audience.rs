//! Who can read a repository that the Source does not list.

use concierge_ports::outbound::source_kind::OpenPlace;
use concierge_ports::why;
use serde::Deserialize;
use serde_json::Value;

use crate::api::{Api, Failure};
use crate::write;

#[derive(Deserialize)]
struct Visibility {
    /// Also true for a repository that is internal to an enterprise.
    private: bool,
}

/// Only a public repository is an open place. The account sees a private one only as a member, and we accept no
/// invitations, so the operator's side has chosen to join it.
pub async fn open_place(api: &Api, address: &Value) -> Result<Option<OpenPlace>, Failure> {
    if !api.config.repositories.is_empty() {
        return Ok(None);
    }
    let name = write::place_of(api, address).await?.repository().to_owned();
    let Visibility { private } = api.get(&format!("repos/{name}")).await?.json()?;
    Ok((!private).then(|| OpenPlace { why: why::github_repository_public(&name), name }))
}
