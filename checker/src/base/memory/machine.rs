//! How much more memory this process can use before the kernel kills it.

use std::fs::read_to_string;
use std::path::Path;

/// The least of what the machine has free and what each enclosing cgroup allows. Only Linux says.
pub(super) fn available() -> Option<usize> {
    let machine = read_to_string("/proc/meminfo").ok().and_then(|text| field(&text, "MemAvailable:"));
    let membership = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let least = machine.map(|kib| kib * 1024).into_iter().chain(cgroup_room(Path::new("/sys/fs/cgroup"), &membership));
    least.min().map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX))
}

fn cgroup_room(root: &Path, membership: &str) -> Option<u64> {
    let rooms = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit, usage, cache) = match controllers {
            "" => ("", "memory.max", "memory.current", "inactive_file"),
            "memory" => ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
            _ => return None,
        };
        let room_in = |group: &Path| {
            let read = |file| read_to_string(root.join(mount).join(group).join(file)).ok();
            let number = |file| read(file)?.trim().parse::<u64>().ok();
            // The kernel reclaims cached files before it kills.
            let reclaimable = read("memory.stat").and_then(|text| field(&text, cache)).unwrap_or(0);
            Some(number(limit)?.saturating_sub(number(usage).unwrap_or(0).saturating_sub(reclaimable)))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(room_in).min()
    });
    rooms.min()
}

/// The number after `name` at the start of a line.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next()? == name).then(|| words.next()?.parse().ok())?
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_tightest_enclosing_cgroup_decides() {
        let root = std::env::temp_dir().join(format!("statepack-cgroup-{}", std::process::id()));
        fs::create_dir_all(root.join("outer/inner")).unwrap();
        for (file, text) in [
            ("outer/inner/memory.max", "max\n"),
            ("outer/memory.max", "1000\n"),
            ("outer/memory.current", "400\n"),
            ("outer/memory.stat", "anon 300\ninactive_file 100\n"),
            ("memory.max", "5000\n"),
        ] {
            fs::write(root.join(file), text).unwrap();
        }
        assert_eq!(cgroup_room(&root, "0::/outer/inner\n"), Some(700));
        assert_eq!(cgroup_room(&root, "3:cpu:/outer\n"), None);
        fs::remove_dir_all(root).unwrap();
    }
}
