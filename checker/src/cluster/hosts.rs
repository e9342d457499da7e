//! The list of members: one `host:port` a line.

use std::net::{Ipv6Addr, SocketAddr};

/// Every member keeps a connection, two threads and some buffers for each other member.
pub(super) const MOST_MEMBERS: usize = 256;
/// A name in the DNS has at most 253 characters.
const LONGEST_HOST: usize = 253;

/// The addresses in a hosts file, which may have blank lines and `#` comments.
pub(super) fn parse(text: &str) -> Result<Vec<String>, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    // Old Windows editors end a file with Ctrl-Z.
    let lines = text.trim_end_matches('\u{1a}').split(['\n', '\r']);
    let lines = lines.map(|line| line.split_once('#').map_or(line, |(address, _)| address).trim());
    check((1..).zip(lines).filter(|(_, line)| !line.is_empty()), "line")
}

/// Checks numbered addresses, and gives each in its usual spelling. An error calls the number a `place`.
pub(super) fn check<'a>(entries: impl Iterator<Item = (usize, &'a str)>, place: &str) -> Result<Vec<String>, String> {
    let mut found: Vec<(usize, String)> = Vec::new();
    for (number, entry) in entries {
        let shown: String = entry.chars().take(60).collect();
        let address = normal(entry).map_err(|problem| format!("{place} {number}: {shown:?} {problem}"))?;
        if let Some((first, _)) = found.iter().find(|(_, earlier)| *earlier == address) {
            return Err(format!(
                "{place} {number}: {address} repeats {place} {first}; each process needs its own port"
            ));
        }
        if found.len() == MOST_MEMBERS {
            return Err(format!("{place} {number}: a cluster has at most {MOST_MEMBERS} processes"));
        }
        found.push((number, address));
    }
    if found.is_empty() {
        return Err("no process is listed; write one host:port a line, such as 10.0.0.1:7100".into());
    }
    Ok(found.into_iter().map(|(_, address)| address).collect())
}

fn normal(entry: &str) -> Result<String, &'static str> {
    if entry.contains(|c: char| c.is_whitespace() || c == ',' || c == ';') {
        return Err("is not one address; write one host:port a line");
    } else if entry.parse::<Ipv6Addr>().is_ok() {
        return Err("needs brackets and a port, as in [fd00::1]:7100");
    }
    let (host, port) = entry.rsplit_once(':').ok_or("has no port; write host:port, such as 10.0.0.1:7100")?;
    let port = port.parse::<u16>().ok().filter(|&port| port > 0).ok_or("needs a port from 1 to 65535")?;
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    match entry.parse::<SocketAddr>() {
        Ok(address) if address.ip().is_unspecified() => Err("is not an address at which others can reach a process"),
        Ok(address) => Ok(address.to_string()),
        Err(_) if host.len() > LONGEST_HOST || !host.chars().all(is_in_name) => Err("is not a host name or IP address"),
        Err(_) if host.chars().all(|c| c.is_ascii_digit() || c == '.') => Err("is not a host name or IP address"),
        Err(_) => Ok(format!("{}:{port}", host.to_ascii_lowercase())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        for text in [
            "a:1\n[::1]:2\n10.0.0.3:3",
            "\u{feff}a:1\r\n[::1]:2\r\n10.0.0.3:3\r\n\u{1a}",
            "a:1\r[::1]:2\r10.0.0.3:3\r",
            "# rack 4\n\n  A:1 \t\n[0:0::1]:2 # spare\n\n#b:9\n10.0.0.3:3\u{a0}\n\n",
        ] {
            assert_eq!(parse(text).unwrap(), ["a:1", "[::1]:2", "10.0.0.3:3"], "{text:?}");
        }
    }

    #[test]
    fn a_bad_line_is_named_with_its_fix() {
        let crowd: String = (1..=MOST_MEMBERS + 1).map(|port| format!("a:{port}\n")).collect();
        for (text, message) in [
            ("# none\n\n", "no process is listed"),
            ("a:1\r\n\r\nb", "line 3: \"b\" has no port"),
            ("a:0", "line 1: \"a:0\" needs a port from 1 to 65535"),
            ("a:65536", "needs a port"),
            ("a:", "needs a port"),
            (":1", "is not a host name"),
            ("10.0.0.256:1", "is not a host name"),
            ("tcp://a:1", "is not a host name"),
            ("\u{1b}[2Ja:1", "\\u{1b}"),
            ("fd00::1:7100", "needs brackets"),
            ("0.0.0.0:1", "others can reach"),
            ("a:1 b:2", "one host:port a line"),
            ("a:1\n# again\nA:01", "line 3: a:1 repeats line 1"),
            (&crowd, "line 257: a cluster has at most 256"),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.contains(message), "{error}");
        }
    }
}
