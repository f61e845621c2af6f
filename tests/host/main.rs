//! ndexec inside hosts that do odd things. Most tests run in a process of their own.
#![cfg(target_os = "linux")]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod allocator;
mod float_mode;
mod jobs;
mod lifecycle;
mod memory;
mod process;
