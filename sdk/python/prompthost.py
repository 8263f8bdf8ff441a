"""The prompthost SDK for Python: declare prompts with `@prompt`, and export them with `Pack`."""

import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports import assets, client, database, files, git, http, log, settings
from wit_world.imports import types as wit
from wit_world.imports.types import ErrorKind, Message, ProposedQuery, Rendering

__all__ = [
    "Argument",
    "Branches",
    "Err",
    "ErrorKind",
    "Message",
    "Output",
    "Pack",
    "Paths",
    "Prompt",
    "ProposedQuery",
    "Rendering",
    "Tables",
    "assets",
    "assistant",
    "attachment",
    "audio",
    "client",
    "database",
    "error",
    "fence",
    "field",
    "files",
    "git",
    "http",
    "image",
    "log",
    "need",
    "prompt",
    "settings",
    "shortenable",
    "shortenable_fence",
    "text",
    "user",
]

Output = str | list[Message] | Rendering
"""What a prompt returns: the user's words, messages, or messages with a description."""

Paths = wit.Completion_Paths
Tables = wit.Completion_Tables
Branches = wit.Completion_Branches
Completer = Callable[[str, dict[str, str]], list[str]]
_T = TypeVar("_T")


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


def shortenable(body: str, source: str) -> list[wit.Span]:
    """Text from `source` that may lose its last lines when the prompt is over the token budget."""
    return [wit.Span(body, source)]


def _fence_parts(code: str, language: str) -> tuple[str, str, str]:
    ticks = max(re.findall("``+", code), key=len, default="``") + "`"
    opening = ticks + re.sub(r"[`\s]", "", language) + "\n"
    return opening, code if code.endswith("\n") else code + "\n", ticks


def fence(code: str, language: str = "") -> str:
    """`code` in a fence that nothing inside it can close."""
    return "".join(_fence_parts(code, language))


def shortenable_fence(code: str, source: str, language: str = "") -> list[wit.Span]:
    """As `fence`, for use in `text`, with contents that are shortenable."""
    opening, body, closing = _fence_parts(code, language)
    return [wit.Span(opening, None), wit.Span(body, source), wit.Span(closing, None)]


def image(data: bytes, mime_type: str) -> wit.Content:
    """An image, such as `image(data, "image/png")`."""
    return wit.Content_Image(wit.Media(mime_type, data))


def audio(data: bytes, mime_type: str) -> wit.Content:
    """A sound, such as `audio(data, "audio/wav")`."""
    return wit.Content_Audio(wit.Media(mime_type, data))


def attachment(
    name: str, contents: str | bytes, *, mime_type: str | None = None, may_shorten: bool = False
) -> wit.Content:
    """A document that travels with the prompt. Without a MIME type, the host goes by the name."""
    body = wit.Body_Text(contents) if isinstance(contents, str) else wit.Body_Bytes(contents)
    return wit.Content_Attachment(wit.Attachment(name, mime_type, body, may_shorten))


def need(
    capability: Literal["files", "database", "git", "http", "sampling"],
    label: str = "",
    *,
    reason: str,
    required: bool = True,
) -> wit.Need:
    """Something that a prompt asks the operator for. `git` and `sampling` have no label."""
    return wit.Need(capability, label, reason, required)


@dataclass(frozen=True, eq=False)
class Argument:
    """What a parameter's type cannot say: `Annotated[str, Argument("Path to read")]`."""

    description: str | None = None
    title: str | None = None
    complete: Paths | Tables | Branches | Completer | None = None
    """A function gets the text typed so far and the other arguments."""


_KINDS: dict[object, wit.ArgumentKind] = {
    str: wit.ArgumentKind.TEXT,
    int: wit.ArgumentKind.INTEGER,
    float: wit.ArgumentKind.NUMBER,
    bool: wit.ArgumentKind.BOOLEAN,
    list[str]: wit.ArgumentKind.ITEMS,
    object: wit.ArgumentKind.JSON,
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


def _unwrap(hint: object) -> tuple[object, Argument]:
    """Takes `Annotated` and `| None` off a type, in either order."""
    origin, members = get_origin(hint), get_args(hint)
    if origin is Annotated:
        inner, about = _unwrap(members[0])
        return inner, next((each for each in members if isinstance(each, Argument)), about)
    if origin in (Union, UnionType) and len(members) == 2 and NoneType in members:
        return _unwrap(next(each for each in members if each is not NoneType))
    return hint, Argument()


def field(name: str, hint: object = str, default: object = inspect.Parameter.empty) -> wit.Argument:
    """An argument as the host takes it; also a field for `client.ask_user`."""
    inner, about = _unwrap(hint)
    choices = list(get_args(inner)) if get_origin(inner) is Literal else []
    kind = _KINDS.get(str if choices else inner)
    if kind is None or not all(isinstance(choice, str) for choice in choices):
        raise TypeError(
            f"`{name}` has a type that no argument can have; "
            "use str, int, float, bool, list[str], object or a Literal of strings"
        )
    required = default is inspect.Parameter.empty
    complete = about.complete
    return wit.Argument(
        name=name,
        title=about.title,
        description=about.description,
        required=required,
        default=None if required or default is None else _encode(default, kind),
        kind=kind,
        choices=choices,
        completion=(
            wit.Completion_Pack() if callable(complete) else complete or wit.Completion_None_()
        ),
    )


@dataclass(frozen=True)
class Prompt:
    """A declared prompt, for `Pack.prompts`."""

    description: wit.Prompt
    function: Callable[..., Output]
    completers: dict[str, Completer]


def prompt(
    *,
    name: str | None = None,
    title: str | None = None,
    description: str | None = None,
    needs: Sequence[wit.Need] = (),
    queries: Sequence[ProposedQuery] = (),
    example: Mapping[str, object] | None = None,
) -> Callable[[Callable[..., Output]], Prompt]:
    """Declares a prompt, whose arguments are the function's parameters.

    The name defaults to the function's with `-` for `_`, and the description to its docstring.
    Health checks render with `example`. `queries` are for the operator to copy into the config.
    """

    def declare(function: Callable[..., Output]) -> Prompt:
        hints = get_type_hints(function, include_extras=True)
        fields = {
            key: field(key, hints.get(key, str), parameter.default)
            for key, parameter in inspect.signature(function).parameters.items()
        }
        sources = {key: _unwrap(hint)[1].complete for key, hint in hints.items()}
        encoded_example = [
            (key, _encode(value, fields[key].kind))
            for key, value in (example or {}).items()
            if value is not None
        ]
        described = wit.Prompt(
            name=name or function.__name__.replace("_", "-"),
            title=title,
            description=description or inspect.getdoc(function),
            icons=[],
            arguments=list(fields.values()),
            example=None if example is None else encoded_example,
            resources=[],
            needs=list(needs),
            queries=list(queries),
            prepared=b"",
        )
        completers = {key: source for key, source in sources.items() if callable(source)}
        return Prompt(described, function, completers)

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


class Pack(exports.Prompts):
    """What the app module must export, as a subclass named `Prompts` that sets these four."""

    name: str
    version: str
    description: str
    prompts: Sequence[Prompt]

    def describe(self) -> wit.Manifest:
        described = [each.description for each in self.prompts]
        return wit.Manifest(self.name, self.version, self.description, described, [])

    def render(
        self, prompt: str, arguments: list[tuple[str, str]], prepared: bytes, token_budget: int
    ) -> Rendering:
        found = self._find(prompt)
        kinds = {each.name: each.kind for each in found.description.arguments}

        def call() -> Rendering:
            values = {key: _decode(value, kinds[key]) for key, value in arguments}
            return _to_rendering(found.function(**values))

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
