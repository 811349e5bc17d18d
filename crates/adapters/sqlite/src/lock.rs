//! One engine per state directory. The system releases the lock however its holder ends.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use crate::open::{Cause, OpenError, make_private_directory};

const FILE: &str = "engine.lock";
/// `is_held` takes the lock for an instant. Trying again after this delay keeps that from looking like a second engine.
const RETRY_DELAY: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub struct EngineLock {
    _file: File,
}

impl EngineLock {
    pub fn acquire(state_dir: &Path) -> Result<Self, OpenError> {
        let acquire = || {
            make_private_directory(state_dir)?;
            // Windows locks no file that is open only for appending.
            let file = File::options().create(true).read(true).append(true).open(state_dir.join(FILE))?;
            let locked = file.try_lock().or_else(|_| {
                std::thread::sleep(RETRY_DELAY);
                file.try_lock()
            });
            match locked {
                Ok(()) => Ok(Self { _file: file }),
                Err(TryLockError::WouldBlock) => Err(Cause::Locked),
                Err(TryLockError::Error(error)) => Err(error.into()),
            }
        };
        acquire().map_err(|cause| OpenError { path: state_dir.to_owned(), cause })
    }

    pub fn is_held(state_dir: &Path) -> bool {
        File::open(state_dir.join(FILE))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}
