//! The benchmark, which `bench/run` starts. Usage: bench-driver [wide] [FILTER]...

use prompthost_bench::{compare, wide};

fn main() -> anyhow::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match words.split_first() {
        Some((part, words)) if part == "wide" => wide::run(words),
        _ => compare::run(&words),
    }
}
