//! Made-up inputs, the same in every run.

use std::ops::Range;

use anyhow::Result;

use crate::scratch::Scratch;
use crate::texts;

const WORDS: [&str; 12] = [
    "order", "total", "customer", "invoice", "retry", "cursor", "limit", "region", "price", "token", "batch",
    "ledger",
];

/// Whole lines like source code, just over `bytes` long. As in real files, JSON must escape some
/// characters, and a few are not ASCII.
pub fn source_text(bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(bytes as u64);
    let mut text = String::new();
    while text.len() < bytes {
        let [first, second, third] = [(); 3].map(|()| WORDS[random.usize(..WORDS.len())]);
        text += &match random.u8(..20) {
            0 => format!("    // The {first} is in €, so round the {second} before the {third}.\n"),
            1..=4 => format!("    log(\"{first} of {second}\\n\", {third});\n"),
            5..=8 => format!("    if {first} < {second} {{\n        return {third};\n    }}\n"),
            _ => format!("    let {first} = {second}.find({third}, {});\n", random.u16(..)),
        };
    }
    text
}

/// The file of a numbered prompt. `ending` follows its text.
pub fn task_file(number: usize, ending: &str) -> String {
    format!(
        "---\ndescription: {}\ninput:\n  schema:\n    goal: string, What to achieve\n\
         example:\n  goal: ship it\n---\n{}{ending}\n",
        texts::task_description(number),
        texts::task(&number.to_string(), "{{goal}}"),
    )
}

pub fn write_tasks(scratch: &Scratch, folder: &str, mut numbers: Range<usize>) -> Result<()> {
    numbers.try_for_each(|number| {
        scratch.write(&format!("{folder}/task-{number}.prompt"), task_file(number, ""))
    })
}

/// The Rust pack of `bench/pack`.
pub fn rust_pack() -> Result<Vec<u8>> {
    crate::scratch::read(&crate::scratch::in_repository("tests/guests/bench.wasm"))
}
