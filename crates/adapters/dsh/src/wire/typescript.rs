//! The shim's `wire.d.ts` is generated from the tables of messages, and the shim is type-checked against it.

use std::collections::BTreeSet;
use std::{env, fs, mem};

use ts_rs::{Config, TS, TypeVisitor};

use super::handshake::{Hello, Welcome};
use super::{Fault, Rows, to_engine, to_shim};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../app/plugin/shim/wire.d.ts");
const REGENERATE: &str = "UPDATE_TYPES=1 cargo test --workspace --lib typescript";

struct Namespace {
    config: Config,
    rows: String,
    /// Two types of one name are both kept, for TypeScript to refuse.
    types: BTreeSet<String>,
}

impl Rows for Namespace {
    fn row<Params: TS + 'static, Answer: TS + 'static>(&mut self, method: &str) {
        let (params, answer) = (Params::name(&self.config), Answer::name(&self.config));
        // A handler with nothing to say returns nothing, which is sent as null.
        let answer = if answer == "null" { "void" } else { &answer };
        self.rows += &format!("    {method}: {{ params: {params}, answer: {answer} }};\n");
        <(Params, Answer)>::visit_generics(self);
    }
}

impl TypeVisitor for Namespace {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && self.types.insert(on_one_line(&T::decl(&self.config))) {
            T::visit_dependencies(self);
        }
    }
}

fn on_one_line(declaration: &str) -> String {
    let code: String = declaration.lines().filter(|line| !line.starts_with("/**") && !line.starts_with(" *")).collect();
    format!("  {}\n", code.replace(", }", " }"))
}

fn generate() -> String {
    let config = Config::new().with_large_int("number");
    let mut wire = Namespace { config, rows: String::new(), types: BTreeSet::new() };
    wire.row::<Hello, Welcome>("hello");
    to_engine::list(&mut wire);
    let to_engine = mem::take(&mut wire.rows);
    to_shim::list(&mut wire);
    let (to_shim, types) = (wire.rows, String::from_iter(wire.types));
    let (gone, not_yet) = (Fault::GONE, Fault::NOT_YET);
    format!(
        "// Generated from crates/adapters/dsh/src/wire by `{REGENERATE}`.

declare namespace Wire {{
  interface ToEngine {{
{to_engine}  }}

  interface ToShim {{
{to_shim}  }}

  type FaultCodes = {{ gone: {gone}, not_yet: {not_yet} }};

{types}}}
"
    )
}

#[test]
fn the_shims_types_are_those_of_the_engine() {
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(FILE, generate()).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap().replace('\r', "") == generate(), "{FILE} is stale. Run: {REGENERATE}");
}
