//! The HTTP server, on a port of the loopback interface.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Sandbox, parse};

pub const HOST: &str = "Host: localhost";

pub struct Server {
    pub child: Child,
    address: String,
}

impl Server {
    pub fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let mut child = sandbox.command(&format!("serve --port 0{flags}")).spawn().unwrap();
        let line = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let port = line.strip_prefix("listening on http://127.0.0.1:").unwrap();
        Self { child, address: format!("127.0.0.1:{port}") }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
    }

    /// The head and the body of the response.
    pub fn exchange(&self, request: &str, body: &str) -> (String, String) {
        let (mut stream, mut response) = (self.connect(), Vec::new());
        let head = format!("{HOST}\r\nOrigin: http://class.test\r\nContent-Length: {}", body.len());
        write!(stream, "{request} HTTP/1.0\r\n{head}\r\n\r\n{body}").unwrap();
        stream.read_to_end(&mut response).unwrap();
        let response = String::from_utf8(response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head.into(), body.into())
    }

    pub fn send(&self, request: &str, body: &str) -> (u16, Value) {
        let (head, body) = self.exchange(request, body);
        assert!(head.contains("content-type: application/json"), "{head}");
        (parse(&head[9..12]), parse(&body))
    }

    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        let (status, body) = self.send(&format!("GET {route}"), "");
        assert_eq!(status, 200, "{body}");
        body
    }

    /// An answer without its field `rules`, which the command line's records do not have.
    #[track_caller]
    pub fn record(&self, route: &str) -> Value {
        let mut body = self.get(route);
        body.as_object_mut().unwrap().remove("rules").unwrap();
        body
    }

    #[track_caller]
    pub fn refuses(&self, request: &str, body: &str, status: u16, cause: &str) {
        let found = self.send(request, body);
        assert!(
            found.0 == status && found.1["error"].as_str().unwrap().contains(cause),
            "{found:?}"
        );
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn routes_give_the_command_line_s_answers() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x20");
    sandbox.ok("generate 4x4 --rules crosses");
    let server = Server::start(&sandbox, "");
    assert_eq!(
        server.record("/v1/probe?position=20%20x+3&moves=true"),
        sandbox.json("probe 20x3 --moves")[0]
    );
    assert_eq!(
        server.record("/v1/probe?position=3,2,1&rules=crosses"),
        sandbox.json("probe 3,2,1 --rules crosses")[0]
    );
    assert_eq!(
        server.get("/v1/openings?box=3x20")["openings"],
        json!(sandbox.json("openings 3x20"))
    );
    assert_eq!(
        server.get("/v1/reply?position=3x4")["move"],
        json!({"row": 2, "col": 3, "leaves": [4, 2, 2]})
    );
    assert_eq!(server.get("/v1/reply?position=1&level=random")["move"], Value::Null);
    assert_eq!(server.get("/v1/tables")["tables"][0]["file"], "3x20.outcome.chomp");

    let (status, batch) =
        server.send("POST /v1/probe", r#"{"positions":["3x4",[2,3],"30x30",[5,3,2]]}"#);
    let told = |result: &Value| json!([result["line"], result["grundy"], result["status"]]);
    let results: Value = batch["results"].as_array().unwrap().iter().map(told).collect();
    assert_eq!(
        (status, results),
        (200, json!([[1, 9, null], [2, null, 400], [3, null, 404], [4, 0, null]]))
    );

    let described = server.get("/openapi.json");
    let routes: Vec<_> = described["paths"].as_object().unwrap().keys().collect();
    assert_eq!(routes.len(), 7);
    for route in routes {
        let needs_position = ["/v1/probe", "/v1/reply", "/v1/game"].contains(&route.as_str());
        let query = if needs_position { "?position=3x4" } else { "" };
        let is_for_a_game = !["/v1/tables", "/healthz"].contains(&route.as_str());
        let rules = &server.get(&format!("{route}{query}"))["rules"];
        assert_eq!(*rules, json!(is_for_a_game.then_some("standard")), "{route}");
    }
    assert_eq!(server.send("POST /v1/probe?rules=crosses", "[1]").1["rules"], "crosses");
}

#[test]
fn a_half_table_gives_what_a_full_one_does() {
    let (full, half) = (Sandbox::new(), Sandbox::new());
    full.ok("generate 11x11 --kinds outcome,grundy,length");
    half.ok("generate 11x11 --kinds outcome,grundy,length --half");
    let (full, half) = (Server::start(&full, ""), Server::start(&half, ""));
    assert_eq!(half.get("/v1/tables")["tables"][0]["domain"], "half");
    for position in ["11x11", "11,7,7,2", "4,4,3,3,3,2,1^5", "11,1^10", "11,5,4,2,1^7"] {
        for route in ["probe?moves=true&", "reply?"] {
            let route = format!("/v1/{route}position={}", position.replace('^', "%5E"));
            assert_eq!(half.get(&route), full.get(&route), "{route}");
        }
    }
    assert_eq!(half.get("/v1/openings?box=11x11"), full.get("/v1/openings?box=11x11"));
}

#[test]
fn solving_keeps_to_its_budget() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, " --solve --seconds 1 --memory 100MB --threads 2");
    assert_eq!(
        server.get("/v1/tables")["solve"],
        json!({"seconds": 1.0, "memory_bytes": 100_000_000})
    );
    assert_eq!(
        server.record("/v1/probe?position=30,2,1%5E20&moves=true"),
        sandbox.json("solve 30,2,1^20 --moves")[0]
    );
    assert_eq!(
        server.record("/v1/probe?position=12,3,1&rules=bounded:2"),
        sandbox.json("solve 12,3,1 --rules bounded:2")[0]
    );
    assert_eq!(server.get("/v1/reply?position=2x40")["move"]["leaves"], json!([40, 39]));
    assert_eq!(
        server.get("/v1/openings?box=3x30")["openings"],
        json!(sandbox.json("openings 3x30 --solve"))
    );
    server.refuses("GET /v1/probe?position=24x24", "", 413, "100 MB is allowed");
    server.refuses("GET /v1/probe?position=100000x100000", "", 413, "2^62");
    server.refuses("GET /v1/probe?position=14x14&rules=bounded:40", "", 413, "1.00 s is allowed");
    let (status, batch) = server.send("POST /v1/probe", r#"["24x24","100,1^99"]"#);
    let results = &batch["results"];
    assert_eq!(
        json!([status, results[0]["status"], results[1]["outcome"]]),
        json!([200, 413, "P"])
    );
}

#[test]
fn a_table_answers_alone_unless_other_kinds_are_named() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 2x12 --kinds outcome");
    for (flags, grundy) in [(" --solve", json!(null)), (" --solve --kinds grundy", json!(0))] {
        let probed = Server::start(&sandbox, flags).get("/v1/probe?position=12,11");
        assert_eq!([&probed["outcome"], &probed["grundy"]], [&json!("P"), &grundy]);
    }
}

#[test]
fn a_long_solution_holds_up_no_lookup_and_ends_with_its_client() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, " --solve --seconds 1e6 --memory 4GB --threads 1");
    // It would take minutes, far past the time limit of a connection.
    let mut long = server.connect();
    write!(long, "GET /v1/probe?position=16x16&rules=crosses HTTP/1.1\r\n{HOST}\r\n\r\n").unwrap();
    std::thread::sleep(Duration::from_millis(200));
    assert_eq!(server.get("/healthz")["status"], "ok");
    assert_eq!(server.get("/v1/probe?position=3x4&moves=true")["grundy"], 9);
    drop(long);
    assert_eq!(server.get("/v1/probe?position=2x40")["outcome"], "N");
}

#[test]
fn errors_are_json_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x20 --kinds outcome");
    let mut bytes = sandbox.read("tables/3x20.outcome.chomp");
    bytes[150] ^= 1;
    sandbox.write("tables/3x20.outcome.chomp", bytes);
    sandbox.write("secret.csv", "1,2");
    let server = Server::start(&sandbox, "");
    server.refuses("GET /v1/probe?position=2,3,5", "", 400, "as in 5,3,2");
    server.refuses("GET /v1/probe", "", 400, "missing field `position`");
    server.refuses("GET /v1/reply?position=3&level=godlike", "", 400, "godlike");
    server.refuses("POST /v1/probe", "3x4", 400, "send JSON");
    server.refuses("GET /v1/probe?position=11x11", "", 404, "generate 11x11");
    server.refuses(
        "GET /v1/probe?position=1&rules=weighted:secret.csv",
        "",
        404,
        "no table is for",
    );
    server.refuses("GET /nowhere", "", 404, "no such route");
    server.refuses("DELETE /v1/probe", "", 405, "method");
    for (request, allowed) in [("PUT /v1/probe", "GET,HEAD,POST"), ("POST /", "GET,HEAD")] {
        let (head, _) = server.exchange(request, "");
        assert!(head.lines().any(|line| line == format!("allow: {allowed}")), "{head}");
    }
    server.refuses("POST /v1/probe", &json!(vec![1; 10_001]).to_string(), 413, "10000 positions");
    for bytes in [(1 << 20) + 1, 20 << 20] {
        server.refuses("POST /v1/probe", &" ".repeat(bytes), 413, "1 MiB");
    }
    server.refuses("GET /v1/probe?position=3x20", "", 500, "fails its checksum");
    server.refuses("POST /v1/probe", r#"["3x20"]"#, 500, "fails its checksum");
    assert_eq!(server.get("/v1/probe?position=4x4")["grundy"], 6);
    sandbox.fails(
        &format!("serve --port {}", &server.address[10..]),
        1,
        "cannot listen on 127.0.0.1",
    );
}

#[test]
fn a_local_server_answers_only_for_its_own_names() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, " --allow-host Chomp.test");
    for (headers, status) in [
        ("Host: LocalHost:8080\r\n", "200"),
        ("Host: 127.0.0.1\r\n", "200"),
        ("Host: [::1]:80\r\n", "200"),
        ("Host: chomp.test:443\r\n", "200"),
        ("Host: other.test\r\n", "403"),
        ("Host: localhost.other.test\r\n", "403"),
        ("Host: 127.0.0.1.other.test\r\n", "403"),
        ("Host: localhost\r\nHost: localhost\r\n", "400"),
        ("Host:\r\n", "400"),
        ("", "400"),
    ] {
        for path in ["/", "/v1/tables"] {
            let mut stream = server.connect();
            write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n").unwrap();
            let line = BufReader::new(stream).lines().next().unwrap().unwrap();
            assert_eq!(&line[9..12], status, "{path} {headers}");
        }
    }
    sandbox.fails("serve --allow-host http://chomp.test", 2, "give one name");
}

#[test]
fn cors_is_opt_in() {
    let sandbox = Sandbox::new();
    for (flags, allowed) in [
        ("", false),
        (" --cors http://other.test", false),
        (" --cors http://class.test", true),
        (" --cors http://class.test/", true),
        (" --cors HTTP://Class.Test:80", true),
        (" --cors http://class.test:8080", false),
        (" --cors", true),
    ] {
        let (head, _) = Server::start(&sandbox, flags).exchange("GET /healthz", "");
        assert_eq!(head.contains("access-control-allow-origin"), allowed, "{flags}");
    }
    let (preflight, _) = Server::start(&sandbox, " --cors").exchange("OPTIONS /v1/probe", "");
    assert!(preflight.contains("access-control-allow-methods: GET,POST"), "{preflight}");
    sandbox.fails("serve --cors class.test", 2, "such as https://example.org");
    sandbox.fails("serve --cors http://*.class.test", 2, "give one origin");
    sandbox.fails("serve --cors http://class.test/page", 2, "http://class.test allows");
}

#[cfg(unix)]
#[test]
fn slow_clients_hold_up_neither_others_nor_a_clean_shutdown() {
    let sandbox = Sandbox::new();
    let mut server = Server::start(&sandbox, "");
    let mut slow: Vec<TcpStream> = (0..100).map(|_| server.connect()).collect();
    for stream in &mut slow {
        write!(stream, "POST /v1/probe HTTP/1.1\r\n{HOST}\r\nContent-Length: 99\r\n\r\n[").unwrap();
    }
    assert_eq!(server.get("/healthz"), json!({"status": "ok"}));
    assert_eq!(server.send("POST /v1/probe", "[1]").0, 200);
    crate::support::signal(&server.child, "TERM");
    assert!(server.child.wait().unwrap().success());
}
