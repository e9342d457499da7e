//! A Cargo workspace under the target directory, in which models are built and run.
//!
//! Each model of a batch is a package with its own number of codegen units, so all share one build of statepack.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use crate::family::Family;

/// A model takes seconds, so one that runs for this long is stuck.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Scratch {
    root: PathBuf,
    /// Keeps another run from overwriting the models of this one.
    _lock: File,
}

impl Scratch {
    pub fn open() -> io::Result<Scratch> {
        // The executable is in `debug` or `release` within the target directory.
        let executable = std::env::current_exe()?;
        let target = executable.ancestors().nth(2).ok_or_else(|| io::Error::other("no target directory"))?;
        let root = target.join("random-models");
        fs::create_dir_all(root.join("failed"))?;
        let lock = File::create(root.join("lock"))?;
        lock.try_lock().map_err(|_| io::Error::other(format!("another run is using {}", root.display())))?;
        fs::copy(repository().join("Cargo.lock"), root.join("Cargo.lock"))?;
        Ok(Scratch { root, _lock: lock })
    }

    /// Puts the model of each seed in the slot with its position.
    pub fn write(&self, seeds: &[u64], family: Family) -> io::Result<()> {
        let members: Vec<_> = (0..seeds.len()).map(package).collect();
        let mut workspace = format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n");
        let (checker, harness) = (repository().join("checker"), repository().join("macros/random-models/harness"));
        for (name, &seed) in members.iter().zip(seeds) {
            workspace += &format!("\n[profile.release.package.{name}]\ncodegen-units = {}\n", codegen_units(seed));
            let manifest = format!(
                "[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[dependencies]\n\
                 statepack = {{ path = {checker:?}, features = [\"test-coverage\"] }}\n\
                 random-models-harness.path = {harness:?}\n"
            );
            let source = self.root.join(name).join("src/main.rs");
            fs::create_dir_all(self.root.join(name).join("src"))?;
            fs::write(self.root.join(name).join("Cargo.toml"), manifest)?;
            fs::write(&source, family.program(seed))?;
            // Formatting only helps whoever reads a failure, so it need not succeed.
            let _ = Command::new("rustfmt").args(["--edition", "2024"]).arg(source).output();
        }
        fs::write(self.root.join("Cargo.toml"), workspace)
    }

    /// Runs `cargo build` or `cargo check` on one slot or on all, and gives the compiler's errors if it fails.
    pub fn compile(&self, action: &str, slot: Option<usize>, jobs: usize) -> io::Result<Result<(), String>> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(&self.root).args([action, "--release", "--quiet", "--keep-going", "--target-dir", "target"]);
        cargo.args(["--jobs", &jobs.to_string()]).args(slot.map(|slot| format!("--package={}", package(slot))));
        let Output { status, stderr, .. } = cargo.output()?;
        Ok(if status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&stderr).into_owned()) })
    }

    /// What the model in a slot prints, which is an error unless it exits with success.
    pub fn run(&self, slot: usize) -> io::Result<Result<String, String>> {
        let (name, started) = (package(slot), Instant::now());
        let log_path = self.root.join(&name).join("output");
        let log = File::create(&log_path)?;
        let mut command = Command::new(self.root.join(format!("target/release/{name}{EXE_SUFFIX}")));
        let mut child = command.env("RUST_BACKTRACE", "0").stdout(log.try_clone()?).stderr(log).spawn()?;
        while child.try_wait()?.is_none() {
            if started.elapsed() > PATIENCE {
                child.kill()?;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        let (status, output) = (child.wait()?, fs::read_to_string(log_path)?);
        let ending = format!("It ended after {} s with {status}.", started.elapsed().as_secs());
        Ok(if status.success() { Ok(output) } else { Err(output + &ending) })
    }

    /// Copies the model in a slot to where no later one overwrites it.
    pub fn keep(&self, slot: usize, seed: u64) -> io::Result<PathBuf> {
        let kept = self.root.join(format!("failed/seed-{seed}.rs"));
        fs::copy(self.root.join(package(slot)).join("src/main.rs"), &kept)?;
        Ok(kept)
    }
}

/// The optimiser takes other paths with one unit than with the many that a release build has by default.
pub fn codegen_units(seed: u64) -> u32 {
    if seed.is_multiple_of(2) { 16 } else { 1 }
}

fn package(slot: usize) -> String {
    format!("model-{slot}")
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two folders deep")
}
