//! `/health/prompts`. However often it is asked, the prompts are rendered once in five seconds at most.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::sync::Mutex;

use super::guard::Anonymous;
use crate::render::health::{self, Report, Status};
use crate::server::Server;

pub const PATH: &str = "/health/prompts";
const FRESH_FOR: Duration = Duration::from_secs(5);

pub struct Probe {
    server: Arc<Server>,
    last: Mutex<Option<(Instant, Arc<Report>)>>,
}

impl Probe {
    pub fn new(server: Arc<Server>) -> Self {
        Self { server, last: Mutex::default() }
    }

    pub async fn answer(self: Arc<Self>, request: Request) -> Response {
        let is_anonymous = request.extensions().get::<Anonymous>().is_some();
        // Spawned, so that hanging up cannot throw a run away and so start the next one early.
        let Ok(report) = tokio::spawn(self.report()).await else {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        };
        let code =
            if report.status == Status::Down { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK };
        let body = if is_anonymous { json!({"status": report.status, "checks": {}}) } else { json!(*report) };
        (code, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
    }

    async fn report(self: Arc<Self>) -> Arc<Report> {
        let mut last = self.last.lock().await;
        if let Some((_, report)) = last.as_ref().filter(|(made, _)| made.elapsed() < FRESH_FOR) {
            return report.clone();
        }
        let catalog = self.server.catalog.current().await;
        let report = Arc::new(health::check_all(&catalog, self.server.setup.project.clone()).await);
        *last = Some((Instant::now(), report.clone()));
        report
    }
}
