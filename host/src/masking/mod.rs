//! Finds secrets by their content, and puts a mark in their place.
//!
//! Quick passes find the few places worth a look: telling words such as `password`, long runs of the
//! characters that tokens are made of, and tables. A look is bounded, or what it read is skipped, so the
//! time is linear. The crates for this job need C++, or take milliseconds where a render takes
//! microseconds.

mod assignment;
mod clean;
mod columns;
mod commands;
mod json;
mod keys;
mod list;
mod literal;
mod logins;
mod markdown;
mod name;
mod sieve;
mod starts;
mod style;
mod tokens;
mod value;

use std::ops::Range;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
pub use json::mask_answer;
use list::is_among;
use memchr::{memchr, memmem};
use sieve::{Place, Sieve};
use style::Style;
pub use style::is_translation;
pub use value::is_mixed_word;

const MARK: &[u8] = b"[masked]";

/// Looks at the word at a place in a text. Returns how far the search may skip.
type Look = fn(&[u8], Range<usize>, Style, &mut Vec<Range<usize>>) -> usize;

/// Spelled out in each letter case. Each further word makes the sieve let more through.
const WORDS: [(&[&str], Look); 13] = [
    (&["PRIVATE KEY", "Private-Lines:"], keys::private_key),
    (&["://", r":\/\/"], logins::in_url),
    (&["%3A%2F%2F"], logins::in_encoded_url),
    (&["@tcp(", ":thin:"], logins::in_data_source),
    (&[" BY '", " by '", "FIED BY "], logins::in_sql),
    (&[" -p", "\"-p", "'-p", " -P ", " -w ", " -a ", "\"-a\""], commands::after_option),
    (&[" -u", " -U", " --user"], commands::after_user),
    (&["--password-stdin", "chpasswd"], commands::in_pipe),
    (&["htpasswd "], commands::in_htpasswd),
    (&["rabbitmqctl ", "vault "], commands::after_subcommand),
    (&["-SecureString "], commands::in_secure_string),
    (
        &[
            "login(",
            "onnection(",
            "connect(",
            "Auth(",
            "auth=(",
            "redential(",
            "redentials(",
            ".sign(",
            "Client(",
            "Fernet(",
            "Hmac(",
            "PDO(",
            "Sequelize(",
            "algoliasearch(",
            "jwt.",
        ],
        commands::in_call,
    ),
    (
        &[
            "pass",
            "Pass",
            "PASS",
            "pwd",
            "Pwd",
            "PWD",
            "_PW",
            "_pw",
            "bindpw",
            "psk",
            "_COOKIE",
            "ecret",
            "ECRET",
            "oken",
            "OKEN",
            "key",
            "Key",
            "KEY",
            "auth",
            "Auth",
            "AUTH",
            "redential",
            "REDENTIAL",
        ],
        assignment::find,
    ),
];

static SEARCH: LazyLock<(Sieve, Vec<Look>)> = LazyLock::new(|| {
    let (words, looks) =
        WORDS.iter().flat_map(|(words, look)| words.iter().map(|word| (word.as_bytes(), *look))).unzip();
    (Sieve::new(words), looks)
});

/// `bytes` with a mark for each secret, and every line break kept. The name in `path` says how to read
/// them; it is empty for text that is no file.
pub fn mask(path: &str, mut bytes: Vec<u8>) -> Vec<u8> {
    if let Some((encoding, mark_length)) = utf16(&bytes) {
        let text = encoding.decode(&bytes).0.into_owned().into_bytes();
        let secrets = secrets_in(path, &text);
        if secrets.is_empty() {
            return bytes;
        }
        let mark = if mark_length > 0 { "\u{feff}" } else { "" };
        let masked = format!("{mark}{}", String::from_utf8_lossy(&marked(&text, secrets)));
        let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return masked.encode_utf16().flat_map(unit).collect();
    }
    let secrets = secrets_in(path, &bytes);
    if secrets.is_empty() {
        return bytes;
    }
    if memchr(0, &bytes).is_none() {
        return marked(&bytes, secrets);
    }
    // A binary file may not change its length.
    secrets.into_iter().for_each(|secret| bytes[secret].fill(b'*'));
    bytes
}

/// Which UTF-16 it is, and the length of its byte order mark. Without one, it must start in ASCII.
fn utf16(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    let unmarked = || {
        let is_ascii = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        let start = bytes.get(..16)?.as_chunks::<2>().0;
        let low = (0..2).find(|low| start.iter().all(|unit| is_ascii(&unit[*low]) && unit[1 - low] == 0))?;
        let encoding = [UTF_16LE, UTF_16BE][low];
        encoding.decode_without_bom_handling_and_without_replacement(bytes).map(|_| (encoding, 0))
    };
    Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != UTF_8).or_else(unmarked)
}

pub fn mask_text(path: &str, text: String) -> String {
    String::from_utf8(mask(path, text.into_bytes()))
        .unwrap_or_else(|cut| String::from_utf8_lossy(cut.as_bytes()).into_owned())
}

pub fn has_secret(path: &str, text: &[u8]) -> bool {
    !secrets_in(path, text).is_empty()
}

fn secrets_in(path: &str, text: &[u8]) -> Vec<Range<usize>> {
    clean::unless_known(path, text, || in_each_file(path, text))
}

fn in_each_file(path: &str, text: &[u8]) -> Vec<Range<usize>> {
    const HEADER: &[u8] = b"diff --git ";
    let mut secrets = Vec::new();
    let is_diff = text.starts_with(HEADER) || path.ends_with(".diff") || path.ends_with(".patch");
    // Each file of a diff is read in its own style.
    let starts = is_diff.then(|| memmem::find_iter(text, HEADER)).into_iter().flatten();
    let mut start = 0;
    for end in starts.chain([text.len()]) {
        let part = &text[start..end];
        let header =
            part.strip_prefix(HEADER).and_then(|rest| str::from_utf8(&rest[..memchr(b'\n', rest)?]).ok());
        let style = Style::of(header.and_then(|names| names.rsplit(" b/").next()).unwrap_or(path));
        let style = if style == Style::Prose && style::is_shell_script(part) { Style::Config } else { style };
        secrets.extend(find(part, style).into_iter().map(|secret| start + secret.start..start + secret.end));
        start = end;
    }
    secrets
}

fn find(text: &[u8], style: Style) -> Vec<Range<usize>> {
    let ((sieve, looks), mut secrets, mut done) = (&*SEARCH, Vec::new(), 0);
    let mut names_kind = false;
    sieve.pass(text, &mut |place| match place {
        Place::Word(number, word) => {
            names_kind |= text[..word.end].ends_with(keys::KIND);
            if word.start >= done {
                done = looks[number](text, word, style, &mut secrets);
            }
        }
        Place::Run(run) => secrets.extend(tokens::find(text, run)),
    });
    if names_kind {
        keys::kubernetes(text, &mut secrets);
    }
    match style {
        Style::Table => columns::find(text, &mut secrets),
        Style::Prose => markdown::find(text, &mut secrets),
        _ => {}
    }
    secrets.sort_unstable_by_key(|secret| secret.start);
    secrets.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    secrets
}

/// No secret holds a line break.
fn marked(text: &[u8], secrets: Vec<Range<usize>>) -> Vec<u8> {
    let (mut masked, mut copied) = (Vec::with_capacity(text.len()), 0);
    for secret in secrets {
        masked.extend_from_slice(&text[copied..secret.start]);
        masked.extend_from_slice(MARK);
        copied = secret.end;
    }
    masked.extend_from_slice(&text[copied..]);
    masked
}

/// Where the bytes from `at` on stop being `wanted`, or `most` of them have passed.
fn skip(text: &[u8], at: usize, most: usize, wanted: impl Fn(u8) -> bool) -> usize {
    at + text[at..].iter().take(most).take_while(|byte| wanted(**byte)).count()
}

/// Like [`skip`], towards the start.
fn skip_back(text: &[u8], at: usize, most: usize, wanted: impl Fn(u8) -> bool) -> usize {
    at - text[..at].iter().rev().take(most).take_while(|byte| wanted(**byte)).count()
}

fn is_in_line(byte: u8) -> bool {
    byte != b'\n' && byte != b'\r'
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}
