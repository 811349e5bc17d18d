//! Narrows a search down to the Tickets that may hold its words.

/// The condition that the row of `ticket` holds each of the texts in the array `words`, which are in lower case.
pub(super) fn holds_all(words: &str, longest: usize) -> String {
    let exactly = format!("NOT EXISTS (SELECT FROM unnest({words}) word WHERE strpos(searched(ticket), word) = 0)");
    // The index holds runs of three bytes, so it cannot find a shorter word.
    if longest < 3 {
        return exactly;
    }
    format!(
        "id = ANY (ARRAY(SELECT ticket_id FROM search_entry WHERE grams @> grams({words})
           UNION SELECT ticket_id FROM search_entry WHERE grams IS NULL
           UNION SELECT id FROM ticket WHERE status IN ('queued', 'running'))) AND {exactly}"
    )
}
