"""The commands that help a user to get going: the page, and the examples."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from reducta.cli import options as o
from reducta.errors import ReductaError
from reducta.files.saving import save
from reducta.messages import Message


def serve(
    ctx: Context,
    port: Annotated[int | None, Option(metavar="N", min=0, max=65535)] = None,
    no_browser: Annotated[bool, Option("--no-browser")] = False,
    lang: o.Lang = None,
) -> None:
    from reducta import web

    def announce(message: Message) -> None:
        print(message.text(ctx.obj.lang), flush=True)

    web.serve(port, not no_browser, lang or ctx.find_root().params["lang"], announce)
    raise Exit(130)  # only Ctrl-C ends it


def examples(
    ctx: Context,
    folder: Annotated[Path, Argument(metavar="[FOLDER]", readable=False)] = Path("examples"),
    lang: o.Lang = None,
) -> None:
    from reducta.files.examples import folder as bundled

    source = bundled()
    targets = {file: folder / file.relative_to(source) for file in sorted(source.rglob("*.*"))}
    try:
        new = {file: to for file, to in targets.items() if not (to.exists() or to.is_symlink())}
        for file, target in new.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            save(target, file.read_bytes())
    except OSError as error:
        message = Message("common.cannot_write", path=folder, reason=error.strerror)
        raise ReductaError(message) from error
    ctx.obj.note(Message("cli.copied", count=len(new), folder=folder))
    if len(new) < len(targets):
        ctx.obj.note(Message("cli.kept", count=len(targets) - len(new)))
    ctx.obj.note(Message("cli.try", path=folder / "webct.csv"))
