//! What belongs to the Harness or to us, and so must be out of every worker's reach.

use std::env;
use std::path::{Path, PathBuf};

use concierge_ports::records::settings::OwnPlaces;
use concierge_ports::why::{self, WhyError};
use concierge_postgres::Address;
use reqwest::Url;

use crate::config::Config;

pub fn of(config: &Config, harness_home: &Path, state_dir: &Path) -> OwnPlaces {
    let database = config.server().and_then(|server| server.url.parse::<Address>().ok());
    let public = config.settings.public_url.as_deref().and_then(|url| Url::parse(url).ok());
    let public = public.and_then(|url| Some(format!("{}:{}", url.host_str()?, url.port_or_known_default()?)));
    OwnPlaces {
        harness_home: harness_home.to_string_lossy().into(),
        state_dir: state_dir.to_string_lossy().into(),
        servers: database.iter().flat_map(Address::servers).chain(public).collect(),
    }
}

/// Refuses a state directory in a temporary folder. The Harness lets every worker write there, so one could rewrite our
/// database.
pub fn refuse_if_writable(state_dir: &Path) -> anyhow::Result<()> {
    let temporary = [env::temp_dir(), "/tmp".into()].into_iter().filter_map(|folder| folder.canonicalize().ok());
    // Every ancestor is checked, because a worker could also replace a link on the path.
    let on_the_way: Vec<PathBuf> = state_dir.ancestors().filter_map(|folder| folder.canonicalize().ok()).collect();
    for folder in temporary {
        anyhow::ensure!(
            on_the_way.iter().all(|each| !each.starts_with(&folder)),
            WhyError(why::state_directory_writable(state_dir.display(), folder.display()))
        );
    }
    Ok(())
}
