//! One request and its response, within the memory that all bodies share.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use http_body_util::BodyExt;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, StatusCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::chunks::Chunks;
use super::lanes::{Lanes, Received};
use super::{Settings, hosts};
use crate::serve::api::{self, Games, Problem};
use crate::serve::assets;

type Request = hyper::Request<Incoming>;
type Response = hyper::Response<Chunks>;

const MAX_BODY: usize = 1 << 20;
/// The bytes of all the bodies that are being received, waiting, or being sent.
const SHARED_BYTES: usize = 128 << 20;
/// A body of up to this size needs no share of that, so large ones cannot crowd it out.
const SMALL: usize = 32 << 10;

#[derive(Clone)]
pub(super) struct Server {
    lanes: Arc<Lanes>,
    /// A permit for each byte of [`SHARED_BYTES`].
    free: Arc<Semaphore>,
    settings: Arc<Settings>,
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
    pub fn new(games: Arc<Games>, settings: Arc<Settings>) -> Self {
        let free = Arc::new(Semaphore::new(SHARED_BYTES));
        Self { lanes: Arc::new(Lanes::new(games)), free, settings }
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
    async fn receive(&self, body: &mut Incoming) -> Result<Buffer, Problem> {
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
        hosts::check(self.settings.hosts.as_deref(), &head)?;
        if let Some((headers, text)) = assets::find(head.uri.path()) {
            if !matches!(head.method, Method::GET | Method::HEAD) {
                return Err(Problem::wrong_method());
            }
            let mut response = Response::new(Chunks(text.into()));
            let headers = headers.map(|(name, value)| (name, HeaderValue::from_static(value)));
            response.headers_mut().extend(headers);
            return Ok(response);
        }
        let received = timeout(self.settings.timeout, self.receive(&mut stream)).await;
        let received =
            received.map_err(|_| Problem::new(408, "the body did not arrive in time"))?;
        if received.is_err() {
            // A connection that is closed with unread input is reset, and a client that is still
            // sending would never see the refusal.
            let discard = async { while let Some(Ok(_)) = stream.frame().await {} };
            timeout(self.settings.timeout, discard).await.ok();
        }
        let body = received?;
        let response = self.lanes.respond(Received { head, body: Bytes::from_owner(body) }).await?;
        let mut buffer = Buffer { bytes: response.json, reserved: None };
        self.reserve(&mut buffer)?;
        Ok(json(response.status, Bytes::from_owner(buffer)))
    }
}

impl tower_service::Service<Request> for Server {
    type Response = Response;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let server = self.clone();
        Box::pin(async move {
            let uri = request.uri().clone();
            let mut response = server.exchange(request).await.unwrap_or_else(|problem| {
                let refusal = api::Response::from(problem);
                json(refusal.status, refusal.json.into())
            });
            if response.status() == StatusCode::METHOD_NOT_ALLOWED {
                let allowed =
                    if api::takes_post(uri.path()) { "GET,HEAD,POST" } else { "GET,HEAD" };
                response.headers_mut().insert(header::ALLOW, HeaderValue::from_static(allowed));
            }
            Ok(response)
        })
    }
}

fn json(status: u16, body: Bytes) -> Response {
    let mut response = Response::new(Chunks(body));
    *response.status_mut() = StatusCode::from_u16(status).expect("the routes use HTTP's statuses");
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if status == StatusCode::SERVICE_UNAVAILABLE {
        headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    response
}
