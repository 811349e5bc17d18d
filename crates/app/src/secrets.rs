//! Secrets, from files and from the environment.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use async_trait::async_trait;
use concierge_cli::user_file;
use concierge_git::copied_files;
use concierge_ports::outbound::secrets::{CopiedFile, Secrets};
use concierge_ports::records::checkout::Project;
use concierge_ports::why::{self, Why, WhyError};
use secrecy::SecretString;

use crate::whole_file;

const FILE_BYTES: u64 = 16_384;

pub struct LocalSecrets;

fn one_line(text: &str) -> Result<SecretString, Why> {
    match text.trim() {
        "" => Err(why::secret_is_empty()),
        // A private key in PEM is the only secret that may have several lines.
        secret if secret.starts_with("-----BEGIN ") => Ok(secret.into()),
        secret if secret.contains(['\n', '\r']) => Err(why::secret_has_several_lines()),
        secret => Ok(secret.into()),
    }
}

/// Reads a secret's file. This blocks, but for less time than handing it to another thread would take.
fn read(path: &str) -> Result<SecretString, Why> {
    // Opening a pipe would wait for its writer.
    if !fs::metadata(path).map_err(Why::quote)?.is_file() {
        return Err(why::not_a_regular_file());
    }
    let file = File::open(path).map_err(Why::quote)?;
    let text = user_file::read(file, FILE_BYTES)
        .map_err(|error| error.downcast().map_or_else(Why::quote, |WhyError(why)| why))?;
    one_line(&text)
}

#[async_trait]
impl Secrets for LocalSecrets {
    async fn in_file(&self, path: &str) -> Result<SecretString, Why> {
        read(path).map_err(|why| why::token_file_unreadable(path, why))
    }

    async fn in_variable(&self, name: &str) -> Result<SecretString, Why> {
        let value = std::env::var(name).map_err(|_| why::variable_not_set(name))?;
        one_line(&value).map_err(|why| why::variable_unusable(name, why))
    }

    async fn copied_from(&self, project: &Project) -> Result<Vec<CopiedFile>, Why> {
        copied_files::in_project(project).await.map_err(|error| why::copy_files_unreadable(&project.path, error))
    }

    async fn copied_into(&self, directory: &str) -> Result<Vec<CopiedFile>, Why> {
        copied_files::in_working_copy(directory.into())
            .await
            .map_err(|error| why::copy_files_unreadable(directory, error))
    }
}

/// Writes a file that only its owner can read. It appears whole or not at all.
pub fn keep(path: &Path, secret: &str) -> io::Result<()> {
    one_line(secret).map_err(|why| io::Error::other(WhyError(why)))?;
    whole_file::write(path, secret.trim(), 0o600)
}
