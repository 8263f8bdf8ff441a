//! The threads that do whatever is slow, so that the thread which talks to clients never is.

use std::future::Future;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tokio::task::{AbortHandle, JoinHandle};

static WORKERS: LazyLock<Runtime> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(cores.clamp(2, 8)).thread_name("worker").enable_all();
    builder.build().expect("threads can be started")
});

pub fn spawn<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
    WORKERS.spawn(work)
}

/// Runs `work` on the workers, and stops it when this future is dropped.
pub async fn run<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    struct StopOnDrop(AbortHandle);
    impl Drop for StopOnDrop {
        fn drop(&mut self) {
            self.0.abort();
        }
    }
    let task = spawn(work);
    let _stop = StopOnDrop(task.abort_handle());
    join(task).await
}

/// Runs work that blocks its thread.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    join(WORKERS.spawn_blocking(work)).await
}

async fn join<T>(task: JoinHandle<T>) -> T {
    task.await.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
}
