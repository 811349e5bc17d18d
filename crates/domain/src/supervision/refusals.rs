//! What the operator reads in a Session whose model call was refused.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::settings::Language;
use concierge_ports::records::ticket::Status;

use crate::supervision::budget::SPARE_CALLS;

pub fn closed_session(language: Language, id: &TicketId, status: Status) -> String {
    let command = format!("`concierge ticket add --continues {id} TEXT`");
    let english = format!(
        "Ticket {id} is {status}, so this Session takes no more messages. To go on from its work, tell a Router, follow \
         it up in the panel, or run {command}."
    );
    let chinese = format!(
        "工单 {id} 已结束，这个会话不再接收消息。如需在其成果上继续，请告诉 Router、在面板中跟进，或运行 {command}。"
    );
    in_language(language, english, chinese)
}

pub fn no_spare_call(language: Language) -> String {
    let english = format!(
        "A budget is used up, so each message gets at most {SPARE_CALLS} model calls. Write again to go on. Resuming a \
         held Ticket grants its budget again."
    );
    let chinese = format!(
        "预算已用完，每条消息最多调用模型 {SPARE_CALLS} 次。再发一条消息即可继续。恢复被挂起的工单会重新授予预算。"
    );
    in_language(language, english, chinese)
}

/// The Harness shows an error as it is, and the engine does not know the browser's language.
fn in_language(language: Language, english: String, chinese: String) -> String {
    match language {
        Language::En => english,
        Language::Zh => chinese,
        Language::Auto => format!("{english}\n{chinese}"),
    }
}
