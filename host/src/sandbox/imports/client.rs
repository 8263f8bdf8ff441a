//! `client`

use super::{Answer, State};
use crate::arguments::Values;
use crate::capabilities::Capability;
use crate::contract::{Argument, client};

impl client::Host for State {
    fn ask_user(&mut self, key: String, message: String, fields: Vec<Argument>) -> Answer<Option<Values>> {
        Ok(self.conversation.ask_user(key, message, fields))
    }

    fn ask_model(&mut self, key: String, prompt: String, max_tokens: u32) -> Answer<String> {
        let granted = self.tenant.grants.require_sampling();
        self.trace.note(Capability::Sampling, "", "", &granted);
        Ok(granted.and_then(|()| self.conversation.ask_model(key, prompt, max_tokens)))
    }
}
