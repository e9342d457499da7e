//! Reads a trace with the `itf` crate. `.ci/checks/40-pages` runs it.

use std::collections::BTreeSet;
use std::process::Command;

use serde::Deserialize;

#[test]
fn the_itf_crate_reads_a_trace_back() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(tag = "tag", content = "value")]
    enum Client {
        Idle,
        Waiting,
    }
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
    struct Request {
        sender: i64,
    }
    #[derive(Deserialize)]
    struct State {
        clients: Vec<Client>,
        network: BTreeSet<Request>,
        debits: Vec<i64>,
        #[serde(with = "itf::de::As::<itf::de::Option::<_>>")]
        last: Option<i64>,
    }
    let program = std::env::var_os("OWN_CRATE").expect("OWN_CRATE names the built `own-crate`");
    let written = Command::new(program).args(["trace", "transfer", "--format", "itf"]).output().unwrap().stdout;
    let trace = itf::trace_from_str::<State>(str::from_utf8(&written).unwrap()).unwrap();
    assert_eq!(trace.vars, ["clients", "network", "debits", "last", "audited"]);
    assert_eq!(trace.states.iter().map(|state| state.value.debits[0]).collect::<Vec<_>>(), [0, 0, 1, 1, 2]);
    let third = &trace.states[3];
    assert_eq!(third.meta.other["action"], "request(0)");
    assert_eq!(third.value.clients, [Client::Waiting, Client::Idle]);
    assert_eq!((&third.value.network, third.value.last), (&BTreeSet::from([Request { sender: 0 }]), Some(0)));
}
