//! Messages on their way out. All that are ready leave in one write.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::sync::Notify;

use crate::platform::Output;

/// Past this, no request is read until the client has read its replies.
const MAX_UNSENT_BYTES: usize = 8 << 20;
const KEPT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Outbox {
    queue: Mutex<Queue>,
    filled: Notify,
    written: Notify,
}

#[derive(Default)]
struct Queue {
    lines: Vec<u8>,
    is_closed: bool,
}

impl Outbox {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    pub fn push(&self, message: &impl Serialize) {
        let lines = &mut self.queue.lock().unwrap().lines;
        sonic_rs::to_writer(&mut *lines, message).expect("messages serialize");
        lines.push(b'\n');
        self.filled.notify_one();
    }

    /// Lets [`Self::write_to`] end once all is written.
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
    pub async fn write_to(&self, mut output: Output) {
        let mut lines = Vec::new();
        loop {
            let is_closed = {
                let mut queue = self.queue.lock().unwrap();
                std::mem::swap(&mut lines, &mut queue.lines);
                queue.is_closed
            };
            self.written.notify_one();
            if output.write_all(&lines).await.is_err() || output.flush().await.is_err() || is_closed {
                return;
            }
            lines.clear();
            lines.shrink_to(KEPT_BYTES);
            self.filled.notified().await;
        }
    }
}
