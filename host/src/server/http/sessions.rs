//! Bounds the sessions of older clients. One that is killed never closes its own, so the longest idle
//! makes room for a new one; if its client is still there, it opens another.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::http::HeaderMap;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::{SessionId, SessionManager};

const MAX_SESSIONS: usize = 1000;
const IDLE_TIME: Duration = Duration::from_secs(3600);

pub struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    last_used: Mutex<HashMap<SessionId, Instant>>,
}

fn id_in(headers: &HeaderMap) -> Option<&str> {
    headers.get("mcp-session-id")?.to_str().ok()
}

impl Sessions {
    pub fn new() -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(IDLE_TIME);
        Self { manager: Arc::new(manager), last_used: Mutex::default() }
    }

    pub fn note_request(&self, headers: &HeaderMap) {
        let mut last_used = self.last_used.lock().unwrap();
        if let Some(time) = id_in(headers).and_then(|id| last_used.get_mut(id)) {
            *time = Instant::now();
        }
    }

    /// A response names a session only when it opens one.
    pub async fn note_response(&self, headers: &HeaderMap) {
        if id_in(headers).is_none() {
            return;
        }
        let idlest = {
            let open = self.manager.sessions.read().await;
            let mut last_used = self.last_used.lock().unwrap();
            last_used.retain(|id, _| open.contains_key(id));
            for id in open.keys() {
                last_used.entry(id.clone()).or_insert_with(Instant::now);
            }
            let idlest = last_used.iter().min_by_key(|(_, time)| **time).map(|(id, _)| id.clone());
            idlest.filter(|_| last_used.len() > MAX_SESSIONS).inspect(|id| drop(last_used.remove_entry(id)))
        };
        if let Some(id) = idlest {
            let _ = self.manager.close_session(&id).await;
        }
    }
}
