use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use crate::command;

pub(crate) struct Explorer(Child, String);

impl Explorer {
    pub(crate) fn start(model: &str) -> Self {
        let mut child = command(&format!("explore {model} --port 0")).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Explorer(child, line.split('/').nth(2).unwrap().to_owned())
    }

    pub(crate) fn ask(&self, request: &str, host: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.1).unwrap();
        // A server that never answers must fail the test, and not hang it.
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let headers = format!("Host: {host}\r\nConnection: close\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn the_explorer_answers_only_what_it_should() {
    let explorer = Explorer::start("transfer");
    assert!(explorer.1.starts_with("127.0.0.1:"));
    for (request, host, body, status, text) in [
        ("GET /", "localhost:1", "", 200, "<!doctype html>"),
        ("GET /", "example.invalid", "", 403, "Host"),
        ("GET /", "localhost.example.invalid", "", 403, "Host"),
        ("GET /Cargo.toml", "localhost", "", 404, "there is only"),
        ("GET /../Cargo.toml", "localhost", "", 404, "there is only"),
        ("GET /walk", "localhost", "", 405, "POST"),
        ("POST /walk", "localhost", r#"{"path": [0, 1]}"#, 200, "debit({ sender: 1 })"),
        ("POST /walk", "localhost", "{", 400, "malformed"),
        ("POST /walk", "localhost", r#"{"path": [1]}"#, 400, "no initial state 1"),
        ("POST /walk", "localhost", r#"{"path": [0, 4]}"#, 400, "`confirm(0)`, which is not enabled"),
        ("POST /walk", "localhost", r#"{"path": [0, 99]}"#, 400, "instance 99"),
        ("POST /walk", "localhost", r#"{"path": [0], "at": 1}"#, 400, "no step 1"),
        ("POST /walk", "localhost", r#"{"path": [0], "loop_start": 9}"#, 200, "does not end in the state after step 9"),
        ("GET /alive", "localhost", "", 200, "statepack-server: "),
        ("POST /recover", "localhost", r#"{"path": [0, 1, 99, 0]}"#, 200, r#""path":[0,1],"problem":"step 2"#),
        ("POST /recover", "localhost", r#"{"path": [0, 1], "fingerprints": [0, 0]}"#, 200, "no longer has"),
        ("POST /recover", "localhost", r#"{"path": [7]}"#, 200, r#""path":[],"problem":"there is no initial"#),
    ] {
        let response = explorer.ask(request, host, body);
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")) && response.contains(text), "{response}");
    }
}

#[test]
fn the_explorer_takes_no_step_beyond_a_constraint() {
    let explorer = Explorer::start("queue");
    let beyond = explorer.ask("POST /walk", "localhost", r#"{"path": [0, 0, 0, 0]}"#);
    assert!(beyond.contains(r#""is_beyond":true,"enabled":0"#), "{beyond}");
    let further = explorer.ask("POST /walk", "localhost", r#"{"path": [0, 0, 0, 0, 1]}"#);
    assert!(further.starts_with("HTTP/1.1 400") && further.contains("starts beyond a constraint"), "{further}");
}

#[test]
fn idle_connections_keep_no_other_waiting_and_can_still_be_used() {
    let explorer = Explorer::start("transfer");
    let mut idle: Vec<_> = (0..100).map(|_| TcpStream::connect(&explorer.1).unwrap()).collect();
    assert!(explorer.ask("GET /", "localhost", "").starts_with("HTTP/1.1 200"));
    idle[0].write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert_eq!(BufReader::new(&idle[0]).lines().next().unwrap().unwrap(), "HTTP/1.1 200 OK");
}
