//! Tells a leak from noise.

use anyhow::{Result, ensure};

use crate::usage::Usage;

/// What is measured, and how far it may rise: allocators keep some memory, and a reload may be under way.
type Measure = (&'static str, fn(&Usage) -> u64, u64);

const MEASURES: [Measure; 3] = [
    ("bytes of memory", |usage| usage.memory, 3_000_000),
    ("threads", |usage| usage.threads, 2),
    ("descriptors", |usage| usage.descriptors, 2),
];

/// Fails if all of the last three stages lie above all of the first three, by more than the allowance.
pub fn check(stages: &[Usage]) -> Result<()> {
    for (name, measure, allowance) in MEASURES {
        let early = stages.iter().take(3).map(measure).max().unwrap_or(0);
        let late = stages.iter().rev().take(3).map(measure).min().unwrap_or(0);
        ensure!(late <= early + allowance, "the server grew from {early} to {late} {name}");
    }
    Ok(())
}
