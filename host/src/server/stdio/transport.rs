//! Keeps count of the requests in flight, for back-pressure, batches and an orderly end.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::future::{pending, ready};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, ProtocolVersion, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::time::{Instant, sleep_until};

use super::MAX_IN_FLIGHT;
use super::lines::{Line, Lines, MAX_LINE_BYTES};
use super::outbox::Outbox;
use super::shortcut::Shortcut;
use crate::platform::Input;
use crate::server::parse::{self, Frame, Parsed};

const MAX_IN_FLIGHT_BYTES: usize = 4 * MAX_LINE_BYTES;
const SMALL_REQUEST_BYTES: usize = 64 << 10;
/// After the end of input, how long the next reply may take before the rest are given up.
const GRACE: Duration = Duration::from_secs(2);

pub struct Stdio {
    lines: Lines,
    outbox: Arc<Outbox>,
    shortcut: Shortcut,
    in_flight: HashMap<RequestId, InFlight>,
    in_flight_bytes: usize,
    /// Messages that are parsed and not yet handed on.
    queued: VecDeque<(Parsed, InFlight)>,
    takes_batches: bool,
    has_asked: bool,
    give_up_at: Option<Instant>,
}

#[derive(Default)]
struct InFlight {
    bytes: usize,
    batch: Option<Arc<Batch>>,
    is_subscription: bool,
}

/// The replies to one batch, which leave together when its last request is done.
struct Batch(Mutex<Vec<ServerJsonRpcMessage>>, Arc<Outbox>);

impl Drop for Batch {
    fn drop(&mut self) {
        let replies = self.0.get_mut().unwrap();
        if !replies.is_empty() {
            self.1.push(replies);
        }
    }
}

impl Stdio {
    pub fn new(input: Input, outbox: Arc<Outbox>, shortcut: Shortcut) -> Self {
        let (in_flight, in_flight_bytes, queued, takes_batches, has_asked, give_up_at) = Default::default();
        Self {
            lines: Lines::new(input),
            outbox,
            shortcut,
            in_flight,
            in_flight_bytes,
            queued,
            takes_batches,
            has_asked,
            give_up_at,
        }
    }

    async fn read(&mut self) {
        if self.lines.is_drained() {
            self.outbox.send_now();
        }
        let (frame, bytes) = match self.lines.next().await {
            Line::Whole(line) if line.trim_ascii().is_empty() => return,
            Line::Whole(line) => {
                (parse::frame(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)), line.len())
            }
            Line::TooLong => {
                (Frame::Single(Err(parse::invalid("a message may have 16 MiB at most", None))), 0)
            }
            Line::End => return self.give_up_at = Some(Instant::now() + GRACE),
        };
        match frame {
            Frame::Single(parsed) => {
                self.queued.push_back((parsed, InFlight { bytes, ..InFlight::default() }))
            }
            Frame::Batch(messages) if self.takes_batches && (1..=MAX_IN_FLIGHT).contains(&messages.len()) => {
                let (batch, bytes) =
                    (Arc::new(Batch(Mutex::default(), self.outbox.clone())), bytes / messages.len());
                let member = || InFlight { bytes, batch: Some(batch.clone()), is_subscription: false };
                self.queued.extend(messages.into_iter().map(|message| (parse::message(message), member())));
            }
            Frame::Batch(_) => {
                let why = format!("a batch needs revision 2025-03-26, and 1 to {MAX_IN_FLIGHT} messages");
                self.outbox.push(&parse::invalid(&why, None));
            }
        }
    }

    /// The message, if rmcp is to see it.
    fn admit(&mut self, parsed: Parsed, entry: InFlight) -> Option<ClientJsonRpcMessage> {
        let refusal = match parsed {
            Ok(JsonRpcMessage::Request(request)) if self.in_flight.contains_key(&request.id) => {
                parse::invalid("its `id` is that of a request which is still open", Some(request.id))
            }
            // Waiting for room could wait forever, if the answers that would make it are behind this request.
            Ok(JsonRpcMessage::Request(request))
                if self.is_over_bytes() && entry.bytes > SMALL_REQUEST_BYTES =>
            {
                let why = "open requests hold more than 64 MiB; answer their questions or cancel them first";
                ServerJsonRpcMessage::error(ErrorData::internal_error(why, None), Some(request.id)).into()
            }
            Ok(JsonRpcMessage::Request(mut request)) => {
                if entry.batch.is_none() {
                    request.request = self.shortcut.take(&request.id, request.request, &self.outbox)?;
                }
                let is_subscription = matches!(request.request, ClientRequest::SubscriptionsListenRequest(_));
                self.in_flight_bytes += entry.bytes;
                self.in_flight.insert(request.id.clone(), InFlight { is_subscription, ..entry });
                return Some(JsonRpcMessage::Request(request));
            }
            Ok(JsonRpcMessage::Notification(message)) => {
                if let ClientNotification::CancelledNotification(cancelled) = &message.notification {
                    cancelled.params.request_id.as_ref().and_then(|id| self.settle(id));
                }
                return Some(JsonRpcMessage::Notification(message));
            }
            // rmcp would end a session that has not opened yet over a stray response.
            Ok(response) => return self.has_asked.then_some(response),
            Err(refusal) => refusal,
        };
        self.deliver(*refusal, entry.batch);
        None
    }

    fn is_over_bytes(&self) -> bool {
        self.in_flight_bytes > MAX_IN_FLIGHT_BYTES
    }

    fn settle(&mut self, id: &RequestId) -> Option<Arc<Batch>> {
        let entry = self.in_flight.remove(id)?;
        self.in_flight_bytes -= entry.bytes;
        self.give_up_at = self.give_up_at.map(|_| Instant::now() + GRACE);
        entry.batch
    }

    fn deliver(&self, message: ServerJsonRpcMessage, batch: Option<Arc<Batch>>) {
        match batch {
            Some(batch) => batch.0.lock().unwrap().push(message),
            None => self.outbox.push(&message),
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let batch = match &message {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::InitializeResult(result) = &response.result {
                    self.takes_batches = result.protocol_version == ProtocolVersion::V_2025_03_26;
                }
                self.settle(&response.id)
            }
            JsonRpcMessage::Error(error) => error.id.as_ref().and_then(|id| self.settle(id)),
            JsonRpcMessage::Request(_) => {
                self.has_asked = true;
                None
            }
            JsonRpcMessage::Notification(_) => None,
        };
        self.deliver(message, batch);
        ready(Ok(()))
    }

    /// rmcp drops this future whenever it has something to send, so waiting forever means until then.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(deadline) = self.give_up_at {
                if self.in_flight.values().any(|request| !request.is_subscription) {
                    sleep_until(deadline).await;
                }
                let why = "the input ended before this request did; keep stdin open until the reply comes";
                for (id, request) in std::mem::take(&mut self.in_flight) {
                    if !request.is_subscription {
                        self.deliver(
                            ServerJsonRpcMessage::error(ErrorData::internal_error(why, None), Some(id)),
                            request.batch,
                        );
                    }
                }
                self.outbox.close();
                return pending().await;
            }
            let is_full = self.in_flight.len() >= MAX_IN_FLIGHT || (self.is_over_bytes() && !self.has_asked);
            if is_full && matches!(self.queued.front(), Some((Ok(JsonRpcMessage::Request(_)), _))) {
                self.outbox.send_now();
                return pending().await;
            }
            self.outbox.has_room().await;
            match self.queued.pop_front() {
                Some((parsed, entry)) => {
                    if let Some(message) = self.admit(parsed, entry) {
                        return Some(message);
                    }
                }
                None => self.read().await,
            }
        }
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        self.outbox.close();
        Ok(())
    }
}
