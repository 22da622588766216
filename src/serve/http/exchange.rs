//! One request and its response, within the memory that all bodies share.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::Response;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::lanes::Lanes;
use super::pieces::Pieces;
use crate::serve::api::{self, Games, Problem};

const MAX_BODY: usize = 1 << 20;
/// The bytes of all the bodies that are being received, waiting, or being sent.
const ROOM: usize = 128 << 20;
/// A body of up to this size needs no share of that, so large ones cannot crowd it out.
const SMALL: usize = 32 << 10;

pub(super) struct Server {
    lanes: Lanes,
    /// A permit for each byte of [`ROOM`].
    room: Arc<Semaphore>,
    timeout: Duration,
}

/// A body, with its share of the room for as long as it lives.
#[derive(Default)]
struct Held {
    bytes: Vec<u8>,
    shares: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A request that has arrived whole.
pub(super) struct Received {
    head: axum::http::request::Parts,
    body: Held,
}

impl Received {
    pub fn request(&self) -> api::Request<'_> {
        let (method, uri) = (&self.head.method, &self.head.uri);
        api::Request {
            method: if method == Method::HEAD { "GET" } else { method.as_str() },
            path: uri.path(),
            query: uri.query().unwrap_or_default(),
            body: &self.body.bytes,
        }
    }
}

impl Server {
    pub fn new(games: Arc<Games>, timeout: Duration) -> Self {
        Self { lanes: Lanes::new(games), room: Arc::new(Semaphore::new(ROOM)), timeout }
    }

    /// Takes the share of the room that a body still lacks.
    fn make_room(&self, held: &mut Held) -> Result<(), Problem> {
        let taken = held.shares.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let lacking = held.bytes.len().saturating_sub(SMALL + taken);
        if lacking > 0 {
            let share = self.room.clone().try_acquire_many_owned(lacking as u32);
            let mut share = share.map_err(|_| Problem::PastAllowance)?;
            held.shares.take().into_iter().for_each(|earlier| share.merge(earlier));
            held.shares = Some(share);
        }
        Ok(())
    }

    /// Reads a body. It takes room as it comes, so a length that is only promised takes none.
    async fn receive(&self, mut body: Body) -> Result<Held, Problem> {
        let mut held = Held::default();
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|error| Problem::new(400, format!("bad body: {error}")))?;
            held.bytes.extend(frame.data_ref().map_or(&[][..], |data| data));
            if held.bytes.len() > MAX_BODY {
                return Err(Problem::too_large("the body", "1 MiB"));
            }
            self.make_room(&mut held)?;
        }
        Ok(held)
    }

    async fn exchange(&self, request: Request) -> Result<Response, Problem> {
        let (head, body) = request.into_parts();
        let body = match head.method {
            Method::POST => tokio::time::timeout(self.timeout, self.receive(body))
                .await
                .map_err(|_| Problem::new(408, "the body did not arrive in time"))??,
            _ => Held::default(),
        };
        let response = self.lanes.respond(Received { head, body }).await?;
        let mut held = Held { bytes: response.json, shares: None };
        self.make_room(&mut held)?;
        Ok(json(response.status, Bytes::from_owner(held)))
    }
}

pub(super) async fn handle(State(server): State<Arc<Server>>, request: Request) -> Response {
    server.exchange(request).await.unwrap_or_else(refuse)
}

pub(super) fn refuse(problem: Problem) -> Response {
    let response = api::Response::from(problem);
    json(response.status, response.json.into())
}

fn json(status: u16, body: Bytes) -> Response {
    let mut response = Response::new(Body::new(Pieces(body)));
    *response.status_mut() = StatusCode::from_u16(status).expect("the routes use HTTP's statuses");
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if status == StatusCode::SERVICE_UNAVAILABLE {
        headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    response
}
