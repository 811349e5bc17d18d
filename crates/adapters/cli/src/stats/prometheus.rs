//! The figures and the queue's state in Prometheus's text format. All are gauges, since the period moves with the clock.

use concierge_ports::inbound::stats::{Figures, Stats};
use concierge_ports::inbound::views::answers::Situation;
use concierge_ports::inbound::views::cost::Cost;

type Labels = Vec<(&'static str, String)>;
type Sample = (Labels, f64);
/// A figure that is unknown has no sample, since zero would be a false one.
type Reading = fn(&Figures) -> Option<f64>;

const FIGURES: [(&str, &str, Reading); 9] = [
    ("landed_results", "Results that have landed and were not reverted.", |it| Some(it.landed as f64)),
    ("cost", "The cost of all results, with the Routers' share.", |it| amount(it.cost.as_ref())),
    ("routers_cost", "The share of Routers and the assessor in that cost.", |it| amount(it.routers_cost.as_ref())),
    ("cost_per_landed", "That cost for each landed result.", |it| amount(it.cost_per_landed.as_ref())),
    ("unpriced_models", "Models with no price. With any, the costs are partial.", |it| {
        Some(it.cost.as_ref().and_then(|cost| cost.unpriced.as_ref()).map_or(0, Vec::len) as f64)
    }),
    ("median_time_to_land_seconds", "The median time from ask to landing.", |it| it.median_to_land_ms.map(seconds)),
    ("timed_results", "Landed results whose waits for the operator are known.", |it| {
        Some(it.waiting.map_or(0, |waiting| waiting.results) as f64)
    }),
    ("timed_to_land_seconds", "The sum of their times from ask to landing.", |it| {
        it.waiting.map(|waiting| seconds(waiting.to_land_ms))
    }),
    ("timed_waiting_seconds", "The sum of their waits for the operator.", |it| {
        it.waiting.map(|waiting| seconds(waiting.waited_ms))
    }),
];

fn amount(cost: Option<&Cost>) -> Option<f64> {
    Some(cost?.amount?.units())
}

fn seconds(ms: u64) -> f64 {
    ms as f64 / 1000.0
}

pub fn text(stats: &Stats, situation: &Situation, is_engine_running: bool) -> String {
    figures(stats) + &queue(stats, situation, is_engine_running)
}

/// With groups the total is left out, so that a sum over a metric counts each result once.
fn figures(stats: &Stats) -> String {
    let rows: Vec<(Labels, &Figures)> = match stats.by {
        None => vec![(Labels::new(), &stats.total)],
        Some(by) => {
            let label: &'static str = by.into();
            stats.groups.iter().map(|group| (vec![(label, group.name.clone().unwrap_or_default())], group)).collect()
        }
    };
    let mut outcomes = Vec::new();
    for (labels, figures) in &rows {
        for (outcome, count) in figures.counts() {
            let mut labels = labels.clone();
            labels.push(("outcome", outcome.to_string()));
            outcomes.push((labels, count as f64));
        }
    }
    let mut text = gauge("results", "Results that have ended in the period.", outcomes);
    for (name, help, read) in FIGURES {
        let samples = rows.iter().filter_map(|(labels, figures)| Some((labels.clone(), read(figures)?)));
        text += &gauge(name, help, samples.collect());
    }
    text
}

fn queue(stats: &Stats, situation: &Situation, is_engine_running: bool) -> String {
    let Situation { slots, tickets, paused, alerts, merge_queues, .. } = situation;
    let mut text = String::new();
    for (name, help, value) in [
        ("engine_running", "Whether the engine is running on this host.", u64::from(is_engine_running)),
        ("paused", "Whether all work is paused.", u64::from(*paused)),
        ("slots", "The number of slots.", u64::from(slots.limit)),
        ("slots_used", "Slots that are in use.", u64::from(slots.used)),
        ("tickets_running", "Tickets that are running.", tickets.running),
        ("tickets_queued", "Tickets that are queued, with the held ones.", tickets.queued),
        ("tickets_held", "Tickets that are held.", tickets.held),
        ("tickets_needing_operator", "Tickets that need the operator.", stats.needs_operator),
        ("alerts", "Alerts that are raised.", alerts.len() as u64),
    ] {
        text += &gauge(name, help, vec![(Labels::new(), value as f64)]);
    }
    let mut unlanded = Vec::new();
    for queue in merge_queues {
        for (state, count) in [("landing", queue.landing.len()), ("waiting", queue.waiting.len())] {
            unlanded.push((vec![("project", queue.project.clone()), ("state", state.to_owned())], count as f64));
        }
    }
    text + &gauge("unlanded_results", "Results that are in a merge queue, or wait for the operator.", unlanded)
}

fn gauge(name: &str, help: &str, samples: Vec<Sample>) -> String {
    let mut text = format!("# HELP concierge_{name} {help}\n# TYPE concierge_{name} gauge\n");
    for (labels, value) in samples {
        let pairs = Vec::from_iter(labels.iter().map(|(label, value)| format!("{label}=\"{}\"", escaped(value))));
        let labels = if pairs.is_empty() { String::new() } else { format!("{{{}}}", pairs.join(",")) };
        text += &format!("concierge_{name}{labels} {value}\n");
    }
    text
}

/// The format has no escape for other control characters, which could drive a terminal.
fn escaped(value: &str) -> String {
    value.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n").replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_end_its_value_or_its_line() {
        let labels = vec![("model", "a\\\"} 1\nup\r商店".to_owned()), ("outcome", "failed".to_owned())];
        let text = gauge("results", "Help.", vec![(labels, 2.0), (Labels::new(), 0.5)]);
        let expected = [
            "# HELP concierge_results Help.",
            "# TYPE concierge_results gauge",
            r#"concierge_results{model="a\\\"} 1\nup 商店",outcome="failed"} 2"#,
            "concierge_results 0.5",
        ];
        assert_eq!(text, expected.join("\n") + "\n");
    }
}
