//! Accepts a bounded number of connections, and winds them down.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::{RwLock, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::MAX_CONNECTIONS;
use super::guard::Guard;

/// Also how long a connection may be idle. Longer than the minute after which proxies drop theirs.
const HEADER_WAIT: Duration = Duration::from_secs(75);
const SHUTDOWN_WAIT: Duration = Duration::from_secs(10);
/// A session's reply is a stream that has begun before its render ends.
const STREAM_WAIT: Duration = Duration::from_secs(5);

pub async fn accept(
    listener: TcpListener,
    guard: Arc<Guard>,
    router: Router,
    stop: impl Future<Output = ()>,
    end_streams: CancellationToken,
) {
    let (seats, graceful, in_flight) =
        (Arc::new(Semaphore::new(MAX_CONNECTIONS)), GracefulShutdown::new(), Arc::new(RwLock::new(())));
    let router = Arc::new(TowerToHyperService::new(router));
    let accepting = async {
        loop {
            let seat = seats.clone().acquire_owned().await;
            let Ok((stream, _)) = listener.accept().await else {
                // Out of descriptors, most likely: trying again at once would spin.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let (guard, router, in_flight) = (guard.clone(), router.clone(), in_flight.clone());
            let service = service_fn(move |mut request: Request<Incoming>| {
                let (busy, refusal) = (in_flight.clone().try_read_owned(), guard.refusal(&mut request));
                let answer = refusal.map_or_else(|| Ok(router.call(request)), Err);
                async move {
                    let _busy = busy;
                    match answer {
                        Ok(answer) => answer.await,
                        Err(refusal) => Ok::<_, Infallible>(refusal),
                    }
                }
            });
            let mut builder = http1::Builder::new();
            builder.timer(TokioTimer::new()).header_read_timeout(HEADER_WAIT);
            let connection = graceful.watch(builder.serve_connection(TokioIo::new(stream), service));
            tokio::spawn(async move { drop((connection.await, seat)) });
        }
    };
    tokio::select! {
        _ = accepting => {}
        () = stop => tracing::info!("stopping"),
    }
    drop(listener);
    let end_streams = async {
        drop(in_flight.write().await);
        sleep(STREAM_WAIT).await;
        end_streams.cancel();
        std::future::pending::<()>().await;
    };
    tokio::select! {
        _ = timeout(SHUTDOWN_WAIT, graceful.shutdown()) => {}
        () = end_streams => {}
    }
}
