//! What a template may cost.

use crate::Fault;

const MAX_TAGS: usize = 10_000;
const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 32;
pub const MAX_TAG_BYTES: usize = 16 << 10;
pub const MAX_OPERANDS: usize = 64;
pub const MAX_ARGUMENTS: usize = 256;
/// Of steps, needs or resources.
pub const MAX_ENTRIES: usize = 64;

/// The size of a template so far. A partial counts each time that it is included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub tags: usize,
    pub bytes: usize,
}

impl Size {
    pub fn add(&mut self, tags: usize, bytes: usize) -> Result<(), Fault> {
        *self = Self { tags: self.tags + tags, bytes: self.bytes.saturating_add(bytes) };
        if self.tags > MAX_TAGS {
            Err(Fault::new("the template has more than 10,000 tags, with its partials").help("split it up"))
        } else if self.bytes > MAX_BYTES {
            Err(Fault::new("the template is larger than 4 MiB, with its partials")
                .help("move long text to a file of its own, and insert that with `{{asset \"FILE\"}}`"))
        } else {
            Ok(())
        }
    }
}

pub fn check_depth(depth: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        let message = format!("blocks, partials or parentheses are nested more than {MAX_DEPTH} levels deep");
        return Err(Fault::new(message).help("each `else if` is a level too"));
    }
    Ok(())
}

pub fn check_count(count: usize, most: usize, of_what: &str) -> Result<(), Fault> {
    if count > most { Err(Fault::new(format!("there are more than {most} {of_what}"))) } else { Ok(()) }
}
