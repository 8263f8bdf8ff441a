//! The names that `.mailmap` gives to authors. libgit2 minds letter case here, which git does not.

use std::collections::HashMap;

use super::Checkout;

const FILE_NAME: &str = ".mailmap";
const MAX_BYTES: u64 = 4 << 20;

/// By a commit's address and name, in lower case. An empty name stands for any.
pub struct Mailmap(HashMap<[String; 2], String>);

impl Mailmap {
    /// Empty unless the grant shows the file.
    pub fn of(checkout: &Checkout) -> Self {
        let file =
            super::disk::open_below(&checkout.top, FILE_NAME).ok().filter(|_| checkout.permits(FILE_NAME));
        let bytes = file.and_then(|file| file.read(MAX_BYTES).ok()?).unwrap_or_default();
        Self(encoding_rs::UTF_8.decode(&bytes).0.lines().filter_map(entry).collect())
    }

    pub fn name(&self, address: &str, name: &str) -> Option<&str> {
        [name, ""].into_iter().find_map(|name| self.0.get(&key(address, name))).map(String::as_str)
    }
}

/// `Name <address>`, which may be followed by `<address in commits>` or `name in commits <address in commits>`.
fn entry(line: &str) -> Option<([String; 2], String)> {
    let mut people = line.split_inclusive('>').map_while(|person| person.strip_suffix('>')?.split_once('<'));
    let (name, address) =
        people.next().filter(|(name, _)| !name.trim().is_empty() && !line.starts_with('#'))?;
    let (old_name, old_address) = people.next().unwrap_or(("", address));
    Some((key(old_address, old_name), name.trim().into()))
}

fn key(address: &str, name: &str) -> [String; 2] {
    [address, name].map(|it| it.trim().to_ascii_lowercase())
}
