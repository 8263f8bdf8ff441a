//! The functions that guests import: each finds its capability, calls it, and notes the access.

mod client;
mod database;
mod files;
mod git;
mod http;
mod ungranted;

use wasmtime::component::Resource;

use super::state::{Exceeded, State};
use crate::capabilities::handle::Handle;
use crate::capabilities::{Capability, Deadline};
use crate::contract::Result;

const MAX_NAME_BYTES: usize = 16 << 10;

/// The outer error stops the guest; the inner one is the guest's to handle.
type Answer<T> = wasmtime::Result<Result<T>>;

fn bounded(name: &str) -> wasmtime::Result<()> {
    if name.len() > MAX_NAME_BYTES {
        return Err(
            Exceeded("it passed the host a path or name that is over the limit of 16 KiB".into()).into()
        );
    }
    Ok(())
}

impl State {
    fn hand_out<T: Send + 'static>(
        &mut self,
        capability: Capability,
        label: String,
        granted: Result<T>,
    ) -> Answer<Resource<Handle<T>>> {
        match granted {
            Ok(granted) => Ok(Ok(self.handles.push(Handle { label, granted })?)),
            Err(error) => {
                let failed = Err(error);
                self.trace.note(capability, &label, "", &failed);
                Ok(failed)
            }
        }
    }

    /// Runs `call` on what `handle` stands for, and notes the access to `target`.
    async fn using<T: Clone + 'static, R, F: Future<Output = Result<R>>>(
        &mut self,
        capability: Capability,
        handle: Resource<Handle<T>>,
        target: String,
        call: impl FnOnce(T, String, Deadline) -> F,
    ) -> Answer<R> {
        bounded(&target)?;
        let granted = self.handles.get(&handle)?.granted.clone();
        let result = call(granted, target.clone(), self.deadline.clone()).await;
        self.trace.note(capability, &self.handles.get(&handle)?.label, &target, &result);
        Ok(result)
    }

    /// Like [`Self::using`], for a call that blocks its thread.
    async fn blocking<T: Clone + Send + 'static, R: Send + 'static>(
        &mut self,
        capability: Capability,
        handle: Resource<Handle<T>>,
        target: String,
        call: impl FnOnce(&T, &str, &Deadline) -> Result<R> + Send + 'static,
    ) -> Answer<R> {
        self.using(capability, handle, target, |granted, target, deadline| async move {
            deadline.blocking(move |deadline| call(&granted, &target, deadline)).await
        })
        .await
    }

    fn release<T: 'static>(&mut self, handle: Resource<T>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(handle).map(drop)?)
    }
}

impl crate::contract::Host for State {}
