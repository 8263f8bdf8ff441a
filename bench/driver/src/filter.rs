//! The words on the command line that narrow a run.

use anyhow::{Result, bail};

pub struct Filter<'a> {
    words: &'a [String],
    /// The words that would have meant something, one line for each kind.
    known: Vec<Vec<&'static str>>,
}

impl<'a> Filter<'a> {
    pub fn new(words: &'a [String]) -> Self {
        Self { words, known: Vec::new() }
    }

    /// The items that a word names, or all of them if no word names any.
    pub fn pick<T>(&mut self, items: impl Into<Vec<T>>, key: impl Fn(&T) -> &'static str) -> Vec<T> {
        let mut items = items.into();
        self.known.push(items.iter().map(&key).collect());
        let is_named = |item: &T| self.words.iter().any(|word| word == key(item));
        if items.iter().any(is_named) {
            items.retain(is_named);
        }
        items
    }

    /// Fails if a word named nothing.
    pub fn finish(self) -> Result<()> {
        let is_known = |word: &str| self.known.iter().flatten().any(|key| *key == word);
        let Some(word) = self.words.iter().find(|word| !is_known(word)) else { return Ok(()) };
        let lines: Vec<String> = self.known.iter().map(|keys| keys.join(" ")).collect();
        bail!("unknown filter `{word}`; each line here narrows one thing:\n  {}", lines.join("\n  "))
    }
}
