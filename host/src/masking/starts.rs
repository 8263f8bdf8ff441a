//! Which of some words a text starts with.

pub struct Starts {
    /// The words that start with each byte, each with its number.
    by_first_byte: Vec<Vec<(usize, &'static [u8])>>,
}

impl Starts {
    pub fn new(words: impl IntoIterator<Item = &'static [u8]>) -> Self {
        let mut by_first_byte = vec![Vec::new(); 256];
        for (number, word) in words.into_iter().enumerate() {
            by_first_byte[usize::from(word[0])].push((number, word));
        }
        Self { by_first_byte }
    }

    /// The number and length of the earliest listed. `text` is not empty.
    #[inline]
    pub fn of(&self, text: &[u8]) -> Option<(usize, usize)> {
        let mut alike = self.by_first_byte[usize::from(text[0])].iter();
        let (number, word) = alike.find(|(_, word)| word.get(1) == text.get(1) && text.starts_with(word))?;
        Some((*number, word.len()))
    }
}

#[cfg(test)]
impl Starts {
    /// In the order in which they were listed.
    pub fn words(&self) -> Vec<&'static [u8]> {
        let mut numbered = self.by_first_byte.concat();
        numbered.sort_unstable();
        numbered.into_iter().map(|(_, word)| word).collect()
    }
}
