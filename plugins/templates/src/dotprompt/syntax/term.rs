//! What is inside one tag, read by the handlebars crate.

use handlebars::template::{BlockParam, HelperTemplate, Parameter, TemplateElement};
use handlebars::{PathSeg, Template};
use serde_json::Value;

use super::scan::ESCAPE_HELP;
use crate::Fault;
use crate::dotprompt::limits::{MAX_OPERANDS, MAX_TAG_BYTES, check_count};
use crate::dotprompt::program::Origin;

/// Something that has a value.
#[derive(Debug)]
pub enum Term {
    Literal(Value),
    Path(Path),
    Call(String, Operands),
}

#[derive(Debug)]
pub struct Path {
    pub origin: Origin,
    pub names: Vec<String>,
    /// As it stands in the tag.
    pub written: String,
}

#[derive(Debug, Default)]
pub struct Operands {
    pub positional: Vec<Term>,
    /// `key=value`, in the order in which they were written.
    pub options: Vec<(String, Term)>,
    /// `as |item index|`
    pub aliases: Vec<String>,
}

impl Term {
    /// The name, if this is nothing more.
    pub fn bare_name(&self) -> Option<&str> {
        match self {
            Term::Path(Path { origin: Origin::Nearest(0), names, .. }) if names.len() == 1 => Some(&names[0]),
            _ => None,
        }
    }

    pub fn literal_text(&self) -> Option<&str> {
        if let Term::Literal(value) = self { value.as_str() } else { None }
    }
}

impl Operands {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        check_count(text.len(), MAX_TAG_BYTES, "bytes in this tag")?;
        // `.` is `this`, which the crate's grammar lacks.
        let text = if text == "." { "this" } else { text };
        let template = Template::compile(&["{{#tag ", text, " }}{{/tag}}"].concat());
        match template.as_ref().map(|template| &template.elements[..]) {
            Ok([TemplateElement::HelperBlock(tag)]) => Self::of(tag, text),
            _ => Err(unreadable(text)),
        }
    }

    fn of(tag: &HelperTemplate, text: &str) -> Result<Self, Fault> {
        check_count(tag.params.len() + tag.hash.len(), MAX_OPERANDS, "operands in this tag")?;
        let mut operands = Self::default();
        for parameter in &tag.params {
            operands.positional.push(term(parameter, text)?);
        }
        // The crate keeps options in a hash map, but arguments are listed in the order of their use.
        let mut places = Vec::new();
        for (key, parameter) in &tag.hash {
            let place = (text.find(&format!("{key}=")), key);
            let at = places.partition_point(|other| *other < place);
            places.insert(at, place);
            operands.options.insert(at, (key.clone(), term(parameter, text)?));
        }
        let aliases = match &tag.block_param {
            Some(BlockParam::Single(item)) => vec![item],
            Some(BlockParam::Pair((item, index))) => vec![item, index],
            _ => Vec::new(),
        };
        operands.aliases.extend(aliases.into_iter().filter_map(Parameter::as_name).map(String::from));
        Ok(operands)
    }

    pub fn option(&self, key: &str) -> Option<&Term> {
        self.options.iter().find(|(name, _)| name == key).map(|(_, term)| term)
    }

    pub fn is_empty(&self) -> bool {
        self.positional.is_empty() && self.options.is_empty() && self.aliases.is_empty()
    }
}

pub fn unreadable(text: &str) -> Fault {
    let shown: String = text.lines().next().unwrap_or_default().chars().take(60).collect();
    Fault::new(format!("`{shown}` is not valid in a tag"))
        .help(format!("a tag holds a name, `name|fallback`, or a helper and its operands; {ESCAPE_HELP}"))
}

fn term(parameter: &Parameter, text: &str) -> Result<Term, Fault> {
    Ok(match parameter {
        Parameter::Literal(value) => Term::Literal(value.clone()),
        Parameter::Path(parsed) => Term::Path(path(parsed)),
        Parameter::Subexpression(call) => match call.as_element() {
            TemplateElement::Expression(call) => {
                Term::Call(call.name.as_name().unwrap_or_default().into(), Operands::of(call, text)?)
            }
            _ => return Err(unreadable(text)),
        },
        _ => return Err(unreadable(text)),
    })
}

fn path(parsed: &handlebars::Path) -> Path {
    let levels = |count: usize| count.min(u8::MAX.into()) as u8;
    let (segments, written) = match parsed {
        handlebars::Path::Local((_, name, written)) if name == "root" => {
            return Path { origin: Origin::Root, names: Vec::new(), written: written.clone() };
        }
        handlebars::Path::Local((up, name, written)) => {
            return Path {
                origin: Origin::Loop(levels(*up)),
                names: vec![name.clone()],
                written: written.clone(),
            };
        }
        handlebars::Path::Relative(relative) => relative,
    };
    let named =
        |segment: &PathSeg| if let PathSeg::Named(name) = segment { Some(name.clone()) } else { None };
    let names: Vec<_> = segments.iter().filter_map(named).collect();
    let rest = written.trim_start_matches("../");
    let up = levels((written.len() - rest.len()) / 3);
    let origin = if written.starts_with("@root") {
        Origin::Root
    } else if names.is_empty() || ["this.", "this/", "./"].iter().any(|this| rest.starts_with(this)) {
        Origin::This(up)
    } else {
        Origin::Nearest(up)
    };
    Path { origin, names, written: written.clone() }
}
