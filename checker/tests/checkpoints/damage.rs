//! A file that is not as it was written is never believed.

use std::fs;

use super::{checkpoints, mailroom, results, resume, saved_at};

/// The file cut short, with a bit flipped, and with more at its end. The stride is odd, so every bit position is hit.
fn damaged(sound: &[u8], stride: usize) -> impl Iterator<Item = Vec<u8>> {
    let flipped = |bit: usize| {
        let mut bytes = sound.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    };
    let cut = (0..sound.len()).step_by(stride).chain([sound.len() - 1]).map(|length| sound[..length].to_vec());
    cut.chain((0..8 * sound.len()).step_by(stride).map(flipped)).chain([[sound, b"\n"].concat()])
}

#[test]
fn a_damaged_checkpoint_with_none_before_it_is_refused_and_left_as_it_is() {
    let directory = saved_at(&mailroom(), &[2]);
    let path = &checkpoints(directory.path())[0];
    for bytes in damaged(&fs::read(path).unwrap(), 23) {
        fs::write(path, &bytes).unwrap();
        let error = resume(mailroom(), directory.path()).unwrap_err();
        assert!(error.contains("it is damaged") && error.contains("statepack-000001-depth-3"), "{error}");
        assert_eq!(fs::read(path).unwrap(), bytes);
    }
}

#[test]
fn a_damaged_checkpoint_gives_way_to_the_one_before_which_survives_the_next_save() {
    let unbroken = results(&mailroom().run().unwrap());
    let sound = fs::read(&checkpoints(saved_at(&mailroom(), &[3]).path())[0]).unwrap();
    for bytes in damaged(&sound, 1501) {
        let directory = saved_at(&mailroom(), &[1, 3]);
        let paths = checkpoints(directory.path());
        fs::write(&paths[1], bytes).unwrap();
        let (report, events) = resume(mailroom(), directory.path()).unwrap();
        assert!(events[0].contains("is damaged") && events[1].starts_with("resumed at depth 2"), "{events:?}");
        assert_eq!(report, unbroken);
        assert!(paths[0].exists());
    }
}

#[test]
fn a_checkpoint_of_a_later_format_is_refused_and_not_passed_over() {
    use xxhash_rust::xxh64::xxh64;

    let directory = saved_at(&mailroom(), &[1, 2]);
    let (heading, payload) = (b"VERS\x10\0\0\0", [2_u64, 3].map(u64::to_le_bytes).concat());
    let checksum = xxh64(&payload, xxh64(heading, 0)).to_le_bytes();
    fs::write(&checkpoints(directory.path())[1], [&b"statepack-saved\n"[..], heading, &payload, &checksum].concat())
        .unwrap();
    let error = resume(mailroom(), directory.path()).unwrap_err();
    assert!(error.ends_with("its format is version 2, and this release reads only version 1"), "{error}");
}
