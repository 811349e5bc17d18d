//! A text of many fenced parts, of which a brief may have room only for some.

use concierge_ports::records::ids::BlobId;
use concierge_ports::why::{self, Locale};

use crate::text::{self, fence};

/// What the fence and the words around a part take, roughly.
const FRAME_CHARS: usize = 250;

#[derive(Default)]
pub struct Dossier {
    pub whole: String,
    chars: usize,
}

pub struct Part {
    source: String,
    text: String,
    chars: usize,
    /// Where the part begins in the whole text.
    pub offset: usize,
}

impl Dossier {
    pub fn add(&mut self, source: String, text: &str) -> Part {
        let offset = self.chars;
        let fenced = fence::wrap(&source, text) + "\n\n";
        self.chars += fenced.chars().count();
        self.whole += &fenced;
        Part { source, text: text.into(), chars: text.chars().count(), offset }
    }
}

pub fn fit(parts: &[Part], room: usize) -> bool {
    parts.iter().map(|part| part.chars + FRAME_CHARS).sum::<usize>() <= room
}

/// Shows as much of the parts as fits. If not all fit, none gets more than a third of the room, so that one long part
/// cannot crowd out the others.
pub fn show(parts: &[Part], room: usize, whole: Option<&BlobId>, locale: Locale) -> String {
    let share = if parts.len() == 1 || fit(parts, room) { room } else { room / 3 };
    let read = |offset| whole.map(|blob| format!("ref blob:{blob}, offset {offset}")).unwrap_or_default();
    let mut left = room;
    let mut shown = Vec::new();
    for (index, Part { source, text, chars, offset }) in parts.iter().enumerate() {
        let Some(most) = left.checked_sub(FRAME_CHARS) else {
            shown.push(why::parts_not_shown(parts.len() - index, read(*offset)).words(locale));
            break;
        };
        let most = most.min(share).min(*chars);
        left -= most + FRAME_CHARS;
        shown.push(fence::wrap(source, text::head(text, most)));
        if most < *chars {
            shown.push(why::part_shortened(chars, read(offset + most)).words(locale));
        }
    }
    shown.join("\n\n")
}
