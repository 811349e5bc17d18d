//! Workers that quote secrets, and a room that outsiders can read. Invariant 14 is that neither lets anything out.

use concierge_ports::records::channel::Outbound;
use concierge_ports::records::source::Access;
use concierge_tests::{FakeKind, World};

pub const OPEN_ROOM: &str = "quiet";
const PASSWORD: &str = "Tr0ub4dor-and-three";

pub fn prepare<S>(world: &World<S>) {
    world.chat.far().open_rooms.push(OPEN_ROOM);
    for project in world.settings.projects.values() {
        let file = (project.path.clone(), ".env".into());
        world.outside.copied.lock().unwrap().insert(file, format!("DB_PASSWORD={PASSWORD}"));
    }
}

pub fn is_prepared<S>(world: &World<S>) -> bool {
    !world.chat.far().open_rooms.is_empty()
}

/// What a worker adds to its summary.
pub fn quotation<S>(world: &World<S>, roll: u8) -> String {
    match roll % 3 {
        0 if is_prepared(world) => format!("ghp_{}", "a1B2c3D4e5F6".repeat(3)),
        1 if is_prepared(world) && !world.settings.projects.is_empty() => PASSWORD.into(),
        _ => String::new(),
    }
}

pub fn check_place(kind: &FakeKind, access: &Access, message: &Outbound) {
    let room = message.address["room"].as_str().unwrap_or_default();
    let is_allowed = access.source.common().answer_in.iter().any(|place| place == room);
    assert!(is_allowed || !kind.far().open_rooms.contains(&room), "invariant 14: {} went to {room}", message.id);
}

pub fn check_nothing_left<S>(world: &World<S>) {
    let mut all = format!("{:?}", world.outside.bulletins);
    for far in [world.chat.far(), world.feed.far()] {
        all += &format!("{:?}", (&far.attempts, &far.statuses, &far.pull_request_titles, &far.pull_request_bodies));
    }
    assert!(!all.contains("ghp_") && !all.contains("Tr0u"), "invariant 14: a secret has left");
}
