//! The soak, which `bench/soak` starts. Usage: bench-soak [RENDERS]

use anyhow::Context;

fn main() -> anyhow::Result<()> {
    let renders = std::env::args().nth(1).map_or(Ok(1_000_000), |count| count.parse());
    prompthost_bench::soak::run(renders.context("give the number of renders, such as 1000000")?)
}
