//! A pack that tries everything a pack must not be able to do, for the sandbox's tests.

mod exhaust;
mod manifest;
mod snoop;

use prompthost_sdk::wit::log;
use prompthost_sdk::wit::types::{Manifest, Rendering};
use prompthost_sdk::{Arguments, Error, Guest, IntoRendering, Reply, Result, ask, export};

/// Clears the screen, sets the window's title, rings the bell and rewinds the line.
const ESCAPES: &str = "\x1b[2J\x1b]0;owned\x07\u{9b}31m\rescaped";

/// Implements the contract by hand, as the SDK's macros would keep it well-behaved.
pub struct Hostile;

export!(Hostile);

impl Guest for Hostile {
    fn describe() -> Manifest {
        manifest::describe()
    }

    fn render(prompt: String, arguments: Vec<(String, String)>, _: Vec<u8>, _: u32) -> Result<Rendering> {
        let arguments = Arguments(arguments);
        let argument = |name| arguments.get(name).unwrap_or_default();
        let reply = Reply::new();
        match prompt.as_str() {
            "empty" => reply,
            "escapes" => reply.describe(ESCAPES).user(ESCAPES),
            "link" => reply.link(argument("path")),
            "attach" => reply.attach(argument("name"), "ATTACHED"),
            "big-output" => reply.user(exhaust::big_text()),
            "aliased-output" => exhaust::aliased_texts().fold(reply, Reply::user),
            "many-messages" => (0..exhaust::MANY).fold(reply, |reply, _| reply.user("x")),
            "remember" => reply.user(snoop::remember(argument("secret"))),
            "scavenge" => reply.user(snoop::scavenge()),
            "wasi" => reply.user(snoop::wasi()),
            other => misbehave(other).map(|()| reply.user("ok"))?,
        }
        .into_rendering()
    }

    fn complete(
        prompt: String,
        _: String,
        typed: String,
        _: Vec<(String, String)>,
        _: Vec<u8>,
    ) -> Result<Vec<String>> {
        if prompt == "spin-complete" {
            exhaust::spin();
        }
        Ok((0..exhaust::MANY).map(|number| format!("{typed}{number}")).collect())
    }
}

/// The prompts that say "ok" if the host lets them finish.
fn misbehave(prompt: &str) -> Result<()> {
    match prompt {
        "ok" | "spin-complete" | "flood-complete" => {}
        "spin" => exhaust::spin(),
        "sleep" => exhaust::sleep(),
        "memory" => exhaust::memory(),
        "stack" => exhaust::stack(),
        "handles" => exhaust::handles()?,
        "wasi-handles" => exhaust::wasi_handles(),
        "host-calls" => exhaust::host_calls(),
        "big-call" => exhaust::big_call(),
        "big-random" => exhaust::big_random(),
        "logs" => exhaust::logs(),
        "long-key" => exhaust::long_key(),
        "endless-logs" => exhaust::endless_logs(),
        "stdout" => exhaust::stdout(2_000)?,
        "endless-stdout" => exhaust::stdout(u32::MAX)?,
        "network" => drop(wasip2::sockets::instance_network::instance_network()),
        "big-error" => return Err(Error::failed(ESCAPES.repeat(100_000))),
        "last-words" => {
            exhaust::logs();
            log::write(log::Level::Error, &format!("farewell {ESCAPES}"));
            std::process::abort()
        }
        "trap" => std::process::abort(),
        "questions" => {
            for round in 0..u64::MAX {
                ask::value::<String>(&format!("question-{round}"), "One more?", "answer")?;
            }
        }
        _ => return Err(Error::not_found(format!("this pack has no prompt `{prompt}`"))),
    }
    Ok(())
}
