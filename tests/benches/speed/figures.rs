//! Samples, and the rows of the table.

use std::time::{Duration, Instant};

pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

pub fn ratio(what: &str, ours: f64, baseline: f64, unit: &str, target: Target) {
    let ratio = ours / baseline;
    let verdict = |is_met| if is_met { "met" } else { "**missed**" };
    let target = match target {
        Target::AtMost(most) => format!("at most {most}×: {}", verdict(ratio <= most)),
        Target::AtLeast(least) => format!("at least {least}×: {}", verdict(ratio >= least)),
        Target::None => String::new(),
    };
    println!("| {what} | {} {unit} | {} {unit} | {ratio:.2}× | {target} |", rounded(ours), rounded(baseline));
}

pub fn plain(what: &str, ours: f64, unit: &str, most: Option<f64>) {
    let target = most.map(|most| format!("at most {most}: {}", if ours <= most { "met" } else { "**missed**" }));
    println!("| {what} | {} {unit} | | | {} |", rounded(ours), target.unwrap_or_default());
}

fn rounded(value: f64) -> String {
    let digits = if value >= 100.0 || value.fract() == 0.0 {
        0
    } else if value >= 10.0 {
        1
    } else {
        2
    };
    format!("{value:.digits$}")
}

#[derive(Default)]
pub struct Samples(pub Vec<Duration>);

impl Samples {
    pub async fn time<T>(&mut self, work: impl Future<Output = T>) -> T {
        let start = Instant::now();
        let outcome = work.await;
        self.0.push(start.elapsed());
        outcome
    }

    /// In milliseconds.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort();
        sorted[(sorted.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
    }
}
