//! Steps such as `*/15` in a cron expression. Cron starts each anew when its field wraps round, so `*/90` is hourly.

use concierge_ports::why::{self, Why};

/// What a field counts.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Minutes,
    Hours,
    Days,
    Months,
}

impl Unit {
    fn name(self) -> Why {
        match self {
            Self::Minutes => why::cron_minutes(),
            Self::Hours => why::cron_hours(),
            Self::Days => why::cron_days(),
            Self::Months => why::cron_months(),
        }
    }
}

/// A field's unit, how many of those it has, and the period after which it wraps round.
type Field = (Unit, u32, fn() -> Why);

const FIELDS: [Field; 5] = [
    (Unit::Minutes, 60, why::cron_hour),
    (Unit::Hours, 24, why::cron_day),
    (Unit::Days, 31, why::cron_month),
    (Unit::Months, 12, why::cron_year),
    (Unit::Days, 7, why::cron_week),
];

/// Refuses a step that is longer than its field, and so is never taken.
pub fn check_length(cron: &str) -> Result<(), Why> {
    check(cron, |Step { size, field_size, .. }| size > field_size)
}

/// Also refuses a step that is longer than its range, or that goes through a whole field and leaves another gap at its
/// end. Months differ in length, so no step in days is even, and those pass.
pub fn check_evenness(cron: &str) -> Result<(), Why> {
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
            None if unit == Unit::Days => false,
            // Months are counted from one.
            None => !field_size.is_multiple_of(size) || number(range) >= Some(size + u32::from(unit == Unit::Months)),
        }
    })
}

struct Step<'a> {
    size: u32,
    field_size: u32,
    unit: Unit,
    /// What stands before the slash, such as `*`, `5` or `9-17`.
    range: &'a str,
}

fn check(cron: &str, is_wrong: impl Fn(Step) -> bool) -> Result<(), Why> {
    for (field, (unit, field_size, cycle)) in cron.split_whitespace().zip(FIELDS) {
        for (range, size) in field.split(',').filter_map(|part| part.split_once('/')) {
            let Some(size) = size.parse().ok().filter(|size| *size > 0) else { continue };
            if is_wrong(Step { size, field_size, unit, range }) {
                return Err(why::cron_step_uneven(cron, size, unit.name(), cycle()));
            }
        }
    }
    Ok(())
}
