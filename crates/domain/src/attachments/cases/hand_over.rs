//! Putting a Ticket's attachments into its directory, just before a prompt goes to its worker or its reviewer.

use concierge_ports::outbound::sessions::{Picture, Prompt, SessionError};
use concierge_ports::records::attachment::Attachment;
use concierge_ports::records::result::ResultPart;
use concierge_ports::records::ticket::Ticket;

use crate::attachments::content;
use crate::change::prompts;
use crate::concierge::Concierge;
use crate::limits;

impl Concierge {
    /// Returns the pictures that go with the prompt. What the Session has read says what is new to it, so this is right
    /// after a crash and on another host too. A file that the worker has had is left as it is, or put back if it is gone.
    pub(crate) async fn hand_over(&self, ticket: &Ticket, prompt: &Prompt) -> Result<Vec<Picture>, SessionError> {
        let number = prompts::number(&prompt.id);
        let is_brief = number == ticket.state.prompts.brief;
        let due: Vec<_> = ticket.state.attachments.iter().filter(|each| is_brief || each.prompt >= number).collect();
        if due.is_empty() {
            return Ok(Vec::new());
        }
        let (workspace, id) = (&self.ports.workspace, &ticket.id);
        let read = prompts::prompts_read(&self.ports.sessions.observe(&prompts::current_session(ticket)).await?);
        let paths: Vec<_> = due.iter().map(|each| each.path()).collect();
        let (missing, mut pictures) = (workspace.missing(id, &paths).await?, Vec::new());
        for attachment in due {
            let is_new = attachment.prompt > read;
            let is_put = is_new && ticket.state.review.in_round.is_none() || missing.contains(&attachment.path());
            let is_shown = is_new && attachment.prompt <= number && pictures.len() < limits::PICTURES;
            let media_type = attachment.picture.clone().filter(|_| is_shown);
            if !is_put && media_type.is_none() {
                continue;
            }
            // The brief says which ones `gc` has removed.
            let Some(bytes) = self.content_of(attachment).await? else { continue };
            if let Some(media_type) = media_type {
                // The Harness reads it outside the sandbox, so it gets a copy that the worker cannot swap.
                let path = workspace.write_preview(id, &attachment.path(), &bytes).await?;
                pictures.push(Picture { name: attachment.name.clone(), media_type, path });
            }
            if is_put {
                workspace.attach(id, &attachment.name, bytes).await?;
            }
        }
        Ok(pictures)
    }

    async fn content_of(&self, attachment: &Attachment) -> Result<Option<Vec<u8>>, SessionError> {
        let mut whole = Vec::new();
        for number in content::pieces(attachment.bytes) {
            let piece = self.store().result_part(&attachment.content, &ResultPart::Piece(number)).await;
            // A failure of the database is not the Ticket's.
            let Some(piece) = piece.map_err(|error| SessionError::NotYet(error.why()))? else { return Ok(None) };
            whole.extend(piece);
        }
        Ok(Some(whole))
    }
}
