"""The benchmark's prompts on FastMCP. Usage: server.py stdio|http TASKS

The prompts are coroutines, which spares FastMCP a hand-off to its thread pool.
"""

import socket
import sys
from pathlib import Path

from fastmcp import FastMCP

CHECKLIST = Path(__file__).with_name("_checklist.prompt").read_text().rstrip()

mcp = FastMCP("fastmcp-peer")


@mcp.prompt
async def greet(name: str) -> str:
    """Greet someone

    Args:
        name: Who to greet
    """
    return f"Say hello to {name} and ask what they are working on."


@mcp.prompt
async def summarize(text: str) -> str:
    """Summarize a text

    Args:
        text: The text
    """
    return f"Summarize this text.\n\n{text}\n\nKeep it under 200 words."


@mcp.prompt
async def review(file: str) -> str:
    """Review a file

    Args:
        file: A file in the project
    """
    text = Path(Path(file).name).read_text()
    return f"Review {file}.\n\n{text}\n\nList its problems, worst first."


@mcp.prompt
async def plan(
    service: str, version: str, audience: str = "operators", risks: str = "", deadline: str = ""
) -> str:
    """Plan a release

    Args:
        service: What is released
        version: Its new version
        audience: Who reads the plan
        risks: Known risks
        deadline: When it must be out
    """
    named = "The team has named no risks. Name the likeliest three."
    if risks:
        lines = "".join(
            f"- {risk.strip()}: say how we would notice it in {service} {version}, and who acts.\n"
            for risk in risks.split(",")
        )
        named = f"The team has named these risks:\n{lines}Rank them by harm."
    due = f"It must be out by {deadline}." if deadline else "There is no deadline."
    return f"""\
You manage the releases of {service}. Plan version {version}, and write for {audience}.

{named}

{due} {CHECKLIST}

End with a note to {audience} that announces {service} {version}."""


def add_task(number: int) -> None:
    @mcp.prompt(name=f"task-{number}", description=f"Work on task {number} of the backlog")
    async def task(goal: str) -> str:
        """Work on a task

        Args:
            goal: What to achieve
        """
        return f"Task {number}: {goal}"


def serve_http() -> None:
    # asyncio sets TCP_NODELAY only on a socket that names its protocol.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr)
    mcp.run(
        "http",
        show_banner=False,
        log_level="warning",
        json_response=True,
        sockets=[listener],
        # Connections stay open while the other servers take their turns.
        uvicorn_config={"timeout_keep_alive": 60},
    )


if __name__ == "__main__":
    transport, tasks = sys.argv[1:]
    for number in range(int(tasks)):
        add_task(number)
    if transport == "http":
        serve_http()
    else:
        # The banner would ask the network for a newer version.
        mcp.run(show_banner=False)
