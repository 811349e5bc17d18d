//! The GitHub kind of Source.
