//! GitHub's REST API, below one repository: its errors, rate limits and paging.

use prompthost_sdk::format::one_line;
use prompthost_sdk::wit::http::{self, Endpoint, Response};
use prompthost_sdk::{Error, Result};
use serde_json::Value;

use crate::excerpt;

const JSON: &str = "application/vnd.github+json";
const TABLE: &str = "[packs.standard.http.github]";
/// GitHub lists no more than 3,000 files of a pull request, at 100 to a page.
const MAX_PAGES: u32 = 30;

pub struct GitHub(Endpoint);

impl GitHub {
    pub fn open() -> Result<Self> {
        http::open("github").map(Self)
    }

    pub fn json(&self, path: &str, query: &[(String, String)]) -> Result<Value> {
        parse(path, &self.0.get(path, query, Some(JSON))?)
    }

    /// A pull request as a diff; `None` if GitHub finds it too large for that.
    pub fn diff(&self, path: &str) -> Result<Option<String>> {
        let response = self.0.get(path, &[], Some("application/vnd.github.diff"))?;
        if matches!(response.status, 406 | 422) {
            return Ok(None);
        }
        check(path, &response)?;
        Ok(Some(String::from_utf8_lossy(&response.body).into_owned()))
    }

    /// Hands each page to `take` while that returns true. Returns whether it reached the last page.
    pub fn pages(&self, path: &str, mut take: impl FnMut(&Value) -> bool) -> Result<bool> {
        // Pages are counted, as the links name the repository by a number, outside the granted base.
        for page in 1..=MAX_PAGES {
            let query = [("per_page".into(), "100".into()), ("page".into(), page.to_string())];
            let response = self.0.get(path, &query, Some(JSON))?;
            let wants_more = take(&parse(path, &response)?);
            if !header(&response, "link").is_some_and(|links| links.contains("rel=\"next\"")) {
                return Ok(true);
            }
            if !wants_more {
                break;
            }
        }
        Ok(false)
    }
}

/// A string of a reply, on one line; empty if it is absent.
pub fn line(value: &Value) -> String {
    one_line(value.as_str().unwrap_or_default())
}

/// The items of an array in a reply.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// For a reply of 200 that is not what the API documents.
pub fn unexpected(path: &str) -> Error {
    Error::failed(format!(
        "the answer for `{path}` is not that of GitHub's API; `base` in {TABLE} must be like \
         https://api.github.com/repos/OWNER/REPOSITORY/"
    ))
}

fn parse(path: &str, response: &Response) -> Result<Value> {
    check(path, response)?;
    serde_json::from_slice(&response.body).map_err(|_| unexpected(path))
}

fn check(path: &str, response: &Response) -> Result<()> {
    let status = response.status;
    if status == 200 {
        return Ok(());
    }
    let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let message = line(&body["message"]);
    let said = format!("{status} {}", excerpt::head(&message, 200));
    let said = said.trim_end();
    let is_spent = header(response, "x-ratelimit-remaining") == Some("0");
    let is_limited = is_spent || header(response, "retry-after").is_some() || message.contains("rate limit");
    Err(match status {
        403 | 429 if is_limited || status == 429 => Error::unavailable(format!(
            "GitHub's rate limit is reached; try again {}. Requests with a token, from `headers_env` in \
             {TABLE}, have a higher limit",
            retry_time(response, is_spent)
        )),
        401 | 403 => Error::failed(format!(
            "GitHub refused `{path}` ({said}); check that the token in {TABLE} is valid and may read it"
        )),
        404 => Error::not_found(format!(
            "GitHub has no `{path}`; check the number, and `base` in {TABLE}. A private repository also \
             needs a token there"
        )),
        _ => Error::unavailable(format!("GitHub could not serve `{path}` ({said}); try again later")),
    })
}

fn retry_time(response: &Response, is_spent: bool) -> String {
    let number = |name| header(response, name)?.parse::<u64>().ok();
    match (number("retry-after"), number("x-ratelimit-reset")) {
        (Some(seconds), _) => format!("in {seconds} seconds"),
        (None, Some(time)) if is_spent => {
            let minutes = time.div_ceil(60);
            format!("at {:02}:{:02} UTC", minutes / 60 % 24, minutes % 60)
        }
        _ => "in a minute".into(),
    }
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}
