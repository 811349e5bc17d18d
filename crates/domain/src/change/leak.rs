//! Telling the operator that a secret was kept from leaving. No word of it holds the secret.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;

use crate::change::draft::Draft;
use crate::text;
use crate::text::screen::SecretKind;

const NAMES_CHARS: usize = 400;

fn describe(kind: &SecretKind) -> String {
    match kind {
        SecretKind::Configured => "a secret from the config".into(),
        SecretKind::PrivateKey => "a private key".into(),
        SecretKind::Token(owner) => format!("a token for {owner}"),
        SecretKind::Copied(file) => format!("a value from the copy file {file}"),
    }
}

pub fn blanked_alert(id: &TicketId, kind: &SecretKind) -> String {
    format!("secret:{id}:{:.6}", text::digest(&describe(kind)))
}

/// For the Ticket's timeline.
pub fn log_blanked(draft: &mut Draft, id: &TicketId, kind: &SecretKind) {
    draft.log(LogKind::SecretBlanked, id, describe(kind));
}

pub fn raise_blanked(draft: &mut Draft, id: &TicketId, kind: &SecretKind) {
    let (what, alert) = (describe(kind), blanked_alert(id, kind));
    let detail = format!(
        "Ticket {id} quoted {what}, which was blanked before it left this machine. A model has seen it, so replace it \
         if it matters. Then run `concierge dismiss {alert}`."
    );
    draft.raise(alert, "secret-blanked", detail);
}

pub fn files_alert(id: &TicketId) -> String {
    format!("secret-files:{id}")
}

pub fn raise_withheld(draft: &mut Draft, id: &TicketId, names: &[String]) {
    let (names, alert) = (text::summarize(&names.join(", "), NAMES_CHARS), files_alert(id));
    draft.log(LogKind::SecretWithheld, id, &names);
    let detail = format!(
        "Ticket {id} has files that hold a secret, and were not posted: {names}. Read them with `concierge ticket cat \
         {id} PATH`. Then run `concierge dismiss {alert}`."
    );
    draft.raise(alert, "file-withheld", detail);
}
