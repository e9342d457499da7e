//! The framing of a checkpoint: a signature, then sections with a kind, a length and a checksum.
//!
//! Each checksum is seeded with the one before, so a section that is lost, repeated or moved is noticed too.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Write};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};

use xxhash_rust::xxh64::xxh64;

use super::{Decoder, Encoder};
use crate::base::lock;

/// What a section holds, as four ASCII letters.
pub(crate) type Kind = [u8; 4];

pub(super) const SIGNATURE: &[u8; 16] = b"statepack-saved\n";
/// A reader opens every version up to its own. The framing and the first section are the same in all.
const VERSION: u64 = 1;
const FIRST: Kind = *b"VERS";
const LAST: Kind = *b"DONE";
const LARGEST_PAYLOAD: usize = 64 << 20;
/// Long runs are cut into sections of about this size, which stay in the processor's cache while they are summed.
const USUAL_PAYLOAD: usize = 256 << 10;
const SECTIONS_IN_FLIGHT: usize = 8;

/// Why a checkpoint cannot be resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unusable {
    /// The file is not as it was written. An earlier one may serve.
    Damaged(String),
    /// The file is sound, and is not for this search.
    Refused(String),
}

impl Unusable {
    pub(crate) fn malformed() -> Self {
        Unusable::Damaged("its contents do not fit together".into())
    }
}

impl From<io::Error> for Unusable {
    fn from(error: io::Error) -> Self {
        Unusable::Damaged(if error.kind() == ErrorKind::UnexpectedEof {
            "it is cut short".into()
        } else {
            error.to_string()
        })
    }
}

fn checksum(previous: u64, heading: &[u8], payload: &[u8]) -> u64 {
    xxh64(payload, xxh64(heading, previous))
}

/// Writes a checkpoint. After an error it writes nothing, and `finish` returns that error.
pub(crate) struct Writer {
    output: Arc<Mutex<Output>>,
    /// A large checkpoint is summed and written on a thread of its own, while its next sections are filled.
    background: OnceLock<Option<(SyncSender<Section>, JoinHandle<()>)>>,
    pub(super) depth: u64,
}

type Section = (Kind, Encoder);

struct Output {
    file: io::Result<BufWriter<File>>,
    checksum: u64,
}

impl Writer {
    pub(super) fn new(file: io::Result<File>, depth: u64) -> Self {
        let file = file.map(BufWriter::new).and_then(|mut file| file.write_all(SIGNATURE).map(|()| file));
        let mut writer =
            Writer { output: Arc::new(Mutex::new(Output { file, checksum: 0 })), background: OnceLock::new(), depth };
        writer.section(FIRST, Encoder::default().number(VERSION).number(depth));
        writer
    }

    pub(crate) fn section(&mut self, kind: Kind, payload: &Encoder) {
        self.hand_over(kind, payload.clone());
    }

    /// Sections of one kind, for any number of items. The sections of runs that are open at once may interleave.
    pub(crate) fn run(&self, kind: Kind) -> Run<'_> {
        Run { writer: self, kind, payload: Encoder::default() }
    }

    /// Makes sure that this checkpoint is never committed.
    pub(crate) fn fail(&mut self, reason: &str) {
        lock(&self.output).fail(io::Error::other(reason));
    }

    /// Ends the file, and waits until the disk has it. Returns its size.
    pub(super) fn finish(mut self) -> io::Result<u64> {
        self.section(LAST, &Encoder::default());
        if let Some((queue, thread)) = self.background.take().flatten() {
            drop(queue);
            thread.join().map_err(|_| io::Error::other("the thread that writes it panicked"))?;
        }
        let file = std::mem::replace(&mut lock(&self.output).file, Err(ErrorKind::Other.into()))?.into_inner()?;
        file.sync_all()?;
        Ok(file.metadata()?.len())
    }

    fn hand_over(&self, kind: Kind, payload: Encoder) {
        let start = || {
            let ((queue, sections), output) = (sync_channel(SECTIONS_IN_FLIGHT), Arc::clone(&self.output));
            let write_all = move || sections.iter().for_each(|(kind, payload)| lock(&output).write(kind, &payload));
            thread::Builder::new().name("statepack-save".into()).spawn(write_all).ok().map(|it| (queue, it))
        };
        let background = if payload.bytes().len() >= USUAL_PAYLOAD {
            Some(self.background.get_or_init(start))
        } else {
            self.background.get()
        };
        match background.and_then(Option::as_ref) {
            // Only a panic closes the queue, and `finish` reports that.
            Some((queue, _)) => _ = queue.send((kind, payload)),
            None => lock(&self.output).write(kind, &payload),
        }
    }
}

impl Output {
    fn write(&mut self, kind: Kind, payload: &Encoder) {
        let (Ok(file), payload) = (&mut self.file, payload.bytes()) else { return };
        if payload.len() > LARGEST_PAYLOAD {
            return self.fail(io::Error::other("a section is larger than the limit of 64 MiB"));
        }
        let heading = [kind, (payload.len() as u32).to_le_bytes()];
        self.checksum = checksum(self.checksum, heading.as_flattened(), payload);
        let parts = [heading.as_flattened(), payload, &self.checksum.to_le_bytes()];
        if let Err(error) = parts.into_iter().try_for_each(|part| file.write_all(part)) {
            self.fail(error);
        }
    }

    /// The first error is the one to report.
    fn fail(&mut self, error: io::Error) {
        if self.file.is_ok() {
            self.file = Err(error);
        }
    }
}

/// Items on their way into sections, none of which splits an item. The last is written when this is dropped.
pub(crate) struct Run<'a> {
    writer: &'a Writer,
    kind: Kind,
    payload: Encoder,
}

impl Run<'_> {
    /// Where the next item goes.
    #[inline]
    pub(crate) fn item(&mut self) -> &mut Encoder {
        if self.payload.bytes().len() >= USUAL_PAYLOAD {
            let next = Encoder::with_room_of(&self.payload);
            self.writer.hand_over(self.kind, std::mem::replace(&mut self.payload, next));
        }
        &mut self.payload
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if !self.payload.bytes().is_empty() {
            self.writer.hand_over(self.kind, std::mem::take(&mut self.payload));
        }
    }
}

/// Reads a checkpoint in order. Nothing that it gives back has failed its checksum.
pub(crate) struct Reader {
    file: BufReader<File>,
    checksum: u64,
    /// The section that is next, if it has been read already.
    ahead: Option<(Kind, Vec<u8>)>,
}

impl Reader {
    pub(super) fn new(file: File, depth: u64) -> Result<Self, Unusable> {
        let mut reader = Reader { file: BufReader::new(file), checksum: 0, ahead: None };
        if reader.bytes()? != *SIGNATURE {
            return Err(Unusable::Damaged("it does not start as a checkpoint does".into()));
        }
        let first = reader.section(FIRST)?;
        let mut fields = Decoder(&first);
        match fields.number()? {
            VERSION if fields.number()? == depth => Ok(reader),
            VERSION => Err(Unusable::Damaged("its name gives another depth than its contents".into())),
            version => Err(Unusable::Refused(format!(
                "its format is version {version}, and this release reads only version {VERSION}"
            ))),
        }
    }

    /// The payload of the next section, which must be of this kind.
    pub(crate) fn section(&mut self, kind: Kind) -> Result<Vec<u8>, Unusable> {
        self.next_if(kind)?.ok_or_else(Unusable::malformed)
    }

    /// The payload of the next section, if it is of this kind.
    pub(crate) fn next_if(&mut self, kind: Kind) -> Result<Option<Vec<u8>>, Unusable> {
        if self.ahead.is_none() {
            self.ahead = Some(self.read()?);
        }
        Ok(self.ahead.take_if(|(next, _)| *next == kind).map(|(_, payload)| payload))
    }

    /// Confirms that the file ends here, as it was written.
    pub(crate) fn finish(mut self) -> Result<(), Unusable> {
        self.section(LAST)?;
        match self.file.read(&mut [0])? {
            0 => Ok(()),
            _ => Err(Unusable::Damaged("something follows its end".into())),
        }
    }

    fn read(&mut self) -> Result<(Kind, Vec<u8>), Unusable> {
        let wrong = || Unusable::Damaged("a checksum is wrong".into());
        let heading: [[u8; 4]; 2] = [self.bytes()?, self.bytes()?];
        let length = Some(u32::from_le_bytes(heading[1]) as usize).filter(|&length| length <= LARGEST_PAYLOAD);
        let mut payload = vec![0; length.ok_or_else(wrong)?];
        self.file.read_exact(&mut payload)?;
        self.checksum = checksum(self.checksum, heading.as_flattened(), &payload);
        if self.bytes()? == self.checksum.to_le_bytes() { Ok((heading[0], payload)) } else { Err(wrong()) }
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.file.read_exact(&mut bytes).map(|()| bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_many_sections_comes_back_whole_and_in_order() {
        let (file, items) = (tempfile::NamedTempFile::new().unwrap(), Vec::from_iter(0..200_000));
        let mut writer = Writer::new(file.reopen(), 7);
        let mut run = writer.run(*b"MANY");
        items.iter().for_each(|&item| run.item().state(64, [item]));
        drop(run);
        writer.section(*b"THEN", Encoder::default().number(1));
        assert_eq!(writer.finish().unwrap(), file.as_file().metadata().unwrap().len());

        let (mut reader, mut sections) = (Reader::new(file.reopen().unwrap(), 7).unwrap(), Vec::new());
        while let Some(payload) = reader.next_if(*b"MANY").unwrap() {
            sections.push(Decoder(&payload).states(64).unwrap());
        }
        assert!(sections.len() == 7 && sections.concat() == items);
        assert_eq!(reader.section(*b"THEN").unwrap(), 1_u64.to_le_bytes());
        reader.finish().unwrap();
    }
}
