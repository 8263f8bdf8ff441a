//! The committed components are what their sources give.

use std::collections::BTreeSet;
use std::fs;

use sha2::{Digest, Sha256};

use crate::support::repository;

/// The paths in a list that `plugins/build` wrote, once each file is seen to have its hash.
fn verified(list: &str) -> BTreeSet<String> {
    let list = fs::read_to_string(repository(&format!("host/builtin/{list}.sha256"))).unwrap();
    let paths = list.lines().map(|line| {
        let (recorded, path) = line.split_once("  ").unwrap();
        let actual = fs::read(repository(path)).map(|bytes| hex::encode(Sha256::digest(bytes)));
        assert_eq!(actual.ok().as_deref(), Some(recorded), "{path} has changed; run plugins/build");
        path.to_owned()
    });
    paths.collect()
}

#[test]
fn the_committed_components_are_up_to_date() {
    assert!(verified("built").contains("host/builtin/templates.wasm"));
    let sources = verified("sources");
    for folder in ["wit", "sdk/rust", "plugins", "tests/guests", "bench/pack"] {
        for entry in ignore::Walk::new(repository(folder)).map(Result::unwrap) {
            let path =
                entry.path().strip_prefix(repository("")).unwrap().to_str().unwrap().replace('\\', "/");
            let is_source = [".rs", ".wit", "/Cargo.toml"].iter().any(|end| path.ends_with(end));
            assert!(
                !is_source || path.contains("/_tests/") || sources.contains(&path),
                "{path} is new; run plugins/build"
            );
        }
    }
}
