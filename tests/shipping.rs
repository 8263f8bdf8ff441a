//! From an empty folder to someone else's menu: new, test, sign, push, install, update, grant, remove.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use base64::Engine;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::web::{Certificates, Response, Web};
use crate::support::{Run, Scratch, Text, can_use, eventually, guest, repository};

const INSTALLED: &str = "config/prompthost/plugins/team.wasm";
const TEAM: &str = "project/prompthost.toml";

/// Runs a command line whose words have no spaces.
fn run(scratch: &Scratch, line: &str) -> Run {
    scratch.run(&line.split(' ').collect::<Vec<_>>())
}

/// Runs `program` in the folder and with the variables that prompthost would have.
fn wrapped(scratch: &Scratch, program: &str, arguments: &[&str]) -> Command {
    let (inner, mut outer) = (scratch.command(&[]), Command::new(program));
    let variables = inner.get_envs().filter_map(|(name, value)| Some((name, value?)));
    outer.env_clear().envs(variables).env("PROMPTHOST", inner.get_program());
    outer.current_dir(scratch.path("project")).args(arguments);
    outer
}

fn bytes(scratch: &Scratch, path: &str) -> Vec<u8> {
    fs::read(scratch.path(path)).unwrap()
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Packs one prompt, `hello`, as `project/team.wasm`, and signs it if a key is named.
fn release(scratch: &Scratch, template: &str, key: Option<&str>) -> Vec<u8> {
    scratch.write("project/team/hello.prompt", template);
    run(scratch, "pack team").ok();
    if let Some(key) = key {
        run(scratch, &format!("sign team.wasm --key {key}")).ok();
    }
    bytes(scratch, "project/team.wasm")
}

/// Makes a key, and returns its signer.
fn keygen(scratch: &Scratch, name: &str) -> String {
    run(scratch, &format!("keygen {name}")).ok().split_whitespace().last().unwrap().into()
}

/// `pack` with the first byte of `text` changed.
fn tampered(pack: &[u8], text: &str) -> Vec<u8> {
    let mut changed = pack.to_vec();
    changed[memchr::memmem::rfind(pack, text.as_bytes()).unwrap()] ^= 1;
    changed
}

/// The config, and the name and digest of each file in the plugin directory.
fn state(scratch: &Scratch) -> (String, Vec<String>) {
    let files = fs::read_dir(scratch.path(Scratch::PLUGINS)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        files.map(|path| format!("{path:?} {}", sha256(&fs::read(&path).unwrap()))).collect();
    files.sort();
    (fs::read_to_string(scratch.path(Scratch::CONFIG)).unwrap_or_default(), files)
}

/// The output of a command that must fail and change nothing.
#[track_caller]
fn refused(scratch: &Scratch, line: &str) -> String {
    let before = state(scratch);
    let output = run(scratch, line).failure();
    assert_eq!(state(scratch), before, "{output}");
    output
}

/// A real registry on loopback.
struct Registry {
    child: Child,
    address: String,
}

impl Registry {
    const LOGIN: &str = "author:open sesame";
    /// The same, as bcrypt.
    const HTPASSWD: &str = "author:$2y$04$prompthosttestsaltxxxujXLptpyXqwfoSjvu3pn0/zaEKHZWRYG";

    fn start(scratch: &Scratch, wants_login: bool) -> Self {
        let mut config = json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": scratch.path("registry/data")}},
            "http": {"addr": "127.0.0.1:0"},
        });
        if wants_login {
            config["auth"] =
                json!({"htpasswd": {"realm": "tests", "path": scratch.path("registry/htpasswd")}});
        }
        scratch.write("registry/htpasswd", Self::HTPASSWD).write("registry/config.yml", config.to_string());
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(scratch.path("registry/config.yml")).stdout(Stdio::null());
        command.stderr(fs::File::create(scratch.path("registry/log")).unwrap());
        let mut registry = Self { child: command.spawn().unwrap(), address: String::new() };
        eventually("the registry listens", || {
            let log = scratch.read("registry/log");
            assert!(registry.child.try_wait().unwrap().is_none(), "{log}");
            let address = log.split_once("listening on ").and_then(|(_, rest)| rest.split_once('"'));
            address.map(|(address, _)| registry.address = address.into()).is_some()
        });
        registry
    }

    /// Overwrites the registry's copy of `pack`, as someone who broke into it could.
    fn corrupt(&self, scratch: &Scratch, pack: &[u8], with: &[u8]) {
        let digest = sha256(pack);
        let path = format!("registry/data/docker/registry/v2/blobs/sha256/{}/{digest}/data", &digest[..2]);
        assert!(bytes(scratch, &path) == pack);
        scratch.write(&path, with);
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_pack_goes_from_an_empty_folder_to_a_connected_client() {
    if !can_use("docker-registry") {
        return;
    }
    let (author, colleague) = (Scratch::new(), Scratch::new());
    let registry = Registry::start(&author, false);
    let source = format!("oci://{}/acme/team:1", registry.address);
    colleague.write("project/a.txt", "one\n");
    let mut client = colleague.serve(&[]);
    assert!(!client.lists("review"));

    run(&author, "new team").ok();
    run(&author, "test team").ok().has("1 passed");
    let signer = keygen(&author, "default");
    let publish = || {
        for line in ["pack team", "sign team.wasm", &format!("push team.wasm {source}")] {
            run(&author, line).ok();
        }
        bytes(&author, "project/team.wasm")
    };
    publish();
    let installed = run(&colleague, &format!("install {source}")).ok();
    installed.has(&signer).has("needs the project's files").has("prompthost grant team files");
    colleague.read(Scratch::CONFIG).has(&source).has(&signer).lacks("files");
    client.expect("notifications/prompts/list_changed");
    eventually("the prompt is listed", || client.lists("review"));
    client.error("review", json!({"file": "a.txt"})).has("not granted");

    run(&colleague, "grant team files").ok();
    let mut review = || client.get("review", json!({"file": "a.txt"})).to_string();
    eventually("the grant counts", || review().contains("Review `a.txt` for readability"));
    run(&colleague, "update").ok().has("up to date");

    let edit = |from, to| {
        let path = "project/team/review.prompt";
        author.write(path, author.read(path).replace(from, to));
    };
    edit("Review `", "Examine `");
    publish();
    let before = state(&colleague);
    run(&colleague, "update --check").ok().has("There is an update");
    assert_eq!(state(&colleague), before);
    run(&colleague, "update").ok().has("Updated `team`");
    eventually("the update is served", || review().contains("Examine `a.txt`"));

    edit("Examine `", "Inspect `");
    let third = publish();
    registry.corrupt(&author, &third, &tampered(&third, "Inspect `"));
    refused(&colleague, "update").has("does not match its digest");
    author.write("project/changed.wasm", tampered(&third, "Inspect `"));
    run(&author, &format!("push changed.wasm {source}")).failure().has("changed after signing");
    keygen(&author, "thief");
    run(&author, "sign changed.wasm --key thief").ok();
    run(&author, &format!("push changed.wasm {source}")).ok();
    refused(&colleague, "update --yes").has("change of signer").has(&signer);
    review().has("Examine `a.txt`");

    run(&colleague, "remove team").ok();
    assert_eq!(state(&colleague), (String::new(), Vec::new()));
    eventually("the prompt is gone", || !client.lists("review"));
}

#[test]
fn a_registry_gets_the_login_that_docker_has_stored() {
    if !can_use("docker-registry") {
        return;
    }
    let scratch = Scratch::new();
    let registry = Registry::start(&scratch, true);
    let source = format!("oci://{}/team:1", registry.address);
    let (push, install) = (format!("push team.wasm {source}"), format!("install {source}"));
    let store = |login: &str| {
        let auth = base64::engine::general_purpose::STANDARD.encode(login);
        let config = json!({"auths": {&registry.address: {"auth": auth}}});
        scratch.write("home/.docker/config.json", config.to_string());
    };
    release(&scratch, "first", None);
    refused(&scratch, &push).has("wants a login").has(&format!("docker login {}", registry.address));
    refused(&scratch, &install).has("Docker has none stored");
    store("author:guesswork");
    refused(&scratch, &install).has("refused the one that Docker has stored").lacks("guesswork");
    store(Registry::LOGIN);
    refused(&scratch, &install).has("no such repository or tag");
    run(&scratch, &push).ok();
    run(&scratch, &install).ok();
    scratch.render("hello", &[]).ok().has("first");
}

#[test]
fn a_registry_that_hands_out_tokens_is_followed_and_checked() {
    // A JSON web token with no claims, as public registries give to anyone.
    const TOKEN: &str = "eyJhbGciOiJSUzI1NiJ9.e30.c2lnbmF0dXJl";
    let scratch = Scratch::new();
    let pack = release(&scratch, "first", None);
    let web = Web::start(move |request| {
        let manifest = |kind: &str| {
            let layer =
                json!({"mediaType": kind, "digest": format!("sha256:{}", sha256(&pack)), "size": pack.len()});
            Response::new(200, json!({"schemaVersion": 2, "config": layer, "layers": [layer]}).to_string())
        };
        let challenge = format!("Bearer realm=\"http://{}/token\"", request.header("host").unwrap());
        match request.target.split(['/', '?']).collect::<Vec<_>>()[1..] {
            ["token", ..] => Response::new(200, json!({"token": TOKEN}).to_string()),
            _ if request.header("authorization") != Some(&format!("Bearer {TOKEN}")) => {
                Response::new(401, "").header("www-authenticate", challenge)
            }
            ["v2", "image", "manifests", _] => manifest("application/vnd.oci.image.layer.v1.tar"),
            ["v2", _, "manifests", _] => manifest("application/wasm"),
            ["v2", "cut", ..] => Response::new(200, &pack[..1000]).cut_short(),
            _ => Response::new(200, &pack),
        }
    });
    let install = |name| format!("install {}/{name}:1", web.url().replace("http:", "oci:"));
    refused(&scratch, &install("image")).has("no WebAssembly artifact");
    refused(&scratch, &install("cut")).has("download was cut short");
    run(&scratch, &install("team")).ok();
    scratch.render("hello", &[]).ok().has("first");
}

#[test]
fn going_back_is_changing_a_pin() {
    if !can_use("docker-registry") {
        return;
    }
    let scratch = Scratch::new();
    let registry = Registry::start(&scratch, false);
    let source = format!("oci://{}/team:latest", registry.address);
    let [first, second] = ["first", "second"].map(|text| {
        let digest = sha256(&release(&scratch, text, None));
        run(&scratch, &format!("push team.wasm {source}")).ok();
        digest
    });
    run(&scratch, &format!("install {source}")).ok();
    scratch.config(&scratch.read(Scratch::CONFIG).replace(&second, &first));
    run(&scratch, "install").ok();
    scratch.render("hello", &[]).ok().has("first");
    fs::remove_dir_all(scratch.path("registry/data")).unwrap();
    run(&scratch, "install").ok().has("up to date");
    refused(&scratch, "update").has("no such repository");
}

#[test]
fn a_bad_update_leaves_the_installed_version_and_the_config() {
    let scratch = Scratch::new();
    let (signer, other) = (keygen(&scratch, "ours"), keygen(&scratch, "other"));
    let served = Arc::new(Mutex::new(Response::new(200, release(&scratch, "first", Some("ours")))));
    let current = served.clone();
    let web = Web::start(move |_| current.lock().unwrap().clone());
    let install = format!("install {}/team.wasm", web.url());
    refused(&scratch, &format!("{install} --signer {other}")).has("pins the signer").has(&signer);
    refused(&scratch, &format!("{install} --sha256 {}", "0".repeat(64))).has("its sha256 is");
    run(&scratch, &format!("{install} --signer {signer}")).ok();

    let good = release(&scratch, "the second", Some("ours"));
    let by_other = release(&scratch, "the second", Some("other"));
    let redirect = |to: &str| Response::new(302, "").header("location", to);
    let bad = [
        (Response::new(200, tampered(&good, "the second")), "changed after signing"),
        (Response::new(200, &by_other), "change of signer"),
        (Response::new(200, release(&scratch, "the second", None)), "it is not signed"),
        (Response::new(200, &good[..good.len() / 2]).cut_short(), "download was cut short"),
        (Response::new(200, &good[..good.len() / 2]), "cut short or damaged"),
        (Response::new(200, "<html>Sign in</html>"), "not a WebAssembly component"),
        (Response::new(200, "").endless(), "the limit for a pack"),
        (Response::new(401, ""), "wants a login"),
        (Response::new(404, ""), "no such file"),
        (redirect("/team.wasm"), "more than 10 times"),
    ];
    for (response, cause) in bad {
        *served.lock().unwrap() = response;
        refused(&scratch, "update").has(cause);
    }
    scratch.render("hello", &[]).ok().has("first");

    *served.lock().unwrap() = Response::new(200, by_other);
    refused(&scratch, "install").has("the config pins the signer");
    run(&scratch, &format!("{install} --signer {other}")).ok();
    scratch.read(Scratch::CONFIG).has(&other).lacks(&signer);
}

#[cfg(target_os = "linux")]
#[test]
fn a_download_stays_on_verified_https() {
    if !can_use("OpenSSL") {
        return;
    }
    let mut scratch = Scratch::new();
    let [known, unknown] =
        ["known", "unknown"].map(|it| Certificates::issue(&scratch.path(it), "IP:127.0.0.1"));
    let (pack, plain) = (release(&scratch, "first", None), Web::start(|_| Response::new(404, "")));
    let downgrade = plain.url();
    let web = Web::start_tls(&known, move |request| match request.target.as_str() {
        "/team.wasm" => Response::new(302, "").header("location", "/blob"),
        "/blob" => Response::new(200, &pack),
        _ => Response::new(302, "").header("location", &downgrade),
    });
    let impostor = Web::start_tls(&unknown, |_| Response::new(404, ""));
    scratch.env("SSL_CERT_FILE", known.authority.to_str().unwrap());
    refused(&scratch, &format!("install {}/team.wasm", impostor.url())).has("certificate is not trusted");
    refused(&scratch, &format!("install {}/plain.wasm", web.url())).has("not https://");
    assert!(plain.requests().is_empty());
    run(&scratch, &format!("install {}/team.wasm", web.url())).ok();
    scratch.render("hello", &[]).ok().has("first");
}

#[test]
fn bad_names_and_sources_are_refused() {
    let scratch = Scratch::new();
    let web = Web::start(|_| Response::new(404, ""));
    release(&scratch, "first", None);
    for (line, cause) in [
        ("install team.wasm --name ../team", "no path"),
        (&format!("install {}/..%2F..%2Fteam.wasm", web.url()), "no path"),
        ("install team.wasm --name standard", "built-in pack"),
        ("install team", "prompthost pack"),
        ("install missing.wasm", "no such file"),
        (&format!("install {}/team.wasm", web.url().replace("http:", "ftp:")), "not `ftp`"),
        (&format!("install {}/team.wasm", web.url().replace("127.0.0.1", "0.0.0.0")), "use https://"),
        (&format!("install {}/team.wasm", web.url().replace("//", "//me:pw@")), "holds a login"),
        ("new ../team", "no path"),
        ("new team", "exists already"),
        ("keygen ../key", "no path"),
        ("sign team.wasm", "prompthost keygen"),
        ("update tean", "no pack `tean`"),
        ("remove ../team", "there is no pack"),
        ("remove standard", "builtin = false"),
    ] {
        refused(&scratch, line).has(cause);
    }
    assert!(web.requests().is_empty());
    scratch.config(&format!("[packs.team]\nsha256 = \"{}\"\n", "0".repeat(64)));
    refused(&scratch, "install team.wasm").has("the config pins 0000");
    scratch.config("[packs.\"../team\"]\nsource = \"$ROOT/project/team.wasm\"\n");
    refused(&scratch, "install").has("no path");
}

#[test]
fn a_version_that_asks_for_more_asks_again() {
    let scratch = Scratch::new();
    release(&scratch, "first", None);
    run(&scratch, "install team.wasm").ok();
    let second = release(&scratch, "{{gitBranch}}", None);
    run(&scratch, "update --check").ok().has("also asks for the project's git history");
    refused(&scratch, "update").has("asks for more").has("update team --yes");
    run(&scratch, "update team --yes").ok().has("prompthost grant team git");
    scratch.read(Scratch::CONFIG).has(&sha256(&second)).lacks("team.git");
}

#[test]
fn no_pack_takes_the_name_or_grants_of_another_unasked() {
    let scratch = Scratch::new();
    scratch.write("project/other/team.wasm", release(&scratch, "other", None));
    release(&scratch, "ours", None);
    scratch.plugin("hello.prompt", "mine");
    run(&scratch, "install team.wasm").stderr.has("`hello` clashes").has("served as `team-hello`");
    run(&scratch, "grant team files").ok();
    refused(&scratch, "install other/team.wasm").has("belongs to a pack from").has("--replace");
    refused(&scratch, "install team.wasm --name plugins").has("is taken by");
    run(&scratch, "install other/team.wasm --keep-grants").ok();
    scratch.read(Scratch::CONFIG).has("files.project");
    run(&scratch, "install team.wasm --replace").ok();
    scratch.read(Scratch::CONFIG).lacks("files.project");
}

#[cfg(unix)]
#[test]
fn a_full_disk_changes_nothing() {
    let scratch = Scratch::new();
    release(&scratch, "first", None);
    run(&scratch, "install team.wasm").ok();
    release(&scratch, "second", None);
    let before = state(&scratch);
    for (blocks, line, file) in [(64, "update", "team.wasm"), (0, "grant team git", "prompthost.toml")] {
        let script = format!("ulimit -f {blocks}; exec \"$PROMPTHOST\" {line}");
        let output = Run::of(&mut wrapped(&scratch, "sh", &["-c", &script])).failure();
        output.has("cannot write").has(&format!("{file}: File too large"));
        assert_eq!(state(&scratch), before);
    }
}

#[test]
fn a_kill_during_install_or_grant_leaves_whole_files() {
    let scratch = Scratch::new();
    let versions = [release(&scratch, "first", None), release(&scratch, "second", None)];
    scratch.config("# Mine.\n");
    run(&scratch, "install team.wasm").ok();
    let count = |folder| fs::read_dir(scratch.path(folder)).unwrap().count();
    let signs = || [count(Scratch::PLUGINS), count("config/prompthost")];
    // Kills the command as soon as it begins to write in the plugin directory (0), or beside the config (1).
    let interrupt = |arguments: &[&str], place: usize| {
        let before = signs()[place];
        let mut child =
            scratch.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while signs()[place] == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_micros(50));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        let config = scratch.read(Scratch::CONFIG);
        assert!(config.starts_with("# Mine.\n") && config.parse::<toml::Table>().is_ok(), "{config}");
        assert!(versions.iter().any(|version| config.contains(&sha256(version))), "{config}");
        assert!(versions.contains(&bytes(&scratch, INSTALLED)));
    };
    for (place, text) in ["first", "second"].into_iter().enumerate() {
        scratch.write("project/team.wasm", &versions[place]);
        interrupt(&["install", "team.wasm"], place);
        interrupt(&["grant", "team", "files", "--deny", text], 1);
        run(&scratch, "install team.wasm").ok();
        scratch.render("hello", &[]).ok().has(text);
    }
    // The narrowest window: the config has the new pin, and the file is still the old one.
    scratch.write(INSTALLED, &versions[0]);
    scratch.render("hello", &[]).failure().has("the config pins");
    run(&scratch, "install").ok();
    scratch.render("hello", &[]).ok().has("second");
}

#[test]
fn edits_at_the_same_time_lose_nothing() {
    let scratch = Scratch::with_pack("support", "");
    let patterns = ["a/**", "b/**", "c/**", "d/**", "e/**", "f/**"];
    std::thread::scope(|scope| {
        for pattern in patterns {
            let scratch = &scratch;
            scope.spawn(move || {
                run(scratch, &format!("grant support files --no-builtin --deny {pattern}")).ok()
            });
        }
    });
    for pattern in patterns {
        scratch.read(Scratch::CONFIG).has(pattern);
    }
}

/// The example pack, with its database and articles in the project.
fn support(config: &str) -> Scratch {
    let scratch = Scratch::with_pack("support", config);
    let schema = fs::read_to_string(repository("plugins/support/schema.sql")).unwrap();
    rusqlite::Connection::open(scratch.path("project/shop.db")).unwrap().execute_batch(&schema).unwrap();
    scratch.write("project/help/billing.md", "Refunds take a week.\n");
    scratch
}

#[test]
fn grant_and_revoke_keep_what_a_person_wrote() {
    let config = "# My config.\n[packs.support] # ours\nsettings = { product = \"Shop\" }\n\n\
                  # Slow disks.\n[limits]\ntimeout = \"60s\"\n# tokens = 5\n";
    let scratch = support(config);
    let listed = run(&scratch, "grant support").ok();
    listed.has("to load one customer's record").has("prompthost grant support files help --path DIR");
    assert_eq!(scratch.read(Scratch::CONFIG), config);

    run(&scratch, "grant support files --path help").ok();
    run(&scratch, "grant support database --url sqlite:shop.db --queries")
        .ok()
        .has("from customers where id");
    scratch.render("customer-support", &["customer_id=1"]).ok().has("Charged twice").has("Refunds take");
    let crm = Web::start(|_| Response::new(404, ""));
    let granted = run(
        &scratch,
        &format!("grant support http crm --base {}/ --header-env Authorization=CRM", crm.url()),
    );
    granted.ok().has("headers_env = { Authorization = \"CRM\" }").has("reach the network");
    run(&scratch, "grant support sampling").ok();
    for (line, cause) in [
        ("grant suport git", "did you mean `support`"),
        ("grant support git --tables users", "goes with `prompthost grant PACK database`"),
        ("grant support files notes", "--path DIR"),
        ("grant support files help --path nowhere", "no folder `nowhere`"),
        ("grant support files --allow [", "the change is refused"),
        ("grant support database --hide email", "table.column"),
        ("grant support database --queries histroy", "did you mean `history`"),
        ("revoke support git", "no such grant"),
        ("revoke standard files", "by default"),
    ] {
        refused(&scratch, line).has(cause);
    }
    run(&scratch, "revoke support database").ok();
    scratch.render("customer-support", &["customer_id=1"]).failure().has("not granted");
    run(&scratch, "revoke support").ok();
    assert_eq!(scratch.read(Scratch::CONFIG), config);
    run(&scratch, "remove support").ok();
    scratch.read(Scratch::CONFIG).has("# My config.\n").has("# Slow disks.\n[limits]").lacks("support");
}

#[test]
fn a_grant_never_shows_what_an_earlier_one_hid() {
    let config = "packs.support = { files.project = { allow = [\"src/**\"], deny = [\"a\"] } } # inline\r\n";
    let scratch = Scratch::with_pack("support", config);
    for line in ["grant support files --deny b", "grant support git", "revoke support files"] {
        run(&scratch, line).ok();
    }
    let config = scratch.read(Scratch::CONFIG);
    let table: toml::Table = config.has("# inline\r\n").parse().unwrap();
    assert_eq!(json!(table)["packs"]["support"]["git"], json!({"allow": ["src/**"], "deny": ["a", "b"]}));
}

#[test]
fn a_grant_names_the_path_of_a_pack_from_elsewhere() {
    let scratch = Scratch::new();
    scratch.write("mine/show.prompt", "{{readFile \"a.txt\"}}").write("project/a.txt", "one");
    run(&scratch, "grant mine files --plugins ../mine").ok();
    run(&scratch, "render show --plugins ../mine").ok().has("one");
    run(&scratch, "remove mine").ok().has("in place");
    assert!(scratch.path("mine/show.prompt").exists());
}

#[test]
fn a_terminal_is_asked_about_each_need() {
    if !can_use("script") {
        return;
    }
    let scratch = support("");
    scratch.write("answers", "y\nsqlite:nowhere.db\n\n\nn\ny\nsqlite:shop.db\n\ntickets\ny\nn\n");
    let mut command = wrapped(&scratch, "script", &["-qec", "\"$PROMPTHOST\" grant support", "/dev/null"]);
    let shown = Run::of(command.stdin(fs::File::open(scratch.path("answers")).unwrap())).ok();
    shown.has("asks for the database `main`").has("no file `nowhere.db`").has("asks for the folder `help`");
    scratch.read(Scratch::CONFIG).has("tables = [\"tickets\"]").has("open_tickets = ").lacks("help");
}

#[test]
fn a_team_shares_one_file_and_each_member_trusts_it() {
    let (first, second) = (Scratch::new(), Scratch::new());
    let in_team = |scratch, line: &str| run(scratch, &format!("{line} --config prompthost.toml"));
    let pack = release(&first, "{{readFile \"a.txt\"}}", None);
    first.write("project/a.txt", "one");
    in_team(&first, "install team.wasm").ok();
    in_team(&first, "grant team files").ok();
    in_team(&first, "render hello").ok().has("one");
    first.read(TEAM).has("path = \"packs/team.wasm\"\nsource = \"team.wasm\"");
    in_team(&first, "grant team database --url postgres://?password=pw").failure().has("--url-env");

    second.write(TEAM, first.read(TEAM)).write("project/team.wasm", pack).write("project/a.txt", "two");
    for line in ["install", "update", "install team.wasm", "remove team"] {
        in_team(&second, line).failure().has("prompthost trust --config prompthost.toml");
    }
    assert!(!second.path("project/packs").exists());
    in_team(&second, "trust").ok();
    in_team(&second, "install").ok();
    in_team(&second, "render hello").ok().has("two");
    assert_eq!(second.read(TEAM), first.read(TEAM));

    // A pull brings a grant. The user's own edit must not vouch for it.
    second.write(TEAM, second.read(TEAM) + "\n[packs.team.client]\nsampling = true\n");
    in_team(&second, "grant team git").stderr.has("no grant counts until");
    in_team(&second, "render hello").failure().has("prompthost trust");
}

#[cfg(unix)]
#[test]
fn keys_are_private_and_nothing_is_written_through_a_link() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    let signer = keygen(&scratch, "default");
    let key = scratch.path("config/prompthost/keys/default.key");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o077, 0);
    run(&scratch, "keygen").failure().has("exists already").has(&signer);
    release(&scratch, "first", key.to_str());
    scratch.write("home/notes", "mine").symlink(INSTALLED, scratch.path("home/notes"));
    refused(&scratch, "install team.wasm --replace").has("is a link");
}

#[test]
fn each_scaffold_has_what_its_build_needs() {
    let scratch = Scratch::new();
    for (language, files) in [
        (
            "rust",
            ["Cargo.toml", "vendor/prompthost-sdk/macros/Cargo.toml", "vendor/prompthost-sdk/wit/pack.wit"],
        ),
        ("typescript", ["package.json", "vendor/prompthost.ts", "wit/pack.wit"]),
        ("python", ["src/app.py", "vendor/prompthost.py", "wit/pack.wit"]),
    ] {
        run(&scratch, &format!("new my-{language} --lang {language}")).ok();
        let read = |file| scratch.read(&format!("project/my-{language}/{file}"));
        read(files[0]).has(&format!("my-{language}"));
        for file in files.into_iter().chain(["build", ".gitignore", "README.md", "_tests/review.toml"]) {
            read(file).lacks("NAME__");
        }
        run(&scratch, &format!("test my-{language}")).failure().has("build the pack");
    }
    scratch.read("project/my-rust/build").has("my_rust.wasm");
}

#[test]
fn test_shows_a_diff_and_update_keeps_comments() {
    let scratch = Scratch::new();
    let case = "# Why.\nprompt = \"hello\"\narguments = { n = 2 } # two\n\n# First.\n[[messages]]\nrole = \"user\"\n\
                text = \"old\"\n\n# Second.\n[[messages]]\nrole = \"assistant\"\ntext = \"gone\"\n";
    scratch.write("project/hello.prompt", "'''{{n}}\"\"\" \\\nlines").write("project/_tests/a.toml", case);
    scratch.write("project/_tests/b.toml", "prompt = \"hello\"\narguments = { x = 1 }\nerror = \"\"\n");
    run(&scratch, "test").failure().has("-old\n").has("+lines").has("2 failed");
    run(&scratch, "test --update").ok().has("2 updated");
    run(&scratch, "test").ok().has("2 passed");
    scratch
        .read("project/_tests/a.toml")
        .has("# Why.")
        .has("# two")
        .has("# First.")
        .has("# Second.")
        .lacks("gone");
    scratch.read("project/_tests/b.toml").has("error = \"unknown argument `x`");

    let before = scratch.read("project/_tests/a.toml");
    scratch.write("project/hello.prompt", "{{#if n}}");
    run(&scratch, "test --update").failure().has("FAILED  a");
    assert_eq!(scratch.read("project/_tests/a.toml"), before);
}

#[cfg(unix)]
#[test]
fn a_case_reaches_its_fixtures_and_nothing_else() {
    let scratch = support("");
    let case = |help: &str, database: &str| {
        let queries = fs::read_to_string(repository("plugins/support/prompthost.toml")).unwrap();
        let queries = queries.split_once("queries]").unwrap().1;
        format!(
            "prompt = \"customer-support\"\narguments = {{ customer_id = 1 }}\nsettings = {{ product = \"Shop\" }}\n\
             files.help.path = \"{help}\"\n[databases.main]\n{database}\n[databases.main.queries]{queries}"
        )
    };
    let script = "url = \"sqlite:shop.sql\"";
    scratch
        .write("project/support.wasm", guest("support"))
        .write("project/_tests/help/billing.md", "A fixture.")
        .write("project/_tests/shop.sql", fs::read(repository("plugins/support/schema.sql")).unwrap())
        .write("project/_tests/good.toml", case("help", script));
    run(&scratch, "test --update").ok().has("A fixture.").has("Charged twice").has("a customer of Shop");

    let attach = format!("attach '{}' as x; create table x.t (a);", scratch.path("made.db").display());
    scratch.symlink("project/_tests/link", "../help").write("project/_tests/attach.sql", attach);
    for (name, text) in [
        ("above", case("../help", script)),
        ("linked", case("link", script)),
        ("database", case("help", "url = \"sqlite:../shop.db\"")),
        ("variable", case("help", "url_env = \"DATABASE_URL\"")),
        ("attach", case("help", "url = \"sqlite:attach.sql\"")),
        ("project", format!("project = \"..\"\n{}", case("help", script))),
        ("git", case("help", script) + "\n[git]\n"),
    ] {
        scratch.write(&format!("project/_tests/{name}.toml"), text);
    }
    let output = run(&scratch, "test --update").failure();
    output.has("1 passed, 0 updated, 7 failed").has("`link` is not below _tests/").lacks("Refunds");
    assert!(!scratch.path("made.db").exists());
}

#[test]
fn our_own_packs_pass_their_cases() {
    let scratch = Scratch::new();
    for (folder, pack) in
        [("standard", "standard".into()), ("support", repository("tests/guests/support.wasm"))]
    {
        let folder = repository(&format!("plugins/{folder}"));
        scratch
            .run(&["test", folder.to_str().unwrap(), "--pack", pack.to_str().unwrap()])
            .ok()
            .has("0 failed");
    }
}
