//! The parts that a cluster has saved open in every later release.

use std::net::TcpListener;

use statepack::Cluster;

use super::*;

#[test]
fn the_parts_of_a_cluster_of_version_one_resume() {
    let (checker, directory) = (mailroom().properties(["in_order", "full"]), copy_of_fixture("cluster"));
    copy_fixture("cluster/process-1", &directory.path().join("process-1"));
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let hosts = listeners.each_ref().map(|listener| listener.local_addr().unwrap().to_string());
    let mut alone = results(&checker.run().unwrap());
    std::thread::scope(|scope| {
        let start = |(process, listener)| {
            let member = checker.clone().cluster(Cluster::new(&hosts, process).unwrap().listen_on(listener));
            scope.spawn(|| resume(member, directory.path()).unwrap())
        };
        for member in Vec::from_iter(listeners.into_iter().enumerate().map(start)) {
            let (report, events) = member.join().unwrap();
            assert!(events[0].starts_with("resumed at depth 5"), "{events:?}");
            alone["members"] = report["members"].clone();
            assert_eq!(report, alone);
        }
    });
}
