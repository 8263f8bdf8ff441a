//! `generate-api-docs`

use prompthost_sdk::{Choice, Reply, Result, prompt};

use super::source::Source;

#[derive(Clone, Copy, Choice)]
pub enum Format {
    Markdown,
    Openapi,
    Jsdoc,
}

const REQUEST: &str = "\
For each endpoint, give:

1. The method and full path, and one sentence on what it does.
2. Inputs: path, query, header and body fields, with their types, defaults and limits, and which are \
required.
3. Responses: each success status with its body, and a realistic example.
4. Errors: each status that the code can return, and what causes it.
5. Authentication: the credentials and permissions that it requires, or that it checks none.

Document what the code does, not what such an API usually does. Where something is decided elsewhere, \
such as in middleware or an imported type, mark it as unknown. If the code defines no endpoints, \
document its public functions in the same way.

";

/// Document each endpoint in a file: method, inputs, responses, errors and authentication.
#[prompt(
    title = "Generate API docs",
    example(file = "@app.get(\"/health\")\ndef health():\n    return {\"ok\": True}"),
    needs(files = "project", reason = "to read the file that defines the endpoints", optional)
)]
pub fn generate_api_docs(
    /// The file that defines the endpoints, such as src/routes.py
    #[arg(paths = "project")]
    file: String,
    /// What to write: markdown, openapi or jsdoc
    #[arg(default = Format::Markdown)]
    format: Format,
) -> Result<Reply> {
    let source = Source::open(file)?;
    let reply = Reply::new()
        .describe(format!("API docs for {}, {format}", source.name()))
        .text(format!("Document the API that {} defines.\n\n", source.mention()));
    Ok(source.show(reply).text(REQUEST).text(match format {
        Format::Markdown => {
            "Write Markdown: a table of all endpoints, then a section for each, with a curl example."
        }
        Format::Openapi => {
            "Write one valid OpenAPI 3.1 document in YAML, with an `operationId` for each endpoint, and \
             shared schemas and security schemes under `components`."
        }
        Format::Jsdoc => {
            "Write a JSDoc comment for each handler, above its unchanged signature, with `@param`, \
             `@returns`, `@throws` and `@example`. In a language that has no JSDoc, write its own kind of \
             doc comment."
        }
    }))
}
