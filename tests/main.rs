//! End-to-end tests: each runs the real binary on real components.

mod support;

mod corpus;
mod dotprompt_spec;
mod faults;
mod files;
mod formats;
mod git;
mod http;
mod library;
mod manual;
mod postgres;
mod sqlite;
mod templates;
mod asking;
mod built;
mod commands;
mod fitting;
mod grants;
mod names;
mod reload;
mod remote;
mod sandbox;
mod server;
mod shipping;
