//! A bulletin as plain text of a given size.

use concierge_ports::outbound::notifier::{Bulletin, News};
use concierge_ports::text::{clip, clip_bytes};

const SHOWN: usize = 10;
const TITLE_CHARS: usize = 80;

/// `defuse` escapes a text that others wrote, and may lengthen it. The summary counts the items that do not fit.
pub fn plain(bulletin: &Bulletin, bytes: usize, defuse: fn(&str) -> String) -> String {
    // A bot can be secured by a keyword, so every message begins with the same word.
    let lead = if bulletin.items.len() == 1 {
        "Concierge · ".into()
    } else {
        format!("Concierge · {}\n\n", bulletin.summary)
    };
    let (mut room, mut shown) = (bytes.saturating_sub(lead.len()), Vec::new());
    for News { heading, title, text, url, id, .. } in bulletin.items.iter().take(SHOWN) {
        let head = format!("{heading}: {}", defuse(&clip(&title.replace(char::is_control, " "), TITLE_CHARS)));
        let foot = url.as_deref().unwrap_or(id);
        let left = room.saturating_sub(head.len() + foot.len() + "\n\n\n\n".len());
        if !shown.is_empty() && left < bytes / 2 {
            break;
        }
        room = left;
        shown.push((head, defuse(text.trim()), foot));
    }
    let (count, mut parts) = (shown.len(), Vec::new());
    for (index, (head, text, foot)) in shown.into_iter().enumerate() {
        let share = room / (count - index);
        // The first is the most urgent, so it may take half.
        let text = clip_bytes(&text, if index == 0 { share.max(room / 2) } else { share });
        room = room.saturating_sub(text.len());
        parts.push(
            [head.as_str(), &text, foot].into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"),
        );
    }
    clip_bytes(&(lead + &parts.join("\n\n")), bytes)
}

#[cfg(test)]
mod tests {
    use concierge_ports::records::destination::Occasion;

    use super::*;

    #[test]
    fn any_number_of_items_fits_with_the_first_ones_link() {
        for (count, length) in [(1, 0), (1, 5_000), (2, 5_000), (200, 10), (200, 5_000)] {
            let news = |number| News {
                key: String::new(),
                event: Occasion::Done,
                id: String::new(),
                is_alert: false,
                why: String::new(),
                heading: "Done".into(),
                title: "题\n".repeat(100),
                text: "<长".repeat(length),
                url: Some(format!("https://h.example/#concierge/t-{number}.")),
            };
            let bulletin = Bulletin {
                key: String::new(),
                summary: format!("Done × {count}"),
                items: (0..count).map(news).collect(),
            };
            let text = plain(&bulletin, 2_048, |text| text.replace('<', "&lt;"));
            assert!(
                text.len() <= 2_048 && text.contains("t-0.") && text.ends_with('.') && !text.contains('<'),
                "{text}"
            );
            assert_eq!(text.contains(&bulletin.summary), count > 1);
        }
    }
}
