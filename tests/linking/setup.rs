//! `setup CLIENT --write`

use std::path::Path;
use std::process::Command;

use super::*;
use crate::support;

const GOOSE: &str =
    if cfg!(windows) { "config/Block/goose/config/config.yaml" } else { "config/goose/config.yaml" };

/// Whether `old` is `new` with some text taken out.
fn is_kept_in(old: &str, new: &str) -> bool {
    let mut rest = new.chars();
    old.chars().all(|c| rest.any(|it| it == c))
}

#[test]
fn every_client_gets_a_file_and_a_second_run_changes_nothing() {
    let scratch = scratch();
    scratch.write("home/.continue/config.yaml", "name: mine\n");
    for (client, file) in [
        ("claude-code", "home/.claude.json"),
        ("vscode", "project/.vscode/mcp.json"),
        ("cursor", "project/.cursor/mcp.json"),
        ("gemini-cli", "home/.gemini/settings.json"),
        ("qwen-code", "home/.qwen/settings.json"),
        ("codex", "home/.codex/config.toml"),
        ("copilot-cli", "home/.copilot/mcp-config.json"),
        ("opencode", "config/opencode/opencode.json"),
        ("continue", "home/.continue/config.yaml"),
        ("goose", GOOSE),
    ] {
        scratch.run(&["setup", client]).ok().has(&support::program());
        scratch.run(&["setup", client, "--write"]).ok().has("Added").has(file);
        let written = scratch.read(file);
        written.has(&support::program()).has("XDG_STATE_HOME");
        assert_eq!(
            written.contains("--tools"),
            ["codex", "copilot-cli", "opencode", "continue"].contains(&client)
        );
        scratch.run(&["setup", client, "--write"]).ok().has("already");
        assert_eq!(scratch.read(file), written);
    }
}

#[test]
fn the_rest_of_the_file_stays_byte_for_byte() {
    let json = [
        "// top\n{\n\t\"z\": 1.50, /* why */\n\t\"mcpServers\": {\n\t\t\"a\": {\"command\": \"\\u0061\"}, // a\n\t},\n}\n",
        "{\"b\":[1,2],\"a\":{}}",
        "// nothing yet\n",
    ];
    let toml = [
        "# top\nf.a = 1\nmodel   = 'x' # why\nf.b = 0x2\n\n[mcp_servers.a]\ncommand = 'a'\n\n[z]\nq = 1",
        "mcp_servers = { a = { command = 'a' } } # inline\n",
    ];
    let goose = [
        "# top\nZ:   'x' # why\nextensions:\n    a:\n        cmd: a\n        args: [1,2]\n\n# last\nA: |\n  text\n",
        "extensions:\nA: 1",
        "extensions: {}\n",
        "# nothing yet\n",
    ];
    let cn = [
        "name: x # why\nmcpServers:\n- name: a\n  command: a\n# next\nmodels: []\n",
        "mcpServers:\n  - name: a\n    command: a",
        "mcpServers: []\n",
    ];
    let scratch = scratch();
    for (client, file, texts) in [
        ("gemini-cli", "home/.gemini/settings.json", &json[..]),
        ("codex", "home/.codex/config.toml", &toml),
        ("goose", GOOSE, &goose),
        ("continue", "home/.continue/config.yaml", &cn),
    ] {
        for old in
            texts.iter().flat_map(|it| [it.to_string(), format!("\u{feff}{}", it.replace('\n', "\r\n"))])
        {
            scratch.write(file, &old).run(&["setup", client, "--write", "--plugins", "it's: #a"]).ok();
            let new = scratch.read(file);
            assert!(is_kept_in(&old, &new), "{old}\nbecame\n{new}");
            assert!(!old.contains('\r') || !new.replace("\r\n", "").contains('\n'), "{new:?}");
            scratch.run(&["setup", client, "--write", "--plugins", "it's: #a"]).ok().has("already");
        }
    }
}

#[test]
fn an_old_entry_keeps_what_the_user_added_to_it() {
    let scratch = scratch();
    for (client, file, old) in [
        (
            "qwen-code",
            "home/.qwen/settings.json",
            "{\"mcpServers\": {\"prompthost\": {\n\"command\": \"old\", // why\n\"args\": [\"--no-builtin\"], \"env\": {\"MINE\": \"1\"}}}}",
        ),
        (
            "codex",
            "home/.codex/config.toml",
            "[mcp_servers.prompthost]\ncommand = 'old' # why\nargs = ['--no-builtin']\nenv = { MINE = '1' }\n[z]\n",
        ),
        (
            "goose",
            GOOSE,
            "extensions:\n  prompthost:\n    cmd: old # why\n    args:\n    - --no-builtin\n    envs:\n      MINE: '1'\nz: 1\n",
        ),
        (
            "continue",
            "home/.continue/config.yaml",
            "mcpServers:\n  - name: prompthost\n    command: old # why\n    args: [--no-builtin]\n    env: {MINE: '1'}\n  - name: z\n",
        ),
    ] {
        scratch.write(file, old).run(&["setup", client, "--write"]).ok().has("were: --no-builtin");
        scratch
            .read(file)
            .has(&support::program())
            .has(" why\n")
            .has("MINE")
            .has("XDG_STATE_HOME")
            .lacks("--no-builtin");
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let scratch = scratch();
    scratch.run(&["setup", "continue", "--write"]).failure().has("start Continue once");
    let gemini = ("gemini-cli", "home/.gemini/settings.json");
    for ((client, file), old, why) in [
        (gemini, &b"{\"a\": 1\n\"b\": 2}"[..], "not valid JSON"),
        (gemini, b"[]", "keys and values"),
        (gemini, b"{\"mcpServers\": 3}", "`mcpServers` is not"),
        (gemini, b"\xff\xfe{\0}\0", "not UTF-8"),
        (gemini, br#"{"mcpServers": {"prompthost": {"httpUrl": "http://localhost/mcp"}}}"#, "over HTTP"),
        (("codex", "home/.codex/config.toml"), b"a = ", "not valid TOML"),
        (("goose", GOOSE), b"a: [", "not valid YAML"),
        (("goose", GOOSE), b"a: &x {b: c}\nextensions: *x\n", "alias"),
    ] {
        scratch
            .write(file, old)
            .run(&["setup", client, "--write"])
            .failure()
            .has(why)
            .has(file)
            .has("by hand");
        assert_eq!(fs::read(scratch.path(file)).unwrap(), old);
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked_and_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = scratch();
    let real = scratch.write("dotfiles/claude.json", "{}").path("dotfiles/claude.json");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    scratch.symlink("home/.claude.json", &real).run(&["setup", "claude-code", "--write"]).ok();
    assert!(scratch.path("home/.claude.json").is_symlink());
    scratch.read("dotfiles/claude.json").has(&support::program());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    scratch.run(&["setup", "codex", "--write"]).ok();
    let new = scratch.path("home/.codex/config.toml");
    assert_eq!(new.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_entry_outlives_the_cache_that_setup_ran_from() {
    let scratch = scratch();
    let caches = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let command = |program: &Path, arguments: &[&str]| {
        let (usual, mut command) = (scratch.command(&[]), Command::new(program));
        let variables = usual.get_envs().filter_map(|(name, value)| Some((name, value?)));
        command.args(arguments).env_clear().envs(variables).current_dir(scratch.path("project"));
        command
    };
    let run_from = |folder: &str, arguments: &[&str]| {
        let program = caches.path().join(folder).join(Path::new(&support::program()).file_name().unwrap());
        fs::create_dir_all(program.parent().unwrap()).unwrap();
        // Windows removes no name of a program that runs, and Linux runs none that may be open for writing.
        if cfg!(windows) {
            fs::copy(support::program(), &program).unwrap();
        } else {
            fs::hard_link(support::program(), &program).unwrap();
        }
        Run::of(&mut command(&program, arguments))
    };
    run_from("_npx/1f/node_modules/prompthost", &["setup", "gemini-cli", "--write"]).stderr.has("a copy");
    let config: Value = scratch.read("home/.gemini/settings.json").parse().unwrap();
    let copy = Path::new(config["mcpServers"]["prompthost"]["command"].as_str().unwrap());
    assert!(copy.starts_with(scratch.path(Scratch::STATE)), "{config}");

    for folder in ["uv/archive-v0/x1/bin", "pipx/Cache/1f/Scripts"] {
        fs::write(copy, "an older version").unwrap();
        run_from(folder, &["link", "gemini-cli"]).stderr.has("a copy");
    }
    caches.close().unwrap();
    assert_eq!(Client::start(command(copy, &[])).open(Era::Handshake).names(), ["fix"]);
}

#[test]
fn codex_is_told_to_keep_a_long_result_unless_the_user_has_set_a_limit() {
    let (scratch, file) = (scratch(), "home/.codex/config.toml");
    let limit_after = |old: &str| {
        scratch.write(file, old).run(&["setup", "codex", "--write"]).ok();
        let config: Value = toml::from_str(&scratch.read(file)).unwrap();
        config["mcp_servers"]["prompthost"]["tools"]["render_prompt"]["output_token_limit"].clone()
    };
    assert_eq!(limit_after(""), 125_000);
    assert_eq!(limit_after("[mcp_servers.prompthost]\ncommand = 'old'\n[z]\n"), 125_000);
    assert_eq!(
        limit_after("[mcp_servers.prompthost.tools.render_prompt]\napproval_mode = 'auto'\n"),
        125_000
    );
    assert_eq!(limit_after("[mcp_servers.prompthost.tools.render_prompt]\noutput_token_limit = 9\n"), 9);
}

#[cfg(windows)]
#[test]
fn claude_desktop_as_a_package_gets_the_file_that_it_reads() {
    const USUAL: &str = "config/Claude/claude_desktop_config.json";
    const OWN: &str = "cache/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json";
    for (existing, read) in [(&[][..], OWN), (&[USUAL], USUAL), (&[USUAL, OWN], OWN)] {
        let scratch = crate::sandbox::cold(scratch());
        scratch.write("cache/Packages/Claude_x1/Settings/settings.dat", "");
        for file in existing {
            scratch.write(file, "{}");
        }
        scratch.run(&["setup", "claude-desktop", "--write"]).ok();
        scratch.read(read).has("prompthost");
    }
}
