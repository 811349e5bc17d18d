//! What crosses the Landings port when a result is put on its base.

/// A result and its base, as they are at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    /// The base's name.
    pub branch: String,
    /// The base's commit.
    pub tip: String,
    pub result: String,
    /// Commits in the result's history whose changes the base has, though perhaps squashed.
    pub landed: Vec<String>,
    /// The latest commits in the result's history that the base had, and has no more. They must not come back.
    pub dropped: Vec<String>,
}

impl Sides {
    /// The commits up to which the result's history is not its own change.
    pub fn left_out(&self) -> impl Iterator<Item = &String> {
        self.landed.iter().chain(&self.dropped)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Combined {
    /// It is in the project's repository, under no ref, and the base's commit is among its ancestors.
    Commit(String),
    /// With the first of the files.
    Conflict(Vec<String>),
    /// The base has all that the result would bring.
    NothingNew,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advance {
    Done,
    /// The base is no longer where it was, or the commit is gone.
    Stale,
    /// Nothing was changed, for a reason that the operator has to remove.
    Refused(String),
}
