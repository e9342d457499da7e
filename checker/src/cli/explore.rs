//! The `explore` command: a page on this machine that walks a model a step at a time.
//!
//! The server reads no files, and refuses a `Host` that is not this machine. The address of a page holds its path as
//! numbers of rule instances, so a link lasts as long as the rules are unchanged. Each answer names the run of the server
//! that gave it, so that an open page notices a restart.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use clap::Args;
use oxhttp::Server;
use oxhttp::model::uri::Authority;
use oxhttp::model::{Body, Method, Request, Response, StatusCode, header};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::check::Search;
use super::page::{route, walk};
use super::{Catalogue, Failure, page, print, progress};
use crate::api::{AnyModel, AnyState, Checker};
use crate::base::{lock, panics};

/// The limits of the search for counterexamples, unless others are given.
const SEARCH_TIME: Duration = Duration::from_secs(60);
const SEARCH_MEMORY: u64 = 1 << 30;
/// The longest path fits, with its fingerprints.
const MOST_REQUEST_BYTES: u64 = 4 << 20;
/// Each holds a thread and two descriptors, of which a process commonly has 1,024.
const MOST_CONNECTIONS: usize = 400;
/// A connection that is silent for this long gets an error and is closed. Chromium keeps one that it opened in advance
/// for up to a minute, and would show that error as the page.
const IDLE_TIME: Duration = Duration::from_secs(75);

/// The arguments of `explore`.
#[derive(Clone, Debug, Args)]
pub struct Explore {
    #[command(flatten)]
    search: Search,
    /// The port on 127.0.0.1, or 0 for any free one
    #[arg(long, value_name = "N", default_value_t = 7878)]
    port: u16,
}

struct Site {
    model: AnyModel,
    page: String,
    /// It differs for each run of the server.
    id: String,
    /// The progress of the search, and then its findings.
    search: Arc<Mutex<Json>>,
}

type Refusal = (StatusCode, String);

impl Explore {
    pub(super) fn run(&self, catalogue: &Catalogue) -> Result<ExitCode, Failure> {
        if self.search.checkpoint.is_some() {
            return Err("`explore` keeps no checkpoints: give --checkpoint to `check` or `trace`".into());
        }
        let model = self.search.load(catalogue)?;
        let checker = self.search.configure(model.checker().timeout(SEARCH_TIME).max_memory(SEARCH_MEMORY));
        let search = Arc::new(Mutex::new(json!({ "progress": "starting" })));
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let id = format!("{}-{}", std::process::id(), started.as_nanos());
        let site = Site { page: page::explorer(&self.search.target.name, &id), id, model, search: Arc::clone(&search) };

        let port = self.port;
        let cannot_listen = |error| format!("cannot listen on port {port}: {error}; choose another with --port");
        // The server cannot say which port it was given, so a free one is found first.
        let address =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|it| it.local_addr()).map_err(cannot_listen)?;
        let server = Server::new(move |request| site.respond(request))
            .with_max_concurrent_connections(MOST_CONNECTIONS)
            .with_global_timeout(IDLE_TIME);
        let server = server.bind(address).spawn().map_err(cannot_listen)?;
        print(ExitCode::SUCCESS, |out| writeln!(out, "Exploring at http://{address}/ until Ctrl-C"))?;
        search_into(checker.keep_going(true), search);
        server.join()?;
        Ok(ExitCode::SUCCESS)
    }
}

fn search_into(checker: Checker<AnyState>, shared: Arc<Mutex<Json>>) {
    let publish = move |news: Json| *lock(&shared) = news;
    let on_progress = publish.clone();
    publish(match checker.on_progress(move |at| on_progress(json!({ "progress": progress::describe(at) }))).run() {
        Ok(report) => walk::findings(&report),
        Err(error) => json!({ "error": error.to_string() }),
    });
}

impl Site {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        let answer = panics::catch(|| self.answer(request));
        let (status, (content_type, text)) =
            match answer.unwrap_or_else(|it| Err((StatusCode::INTERNAL_SERVER_ERROR, it))) {
                Ok(content) => (StatusCode::OK, content),
                Err((status, message)) => (status, as_json(&json!({ "error": message }))),
            };
        Response::builder()
            .status(status)
            .header(header::CONTENT_TYPE, content_type)
            .header(header::CACHE_CONTROL, "no-store")
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
            .header(header::X_FRAME_OPTIONS, "DENY")
            .header("statepack-server", &self.id)
            .body(text.into())
            .expect("the headers are valid")
    }

    fn answer(&self, request: &mut Request<Body>) -> Result<(&'static str, String), Refusal> {
        if !is_for_this_machine(request) {
            return Err((StatusCode::FORBIDDEN, "the Host of a request must be 127.0.0.1 or localhost".into()));
        }
        let program = &*self.model.program;
        match (request.method(), request.uri().path()) {
            (&Method::GET, "/") => Ok(("text/html; charset=utf-8", self.page.clone())),
            (&Method::GET, "/search") => Ok(as_json(&lock(&self.search))),
            (&Method::GET, "/alive") => Ok(as_json(&json!({}))),
            (&Method::POST, "/walk") => Ok(as_json(&walk::walk(program, &read_json(request)?).map_err(bad)?)),
            (&Method::POST, "/recover") => Ok(as_json(&route::recover(program, &read_json(request)?).map_err(bad)?)),
            (_, "/" | "/search" | "/alive" | "/walk" | "/recover") => {
                Err((StatusCode::METHOD_NOT_ALLOWED, "use POST for /walk and /recover, and else GET".into()))
            }
            _ => Err((StatusCode::NOT_FOUND, "there is only /, /search, /alive, /walk and /recover".into())),
        }
    }
}

fn read_json<T: DeserializeOwned>(request: &mut Request<Body>) -> Result<T, Refusal> {
    let mut body = Vec::new();
    request.body_mut().take(MOST_REQUEST_BYTES + 1).read_to_end(&mut body).map_err(|it| bad(it.to_string()))?;
    if body.len() as u64 > MOST_REQUEST_BYTES {
        return Err((
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("a request takes at most {} MiB", MOST_REQUEST_BYTES >> 20),
        ));
    }
    serde_json::from_slice(&body).map_err(|error| bad(format!("the request is malformed: {error}")))
}

fn bad(problem: String) -> Refusal {
    (StatusCode::BAD_REQUEST, problem)
}

/// Any other name may be a web site's own, pointed at this machine. The port is free, so that a tunnel works.
fn is_for_this_machine(request: &Request<Body>) -> bool {
    let is_local = |authority: &Authority| {
        let host = authority.host();
        !authority.as_str().contains('@')
            && ["127.0.0.1", "localhost", "[::1]"].iter().any(|it| host.eq_ignore_ascii_case(it))
    };
    let mut hosts = request.headers().get_all(header::HOST).iter();
    request.uri().authority().is_some_and(is_local)
        && hosts.all(|host| Authority::try_from(host.as_bytes()).is_ok_and(|it| is_local(&it)))
}

fn as_json(value: &Json) -> (&'static str, String) {
    ("application/json", value.to_string())
}
