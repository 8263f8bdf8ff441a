//! The helper for granted HTTP bases.

use prompthost_sdk::wit::http;
use prompthost_sdk::{Error, Result, format};

use super::{Given, Operands};
use crate::common::as_typed;
use crate::dotprompt::shape::parse_in_place;

pub fn get(operands: &Operands, is_written: bool) -> Result<Given<'static>> {
    let (label, path) = (operands.text(0), operands.text(1));
    let query = operands.options.iter().filter(|(key, _)| *key != "accept");
    let query: Vec<_> = query.filter_map(|(key, value)| Some((key.to_string(), as_typed(value)?))).collect();
    let response = http::open(&label)?.get(&path, &query, operands.option("accept").as_str())?;

    let body =
        String::from_utf8(response.body).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into());
    let status = response.status;
    if !(200..300).contains(&status) {
        let message =
            format::one_line(&format!("`{label}` answered {status} for `{path:.200}`: {body:.200}"));
        return Err(match status {
            404 | 410 => Error::not_found(message),
            429 | 500.. => Error::unavailable(message),
            _ => Error::failed(message),
        });
    }
    let mut given = Given::shortenable(&format!("{label}: {path}"), body);
    if !is_written {
        parse_in_place(given.value.to_mut());
    }
    Ok(given)
}
