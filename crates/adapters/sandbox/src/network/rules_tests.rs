use concierge_ports::outbound::sandbox::Reach;

use super::rules::AddressClass::{Forbidden, Private, Public, ThisMachine};
use super::rules::{Endpoint, Rules, classify};

fn rules(reach: Reach, listed: &[&str]) -> Rules {
    Rules::new(reach, listed.iter().map(|entry| entry.to_string()), Vec::new())
}

fn endpoint(written: &str) -> Endpoint {
    Endpoint::parse(written).unwrap()
}

#[test]
fn each_way_to_write_an_address_has_its_place() {
    for (class, addresses) in [
        (ThisMachine, "127.0.0.1 127.9.9.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1"),
        (Private, "10.0.0.1 172.16.0.1 172.31.9.9 192.168.1.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1 64:ff9b::a00:1"),
        (Forbidden, "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe:: 2002:7f00:1::"),
        (Forbidden, "100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fe80::1 ff02::1 224.0.0.1 0.1.2.3"),
        (Public, "203.0.113.7 172.32.0.1 198.18.0.1 2001:db8::1 64:ff9b::cb00:7107"),
    ] {
        addresses.split(' ').for_each(|address| assert_eq!(classify(address.parse().unwrap()), class, "{address}"));
    }
}

#[test]
fn each_way_to_write_this_machine_is_localhost() {
    for host in ["LOCALHOST.", "app.localhost", "127.1", "0x7f000001", "2130706433", "[::1]", "[::ffff:7f00:1]", "0"] {
        assert_eq!(Endpoint::new(host, 80).host, "localhost", "{host}");
    }
}

#[test]
fn an_outside_ticket_reaches_only_what_is_listed() {
    let rules = rules(Reach::Listed, &["index.test:443", "*.cdn.test", "localhost:5432"]);
    for (written, class, expected) in [
        ("INDEX.test.:443", Public, true),
        ("index.test:443", Private, true),
        ("index.test:443", Forbidden, false),
        ("index.test:22", Public, false),
        ("a.b.cdn.test:8443", Public, true),
        ("a.cdn.test:6379", ThisMachine, false),
        ("notcdn.test:443", Public, false),
        ("index.test.other.test:443", Public, false),
        ("127.0.0.1:5432", ThisMachine, true),
        ("127.0.0.1:5433", ThisMachine, false),
    ] {
        assert_eq!(rules.may_connect(&endpoint(written), class), expected, "{written} at {class:?}");
    }
    assert!(!rules.may_look_up(&endpoint("data.other.test:443")));
    assert!(rules.ports_of("data.other.test").is_empty());
}

#[test]
fn a_private_address_needs_its_name_listed_or_the_setup_on_the_base() {
    let any = endpoint("any.test:443");
    let reached = |rules: Rules| [Public, ThisMachine, Private, Forbidden].map(|class| rules.may_connect(&any, class));
    assert_eq!(reached(rules(Reach::Listed, &["*"])), [true, false, false, false]);
    assert_eq!(reached(rules(Reach::Public, &["*"])), [true, true, false, false]);
    assert_eq!(reached(rules(Reach::Public, &["any.test"])), [true, true, true, false]);
    assert_eq!(reached(rules(Reach::Private, &[])), [true, true, true, false]);
}
