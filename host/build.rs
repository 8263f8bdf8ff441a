//! Cargo does not notice a change in a folder that `include_dir!` embeds.

fn main() {
    println!("cargo::rerun-if-changed=host/scaffolds");
    println!("cargo::rerun-if-changed=plugins/standard/prompts");
    println!("cargo::rerun-if-changed=wit");
}
