"""Tests a server with the official Python client. python.test.ts passes the job as JSON."""

import json
import shutil
import sys
from typing import Any

import anyio
import mcp_types as types
from mcp import Client, StdioServerParameters
from mcp.client.session import ClientRequestContext, IncomingMessage
from mcp.shared.subscriptions import PromptsListChanged
from mcp_types.version import MODERN_PROTOCOL_VERSIONS


async def fill_form(
    context: ClientRequestContext, params: types.ElicitRequestParams
) -> types.ElicitResult:
    """Answers each field with its own name in upper case, which shows what was asked."""
    assert isinstance(params, types.ElicitRequestFormParams), params
    fields = params.requested_schema["properties"]
    return types.ElicitResult(action="accept", content={name: name.upper() for name in fields})


async def sample(
    context: ClientRequestContext, params: types.CreateMessageRequestParams
) -> types.CreateMessageResult:
    assert "six times seven" in params.model_dump_json(), params
    answer = types.TextContent(text="42")
    return types.CreateMessageResult(role="assistant", model="test", content=answer)


async def names(client: Client) -> list[str]:
    return [prompt.name for prompt in (await client.list_prompts()).prompts]


async def text_of(client: Client, name: str, /, **arguments: str) -> str:
    texts = []
    for message in (await client.get_prompt(name, arguments)).messages:
        match message.content:
            case types.TextContent(text=text):
                texts.append(text)
            case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
                texts.append(text)
    return "\n".join(texts)


def assert_equal(actual: object, expected: object) -> None:
    assert actual == expected, f"expected {expected!r}, got {actual!r}"


async def use_built_ins(client: Client, source: str) -> None:
    assert "code-review" in await names(client)
    review = await text_of(client, "code-review", file="a.py")
    assert source in review, review
    reference = types.PromptReference(name="code-review")
    result = await client.complete(reference, {"name": "focus", "value": "sec"})
    assert_equal(result.completion.values, ["security"])


async def use_fixtures(client: Client) -> None:
    assert "hello" in await names(client)
    assert_equal(await text_of(client, "hello"), "Hello, world!")
    kinds = {message.content.type for message in (await client.get_prompt("every-kind")).messages}
    assert_equal(kinds, {"text", "image", "audio", "resource"})
    assert_equal(await text_of(client, "ask-name"), "Hello, NAME")
    assert "TEXT" in await text_of(client, "echo")
    assert_equal(
        await text_of(client, "ask-model", question="six times seven"), "The model said: 42"
    )


async def main(job: dict[str, Any]) -> None:
    is_new_era = job["era"] in MODERN_PROTOCOL_VERSIONS
    changed = anyio.Event()

    async def on_message(message: IncomingMessage) -> None:
        if isinstance(message, types.PromptListChangedNotification):
            changed.set()

    async with Client(
        job.get("url") or StdioServerParameters(**job["launch"]),
        mode="auto" if is_new_era else "legacy",
        elicitation_callback=fill_form,
        sampling_callback=sample,
        message_handler=on_message,
    ) as client:
        assert_equal(client.protocol_version, job["era"])
        await use_built_ins(client, job["source"])
        if "fixtures" not in job:
            return

        assert "hello" not in await names(client)
        if is_new_era:
            async with client.listen(prompts_list_changed=True) as subscription:
                shutil.copy(job["fixtures"], job["plugins"])
                assert isinstance(await anext(subscription), PromptsListChanged)
        else:
            shutil.copy(job["fixtures"], job["plugins"])
            await changed.wait()
        await use_fixtures(client)


if __name__ == "__main__":
    anyio.run(main, json.loads(sys.argv[1]))
