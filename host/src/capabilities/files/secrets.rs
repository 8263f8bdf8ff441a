//! The names under which people and tools keep secrets, and how a private key begins.

use memchr::memmem::find;

use super::path::Kind;

/// Files or folders, with all that is in them.
const PLACES: &[&str] = &[
    ".aws",
    ".azure",
    ".direnv",
    ".git",
    ".gnupg",
    ".hg",
    ".jj",
    ".kube",
    ".oci",
    ".password-store",
    ".secret",
    ".secrets",
    ".ssh",
    ".svn",
    ".terraform",
    ".terraform.d",
];

const FILES: &[&str] = &[
    ".authinfo",
    ".bash_history",
    ".boto",
    ".claude.json",
    ".credentials",
    ".databrickscfg",
    ".dev.vars",
    ".dockercfg",
    ".dockerconfigjson",
    ".flaskenv",
    ".git-credentials",
    ".htpasswd",
    ".mcp.json",
    ".my.cnf",
    ".mylogin.cnf",
    ".mysql_history",
    ".netrc",
    ".npmrc",
    ".pg_service.conf",
    ".pgpass",
    ".psql_history",
    ".pypirc",
    ".python_history",
    ".renviron",
    ".s3cfg",
    ".sentryclirc",
    ".terraformrc",
    ".vault-token",
    ".vault_pass",
    ".yarnrc.yml",
    ".zsh_history",
    "_netrc",
    "auth.json",
    "claude_desktop_config.json",
    "cline_mcp_settings.json",
    "credentials",
    "key.properties",
    "keystore.properties",
    "kubeconfig",
    "local.settings.json",
    "mcp.json",
    "mcp_config.json",
    "mcp_settings.json",
    "opencode.json",
    "opencode.jsonc",
    "pgpass.conf",
    "rclone.conf",
    "secring.gpg",
    "token.json",
    "wp-config.php",
];

/// Names that are secret only in a folder of a certain name.
const IN_FOLDER: &[(&str, &str)] = &[
    (".bundle", "config"),
    (".claude", "settings.local.json"),
    (".codex", "config.toml"),
    (".config", "gcloud"),
    (".docker", "config.json"),
    (".gemini", "settings.json"),
    (".gradle", "gradle.properties"),
    (".m2", "settings.xml"),
    ("age", "keys.txt"),
    ("gh", "hosts.yml"),
];

const EXTENSIONS: &[&str] = &[
    "jks",
    "kdbx",
    "key",
    "keychain",
    "keystore",
    "keytab",
    "kubeconfig",
    "ovpn",
    "p12",
    "p8",
    "pem",
    "pfx",
    "pkcs12",
    "ppk",
    "secret",
    "secrets",
    "tfstate",
    "tfvars",
];

/// A data file is secret if its name ends in one of these words; source code is not.
const DATA_EXTENSIONS: &[&str] =
    &["cfg", "conf", "csv", "db", "ini", "json", "properties", "toml", "txt", "xml", "yaml", "yml"];
const DATA_WORDS: &[&str] = &["credential", "credentials", "creds", "secret", "secrets", "tfrc", "tfvars"];

/// How cloud consoles name the JSON keys that they hand out.
const KEY_PREFIXES: &[&str] = &["client_secret", "service-account", "service_account", "serviceaccount"];
const SSH_KEYS: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "ssh_host_"];
const EXAMPLE_WORDS: &[&str] = &["dist", "example", "sample", "template"];
const BACKUP_SUFFIXES: &[&str] = &["~", ".backup", ".bak", ".old", ".orig", ".save", ".swp"];

/// The secret names along `path`, which is folded.
pub fn along(path: &str, kind: Kind) -> impl Iterator<Item = &str> {
    let last = path.matches('/').count();
    let parents = std::iter::once("").chain(path.split('/'));
    path.split('/').zip(parents).enumerate().filter_map(move |(at, (name, parent))| {
        let original = without_backup_marks(name);
        let is_file = kind == Kind::File && at == last;
        (is_secret_place(parent, original) || (is_file && is_secret_file(original))).then_some(name)
    })
}

/// Whether a file is nothing but a key, under whatever name. Source code that quotes one is not.
pub fn is_private_key(contents: &[u8]) -> bool {
    let start = contents[..contents.len().min(1024)].trim_ascii_start();
    (start.starts_with(b"-----BEGIN ") && find(contents, b" PRIVATE KEY").is_some())
        || start.starts_with(b"PuTTY-User-Key-File-")
        || (start.starts_with(b"{") && find(start, br#""private_key": "-----BEGIN "#).is_some())
}

fn without_backup_marks(name: &str) -> &str {
    let mut name = name.trim_matches('#');
    while let Some(shorter) = BACKUP_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)) {
        name = shorter;
    }
    name
}

fn is_secret_place(parent: &str, name: &str) -> bool {
    (name.starts_with(".env") && !EXAMPLE_WORDS.contains(&last_word(name)))
        || PLACES.contains(&name)
        || IN_FOLDER.contains(&(parent, name))
}

fn is_secret_file(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else {
        return FILES.contains(&name) || SSH_KEYS.iter().any(|key| name.starts_with(key));
    };
    if EXAMPLE_WORDS.contains(&last_word(stem)) && matches!(extension, "env" | "tfvars") {
        return false;
    }
    extension == "env"
        || FILES.contains(&name)
        || EXTENSIONS.contains(&extension)
        || name.contains(".tfstate.")
        || (DATA_EXTENSIONS.contains(&extension) && DATA_WORDS.contains(&last_word(stem)))
        || (extension == "json"
            && (stem.contains("firebase-adminsdk") || KEY_PREFIXES.iter().any(|key| stem.starts_with(key))))
}

fn last_word(name: &str) -> &str {
    name.rsplit(['.', '-', '_']).next().unwrap_or(name)
}
