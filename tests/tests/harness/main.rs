//! The packed plugin in the real, pinned Harness, with a scripted model.

mod backup;
mod bad_input;
mod command_line;
mod doctor;
mod eval;
mod follow_ups;
mod full_disk;
mod github;
mod hosts;
mod identity;
mod install;
mod limits;
mod main_job;
mod needs;
mod panel;
mod patch_file;
mod projects;
mod recovery;
mod scenario;
mod schedules;
mod scripted_model;
mod sources;
mod supervision;
mod support;
mod tokens;
mod upgrade;
