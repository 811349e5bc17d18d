//! Steps such as `*/15` in a cron expression. Cron starts each anew when its field wraps round, so `*/90` is hourly.

/// A field: what it counts, how many of those it has, and what it wraps round with.
const FIELDS: [(&str, u32, &str); 5] =
    [("minutes", 60, "hour"), ("hours", 24, "day"), ("days", 31, "month"), ("months", 12, "year"), ("days", 7, "week")];

/// Refuses a step that is longer than its field, and so is never taken.
pub fn check_length(cron: &str) -> Result<(), String> {
    check(cron, |Step { size, field_size, .. }| size > field_size)
}

/// Also refuses a step that is longer than its range, or that goes through a whole field and leaves another gap at its
/// end. Months differ in length, so no step in days is even, and those pass.
pub fn check_evenness(cron: &str) -> Result<(), String> {
    check(cron, |Step { size, field_size, unit, range }| {
        if size > field_size {
            return true;
        }
        let number = |written: &str| written.parse::<u32>().ok();
        let is_whole = |(first, last): (&str, &str)| {
            number(first).zip(number(last)).is_some_and(|(a, b)| b.checked_sub(a) == Some(field_size - 1))
        };
        let range = if range.split_once('-').is_some_and(is_whole) { "*" } else { range };
        match range.split_once('-') {
            Some((first, last)) => number(first).zip(number(last)).is_some_and(|(a, b)| a < b && size > b - a),
            None if unit == "days" => false,
            // Months are counted from one.
            None => !field_size.is_multiple_of(size) || number(range) >= Some(size + u32::from(unit == "months")),
        }
    })
}

struct Step<'a> {
    size: u32,
    field_size: u32,
    unit: &'static str,
    /// What stands before the slash, such as `*`, `5` or `9-17`.
    range: &'a str,
}

fn check(cron: &str, is_wrong: impl Fn(Step) -> bool) -> Result<(), String> {
    for (field, (unit, field_size, cycle)) in cron.split_whitespace().zip(FIELDS) {
        for (range, size) in field.split(',').filter_map(|part| part.split_once('/')) {
            let Some(size) = size.parse().ok().filter(|size| *size > 0) else { continue };
            if is_wrong(Step { size, field_size, unit, range }) {
                return Err(format!(
                    "cron \"{cron}\" would not run every {size} {unit}, because a step starts anew each {cycle}. Use a \
                     step that fits evenly, or list the times, as in \"0 0,5,10 * * *\""
                ));
            }
        }
    }
    Ok(())
}
