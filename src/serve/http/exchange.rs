//! One request and its response, within the memory that all bodies share.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::chunks::Chunks;
use super::lanes::{Lanes, Received};
use crate::serve::api::{self, Games, Problem};

const MAX_BODY: usize = 1 << 20;
/// The bytes of all the bodies that are being received, waiting, or being sent.
const SHARED_BYTES: usize = 128 << 20;
/// A body of up to this size needs no share of that, so large ones cannot crowd it out.
const SMALL: usize = 32 << 10;

pub(super) struct Server {
    lanes: Lanes,
    /// A permit for each byte of [`SHARED_BYTES`].
    free: Arc<Semaphore>,
    timeout: Duration,
}

/// A body, with its share of [`SHARED_BYTES`] for as long as it lives.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    reserved: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Server {
    pub fn new(games: Arc<Games>, timeout: Duration) -> Self {
        Self { lanes: Lanes::new(games), free: Arc::new(Semaphore::new(SHARED_BYTES)), timeout }
    }

    /// Reserves shared memory for the bytes that a body has gained, or fails with 503.
    fn reserve(&self, buffer: &mut Buffer) -> Result<(), Problem> {
        let taken = buffer.reserved.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let lacking = buffer.bytes.len().saturating_sub(SMALL + taken);
        if lacking > 0 {
            let share = self.free.clone().try_acquire_many_owned(lacking as u32);
            let mut share = share.map_err(|_| Problem::PastAllowance)?;
            buffer.reserved.take().into_iter().for_each(|earlier| share.merge(earlier));
            buffer.reserved = Some(share);
        }
        Ok(())
    }

    /// Reads a body. Memory is reserved as bytes arrive, not by the length that is announced.
    async fn receive(&self, body: &mut Body) -> Result<Buffer, Problem> {
        let mut buffer = Buffer::default();
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|error| Problem::new(400, format!("bad body: {error}")))?;
            buffer.bytes.extend(frame.data_ref().map_or(&[][..], |data| data));
            if buffer.bytes.len() > MAX_BODY {
                return Err(Problem::too_large("the body", "1 MiB"));
            }
            self.reserve(&mut buffer)?;
        }
        Ok(buffer)
    }

    async fn exchange(&self, request: Request) -> Result<Response, Problem> {
        let (head, mut stream) = request.into_parts();
        let received = timeout(self.timeout, self.receive(&mut stream)).await;
        let received =
            received.map_err(|_| Problem::new(408, "the body did not arrive in time"))?;
        if received.is_err() {
            // A connection that is closed with unread input is reset, and a client that is still
            // sending would never see the refusal.
            let discard = async { while let Some(Ok(_)) = stream.frame().await {} };
            timeout(self.timeout, discard).await.ok();
        }
        let body = received?;
        let response = self.lanes.respond(Received { head, body: Bytes::from_owner(body) }).await?;
        let mut buffer = Buffer { bytes: response.json, reserved: None };
        self.reserve(&mut buffer)?;
        Ok(json(response.status, Bytes::from_owner(buffer)))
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
    let mut response = Response::new(Body::new(Chunks(body)));
    *response.status_mut() = StatusCode::from_u16(status).expect("the routes use HTTP's statuses");
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if status == StatusCode::SERVICE_UNAVAILABLE {
        headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    response
}
