//! A render that asks for the columns of a second table mostly goes on through them all. Reading those
//! at once keeps its time linear in the size of the schema.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::OnceCell;

use crate::capabilities::deadline::Deadline;
use crate::contract::database::Column;

/// By the name of their table.
pub type AllColumns = HashMap<String, Vec<Column>>;

/// Room for all columns, with the deadline of the newest render that asked for any.
#[derive(Default)]
pub struct Survey(Mutex<Option<(Deadline, Arc<OnceCell<AllColumns>>)>>);

impl Survey {
    /// Nothing when a render first asks. One with a later deadline began later, and starts afresh, as
    /// the schema may have changed.
    pub fn room_for(&self, render: &Deadline) -> Option<Arc<OnceCell<AllColumns>>> {
        let mut survey = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((newest, room)) = &*survey
            && newest.remaining() >= render.remaining()
            && !newest.has_passed()
        {
            return Some(room.clone());
        }
        *survey = Some((render.clone(), Arc::default()));
        None
    }
}
