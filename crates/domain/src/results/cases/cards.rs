//! Showing the operator what a Router reads of a result, as the Harness's cards for files.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::results::FileCard;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::ResultPart;

use crate::concierge::Concierge;
use crate::reference::Reference;
use crate::results::selection;

/// As many as the Harness's own tool shows at once.
const CARDS: usize = 8;

impl Concierge {
    /// A card shows a copy of what is stored. The worker's own file may be gone, elsewhere, or a link by now.
    pub(crate) async fn cards(&self, reference: &Reference) -> Result<Vec<FileCard>, Error> {
        let (Reference::File(id, _) | Reference::Diff(id) | Reference::Check(id)) = reference else {
            return Ok(Vec::new());
        };
        let mut found = self.find_result(id).await?;
        let (name, part) = match reference {
            Reference::File(_, asked) => {
                let asked =
                    asked.as_ref().map(|path| selection::relative(path, &self.place_of(&found.ticket).directory));
                let is_asked = |path: &String| asked.as_ref().is_none_or(|asked| selection::is_within(path, asked));
                let kept = found.manifest.files.iter().filter(|file| file.left_out.is_none());
                let paths: Vec<_> = kept.map(|file| file.path.clone()).filter(is_asked).take(CARDS).collect();
                let mut cards = Vec::new();
                for path in paths {
                    let opened = self.open_file(&mut found, &path).await?;
                    if opened.about.why.is_none() {
                        cards.extend(
                            self.card(id, &format!("files/{path}"), &opened.content, opened.about.reference).await,
                        );
                    }
                }
                return Ok(cards);
            }
            Reference::Diff(_) => (format!("{id}.diff"), ResultPart::Diff),
            _ => (format!("{id}-check.log"), ResultPart::CheckLog),
        };
        let content = self.open_text(&mut found, part).await?;
        Ok(self.card(id, &name, &content, reference.to_string()).await.into_iter().collect())
    }

    /// A copy that cannot be written, as on a full disk, costs the card and not the text.
    async fn card(&self, id: &TicketId, name: &str, content: &[u8], description: String) -> Option<FileCard> {
        let path = self.ports.workspace.write_preview(id, name, content).await.ok()?;
        Some(FileCard { path, description })
    }
}
