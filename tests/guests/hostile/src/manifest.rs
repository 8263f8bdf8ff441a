//! The list of prompts, which the setting `describe` makes misbehave.

use prompthost_sdk::field;
use prompthost_sdk::wit::types::{Argument, Completion, Icon, Manifest, Prompt};
use prompthost_sdk::wit::{files, settings};

use crate::{ESCAPES, exhaust};

const WITHOUT_ARGUMENTS: &str = "ok spin sleep memory stack handles wasi-handles host-calls big-call \
    big-random big-output many-messages logs stdout trap empty wasi questions aliased-output long-key \
    endless-logs endless-stdout network big-error last-words";

pub fn describe() -> Manifest {
    let mut prompts = prompts();
    match settings::get("describe").as_deref() {
        Some("spin") => exhaust::spin(),
        Some("trap") => std::process::abort(),
        Some("memory") => exhaust::memory(),
        Some("many-looks") => exhaust::looks(0),
        Some("long-looks") => exhaust::looks(16_000),
        Some("escapes") => {
            prompts.push(prompt(ESCAPES, None));
            prompts.push(prompt("odd-argument", Some(field::<String>(ESCAPES))));
        }
        Some("flood") => {
            prompts = (0..exhaust::MANY).map(|number| prompt(&format!("p{number}"), None)).collect()
        }
        Some("files") => {
            prompts[0].description = Some(match files::open("project") {
                Ok(_) => "opened".into(),
                Err(error) => format!("denied: {}", error.message),
            });
        }
        Some("icon") => {
            let svg = b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>".to_vec();
            let mut png = b"\x89PNG\r\n\x1a\n".to_vec();
            png.resize(2 << 20, 0);
            prompts[0].icons = vec![
                Icon { mime_type: "image/svg+xml".into(), data: svg },
                Icon { mime_type: "image/png".into(), data: png },
            ];
        }
        _ => {}
    }
    Manifest {
        name: env!("CARGO_PKG_NAME").into(),
        version: env!("CARGO_PKG_VERSION").into(),
        description: env!("CARGO_PKG_DESCRIPTION").into(),
        prompts,
        problems: Vec::new(),
    }
}

fn prompts() -> Vec<Prompt> {
    let optional = field::<Option<String>>;
    let completed = || Some(Argument { completion: Completion::Pack, ..optional("value") });
    let escapes = || Some(ESCAPES.to_owned());
    let mut prompts: Vec<_> = WITHOUT_ARGUMENTS.split(' ').map(|name| prompt(name, None)).collect();
    prompts.extend([
        prompt("remember", Some(optional("secret"))),
        // Given the secret itself, it must find it: that shows that the search works.
        prompt("scavenge", Some(optional("secret"))),
        prompt("link", Some(field::<String>("path"))),
        prompt("attach", Some(field::<String>("name"))),
        prompt("spin-complete", completed()),
        prompt("flood-complete", completed()),
        Prompt {
            title: escapes(),
            description: escapes(),
            ..prompt("escapes", Some(Argument { description: escapes(), ..optional("value") }))
        },
    ]);
    prompts
}

fn prompt(name: &str, argument: Option<Argument>) -> Prompt {
    Prompt {
        name: name.into(),
        title: None,
        description: None,
        icons: Vec::new(),
        arguments: argument.into_iter().collect(),
        example: None,
        resources: Vec::new(),
        needs: Vec::new(),
        queries: Vec::new(),
        prepared: Vec::new(),
    }
}
