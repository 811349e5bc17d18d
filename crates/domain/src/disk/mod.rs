//! A disk that is running out of space. New clones wait first, so that the database and the work under way keep the rest.

pub mod cases;
pub mod shortage;
