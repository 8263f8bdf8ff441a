"""Tests of the SDK under CPython, against generated bindings and with no host."""

import unittest
from collections.abc import Callable
from typing import Annotated, Any, Literal

import prompthost as sdk
from prompthost import Argument, ErrorKind


def pack_of(only: sdk.Prompt) -> sdk.Pack:
    class Prompts(sdk.Pack):
        prompts = (only,)

    return Prompts()


@sdk.prompt(example={"count": 2})
def typed_values(
    count: int,
    mood: Literal["calm", "loud"] = "calm",
    tags: Annotated[list[str] | None, Argument("Tags", complete=sdk.Tables("main"))] = None,
    note: Annotated[str, Argument(complete=lambda typed, rest: [typed + rest["mood"]])] | None = "",
) -> str:
    """Shows its values."""
    return repr((count, mood, tags, note))


class SdkTest(unittest.TestCase):
    def test_arguments_are_described_converted_and_completed(self) -> None:
        described = typed_values.description
        self.assertEqual(described.description, "Shows its values.")
        self.assertEqual(described.example, [("count", "2")])
        self.assertEqual(
            [(a.kind.name, a.required, a.default, a.choices) for a in described.arguments],
            [
                ("INTEGER", True, None, []),
                ("TEXT", False, "calm", ["calm", "loud"]),
                ("ITEMS", False, None, []),
                ("TEXT", False, "", []),
            ],
        )
        self.assertEqual(described.arguments[2].completion, sdk.Tables("main"))
        pack = pack_of(typed_values)
        rendering = pack.render("typed-values", [("count", "+3"), ("tags", '["x",1]')], b"", 100)
        self.assertEqual(rendering.messages, [sdk.user("(3, 'calm', ['x', '1'], '')")])
        suggestions = pack.complete("typed-values", "note", "so ", [("mood", "calm")], b"")
        self.assertEqual(suggestions, ["so calm"])
        with self.assertRaisesRegex(TypeError, "`size` has a type"):
            sdk.field("size", Literal[1, 2])

    def test_a_host_error_keeps_its_kind_and_any_other_is_failed(self) -> None:
        def denied() -> str:
            raise sdk.error(ErrorKind.DENIED, "no grant")

        cases: list[tuple[Callable[[], Any], ErrorKind, str]] = [
            (denied, ErrorKind.DENIED, "no grant"),
            (lambda: 1 / 0, ErrorKind.FAILED, "division by zero"),
            (lambda: None, ErrorKind.FAILED, "gave no messages"),
        ]
        for function, kind, message in cases:
            with self.assertRaises(sdk.Err) as caught:
                pack_of(sdk.prompt(name="it")(function)).render("it", [], b"", 100)
            self.assertEqual(caught.exception.value.kind, kind)
            self.assertIn(message, caught.exception.value.message)

    def test_nothing_closes_a_fence_from_inside(self) -> None:
        self.assertEqual(sdk.fence("a"), "```\na\n```")
        self.assertEqual(sdk.fence("````\n", "m`d\n"), "`````md\n````\n`````")
        self.assertEqual(
            [(span.text, span.source) for span in sdk.shortenable_fence("a", "a.txt")],
            [("```\n", None), ("a\n", "a.txt"), ("```", None)],
        )
