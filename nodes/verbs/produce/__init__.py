"""The produce verb: a text, a picture, speech or a video, saved and sent back."""

import asyncio
from pathlib import Path

from core.errors import RefusedError
from core.markup import aside, escape
from core.messages import Answer, MadeFile
from nodes.verbs.produce.arguments import Options, ProduceArguments
from nodes.verbs.produce.destination import destination, permitted
from nodes.verbs.produce.media import drawing, filming, speaking
from nodes.verbs.produce.speech import heard
from nodes.verbs.produce.writing import writing
from nodes.verbs.verb import Request, Verb
from tools.making.saving import save
from tools.verbs import Action, Outcome

_JOBS = {"text": writing, "blog-post": writing, "image": drawing, "audio": speaking, "video": filming}


async def _prepare(request: Request, asked: ProduceArguments) -> Action:
    guard, given = request.services.files, asked.output_path
    if given:  # A forbidden place is refused as such, whatever else is lacking.
        await asyncio.to_thread(permitted, guard, given)
    job = await _JOBS[asked.kind](request, asked, asked.options or Options())
    target = await asyncio.to_thread(destination, guard, given, job.about, job.suffixes)

    def keep(content: bytes) -> MadeFile:
        if guard.writable(target.path) != target.path:
            raise RefusedError(f"{target.path} has become a link to another place, so I saved nothing.")
        return save(content, target.path, replace=target.replaces)

    async def run() -> Outcome:
        product = await job.make(target.path)
        file = await asyncio.to_thread(keep, product.content)
        said = ["" if given else product.shown, _saved(file, guard.workspace), *map(aside, product.remarks)]
        data = {"kind": asked.kind, "replaced": target.replaces, **file.model_dump()}
        return Outcome(answer=Answer(text="\n\n".join(filter(None, said)), files=[file]), data=data)

    saving = f"REPLACE the file {target.path} with it" if target.replaces else f"save it as {target.path}"
    return Action(f"{job.text}, and {saving}", "acts" if target.replaces else "changes", run, (given,) if given else ())


def _saved(file: MadeFile, workspace: Path) -> str:
    if (path := Path(file.path)).is_relative_to(workspace):
        return f"Saved in my workspace as {escape(str(path.relative_to(workspace)))}"
    return f"Saved as {escape(file.path)}"


PRODUCE = Verb("produce", ProduceArguments, _prepare, heard)
