//! A socket as timely's threads see it.
//!
//! They answer a broken connection with a panic, which prints and spreads to every thread that shares a queue with
//! them. So they are never shown one. The link learns of it instead, and ends them when it has said which member went.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};

use timely::communication::allocator::zero_copy::stream::Stream;

#[derive(Clone)]
pub(super) struct Wire(Arc<Shared>);

struct Shared {
    socket: TcpStream,
    link: Thread,
    is_heard: AtomicBool,
    is_broken: AtomicBool,
    /// Set once nothing reads the queues that the receiving thread fills.
    released: OnceLock<()>,
}

impl Wire {
    /// This thread is woken if the connection breaks.
    pub(super) fn new(socket: TcpStream) -> Self {
        let (is_heard, is_broken) = Default::default();
        Wire(Arc::new(Shared { socket, link: thread::current(), is_heard, is_broken, released: OnceLock::new() }))
    }

    /// Whether anything has arrived since the last call.
    pub(super) fn was_heard(&self) -> bool {
        self.0.is_heard.swap(false, SeqCst)
    }

    pub(super) fn is_broken(&self) -> bool {
        self.0.is_broken.load(SeqCst)
    }

    /// Ends the threads that use it. The worker must have been dropped.
    pub(super) fn release(&self) {
        // It fails only if the connection has gone already.
        let _ = self.0.socket.shutdown(Shutdown::Both);
        self.0.released.get_or_init(|| ());
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match (&self.0.socket).read(buffer) {
                Ok(read @ 1..) => {
                    self.0.is_heard.store(true, SeqCst);
                    return Ok(read);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => break,
            }
        }
        self.0.is_broken.store(true, SeqCst);
        self.0.link.unpark();
        self.0.released.wait();
        // The only way out of timely's loop in the middle of a message. Unlike a panic, it prints nothing.
        std::panic::resume_unwind(Box::new(()))
    }
}

impl Write for Wire {
    /// What cannot be written is dropped. The reader sees the same break, after the last words of the other side.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (&self.0.socket).write_all(bytes).is_err() {
            let _ = self.0.socket.shutdown(Shutdown::Both);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Wire {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.0.socket.set_nonblocking(nonblocking)
    }

    /// `release` does it.
    fn shutdown(&self, _: Shutdown) -> io::Result<()> {
        Ok(())
    }
}
