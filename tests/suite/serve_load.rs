//! The HTTP server under strain: heavy requests, clients that stall or leave, and files that change.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::mpsc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::serve::{HOST, Server};
use crate::support::Sandbox;

/// Waits for something that must come about. The limit only keeps a fault from hanging the tests.
#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came about");
        sleep(Duration::from_millis(20));
    }
}

fn post(server: &Server, position: &str, times: usize) -> TcpStream {
    let (mut stream, body) = (server.connect(), json!(vec![position; times]).to_string());
    let head = format!("POST /v1/probe HTTP/1.1\r\n{HOST}\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
    stream
}

/// All that comes until the server closes the connection.
#[track_caller]
fn until_closed(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn new_replaced_and_deleted_tables_are_seen() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "");
    let status = |position: &str| server.send(&format!("GET /v1/probe?position={position}"), "").0;
    assert_eq!(status("3x20"), 404);
    sandbox.ok("generate 3x20 --kinds outcome");
    eventually(|| status("3x20") == 200);

    sandbox.ok("generate 3x30 --kinds grundy --dir other");
    sandbox.write("tables/3x20.outcome.chomp", sandbox.read("other/3x30.grundy.chomp"));
    eventually(|| status("3x30") == 200);
    let expected = &sandbox.json("probe 3x30 --dir other")[0];
    assert_eq!(&server.record("/v1/probe?position=3x30"), expected);

    fs::remove_dir_all(sandbox.path("tables")).unwrap();
    eventually(|| status("3x20") == 404);
    sandbox.fails("serve --port 0 --dir tables", 1, "cannot read tables");
}

#[test]
fn a_table_that_is_overwritten_gives_right_answers_or_errors_without_its_directory() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 12x12 --kinds grundy --codec packed");
    let file = "tables/12x12.grundy.chomp";
    let (bytes, server) = (sandbox.read(file), Server::start(&sandbox, ""));
    assert!(bytes.len() > 1 << 20, "a smaller table is read whole");
    let expected = &mut sandbox.json("probe 12x12")[0];
    expected["rules"] = "standard".into();
    let probe = || server.send("GET /v1/probe?position=12x12", "");
    let flipped: Vec<u8> = bytes.iter().map(|byte| !byte).collect();
    for spoilt in [&bytes[..bytes.len() / 2], &[], &flipped] {
        sandbox.write(file, spoilt);
        eventually(|| match probe() {
            (200, probed) => {
                assert_eq!(&probed, expected);
                false
            }
            (status, body) => {
                let error = body["error"].as_str().unwrap();
                assert!(status == 500 && error.starts_with("12x12.grundy.chomp: "), "{error}");
                true
            }
        });
        sandbox.write(file, &bytes);
        eventually(|| probe() == (200, expected.clone()));
    }
}

#[test]
fn stalled_connections_are_closed() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, " --timeout 3");
    let cases = [
        ("", ""),
        ("GET /healthz HTTP/1.1\r\nHost:", ""),
        ("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", "HTTP/1.1 200"),
        (
            "POST /v1/probe HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n[",
            "HTTP/1.1 408",
        ),
        ("GET /healthz HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n[", "HTTP/1.1 408"),
    ];
    let streams = cases.map(|(sent, _)| {
        let mut stream = server.connect();
        stream.write_all(sent.as_bytes()).unwrap();
        stream
    });
    for (stream, (sent, start)) in streams.into_iter().zip(cases) {
        assert_eq!(until_closed(stream).get(..12).unwrap_or_default(), start, "{sent}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_answer_takes_little_memory_and_is_dropped_if_nobody_reads_it() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 1x60000 --kinds outcome");
    let server = Server::start(&sandbox, " --timeout 3");
    let process = format!("/proc/{}", server.child.id());
    let sockets = || {
        let files = fs::read_dir(format!("{process}/fd")).unwrap().flatten();
        let targets = files.flat_map(|file| fs::read_link(file.path()));
        targets.filter(|target| target.to_string_lossy().starts_with("socket:")).count()
    };
    let stream = post(&server, "60000x1", 166);
    stream.peek(&mut [0]).unwrap();
    let with_client = sockets();
    eventually(|| sockets() < with_client);
    let text = until_closed(stream);
    assert!(text.starts_with("HTTP/1.1 200") && text.len() < 166 * 120_000, "{}", &text[..200]);

    let status = fs::read_to_string(format!("{process}/status")).unwrap();
    let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
    assert!(peak.parse::<u64>().unwrap() < 100_000, "it took {peak} kB");
}

#[test]
fn work_past_the_bound_is_refused_and_ends_with_its_clients() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x300 --kinds outcome");
    let server = Server::start(&sandbox, " --solve --seconds 1e6 --memory 4GB --threads 1");
    assert_eq!(server.get("/v1/probe?position=4x20")["outcome"], "N");
    let (first, answers) = mpsc::channel();
    let crowd: Vec<TcpStream> = (0..64).map(|_| server.connect()).collect();
    for mut stream in crowd.iter().map(|stream| stream.try_clone().unwrap()) {
        // It would take minutes, so the only answers are refusals.
        write!(stream, "GET /v1/probe?position=16x16&rules=crosses HTTP/1.0\r\n{HOST}\r\n\r\n")
            .unwrap();
        let (first, mut text) = (first.clone(), String::new());
        std::thread::spawn(move || stream.read_to_string(&mut text).map(|_| first.send(text)));
    }
    let refusal = answers.recv().unwrap();
    assert!(refusal.contains(" 503 ") && refusal.contains("retry-after: 1"), "{refusal}");
    // Lighter requests have lanes of their own.
    assert_eq!(server.get("/healthz")["status"], "ok");
    assert_eq!(server.get("/v1/probe?position=10x10&moves=true")["outcome"], "N");
    assert_eq!(server.send("POST /v1/probe", &json!(vec!["10x10"; 500]).to_string()).0, 200);
    // So have lookups in a table that lacks some kinds, heavy ones, and those in a kept solution.
    assert_eq!(server.get("/v1/probe?position=3x300")["outcome"], "N");
    let heavy = json!(vec!["3x300"; 300]).to_string();
    eventually(|| server.send("POST /v1/probe", &heavy).0 == 200);
    assert_eq!(server.get("/v1/probe?position=4x19")["outcome"], "N");

    crowd.iter().for_each(|stream| drop(stream.shutdown(std::net::Shutdown::Both)));
    eventually(|| server.send("GET /v1/probe?position=2x40", "").0 == 200);
}
