//! Hands the dataset and its loader to maturin, which puts them in the Python package.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_PYTHON").is_none() {
        return;
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    for name in ["load_dataset.py", "protocol_bench.jsonl"] {
        let source = Path::new("../data").join(name);
        println!("cargo::rerun-if-changed={}", source.display());
        if let Err(error) = fs::copy(&source, Path::new(&out).join(name)) {
            println!("cargo::error=the Python package needs {}: {error}", source.display());
        }
    }
}
