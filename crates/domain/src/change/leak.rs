//! The log lines and alerts about a secret that was kept from leaving. None of them holds the secret.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::text;
use crate::text::screen::SecretKind;

const NAMES_CHARS: usize = 400;

fn describe(kind: &SecretKind) -> Why {
    match kind {
        SecretKind::Configured => why::secret_from_config(),
        SecretKind::PrivateKey => why::secret_private_key(),
        SecretKind::Token(owner) => why::secret_token(owner),
        SecretKind::Copied(file) => why::secret_from_copy_file(file),
    }
}

pub fn blanked_alert(id: &TicketId, kind: &SecretKind) -> String {
    format!("secret:{id}:{:.6}", text::digest(&describe(kind).english()))
}

/// Notes in the Ticket's timeline that a secret was blanked.
pub fn log_blanked(draft: &mut Draft, id: &TicketId, kind: &SecretKind) {
    draft.log(LogKind::SecretBlanked, id, describe(kind));
}

pub fn raise_blanked(draft: &mut Draft, id: &TicketId, kind: &SecretKind) {
    let alert = blanked_alert(id, kind);
    let detail = why::secret_blanked(id, describe(kind), &alert);
    draft.raise(alert, "secret-blanked", detail);
}

pub fn files_alert(id: &TicketId) -> String {
    format!("secret-files:{id}")
}

pub fn raise_withheld(draft: &mut Draft, id: &TicketId, names: &[String]) {
    let names = text::summarize(&names.join(", "), NAMES_CHARS);
    let alert = files_alert(id);
    draft.log(LogKind::SecretWithheld, id, Why::quote(&names));
    let detail = why::secret_files_withheld(id, names, &alert);
    draft.raise(alert, "file-withheld", detail);
}
