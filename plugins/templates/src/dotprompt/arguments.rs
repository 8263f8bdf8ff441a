//! The arguments that a prompt offers: declared ones, inferred ones and `step`.

use prompthost_sdk::wit::types::{Argument, ArgumentKind, Completion};
use serde_json::Value;

use super::compile::Inferred;
use super::mapping;
use super::needs::{MAIN, Needs, PROJECT};
use super::schema::Declared;
use super::shape::Shape;
use crate::common::{as_typed, likely_meant};
use crate::front_matter::Document;
use crate::{Fault, encode};

pub const STEP: &str = "step";

/// All arguments in their order, with their defaults. Keys for other names go to `warnings`.
pub fn collect(
    document: &Document,
    declared: Vec<Declared>,
    inferred: &[Inferred],
    steps: &[String],
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Declared>, Fault> {
    let (declared_count, mut all) = (declared.len(), declared);
    let inferred = inferred.iter().filter(|it| steps.is_empty() || it.name != STEP);
    all.extend(inferred.map(|it| Declared::new(&it.name, it.is_required(), it.shape())));

    let defaults = mapping(document, &["input", "default"])?;
    for (name, default) in defaults.clone() {
        let Some(at) = all.iter().position(|it| it.field.name == *name) else { continue };
        match default {
            Value::Bool(_) if at >= declared_count => all[at].field.shape = Shape::Boolean,
            Value::Array(_) if at >= declared_count => {
                all[at].field.shape = Shape::List(Box::new(Shape::Any))
            }
            Value::Object(_) if at >= declared_count => all[at].field.shape = Shape::Any,
            _ => {}
        }
        all[at].default = Some(default.clone());
    }
    for argument in all.iter_mut().filter(|it| it.default.is_some()) {
        argument.field.required = false;
    }
    if !steps.is_empty() {
        let default = defaults.clone().find(|(name, _)| *name == STEP).map(|(_, value)| value);
        add_step(&mut all, steps, default)
            .map_err(|it| it.at(document.line_at(&["input", "default", STEP])))?;
    }
    for argument in &all {
        check_default(argument)
            .map_err(|it| it.at(document.line_at(&["input", "default", &argument.field.name])))?;
    }

    for path in [&["input", "default"][..], &["example"], &["complete"]] {
        let names = || all.iter().map(|it| it.field.name.as_str());
        if let Some((name, _)) = mapping(document, path)?.find(|(name, _)| names().all(|it| it != *name)) {
            let line = document.line_at(&[path, &[name]].concat());
            let fault =
                Fault::new(format!("`{}` names `{name}`, which is no argument", path.join("."))).at(line);
            warnings.push(Fault {
                help: likely_meant(name, names()).map(|it| format!("did you mean `{it}`?")),
                ..fault
            });
        }
    }
    Ok(all)
}

fn add_step(all: &mut Vec<Declared>, steps: &[String], default: Option<&Value>) -> Result<(), Fault> {
    let at = all.iter().position(|it| it.field.name == STEP).unwrap_or_else(|| {
        let at = all.iter().rposition(|it| it.field.required).map_or(0, |last| last + 1);
        all.insert(at, Declared::new(STEP, false, Shape::Text));
        at
    });
    let names = || steps.iter().map(String::as_str);
    let default = default.and_then(as_typed).unwrap_or_else(|| "1".into());
    super::run::step_number(&names().collect::<Vec<_>>(), &default).map_err(|it| Fault::new(it.message))?;
    let step = &mut all[at];
    (step.field.required, step.field.shape, step.default) = (false, Shape::Text, Some(default.into()));
    step.description
        .get_or_insert_with(|| format!("Which step: 1 to {}, or {}", steps.len(), steps.join(", ")));
    Ok(())
}

fn check_default(argument: &Declared) -> Result<(), Fault> {
    let (name, shape) = (&argument.field.name, &argument.field.shape);
    let checked = match argument.default.as_ref().and_then(as_typed) {
        // The host splits this into items.
        Some(text) if matches!(shape, Shape::List(_)) && !text.starts_with('[') => Ok(()),
        Some(text) if !text.is_empty() => shape.read(text).map(drop),
        _ => Ok(()),
    };
    checked.map_err(|cause| Fault::new(format!("the default of `{name}` {cause}")))
}

/// An argument as the host takes it. What converting its value takes is added to `typed`.
pub fn offer(argument: Declared, completion: Completion, typed: &mut Vec<u8>) -> Argument {
    let Declared { field, title, description, default } = argument;
    let kind = match field.shape {
        Shape::Integer => ArgumentKind::Integer,
        Shape::Number => ArgumentKind::Number,
        Shape::Boolean => ArgumentKind::Boolean,
        Shape::List(_) => ArgumentKind::Items,
        Shape::Object { .. } => ArgumentKind::Json,
        Shape::Text | Shape::Flag | Shape::Any | Shape::Choice { .. } => ArgumentKind::Text,
    };
    let item = if let Shape::List(item) = &field.shape { item } else { &field.shape };
    let choices = if let Shape::Choice { values, .. } = item { values.clone() } else { Vec::new() };
    if !matches!(field.shape, Shape::Text | Shape::Choice { are_json: false, .. }) {
        encode(&(field.name.as_str(), &field.shape), typed);
    }
    let default = default.as_ref().and_then(as_typed).filter(|text| !text.is_empty());
    Argument {
        name: field.name,
        title,
        description,
        required: field.required,
        default,
        kind,
        choices,
        completion,
    }
}

/// Where the key `complete` says that an argument's suggestions come from.
pub fn completion(document: &Document, name: &str, needs: &mut Needs) -> Result<Completion, Fault> {
    let source = document.fields.get("complete").and_then(|sources| as_typed(&sources[name]));
    let Some(source) = source else { return Ok(Completion::None) };
    let (kind, label) =
        source.split_once(':').map_or((&*source, None), |(kind, label)| (kind, Some(label.trim())));
    let (capability, completion) = match kind {
        "files" => ("files", Completion::Paths(label.unwrap_or(PROJECT).into())),
        "tables" => ("database", Completion::Tables(label.unwrap_or(MAIN).into())),
        "branches" if label.is_none() => ("git", Completion::Branches),
        _ => {
            return Err(Fault::new(format!("`{source}` is no source of completions"))
                .at(document.line_at(&["complete", name]))
                .help("use `files`, `files:LABEL`, `tables`, `tables:LABEL` or `branches`"));
        }
    };
    needs.add(capability, label.unwrap_or_default(), false)?;
    Ok(completion)
}
