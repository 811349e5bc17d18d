//! A second opinion: what a reviewer is given, and what follows from its verdict.

pub mod brief;
pub mod cases;
pub mod decision;
pub mod dossier;
pub mod verdict;
