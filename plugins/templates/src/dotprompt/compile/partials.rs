//! Expands partials into the template that includes them.

use super::Compiler;
use super::variables::{Frame, Use};
use crate::dotprompt::asset;
use crate::dotprompt::helper::Helper;
use crate::dotprompt::program::{Op, Seq};
use crate::dotprompt::syntax::{Fragment, Operands};
use crate::{Fault, encode, front_matter, read_source};

/// What a partial calls the content of `{{#> name}}…{{/name}}`.
const BLOCK: &str = "@partial-block";

impl Compiler<'_> {
    pub(super) fn partial(
        &mut self,
        name: &str,
        operands: &Operands,
        indent: &str,
        block: Option<&Fragment>,
        code: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        if name.is_empty() || operands.positional.len() > 1 {
            return Err(Fault::new("a partial takes a fixed name, then one value at most")
                .help("write `{{> name key=value}}`"));
        }
        let encoded = self.operands(&operands.positional, operands, Use::Value)?;
        let (this, options) = encoded.shapes.split_at(operands.positional.len());
        let names =
            operands.options.iter().map(|(key, _)| key.clone()).zip(options.iter().copied()).collect();

        let mut body = Vec::new();
        self.frames.push(Frame { this: this.first().copied(), is_loop: false, names });
        self.enclosing.push(Helper::Partial);
        self.expand(name, indent, block, &mut body)?;
        self.enclosing.pop();
        self.frames.pop();

        if operands.is_empty() {
            code.extend(body);
        } else {
            let (call, body) = (encoded.call(Helper::Partial), Seq::new(&body));
            encode(&Op::Block { call, aliases: Seq::new(&[]), body, otherwise: Seq::new(&[]) }, code);
        }
        Ok(())
    }

    fn expand(
        &mut self,
        name: &str,
        indent: &str,
        block: Option<&Fragment>,
        code: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        // An inline partial sees only those that were defined before it, and so never itself.
        let inline = self.inline_partials.iter().rposition(|(defined, _)| defined == name);
        let outer = inline.unwrap_or(self.inline_partials.len());
        let hidden = self.inline_partials.split_off(outer);
        let path = if inline.is_none() { asset::partial(self.folder(), name) } else { None };
        let as_block = block.map(|block| (BLOCK.to_owned(), block.clone()));
        match (hidden.first(), path, block) {
            (Some((_, content)), ..) => {
                self.inline_partials.extend(as_block);
                self.fragment(content, code)?;
            }
            (_, Some(path), _) => {
                self.inline_partials.extend(as_block);
                self.file(path, indent, code)?;
            }
            (_, _, Some(default)) => self.fragment(default, code)?,
            _ => {
                let folder = asset::folder_of(name);
                let help = format!(
                    "create `{folder}_{}.prompt` in this prompt's folder or above",
                    &name[folder.len()..]
                );
                return Err(Fault::new(format!("there is no partial `{name}`")).help(help));
            }
        }
        self.inline_partials.truncate(outer);
        self.inline_partials.extend(hidden);
        Ok(())
    }

    fn fragment(&mut self, fragment: &Fragment, code: &mut Vec<u8>) -> Result<(), Fault> {
        self.size.add(fragment.size.tags, fragment.size.bytes)?;
        self.nodes(&fragment.nodes, code)
    }

    fn file(&mut self, path: String, indent: &str, code: &mut Vec<u8>) -> Result<(), Fault> {
        if let Some(start) = self.files.iter().position(|including| *including == path) {
            let chain = self.files[start..].join(" > ");
            return Err(Fault::new(format!("the partial `{path}` includes itself: {chain} > {path}")));
        }
        let text = read_source(&path).map_err(|error| Fault::new(error.message))?;
        self.files.push(path);
        let document = front_matter::split(&text).map_err(|fault| fault.at(1))?;
        // The source is indented, so that the values that it inserts stay as they are.
        let lines = document.body.split_inclusive('\n');
        self.size.add(
            0,
            (text.len() - document.body.len())
                .saturating_add(indent.len().saturating_mul(lines.clone().count())),
        )?;
        let source: String = lines.flat_map(|line| [if line == "\n" { "" } else { indent }, line]).collect();
        self.template(&source, document.body_line, code)?;
        self.files.pop();
        Ok(())
    }
}
