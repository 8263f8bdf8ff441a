//! Messages on their way out. All that are ready leave in one write.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};

use serde::Serialize;
use tokio::io::AsyncWrite;
use tokio::sync::Notify;

use crate::platform::Output;

/// Past this, no request is read until the client has read its replies.
const MAX_UNSENT_BYTES: usize = 8 << 20;
/// Past this, replies stop waiting for others, so that the client works while the server does.
const MAX_HELD_BYTES: usize = 2 << 10;
const KEPT_BYTES: usize = 1 << 20;

pub struct Outbox {
    queue: Mutex<Queue>,
    filled: Notify,
    written: Notify,
}

struct Queue {
    output: Output,
    lines: Vec<u8>,
    sent: usize,
    is_closed: bool,
}

impl Queue {
    fn poll_write(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        while self.sent < self.lines.len() {
            match ready!(Pin::new(&mut self.output).poll_write(context, &self.lines[self.sent..]))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                bytes => self.sent += bytes,
            }
        }
        self.sent = 0;
        self.lines.clear();
        self.lines.shrink_to(KEPT_BYTES);
        Pin::new(&mut self.output).poll_flush(context)
    }
}

impl Outbox {
    pub fn new(output: Output) -> Arc<Self> {
        let queue = Mutex::new(Queue { output, lines: Vec::new(), sent: 0, is_closed: false });
        Arc::new(Self { queue, filled: Notify::new(), written: Notify::new() })
    }

    /// Sends `message` when the tasks that are ready have run.
    pub fn push(&self, message: &impl Serialize) {
        self.hold(message);
        self.filled.notify_one();
    }

    /// Keeps `message` for the next [`Self::send_now`].
    pub fn hold(&self, message: &impl Serialize) {
        self.hold_with(|line| sonic_rs::to_writer(line, message).expect("messages serialize"));
    }

    pub fn hold_with(&self, write: impl FnOnce(&mut Vec<u8>)) {
        let mut queue = self.queue.lock().unwrap();
        write(&mut queue.lines);
        queue.lines.push(b'\n');
        if queue.lines.len() > MAX_HELD_BYTES {
            drop(queue);
            self.send_now();
        }
    }

    /// Writes what it can without waiting, and leaves the rest to [`Self::keep_writing`].
    pub fn send_now(&self) {
        let mut queue = self.queue.lock().unwrap();
        let mut context = Context::from_waker(Waker::noop());
        let was_behind = queue.sent > 0;
        if !queue.lines.is_empty()
            && (!matches!(queue.poll_write(&mut context), Poll::Ready(Ok(()))) || was_behind)
        {
            self.filled.notify_one();
        }
    }

    /// Lets [`Self::keep_writing`] end once all is written.
    pub fn close(&self) {
        self.queue.lock().unwrap().is_closed = true;
        self.filled.notify_one();
    }

    pub async fn has_room(&self) {
        while self.queue.lock().unwrap().lines.len() > MAX_UNSENT_BYTES {
            self.written.notified().await;
        }
    }

    /// Runs until the outbox is closed and empty, or the client has gone.
    pub async fn keep_writing(self: Arc<Self>) {
        loop {
            let writing = poll_fn(|context| {
                let mut queue = self.queue.lock().unwrap();
                queue.poll_write(context).map(|result| result.is_ok() && !queue.is_closed)
            });
            // `send_now` takes this task's place in the line for the output, and says so.
            tokio::select! {
                biased;
                goes_on = writing => if !goes_on { return },
                () = self.filled.notified() => continue,
            }
            self.written.notify_one();
            self.filled.notified().await;
        }
    }
}
