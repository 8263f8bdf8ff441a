//! End-to-end tests: each runs the real binary on real components.

mod support;

mod corpus;
mod dotprompt_spec;
mod files;
mod formats;
mod git;
mod http;
mod library;
mod postgres;
mod sqlite;
mod templates;
