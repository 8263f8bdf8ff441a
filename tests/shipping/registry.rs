//! Publishing to a registry, and installing from it.

use super::*;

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
