//! Files in and out. Input is bounded and may be in any Unicode encoding; output is whole or absent.
//!
//! This project's other commands share it. None of it is stable.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

pub use crate::base::input::{decode, is_standard_stream, read_bounded};

/// Replaces a file in one step, or writes to stdout for `-`. On failure the old file is as it was.
pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    write_whole_with(path, &|out| out.write_all(text.as_bytes()))
}

type Content<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// The same for what a function writes.
pub(super) fn write_whole_with(path: &Path, content: Content<'_>) -> io::Result<()> {
    let written = if is_standard_stream(path) {
        // A reader that has gone, such as `head`, has all that it wants.
        let gone = |error: io::Error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) };
        write_buffered(io::stdout().lock(), content).or_else(gone)
    } else {
        match fs::metadata(path) {
            // Renaming would put a file in place of a device or a pipe.
            Ok(old) if !old.is_file() => File::create(path).and_then(|file| write_buffered(file, content)),
            Ok(old) if old.permissions().readonly() => Err(io::Error::other("the file is read-only")),
            Ok(old) => fs::canonicalize(path).and_then(|target| replace(&target, content, Some(old))),
            Err(_) => replace(path, content, None),
        }
    };
    written.map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))
}

fn write_buffered(out: impl Write, content: Content<'_>) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    content(&mut out).and_then(|()| out.flush())
}

fn replace(path: &Path, content: Content<'_>, old: Option<Metadata>) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let (draft, file) = loop {
        let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let draft = path.with_file_name(format!(".statepack-{}-{number}.tmp", std::process::id()));
        match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => break (draft, file?),
        }
    };
    let filled = old
        .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
        .and_then(|()| write_buffered(&file, content))
        .and_then(|()| file.sync_all());
    drop(file);
    filled.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| {
        // The first error is the one to report.
        let _ = fs::remove_file(&draft);
    })
}
