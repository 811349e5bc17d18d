//! A sandbox's only way out.

pub mod certificates;
pub mod gate;
pub mod loopback;
mod parent;
pub mod proxy;
#[cfg(test)]
mod proxy_tests;
pub mod rules;
#[cfg(test)]
mod rules_tests;
