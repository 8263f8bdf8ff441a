//! The one log line of each render. It never holds an argument's value.

use std::fmt;
use std::time::Duration;

use super::{Step, metrics};
use crate::catalog::Entry;
use crate::contract::{ErrorKind, Result};
use crate::sandbox::{Access, Trace};
use crate::text::{one_line, shorten};

pub fn finished(
    entry: &Entry,
    user: Option<&str>,
    time: Duration,
    result: &Result<Step>,
    trace: &Trace,
    values: &[(String, String)],
) {
    let outcome = match result {
        Ok(Step::Done(_)) => "ok",
        Ok(Step::Ask(_)) => "asking",
        Err(error) => name_of(error.kind),
    };
    let (pack, prompt) = (entry.pack.name.as_str(), entry.name.as_str());
    metrics::count_render(pack, prompt, outcome, time);
    let accesses = |failure| {
        let matching = trace.accesses.iter().filter(|access| access.failure == failure);
        let shown: Vec<_> =
            matching.map(|access| one_line(&Shown(access, values).to_string()).into_owned()).collect();
        (!shown.is_empty()).then(|| shown.join(", "))
    };
    tracing::info!(
        pack,
        prompt,
        outcome,
        micros = time.as_micros() as u64,
        user,
        read = accesses(None),
        denied = accesses(Some(ErrorKind::Denied)),
        unavailable = accesses(Some(ErrorKind::Unavailable)),
        more = Some(trace.unlisted_accesses).filter(|more| *more > 0),
        "render"
    );
}

pub fn name_of(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::InvalidArgument => "invalid-argument",
        ErrorKind::Denied => "denied",
        ErrorKind::NotFound => "not-found",
        ErrorKind::Unavailable => "unavailable",
        ErrorKind::Failed | ErrorKind::Waiting => "failed",
    }
}

/// Such as `files:project/$file`: a target that the user typed is shown by its argument's name.
struct Shown<'a>(&'a Access, &'a [(String, String)]);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(Access { capability, label, target, .. }, values) = self;
        write!(f, "{}:{label}", capability.name())?;
        if target.is_empty() {
            return Ok(());
        }
        let typed = values.iter().find(|(_, value)| {
            let (start, target) = (shorten(value.trim(), 1 << 10), target.trim_end_matches('…'));
            target.contains(&*start) || start.contains(target)
        });
        match typed {
            Some((name, _)) => write!(f, "/${name}"),
            None => write!(f, "/{target}"),
        }
    }
}
