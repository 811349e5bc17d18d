//! The webhook kind of Source.
