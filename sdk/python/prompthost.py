"""The prompthost SDK for Python: declare prompts with `@prompt`, and export them with `Pack`."""

import dataclasses
import inspect
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, groupby
from types import NoneType, UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin, get_type_hints
from urllib.parse import quote

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports import (
    assets,
    client,
    clock,
    database,
    files,
    git,
    http,
    log,
    notes,
    related,
    settings,
)
from wit_world.imports import types as wit
from wit_world.imports.types import ErrorKind, Message, ProposedQuery, Rendering

__all__ = [
    "Argument", "Branch", "Branches", "Cut", "Err", "ErrorKind", "Message", "Output", "Pack",
    "Paths", "ProjectPath", "Prompt", "ProposedQuery", "Rendering", "TableName", "Tables", "ask",
    "assets", "assistant", "attachment", "audio", "client", "clock", "database", "error",
    "escape_regex", "fence", "fence_for", "fence_parts", "fenced", "field", "files", "format_blame",
    "format_cell", "format_changes", "format_columns", "format_findings", "format_full_log",
    "format_hidden_changes", "format_log", "format_numbered", "format_patch", "format_related",
    "format_rows", "format_show", "format_size", "format_status", "format_tags", "format_tree",
    "git", "http", "image", "language_of", "link", "log", "media_type", "need", "notes", "one_line",
    "prompt", "related", "schema", "search_query", "selection", "settings", "shortenable",
    "shortenable_fence", "text", "token_budget", "url_segment", "user", "wit",
]  # fmt: skip

Output = str | list[Message] | Rendering
"""What a prompt returns: the user's words, messages, or messages with a description."""

Cut = Literal["end", "start", "diff"]
"""What a source loses to the token budget: its end, a log's start, or some of each file's diff."""

Paths = wit.Completion_Paths
Tables = wit.Completion_Tables
Branches = wit.Completion_Branches
Completer = Callable[[str, dict[str, str]], list[str]]
_Texts = list[str] | tuple[str, ...]
_T = TypeVar("_T")


# Results


def error(kind: ErrorKind, message: str) -> Err[wit.Error]:
    """A failure to raise, of the same type as the host's."""
    return Err(wit.Error(kind, message))


def user(part: str | wit.Content) -> Message:
    """A message from the user."""
    return Message(wit.Role.USER, text(part) if isinstance(part, str) else part)


def assistant(part: str | wit.Content) -> Message:
    """A message from the assistant."""
    return Message(wit.Role.ASSISTANT, user(part).content)


def text(*pieces: str | list[wit.Span]) -> wit.Content:
    """Pieces of text, joined with nothing between them."""
    spans = ([wit.Span(piece, None)] if isinstance(piece, str) else piece for piece in pieces)
    return wit.Content_Text([span for piece in spans for span in piece])


@dataclass
class _Shortening:
    cut: Cut | None
    low_priority: bool


@dataclass
class _NotedSpan(_Shortening, wit.Span):
    pass


@dataclass
class _NotedAttachment(_Shortening, wit.Attachment):
    pass


def shortenable(
    body: str, source: str, *, cut: Cut | None = None, low_priority: bool = False
) -> list[wit.Span]:
    """Text from `source` that may be cut when the prompt is over the token budget.

    With `low_priority`, it is cut before anything else is. That and `cut` hold for all text from
    `source`.
    """
    if cut or low_priority:
        return [_NotedSpan(body, source, cut, low_priority)]
    return [wit.Span(body, source)]


def fenced(
    code: str,
    source: str,
    *,
    language: str | None = None,
    cut: Cut | None = None,
    low_priority: bool = False,
) -> list[wit.Span]:
    """A shortenable code block for `text`, in the language that the name `source` suggests."""
    opening, closing = fence_parts(code, language_of(source) if language is None else language)
    # A cut must not take away the line break that the closing fence relies on.
    body = shortenable(code.removesuffix("\n"), source, cut=cut, low_priority=low_priority)
    return [wit.Span(opening, None), *body, wit.Span("\n" + closing.lstrip(), None)]


def shortenable_fence(code: str, source: str, language: str = "") -> list[wit.Span]:
    """As `fenced`, with no language unless one is given."""
    return fenced(code, source, language=language)


def image(data: bytes, mime_type: str) -> wit.Content:
    """An image, such as `image(data, "image/png")`."""
    return wit.Content_Image(wit.Media(mime_type, data))


def audio(data: bytes, mime_type: str) -> wit.Content:
    """A sound, such as `audio(data, "audio/wav")`."""
    return wit.Content_Audio(wit.Media(mime_type, data))


def attachment(
    name: str,
    contents: str | bytes,
    *,
    mime_type: str | None = None,
    may_shorten: bool = False,
    cut: Cut | None = None,
    low_priority: bool = False,
) -> wit.Content:
    """A document that travels with the prompt. Without a MIME type, the host goes by the name.

    It is shortenable with `may_shorten`, `cut` or `low_priority`.
    """
    body = wit.Body_Text(contents) if isinstance(contents, str) else wit.Body_Bytes(contents)
    if cut or low_priority:
        return wit.Content_Attachment(
            _NotedAttachment(name, mime_type, body, True, cut, low_priority)
        )
    return wit.Content_Attachment(wit.Attachment(name, mime_type, body, may_shorten))


def link(path: str, description: str | None = None) -> wit.Content:
    """A link to an asset that is among the prompt's `resources`."""
    return wit.Content_Link(wit.Link(path, description))


# Data

_token_budget = 2**32 - 1


def token_budget() -> int:
    """The most tokens that this render may hold, at three bytes of text to a token."""
    return _token_budget


def search_query(
    pattern: str,
    *,
    is_regex: bool = False,
    ignore_case: bool = False,
    whole_word: bool = False,
    globs: _Texts = (),
    context: int = 0,
    limit: int = 100,
) -> files.Query:
    """For `folder.search`. By default, lines that hold `pattern` as plain text, in any file."""
    return files.Query(
        pattern, is_regex, ignore_case, whole_word, _listed("globs", globs), context, limit
    )


def selection(*, paths: _Texts = (), exclude: _Texts = ()) -> git.Selection:
    """Files, folders or patterns for git's functions. By default, every file."""
    return git.Selection(_listed("paths", paths), _listed("exclude", exclude))


def schema(connection: database.Connection, *, table: str | None = None, goal: str = "") -> str:
    """One table, or all granted tables and views, as SQL.

    Where all would take over half the token budget, the tables that `goal` names and their
    neighbours come first, and the rest are listed by name.
    """
    return connection.schema(table, goal, min(_token_budget // 2 * 3, 2**32 - 1))


def _listed(name: str, texts: Iterable[str]) -> list[str]:
    """The build checks no types, and a string would pass for a list of its letters."""
    if isinstance(texts, str):
        raise TypeError(f"`{name}` takes a list; write [{texts!r}]")
    return list(texts)


# Arguments


@dataclass(frozen=True, eq=False)
class Argument:
    """What a parameter's type cannot say: `Annotated[str, Argument("Path to read")]`."""

    description: str | None = None
    title: str | None = None
    complete: Paths | Tables | Branches | Completer | None = None
    """A function gets the text typed so far and the other arguments."""


@dataclass(frozen=True, eq=False)
class _Name:
    """Marks text that names something of the host's. It completes by itself and implies a need."""

    thing: str
    complete: Paths | Tables | Branches


ProjectPath = Annotated[str, _Name("file", Paths("project"))]
"""A path in the user's project."""

TableName = Annotated[str, _Name("table", Tables("main"))]
"""A table of the database `main`, or of the one that `Argument(complete=Tables(…))` names."""

Branch = Annotated[str, _Name("branch", Branches())]
"""A branch, or any other revision, of the project's repository."""

_KINDS: dict[object, wit.ArgumentKind] = {
    str: wit.ArgumentKind.TEXT,
    int: wit.ArgumentKind.INTEGER,
    float: wit.ArgumentKind.NUMBER,
    bool: wit.ArgumentKind.BOOLEAN,
    object: wit.ArgumentKind.JSON,
}

_ITEM_RULES = {
    wit.ArgumentKind.INTEGER: (r"[+-]?[0-9]+", "a whole number"),
    wit.ArgumentKind.NUMBER: (
        r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?",
        "a number such as 2.5",
    ),
    wit.ArgumentKind.BOOLEAN: ("true|false", "true or false"),
}


def _encode(value: object, kind: wit.ArgumentKind) -> str:
    if isinstance(value, str) and kind is not wit.ArgumentKind.JSON:
        return value
    return json.dumps(value, ensure_ascii=False)


def _decode(given: str, kind: wit.ArgumentKind) -> object:
    """The host has checked `given` against `kind`."""
    match kind:
        case wit.ArgumentKind.TEXT:
            return given
        case wit.ArgumentKind.INTEGER:
            return int(given)
        case wit.ArgumentKind.NUMBER:
            return float(given)
        case wit.ArgumentKind.ITEMS:
            return [_encode(item, wit.ArgumentKind.TEXT) for item in json.loads(given)]
        case wit.ArgumentKind.BOOLEAN | wit.ArgumentKind.JSON:
            return json.loads(given)


def _unwrap(hint: object) -> tuple[object, tuple[object, ...]]:
    """Takes `Annotated` and `| None` off a type, in either order. Outer annotations come first."""
    origin, members = get_origin(hint), get_args(hint)
    if origin is Annotated:
        inner, annotations = _unwrap(members[0])
        return inner, members[1:] + annotations
    if origin in (Union, UnionType) and len(members) == 2 and NoneType in members:
        return _unwrap(next(each for each in members if each is not NoneType))
    return hint, ()


class _Parameter:
    """One parameter of a prompt or a form."""

    def __init__(self, name: str, hint: object, default: object) -> None:
        inner, annotations = _unwrap(hint)
        is_list = get_origin(inner) is list
        if is_list:
            inner, of_items = _unwrap(get_args(inner)[0])
            annotations += of_items
        choices = list(get_args(inner)) if get_origin(inner) is Literal else []
        single = _KINDS.get(str if choices else inner)
        is_json_list = is_list and single is wit.ArgumentKind.JSON
        if single is None or is_json_list or not all(isinstance(each, str) for each in choices):
            raise TypeError(
                f"`{name}` has a type that no argument can have; "
                "use str, int, float, bool, a Literal of strings, a list of one of these, or object"
            )
        about = next((each for each in annotations if isinstance(each, Argument)), Argument())
        self.named = next((each for each in annotations if isinstance(each, _Name)), None)
        self.single = single
        self.completer = about.complete if callable(about.complete) else None
        source = None if callable(about.complete) else about.complete
        self.source = source or (self.named.complete if self.named else None)
        kind = wit.ArgumentKind.ITEMS if is_list else single
        required = default is inspect.Parameter.empty
        self.field = wit.Argument(
            name=name,
            title=about.title,
            description=about.description,
            required=required,
            default=None if required or default is None else _encode(default, kind),
            kind=kind,
            choices=choices,
            completion=(
                wit.Completion_Pack() if self.completer else self.source or wit.Completion_None_()
            ),
        )

    def refine(self, value: object) -> object:
        """Trims a name, and reads the items of a list, which the host leaves as text."""
        if self.field.kind is wit.ArgumentKind.ITEMS and isinstance(value, list):
            return [self._item(item) for item in value]
        return value.strip() if self.named and isinstance(value, str) else value

    def _item(self, given: str) -> object:
        pattern, rule = _ITEM_RULES.get(self.single, (None, ""))
        if pattern and not re.fullmatch(pattern, given):
            message = f"argument `{self.field.name}` must be a list in which each item is {rule}"
            raise error(ErrorKind.INVALID_ARGUMENT, message)
        return self.refine(_decode(given, self.single))

    def implied_need(self) -> wit.Need | None:
        if self.named is None:
            return None
        reason = f"to read the {self.named.thing} given as `{self.field.name}`"
        match self.source:
            case Paths(label):
                return need("files", label, reason=reason, required=self.field.required)
            case Tables(label):
                return need("database", label, reason=reason, required=self.field.required)
            case _:
                return need("git", reason=reason, required=self.field.required)


def _parameters_of(function: Callable[..., object]) -> dict[str, _Parameter]:
    hints = get_type_hints(function, include_extras=True)
    return {
        key: _Parameter(key, hints.get(key, str), parameter.default)
        for key, parameter in inspect.signature(function).parameters.items()
    }


def _values(
    given: list[tuple[str, str]], fields: list[wit.Argument], parameters: Mapping[str, _Parameter]
) -> dict[str, object]:
    kinds = {each.name: each.kind for each in fields}
    values = {key: _decode(value, kinds[key]) for key, value in given}
    return values | {
        key: each.refine(values[key]) for key, each in parameters.items() if key in values
    }


def field(name: str, hint: object = str, default: object = inspect.Parameter.empty) -> wit.Argument:
    """An argument as the host takes it; also a field for `client.ask_user`."""
    return _Parameter(name, hint, default).field


def ask(key: str, message: str, form: Callable[..., _T]) -> _T | None:
    """Asks the user to fill in the fields of a dataclass. `None`: they declined.

    Do not catch its error: the first call fails with `WAITING`, the host asks, and the prompt runs
    again and finds the answer under `key`.
    """
    parameters = _parameters_of(form)
    fields = [each.field for each in parameters.values()]
    answers = client.ask_user(key, message, fields)
    return None if answers is None else form(**_values(answers, fields, parameters))


# Prompts and packs


def need(
    capability: Literal["files", "database", "git", "http", "sampling"],
    label: str = "",
    *,
    reason: str,
    required: bool = True,
) -> wit.Need:
    """Something that a prompt asks the operator for. `git` and `sampling` have no label."""
    return wit.Need(capability, label, reason, required)


def _needs_of(declared: Sequence[wit.Need], parameters: Iterable[_Parameter]) -> list[wit.Need]:
    """The declared needs, and those that arguments imply."""
    needs = [replace(each) for each in declared]
    for implied in filter(None, (each.implied_need() for each in parameters)):
        for each in needs:
            if (each.capability, each.label) == (implied.capability, implied.label):
                each.required |= implied.required
                break
        else:
            needs.append(implied)
    return needs


@dataclass(frozen=True)
class Prompt:
    """A declared prompt, for `Pack.prompts`."""

    description: wit.Prompt
    function: Callable[..., Output]
    completers: dict[str, Completer]
    parameters: dict[str, _Parameter] = dataclasses.field(default_factory=dict)
    # These wait for `describe`, as the host answers no call while the pack is built.
    icons: _Texts = ()
    when: str | None = None
    user_invocable: bool = True
    disable_model_invocation: bool = False
    rest: str | Literal[False] | None = None

    def is_on(self) -> bool:
        return self.when is None or settings.get(self.when) not in (None, "false", "0", "")

    def describe(self, problems: list[wit.Problem]) -> wit.Prompt:
        name, icons = self.description.name, list(self.description.icons)
        if self.rest is not None:
            notes.set(name, "rest", self.rest or "false")
        if not self.user_invocable:
            notes.set(name, "user-invocable", "false")
        if self.disable_model_invocation:
            notes.set(name, "model-invocable", "false")
        for path in self.icons:
            try:
                icons.append(wit.Icon(media_type(path) or "", assets.read(path)))
            except Err as caught:
                message = f"an icon of `{name}` is left out: {caught.value.message}"
                cure = "add it with `prompthost pack FOLDER --component PACK.wasm`"
                problems.append(wit.Problem(wit.Severity.WARNING, None, None, message, cure))
        return replace(self.description, icons=icons)


def prompt(
    *,
    name: str | None = None,
    title: str | None = None,
    description: str | None = None,
    needs: Sequence[wit.Need] = (),
    queries: Sequence[ProposedQuery] = (),
    example: Mapping[str, object] | None = None,
    icons: _Texts = (),
    resources: _Texts = (),
    when: str | None = None,
    user_invocable: bool = True,
    disable_model_invocation: bool = False,
    rest: str | Literal[False] | None = None,
) -> Callable[[Callable[..., Output]], Prompt]:
    """Declares a prompt, whose arguments are the function's parameters.

    The name defaults to the function's with `-` for `_`, and the description to its docstring.
    Health checks render with `example`. `queries` are for the operator to copy into the config.
    `icons` and `resources` are paths of assets, and `when` is a setting that switches the prompt
    on. `user_invocable=False` keeps it out of the user's menu, and `disable_model_invocation`
    from the model's tools. `rest` is the argument that takes the rest of a typed line; `False`
    makes that a remark.
    """

    def declare(function: Callable[..., Output]) -> Prompt:
        parameters = _parameters_of(function)
        if unknown := [key for key in example or {} if key not in parameters]:
            raise TypeError(f"`{function.__name__}` has no argument `{unknown[0]}` for its example")
        encoded_example = [
            (key, _encode(value, parameters[key].field.kind))
            for key, value in (example or {}).items()
            if value is not None
        ]
        described = wit.Prompt(
            name=name or function.__name__.replace("_", "-"),
            title=title,
            description=description or inspect.getdoc(function),
            icons=[],
            arguments=[each.field for each in parameters.values()],
            example=None if example is None else encoded_example,
            resources=_listed("resources", resources),
            needs=_needs_of(needs, parameters.values()),
            queries=list(queries),
            prepared=b"",
        )
        return Prompt(
            described,
            function,
            {key: each.completer for key, each in parameters.items() if each.completer},
            parameters,
            _listed("icons", icons),
            when,
            user_invocable,
            disable_model_invocation,
            rest,
        )

    return declare


def _reporting_errors(work: Callable[[], _T]) -> _T:
    """The bindings trap on any exception but an `Err`."""
    try:
        return work()
    except Err:
        raise
    except (Exception, SystemExit) as cause:
        raise error(ErrorKind.FAILED, f"{type(cause).__name__}: {cause}") from cause


def _to_rendering(output: object) -> Rendering:
    if isinstance(output, Rendering):
        return output
    if isinstance(output, str):
        return Rendering(None, [user(output)])
    if isinstance(output, list) and all(isinstance(each, Message) for each in output):
        return Rendering(None, output)
    raise error(ErrorKind.FAILED, "the prompt gave no messages; return a string or messages")


def _note_shortenings(rendering: Rendering) -> Rendering:
    """Tells the host how to cut the sources that the prompt kept."""

    def note(source: str | None, part: object) -> None:
        if source is not None and isinstance(part, _Shortening):
            if part.cut:
                notes.set(source, "cut", part.cut)
            if part.low_priority:
                notes.set(source, "priority", "low")

    for message in rendering.messages:
        match message.content:
            case wit.Content_Attachment(document):
                note(document.name, document)
            case wit.Content_Text(spans):
                for span in spans:
                    note(span.source, span)
    return rendering


class Pack(exports.Prompts):
    """What the app module must export, as a subclass named `Prompts` that sets these four."""

    name: str
    version: str
    description: str
    prompts: Sequence[Prompt]

    def describe(self) -> wit.Manifest:
        problems: list[wit.Problem] = []
        described = [each.describe(problems) for each in self.prompts if each.is_on()]
        return wit.Manifest(self.name, self.version, self.description, described, problems)

    def render(
        self, prompt: str, arguments: list[tuple[str, str]], prepared: bytes, token_budget: int
    ) -> Rendering:
        global _token_budget
        _token_budget = token_budget
        found = self._find(prompt)

        def call() -> Rendering:
            values = _values(arguments, found.description.arguments, found.parameters)
            return _note_shortenings(_to_rendering(found.function(**values)))

        return _reporting_errors(call)

    def complete(
        self,
        prompt: str,
        argument: str,
        typed: str,
        arguments: list[tuple[str, str]],
        prepared: bytes,
    ) -> list[str]:
        completer = self._find(prompt).completers.get(argument)
        if completer is None:
            return []
        return _reporting_errors(lambda: list(completer(typed, dict(arguments))))

    def _find(self, name: str) -> Prompt:
        for each in self.prompts:
            if each.description.name == name:
                return each
        raise error(ErrorKind.NOT_FOUND, f"this pack has no prompt `{name}`")


# Layouts. Each says so when a cap left something out, and no value can add a line or a column to
# one. None ends in a line break, except a diff.

_ESCAPES = {
    **{code: f"\\u{{{code:x}}}" for code in (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)},
    **str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"}),
}


def one_line(value: str) -> str:
    r"""`value` with its line breaks and other control characters as escapes, such as `\n`."""
    return value.translate(_ESCAPES)


def _source_line(line: str) -> str:
    """As `one_line`, but tabs stay: they are the indentation of code."""
    return "\t".join(map(one_line, line.split("\t")))


def _lines_of(body: str) -> list[str]:
    """`splitlines` would also split at a form feed, and so number lines wrongly."""
    lines = re.split(r"\r?\n", body)
    return lines if lines[-1] else lines[:-1]


def escape_regex(value: str) -> str:
    """A pattern for `search_query` that matches just `value`. `re.escape` is for another syntax."""
    return re.sub(r"[-\\.+*?()|\[\]{}^$#&~]", r"\\\g<0>", value)


def url_segment(value: str) -> str:
    """`value` as one segment of a URL's path: all but letters, digits and `-._~` is encoded."""
    return quote(value, safe="")


def fence_for(code: str) -> str:
    """A run of backticks that nothing in `code` can close."""
    runs: list[str] = re.findall("``+", code)
    return max(runs, key=len, default="``") + "`"


def fence_parts(code: str, language: str = "") -> tuple[str, str]:
    """What goes before and after `code` to make it a code block."""
    ticks = fence_for(code)
    opening = ticks + re.sub(r"[`\s]", "", language) + "\n"
    return opening, ticks if code.endswith("\n") else "\n" + ticks


def fence(code: str, language: str = "") -> str:
    """`code` in a fence that nothing inside it can close. Put it at the start of a line."""
    return code.join(fence_parts(code, language))


def format_rows(result: database.Rows) -> str:
    """A Markdown table."""

    def line(cells: Iterable[str]) -> str:
        escaped = (one_line(cell.replace("\\", "\\\\").replace("|", "\\|")) for cell in cells)
        return "|" + "".join(f" {cell} |" for cell in escaped)

    lines = [line(result.columns), line("---" for _ in result.columns)]
    lines += (line(map(format_cell, row)) for row in result.rows)
    if result.truncated:
        lines.append(f"\n[truncated: rows after the first {len(result.rows)} left out]")
    elif not result.rows:
        lines.append("\n(no rows)")
    return "\n".join(lines)


def format_cell(value: database.Value) -> str:
    """One value as text, with nothing escaped. Bytes show only as their number."""
    match value:
        case database.Value_Null():
            return "NULL"
        case database.Value_Boolean(flag):
            return "true" if flag else "false"
        case database.Value_Real(number):
            # As Rust writes it.
            return re.sub(r"e\+?(-?)0?", r"e\1", repr(number)).replace("nan", "NaN")
        case database.Value_Bytes(data):
            return f"[{len(data)} bytes]"
        case _:
            return str(value.value)


def format_columns(columns: Sequence[database.Column]) -> str:
    """Column definitions as in `CREATE TABLE`, one a line."""
    key = [_identifier(column.name) for column in columns if column.primary_key]

    def define(column: database.Column) -> str:
        parts = (
            _identifier(column.name),
            column.data_type,
            "PRIMARY KEY" if column.primary_key and len(key) == 1 else "",
            "" if column.nullable else "NOT NULL",
            "" if column.default is None else f"DEFAULT {column.default}",
            "" if column.references is None else f"REFERENCES {column.references}",
            "/* values hidden */" if column.hidden else "",
        )
        return one_line(" ".join(filter(None, parts)))

    lines = [define(column) for column in columns]
    if len(key) > 1:
        lines.append(f"PRIMARY KEY ({', '.join(key)})")
    return ",\n".join(lines)


def _identifier(name: str) -> str:
    if re.fullmatch("[a-z_][a-z0-9_]*", name):
        return name
    return '"' + one_line(name).replace('"', '""') + '"'


def format_tree(listing: files.Listing) -> str:
    """One entry a line, indented below its folder, with the sizes of files."""
    above: list[str] = []
    lines = []
    # Sorted as plain text, `a.txt` would come between `a` and `a/b`.
    for entry in sorted(listing.entries, key=lambda each: each.path.split("/")):
        above = [folder for folder in above if entry.path.startswith(folder)]
        start = "  " * len(above) + one_line(entry.path.removeprefix(above[-1] if above else ""))
        if entry.is_folder:
            above.append(f"{entry.path}/")
        lines.append(f"{start}/" if entry.is_folder else f"{start} ({format_size(entry.size)})")
    if listing.truncated:
        lines.append(f"[truncated: entries beyond these {len(lines)} left out]")
    return "\n".join(lines)


def format_size(size: int) -> str:
    """A number of bytes, such as `512 B` or `1.5 KiB`."""
    for shift, unit in ((30, "GiB"), (20, "MiB"), (10, "KiB")):
        whole, tenths = divmod(size * 10 >> shift, 10)
        if whole:
            return f"{whole}.{tenths} {unit}"
    return f"{size} B"


def format_findings(findings: files.Findings) -> str:
    """As ripgrep prints them: below each path, `12:` starts a match and `13-` a line near one."""
    has_context = any(found.before or found.after for found in findings.matches)
    by_file = groupby(findings.matches, lambda found: found.path)
    blocks = [_in_one_file(list(matches), has_context) for _, matches in by_file]
    if findings.truncated:
        blocks.append(f"[truncated: matches beyond these {len(findings.matches)} left out]")
    return "\n\n".join(blocks) or "(no matches)"


def _in_one_file(matches: list[files.Found], has_context: bool) -> str:
    """Shows a line once, also where it is near two matches."""
    lines, shown = [one_line(matches[0].path)], 0
    for found, following in zip(matches, [*matches[1:], None], strict=True):
        first = found.line - len(found.before)
        if has_context and shown and first > shown + 1:
            lines.append("--")
        for number, line in enumerate([*found.before, found.text, *found.after], first):
            if number > shown and (following is None or number < following.line):
                lines.append(f"{number}{':' if number == found.line else '-'}{_source_line(line)}")
                shown = number
    return "\n".join(lines)


def format_related(relatives: Sequence[related.Relative]) -> str:
    """One file a line, with the reason for it."""
    lines = (one_line(f"{each.path} ({each.reason})") for each in relatives)
    return "\n".join(lines) or "(no related files)"


def format_numbered(passage: files.Passage) -> str:
    """Each line after its number in the file, or as it is where the numbers are not known."""
    if passage.first_line is None:
        return passage.text.rstrip("\n")
    return "\n".join(_with_numbers(_lines_of(passage.text), passage.first_line))


def _with_numbers(lines: list[str], first: int) -> list[str]:
    return [f"{number}:{_source_line(line)}" for number, line in enumerate(lines, first)]


def format_status(tree: git.WorkTree) -> str:
    """Staged and unstaged changes, one a line; empty if there are none."""
    lines = []
    for heading, changes in (("Staged:", tree.staged), ("Unstaged:", tree.unstaged)):
        if changes:
            lines += [heading, *(f"  {_change_line(change)}" for change in changes)]
    if tree.truncated:
        lines.append("[truncated: more changes left out]")
    return "\n".join(lines)


def format_changes(listed: git.ChangeList) -> str:
    """One changed file a line."""
    lines = [format_hidden_changes(listed.hidden), *map(_change_line, listed.changes)]
    return "\n".join(filter(None, lines)) or "(no changes)"


def format_hidden_changes(count: int) -> str | None:
    """A note that so many changed files are hidden, if any are."""
    plural = "" if count == 1 else "s"
    return f"[{count} changed file{plural} hidden from this pack]" if count else None


def _change_line(change: git.Change) -> str:
    origin = "" if change.old_path is None else f"{change.old_path} -> "
    return one_line(f"{change.kind.name.lower()}: {origin}{change.path}")


def format_log(history: git.History) -> str:
    """One commit a line: its short hash, date, author and subject."""
    return _commit_list(history, _headline)


def format_full_log(history: git.History) -> str:
    """As `format_log`, with the rest of each message indented below its subject."""
    return _commit_list(history, _with_body)


def _commit_list(history: git.History, layout: Callable[[git.Commit], str]) -> str:
    lines = [layout(commit) for commit in history.commits]
    if history.truncated:
        lines.append("[truncated: older commits left out]")
    return "\n".join(lines)


def _headline(commit: git.Commit) -> str:
    return one_line(
        f"{commit.id[:7]} {commit.time[:10]} {commit.author}: {_subject(commit.message)}"
    )


def _subject(message: str) -> str:
    return next(iter(_lines_of(message)), "")


def _with_body(commit: git.Commit) -> str:
    body = dropwhile(lambda line: not line.strip(), _lines_of(commit.message.rstrip())[1:])
    return "\n".join([_headline(commit), *(f"    {_source_line(line)}".rstrip() for line in body)])


def format_show(commit: git.Commit, patch: git.Patch) -> str:
    """A commit with its whole message, and then its diff."""
    return f"{_with_body(commit)}\n\n{format_patch(patch) or '(no changes)'}"


def format_blame(runs: Sequence[git.Blamed]) -> str:
    """Each run of numbered lines, below the commit that wrote it."""
    lines = []
    for run in runs:
        lines.append(_headline(run.commit) if run.commit else "(not committed)")
        lines += (f"  {line}" for line in _with_numbers(run.lines, run.first_line))
    return "\n".join(lines) or "(no lines)"


def format_tags(tags: Sequence[git.Tag], truncated: bool = False) -> str:
    """One tag a line: its name, its commit's short hash, its date and its message's subject."""
    lines = [
        one_line(f"{tag.name} {tag.id[:7]} {tag.time[:10]} {_subject(tag.message)}".rstrip())
        for tag in tags
    ]
    if truncated:
        lines.append("[truncated: older tags left out]")
    return "\n".join(lines) or "(no tags)"


def format_patch(patch: git.Patch) -> str:
    """A unified diff; empty if nothing changed. What it lacks is said first, to outlast a cut."""
    cut_short = "[truncated: the end of this diff left out]" if patch.truncated else None
    return "\n".join([*filter(None, (format_hidden_changes(patch.hidden), cut_short)), patch.text])


# What a file's name says about its contents


def language_of(path: str) -> str:
    """The language of a file, as fences name it; empty if it is unknown."""
    return _by_suffix(_LANGUAGES, path) or ""


def media_type(path: str) -> str | None:
    """The MIME type of an image, a sound or a PDF in a format that models take."""
    return _by_suffix(_MEDIA_TYPES, path)


def _by_suffix(table: str, path: str) -> str | None:
    """Looks in a table of `VALUE:SUFFIX,SUFFIX`. A name with no dot is its own suffix."""
    suffix = re.split("[./]", path.lower())[-1]
    entries = (entry.split(":") for entry in table.split())
    return next((value for value, known in entries if suffix in known.split(",")), None)


_LANGUAGES = """
bash:sh,bash,zsh c:c,h clojure:clj,cljs cmake:cmake cpp:cc,cpp,cxx,hh,hpp csharp:cs css:css csv:csv
dart:dart diff:diff,patch dockerfile:dockerfile,containerfile elixir:ex,exs erlang:erl fsharp:fs
go:go graphql:graphql,gql groovy:groovy,gradle haskell:hs hcl:hcl,tf html:html,htm ini:ini,cfg
java:java javascript:js,mjs,cjs json:json,jsonc jsx:jsx julia:jl kotlin:kt,kts lua:lua
makefile:makefile,mk markdown:md,markdown nix:nix ocaml:ml,mli perl:pl,pm php:php powershell:ps1
protobuf:proto python:py,pyi r:r ruby:rb,gemfile,rakefile rust:rs scala:scala scss:scss sql:sql
svelte:svelte swift:swift toml:toml tsx:tsx typescript:ts,mts,cts vue:vue wit:wit xml:xml,svg,csproj
yaml:yaml,yml zig:zig
"""

_MEDIA_TYPES = """
image/png:png image/jpeg:jpg,jpeg image/gif:gif image/webp:webp audio/wav:wav audio/mpeg:mp3
audio/ogg:ogg,oga,opus audio/flac:flac audio/mp4:m4a application/pdf:pdf
"""
