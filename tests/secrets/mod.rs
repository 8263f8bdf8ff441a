//! Secrets are masked by their content. The sets beside this file are model-written; their values are
//! patterns, which a seed fills in.

use std::process::Command;

use serde::Deserialize;
use serde_json::json;

use crate::support::web::{Response, Web};
use crate::support::{Run, Scratch, Text};

const GRANT: &str = "[packs.plugins.files.project]\n[packs.plugins.git]\n";
const TOKEN: &str = "ghp_<alnum:36>";

#[derive(Deserialize)]
struct Set {
    #[serde(alias = "kind")]
    file: Vec<Sample>,
}

#[derive(Deserialize)]
struct Sample {
    file: String,
    #[serde(default)]
    secret: String,
    text: String,
}

/// The pattern with each `<class:N>` filled in, and those fillings.
fn expand(pattern: &str, random: &mut fastrand::Rng) -> (String, Vec<String>) {
    const ALL: &str = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let (lower, digits, upper) = (&ALL[..26], &ALL[26..36], &ALL[36..]);
    let mut parts = pattern.split('<');
    let (mut text, mut fillings) = (parts.next().unwrap().to_owned(), Vec::new());
    for part in parts {
        let ((class, length), rest) =
            part.split_once('>').map(|(it, rest)| (it.split_once(':').unwrap(), rest)).unwrap();
        let letters = match class {
            "alnum" => ALL.into(),
            "upper" => [upper, digits].concat(),
            "lower" => [lower, digits].concat(),
            "alpha" => [lower, upper].concat(),
            "digit" => digits.into(),
            "hex" => [&lower[..6], digits].concat(),
            "base32" => [upper, &digits[2..8]].concat(),
            "base64" => [ALL, "+/"].concat(),
            "url" => [ALL, "_-"].concat(),
            other => panic!("no class {other}"),
        };
        let filling: String = (0..length.parse().unwrap())
            .map(|_| char::from(random.choice(letters.bytes()).unwrap()))
            .collect();
        text.extend([&filling, rest]);
        fillings.push(filling);
    }
    (text, fillings)
}

fn token(seed: u64) -> String {
    expand(TOKEN, &mut fastrand::Rng::with_seed(seed)).0
}

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.config(GRANT).plugin("show.prompt", "{{readFile path}}");
    scratch
}

fn git(scratch: &Scratch, line: &str) {
    let identity =
        ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "core.excludesFile=/dev/null"];
    Run::of(Command::new("git").args(identity).args(line.split(' ')).current_dir(scratch.path("project")))
        .ok();
}

/// Writes the planted set, and returns each file's path and text with what of it must not come out.
fn plant(scratch: &Scratch, seed: u64) -> Vec<(String, String, Vec<String>)> {
    let (set, mut random) =
        (toml::from_str::<Set>(include_str!("planted.toml")).unwrap(), fastrand::Rng::with_seed(seed));
    let plant = |sample: Sample| {
        let (secret, mut fillings) = expand(&sample.secret, &mut random);
        fillings.retain(|filling| filling.len() >= 10);
        let text = sample.text.replace("@SECRET@", &secret);
        scratch.write(&format!("project/{}", sample.file), &text);
        (sample.file, text, fillings.into_iter().chain([secret]).collect())
    };
    set.file.into_iter().map(plant).collect()
}

#[test]
fn every_planted_kind_is_masked_and_keeps_its_lines() {
    let scratch = scratch();
    let mut client = scratch.serve(&["--no-builtin"]);
    let mut leaks = Vec::new();
    for (path, text, secrets) in (1..=3).flat_map(|seed| plant(&scratch, seed)) {
        let reply = client.get("show", json!({"path": path}));
        if reply.get("error").is_some() {
            reply.to_string().has("private key");
            continue;
        }
        let shown = crate::support::text_of(&reply);
        // A notebook is shown as its cells.
        if !path.ends_with(".ipynb") {
            assert_eq!(shown.trim_end().lines().count(), text.trim_end().lines().count(), "{path}");
        }
        if !shown.contains("[masked]") || secrets.iter().any(|secret| shown.contains(secret)) {
            leaks.push(format!("{path}:\n{shown}"));
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn code_placeholders_hashes_and_translations_are_left_alone() {
    let scratch = scratch();
    let mut client = scratch.serve(&["--no-builtin"]);
    let mut altered = Vec::new();
    for Sample { file, text, .. } in toml::from_str::<Set>(include_str!("innocent.toml")).unwrap().file {
        scratch.write(&format!("project/{file}"), &text);
        let shown = client.text("show", json!({"path": file}));
        altered.extend((shown.trim_end() != text.trim_end()).then(|| format!("{file}:\n{shown}")));
    }
    assert!(altered.is_empty(), "{}", altered.join("\n"));
}

#[test]
fn no_built_in_prompt_lets_a_planted_secret_out() {
    let scratch = Scratch::new();
    // Masking every file in one render takes an unoptimized build seconds.
    scratch.config("[limits]\ntimeout = '2m'");
    git(&scratch, "init -q -b main");
    git(&scratch, "commit -q --allow-empty -m start");
    git(&scratch, "checkout -q -b work");
    let planted = plant(&scratch, 4);
    git(&scratch, "add .");
    let mut client = scratch.serve(&[]);
    let mut shown = client.text("write-commit-message", json!({}));
    git(&scratch, &format!("commit -q -m rotate:{}", token(5)));
    for prompt in ["summarize-pr", "project-overview"] {
        shown += &client.text(prompt, json!({}));
    }
    // Each of these renders reads all the files that are there, so only a few are at a time.
    git(&scratch, "rm -qr .");
    for few in planted.chunks(16) {
        for (path, text, _) in few {
            scratch.write(&format!("project/{path}"), text);
        }
        for (path, ..) in few {
            let reply = client.get("debug-help", json!({"error": "it fails", "file": path})).to_string();
            assert!(reply.contains("[masked]") || reply.contains("private key"), "{reply}");
            shown += &reply;
        }
        git(&scratch, "clean -qfdx");
    }
    shown.has("rotate:[masked]").has("POSTGRES_PASSWORD: [masked]");
    for (path, _, secrets) in &planted {
        assert!(!secrets.iter().any(|secret| shown.contains(secret)), "the secret of {path} came out");
    }
}

#[test]
fn only_the_value_is_replaced_however_the_file_is_saved() {
    let scratch = scratch();
    let text = "db:\r\n  password: hunter22 # ask ops\r\n  url: https://ci:hunter22@host/\r\n";
    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write("project/a.yml", text).write("project/b.yml", wide);
    for path in ["path=a.yml", "path=b.yml"] {
        assert_eq!(scratch.render("show", &[path]).ok(), text.replace("hunter22", "[masked]"));
    }
}

/// Each of these once took the square of its length, and so longer than a call may.
#[test]
fn a_text_that_repeats_is_masked_in_one_pass() {
    let scratch = scratch();
    scratch.config(&format!("{GRANT}[limits]\ntimeout = '60s'"));
    for part in ["kind: Secret\n", "${password:hunter22 #", "\"Zx81kQ7pLm40Rt5y_password=(\n"] {
        scratch.write("project/a.yml", "password: sunshine\n".to_owned() + &part.repeat(20_000));
        scratch.render("show", &["path=a.yml"]).ok().has("password: [masked]");
    }
}

#[test]
fn an_attachment_in_utf16_without_a_byte_order_mark_is_masked() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let scratch = scratch();
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    scratch.plugin("attach.prompt", "{{attach path}}").write("project/a.ini", wide("password=hunter22\r\n"));
    let reply = scratch.serve(&["--no-builtin"]).get("attach", json!({"path": "a.ini"}));
    reply.to_string().has(&BASE64_STANDARD.encode(wide("password=[masked]\r\n")));
}

#[test]
fn a_grant_can_turn_masking_off_and_what_the_user_typed_is_never_masked() {
    let (scratch, token) = (scratch(), token(6));
    scratch.write("project/a.txt", &token).write("project/.env", &token);
    scratch.render("show", &["path=a.txt"]).ok().lacks(&token);
    scratch.render("explain-error", &[&format!("error={token}")]).ok().has(&token);
    scratch.config("[packs.plugins.files.project]\nallow = ['a.txt', '.env']");
    scratch.render("show", &["path=a.txt"]).ok().lacks(&token);
    scratch.render("show", &["path=.env"]).ok().has(&token);
    scratch.config("[packs.plugins.files.project]\nmask = false");
    scratch.render("show", &["path=a.txt"]).ok().has(&token);
    scratch.render("show", &["path=.env"]).failure().has("may hold secrets");
}

#[test]
fn content_decides_for_a_doubtful_name() {
    let scratch = scratch();
    scratch.plugin("find-secrets.toml", "prompt = 'Look for secrets in {{args}}'");
    scratch.render("find-secrets", &["args=src"]).ok().has("Look for secrets in src");
    for (path, text, is_shown) in [
        ("locales/auth.json", r#"{"password": "Password", "otp": "2FA-Code"}"#, true),
        ("fixtures/token.json", r#"{"type": "identifier"}"#, true),
        ("auth.json", r#"{"github-oauth": {"github.com": "9f8e7d6c5b4a"}}"#, false),
        ("db-credentials.json", r#"{"main": "hunter22"}"#, false),
        ("credentials (1).json", "{}", false),
        ("secrets/manager.py", "import os", true),
    ] {
        let run = scratch.write(&format!("project/{path}"), text).render("show", &[&format!("path={path}")]);
        if is_shown {
            run.ok().has(text);
        } else {
            run.failure().has("is hidden because");
        }
    }
}

#[test]
fn an_http_answer_is_masked_and_stays_json() {
    let patch = format!("@@ -0,0 +1,2 @@\n+password: sunshine\n+ci: \"{}\"\n", token(7));
    let page = "Zx81kQ7pLm40Rt5yBn26Vc";
    let body =
        json!([{"filename": "app.yml", "patch": patch, "next_page_token": page, "by": {token(8): token(9)}}])
            .to_string();
    let web = Web::start(move |_| Response::new(200, body.clone()));
    let scratch = Scratch::new();
    scratch.config(&format!("[packs.plugins.http.api]\nbase = '{}'", web.url()));
    scratch.plugin("files.prompt", "{{#each (http \"api\" \"files\")}}{{patch}}{{next_page_token}}{{#each by}} {{this}}{{/each}}{{/each}}");
    let shown = scratch.render("files", &[]).ok();
    assert_eq!(
        shown,
        "@@ -0,0 +1,2 @@\n+password: [masked]\n+ci: \"[masked]\"\nZx81kQ7pLm40Rt5yBn26Vc [masked]\n"
    );
}

#[test]
fn what_the_users_global_excludes_name_is_not_attached() {
    let scratch = Scratch::new();
    git(&scratch, "init -q");
    scratch.write("project/Makefile", "deploy: ; ssh private-host").write("project/a.py", "x = 1");
    let help = || scratch.render("debug-help", &["error=it fails", "file=a.py"]).ok();
    help().has("private-host");
    scratch.write("config/git/ignore", "Makefile\n");
    help().lacks("private-host");
}
