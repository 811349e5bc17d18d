//! Secrets, from files and from the environment.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use async_trait::async_trait;
use concierge_cli::user_file;
use concierge_git::copied_files;
use concierge_ports::outbound::secrets::{CopiedFile, Secrets};
use concierge_ports::records::checkout::Project;
use secrecy::SecretString;

use crate::whole_file;

const FILE_BYTES: u64 = 16_384;

pub struct LocalSecrets;

fn one_line(text: &str) -> Result<SecretString, &'static str> {
    match text.trim() {
        "" => Err("it is empty"),
        // A private key in PEM is the only secret that may have several lines.
        secret if secret.starts_with("-----BEGIN ") => Ok(secret.into()),
        secret if secret.contains(['\n', '\r']) => Err("it has more than one line"),
        secret => Ok(secret.into()),
    }
}

/// Reads a secret's file. This blocks, but for less time than handing it to another thread would take.
fn read(path: &str) -> io::Result<SecretString> {
    // Opening a pipe would wait for its writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    one_line(&user_file::read(File::open(path)?, FILE_BYTES)?).map_err(io::Error::other)
}

fn unreadable_copy(directory: &str, error: &io::Error) -> String {
    format!("cannot read the `copy` files in {directory}: {error}")
}

#[async_trait]
impl Secrets for LocalSecrets {
    async fn in_file(&self, path: &str) -> Result<SecretString, String> {
        read(path).map_err(|error| format!("cannot read token file {path}: {error}"))
    }

    async fn in_variable(&self, name: &str) -> Result<SecretString, String> {
        let value = std::env::var(name).map_err(|_| format!("environment variable {name} is not set"))?;
        one_line(&value).map_err(|why| format!("environment variable {name} cannot be used: {why}"))
    }

    async fn copied_from(&self, project: &Project) -> Result<Vec<CopiedFile>, String> {
        copied_files::in_project(project).await.map_err(|error| unreadable_copy(&project.path, &error))
    }

    async fn copied_into(&self, directory: &str) -> Result<Vec<CopiedFile>, String> {
        copied_files::in_working_copy(directory.into()).await.map_err(|error| unreadable_copy(directory, &error))
    }
}

/// Writes a file that only its owner can read. It appears whole or not at all.
pub fn keep(path: &Path, secret: &str) -> io::Result<()> {
    one_line(secret).map_err(io::Error::other)?;
    whole_file::write(path, secret.trim(), 0o600)
}
