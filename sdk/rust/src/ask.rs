//! Questions to the client. Pass their errors on with `?`: the first call fails with `waiting`,
//! the host asks, and the prompt runs again and finds the answer under the same `key`.

use crate::wit::client;
use crate::wit::types::Argument;
use crate::{Arguments, FromArgument, Result, field};

/// Asks the user for one value, in a field called `name`. `None`: they declined.
pub fn value<T: FromArgument>(key: &str, message: &str, name: &str) -> Result<Option<T>> {
    user(key, message, &[field::<T>(name)])?.map(|answers| answers.parse(name)).transpose()
}

/// Asks the user to fill in a form, whose fields come from [`field`]. `None`: they declined.
pub fn user(key: &str, message: &str, fields: &[Argument]) -> Result<Option<Arguments>> {
    Ok(client::ask_user(key, message, fields)?.map(Arguments))
}

/// Asks the client's model. The prompt should declare `needs(sampling, …)`.
pub fn model(key: &str, prompt: &str, max_tokens: u32) -> Result<String> {
    client::ask_model(key, prompt, max_tokens)
}
