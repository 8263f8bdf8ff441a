"""The prompts of this pack."""

from typing import Annotated, Literal

from prompthost import Argument, Pack, Paths, fence, files, need, prompt

Focus = Literal["security", "performance", "readability"]


@prompt(needs=[need("files", "project", reason="to read the file under review")])
def review(
    file: Annotated[str, Argument("Path in the project", complete=Paths("project"))],
    focus: Annotated[Focus, Argument("What to look for")] = "readability",
) -> str:
    """Review one file of the project."""
    code = files.open("project").read_text(file)
    return f"Review `{file}` for {focus}.\n\n{fence(code)}"


class Prompts(Pack):
    name = "__NAME__"
    version = "0.1.0"
    description = "Prompts for reviewing code."
    prompts = (review,)
