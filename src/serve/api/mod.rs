//! The routes, as one function from a request to a status and JSON. `openapi.json` describes them.
//!
//! Nothing here uses a socket, a file or a clock, so they also answer inside a browser.

mod batch;
mod call;
mod game;
mod openings;
mod probe;
mod problem;
mod puzzle;
mod reply;
mod tables;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, PoisonError, RwLock};

pub(super) use call::Allowance;
use call::Call;
use chomptb_reader::{Error, ErrorKind, Rules, Tablebase};
pub(super) use problem::Problem;
use serde::Serialize;

use crate::answer::{SolveOptions, Solver};

/// The JSON of a route's answer, or why there is none.
type Answer = Result<Vec<u8>, Problem>;
type Route = fn(&Call) -> Answer;

/// Each method and path, with what answers it.
const ROUTES: &[(&str, &str, Route)] = &[
    ("GET", "/healthz", |_| Ok(br#"{"status":"ok"}"#.into())),
    ("GET", "/v1/probe", probe::probe),
    ("POST", "/v1/probe", batch::batch),
    ("GET", "/v1/reply", reply::reply),
    ("GET", "/v1/game", game::game),
    ("GET", "/v1/puzzle", puzzle::puzzle),
    ("GET", "/v1/openings", openings::openings),
    ("GET", "/v1/tables", tables::tables),
];

/// What a client asks.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// `GET` or `POST`.
    pub method: &'a str,
    /// Such as `/v1/probe`.
    pub path: &'a str,
    /// What follows the `?`, still percent-encoded.
    pub query: &'a str,
    /// The JSON of a `POST`.
    pub body: &'a [u8],
}

/// What the client is told.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// The answer, or `{"error":"…"}`.
    pub json: Vec<u8>,
    /// Whether it failed only because a table's source [did not have some bytes
    /// yet](Error::is_pending). Fetch those, and ask again.
    pub is_pending: bool,
}

/// Gives the message for an error that is for lack of a table.
pub(super) type Advice = Box<dyn Fn(&Error) -> String + Send + Sync>;

/// The tables of every game, and the routes that answer from them. Threads may share it.
///
/// ```
/// use chomptb::internal::{Games, Request};
/// use chomptb::reader::Tablebase;
///
/// let games = Games::new(vec![Tablebase::builtin()], None);
/// let request = Request { method: "GET", path: "/v1/reply", query: "position=2x2", body: &[] };
/// let expected = br#"{"rules":"standard","move":{"row":2,"col":2,"leaves":[2,1]}}"#;
/// assert_eq!(games.respond(&request).json, expected);
/// ```
pub struct Games {
    /// How each request may solve what no table covers, if it may.
    pub solving: Option<SolveOptions>,
    pub(super) advice: Option<Advice>,
    all: RwLock<Arc<[Tablebase]>>,
    /// It holds the solutions of all requests.
    solutions: Solver,
}

impl Games {
    /// Answers from a tablebase for each game.
    pub fn new(all: Vec<Tablebase>, solving: Option<SolveOptions>) -> Self {
        let solutions = Solver::without_solving(Tablebase::new(Rules::Standard));
        Self { solving, advice: None, all: RwLock::new(all.into()), solutions }
    }

    /// Answers later requests from other tables. What was solved is kept.
    pub fn replace(&self, all: Vec<Tablebase>) {
        *self.all.write().unwrap_or_else(PoisonError::into_inner) = all.into();
    }

    /// Answers a request, however long that takes within the routes' limits.
    pub fn respond(&self, request: &Request) -> Response {
        let stop = self.solving.as_ref().and_then(|options| options.stop.as_ref());
        self.respond_within(request, Allowance::Any, stop).expect("any effort is allowed")
    }

    /// Answers a request, or gives `None` as soon as it is seen to need more than the allowance.
    pub(super) fn respond_within(
        &self,
        request: &Request,
        allowance: Allowance,
        stop: Option<&Arc<AtomicBool>>,
    ) -> Option<Response> {
        let call = Call::new(self, request, allowance, stop);
        let problem = match route(request).and_then(|route| route(&call)) {
            Ok(json) => return Some(Response { status: 200, json, is_pending: false }),
            Err(problem) => problem,
        };
        match (problem, &self.advice) {
            (Problem::PastAllowance, _) => None,
            (Problem::Table(error), Some(advice)) if error.kind() == ErrorKind::NotCovered => {
                call.exert(call::MILLISECOND).ok()?;
                Some(Problem::new(404, advice(&error)).into())
            }
            (problem, _) => Some(problem.into()),
        }
    }
}

/// Whether a path takes `POST`. Every path takes `GET`.
#[cfg(feature = "cli")]
pub(super) fn takes_post(path: &str) -> bool {
    ROUTES.iter().any(|&(method, route, _)| method == "POST" && route == path)
}

fn route(request: &Request) -> Result<Route, Problem> {
    let mut at_path = ROUTES.iter().filter(|(_, path, _)| *path == request.path).peekable();
    at_path.peek().ok_or_else(|| Problem::new(404, "no such route; see /openapi.json"))?;
    let found = at_path.find(|(method, ..)| *method == request.method);
    Ok(found.ok_or_else(Problem::wrong_method)?.2)
}

/// The most JSON in one answer.
const MAX_ANSWER: usize = 32 << 20;

fn json(value: &impl Serialize) -> Answer {
    Ok(serde_json::to_vec(value).expect("records are plain values"))
}

/// An answer about one game: the field `rules`, and then those of the record.
fn json_under(rules: &Rules, record: &impl Serialize) -> Answer {
    #[derive(Serialize)]
    struct WithRules<T> {
        rules: String,
        #[serde(flatten)]
        record: T,
    }
    json(&WithRules { rules: rules.to_string(), record })
}

/// An answer with the field `rules` and a list. Each item is written as it comes, so none is held.
struct List {
    json: Vec<u8>,
}

impl List {
    fn new(rules: &Rules, field: &str) -> Self {
        // No name of rules has a character that JSON escapes.
        Self { json: format!(r#"{{"rules":"{rules}","{field}":["#).into() }
    }

    fn push(&mut self, item: &impl Serialize) -> Result<(), Problem> {
        if !self.json.ends_with(b"[") {
            self.json.push(b',');
        }
        serde_json::to_writer(&mut self.json, item).expect("records are plain values");
        match self.json.len() > MAX_ANSWER {
            true => Err(Problem::too_large("the answer", "32 MiB; ask for less at once")),
            false => Ok(()),
        }
    }

    fn finish(mut self) -> Answer {
        self.json.extend(b"]}");
        Ok(self.json)
    }
}
