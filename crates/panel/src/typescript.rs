//! `web/api.ts` is generated from the Rust types, so that the two halves cannot drift.

use std::collections::BTreeMap;
use std::{env, fs};

use concierge_ports::inbound::notes::NoteOrder;
use concierge_ports::inbound::panel_query::{Act, Undo};
use concierge_ports::inbound::projects::{ProjectOrder, ProjectsView};
use concierge_ports::inbound::stats::Stats;
use concierge_ports::inbound::views::panel::outside::{DecisionPage, TriggerPage};
use concierge_ports::inbound::views::results::ResultView;
use concierge_ports::inbound::views::revisions::Comparison;
use concierge_ports::records::log::LogKind;
use concierge_ports::why::Locale;
use ts_rs::{Config, TS, TypeVisitor};

use crate::query::{ScheduleChange, ViewParams};
use crate::wire::{Answer, FailureAnswer, TicketAnswer};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/api.ts");
const REGENERATE: &str = "UPDATE_TYPES=1 cargo test --workspace --lib typescript";

struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only a type of our own has a path.
        if T::output_path().is_some() && self.1.insert(T::ident(&self.0), T::decl(&self.0)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// One field a line, so that a change reads well in a diff.
fn tidy(declaration: &str) -> String {
    let lines = declaration.replace("{ ", "{\n").replace(", }", ",\n}").replace(", \n", ",\n");
    let mut is_comment = false;
    let lines = lines.lines().filter(|line| !line.is_empty()).map(|line| {
        is_comment = line.starts_with("/**") || is_comment && line.starts_with(" *");
        match line {
            _ if is_comment => format!("  {line}\n"),
            _ if line.starts_with("type ") => format!("export {line}\n"),
            "};" => "};\n".into(),
            _ => format!("  {}\n", line.replace(", ", ",\n  ")),
        }
    });
    lines.collect()
}

#[test]
fn the_browsers_types_are_those_of_the_server() {
    let mut types = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    <(Answer, FailureAnswer, TicketAnswer, ResultView, Comparison, TriggerPage, Act, ViewParams, Locale, LogKind)>::visit_generics(
        &mut types,
    );
    types.visit::<NoteOrder>();
    types.visit::<ProjectOrder>();
    types.visit::<ProjectsView>();
    types.visit::<Stats>();
    types.visit::<DecisionPage>();
    types.visit::<ScheduleChange>();
    types.visit::<Undo>();
    let declarations: Vec<_> = types.1.values().map(|declaration| tidy(declaration)).collect();
    let generated = format!("// Generated from the Rust types by `{REGENERATE}`.\n\n{}", declarations.join("\n"));
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(FILE, &generated).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap().replace('\r', "") == generated, "{FILE} is stale. Run: {REGENERATE}");
}
