//! Tests of the `uplevel` command, from source text to what the user sees.

mod collectors;
mod command_line;
mod draw;
mod endings;
mod examples;
mod faults;
mod figures;
mod gallery;
mod generate;
mod geometry;
mod grading;
mod heap;
mod help;
mod layout;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod matrix;
mod meaning;
mod memcheck;
mod optimiser;
mod organisations;
mod programs;
mod random;
mod saved;
mod slips;
mod support;
mod tam;
mod view;
