//! A line on the terminal that counts tasks.

use std::io::{self, IsTerminal, Write};

/// Shows progress on stderr if that is a terminal, and wipes it when dropped.
pub(crate) struct Progress {
    pub verb: &'static str,
}

impl Progress {
    pub fn show(&self, done: usize, all: usize) {
        self.write(format_args!("\r{} {done} of {all} tasks", self.verb));
    }

    fn write(&self, text: std::fmt::Arguments) {
        if io::stderr().is_terminal() {
            // Progress is not worth failing for.
            let _ = io::stderr().write_fmt(text);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.write(format_args!("\r{:40}\r", ""));
    }
}
