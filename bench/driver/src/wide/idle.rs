//! What a server does while nobody asks it anything, which should be nothing.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::survey::{Survey, serve};
use crate::call::Call;
use crate::inputs::write_tasks;
use crate::scratch::{PLUGINS, Scratch};
use crate::usage::Usage;

const SETTLE: Duration = Duration::from_secs(1);
const WATCH: Duration = Duration::from_secs(3);

pub fn run(survey: &mut Survey, scratch: &Scratch, scale: usize) -> Result<()> {
    let tasks = 100 * scale;
    write_tasks(scratch, PLUGINS, 0..tasks)?;
    scratch.warm()?;
    let work = format!("{WATCH:?}, from {SETTLE:?} after a render");
    survey.served(&work, &format!("{tasks} files"), |transport| {
        let mut session = serve(scratch, transport)?;
        session.ask(&Call::list(tasks))?;
        session.ask(&Call::holding("task-0", json!({"goal": "rest"}), "Task 0: rest"))?;
        sleep(SETTLE);
        let before = Usage::of(session.process.id)?;
        sleep(WATCH);
        let after = Usage::of(session.process.id)?;
        Ok(format!(
            "{} wake-ups, {} ms of CPU",
            after.wake_ups_since(&before),
            (after.cpu - before.cpu).as_millis()
        ))
    });
    Ok(())
}
